// Holds a hit against the lines beside it: they vouch for it, and steady it if they lie on the same
// surface.

enum { NEIGHBOURS = 2 * NEIGHBOUR_LINES };

static int lines_away(int neighbour) {
  return neighbour - NEIGHBOUR_LINES + (neighbour >= NEIGHBOUR_LINES);
}

// A straight line through a hit, which has weight 1 at the origin, and its neighbours.
typedef struct {
  LineFloats offset;
  LineFloats slope;
  LineFloats leverage;  // The variance of `offset` over that of one hit.
} Fit;

// 1 for no miss, falling smoothly to 0 at a share of 1.
INLINE LineFloats agreement(LineFloats share) { return max(1 - share * share, 0.0f); }

// Neighbours count for less the farther they are, up to `radius`, and the more they miss an
// `earlier` fit, up to a `tolerance` that grows by `widening` with each line.
INLINE Fit fit_line(const LineFloats* y, LineFloats radius, Fit earlier, LineFloats tolerance,
                    float widening) {
  const LineFloats per_radius = 1 / radius;
  LineFloats n = 1;
  LineFloats sx = 0;
  LineFloats sy = 0;
  LineFloats sxx = 0.01f;
  LineFloats sxy = 0;
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) {
    const float x = lines_away(i);
    const LineFloats miss = y[i] - earlier.offset - earlier.slope * x;
    const LineFloats weight =
        agreement(fabs(x) * per_radius) * agreement(miss * (1 / (tolerance + widening * fabs(x))));
    n += weight;
    sx += weight * x;
    sy += weight * y[i];
    sxx += weight * (x * x);
    sxy += weight * x * y[i];
  }
  const LineFloats inverse = 1 / (n * sxx - sx * sx);
  return (Fit){(sxx * sy - sx * sxy) * inverse, (n * sxy - sx * sy) * inverse, sxx * inverse};
}

// Noise skews a hit now this way and now that. What its neighbours share comes from texture under
// the stripe, or from perspective, and those move the centre too.
INLINE LineFloats shared_skew(Setup p, Hits hits, int rank, int line) {
  LineFloats sum = 0;
#pragma unroll
  for (int away = -SKEW_LINES; away <= SKEW_LINES; ++away)
    sum += LOAD_LINES(&HIT_FIELD(p, hits, rank, line + away, skew));
  return sum * (1.0f / (2 * SKEW_LINES + 1));
}

// One standard deviation of a centre, in pixels. The factors are fitted to rendered scenes, so that
// about 95% of errors lie within two sigmas.
INLINE LineFloats centre_sigma(Setup p, Hit hit, Fit fit, LineFloats skew) {
  const LineFloats noise = 0.42f * hit.sigma;
  const LineFloats moved = 0.4f * fit.offset;
  // The rest are alike on neighbouring lines, so averaging does not shrink them.
  const LineFloats texture = 2.3f * skew;
  const LineFloats tilt = 0.33f * hit.lean * hit.width;
  // A colour sensor samples red and blue on every other row, which pulls a thin stripe towards
  // those rows. Subsampled colour comes with the rounding of compression.
  const LineFloats thinness = min(max((9 - hit.width) / 4, 0.0f), 1.0f);
  const LineFloats mosaic = (p->gate.mono ? 0 : 16 - p->laser_weight[1]) * (0.04f / 16) * thinness;
  const float rounding = !p->gate.mono && p->pixels.channel[1].x_shift ? 0.04f : 0;
  return sqrt(noise * noise * fit.leverage + moved * moved + texture * texture + tilt * tilt +
              mosaic * mosaic + rounding * rounding + 0.005f * 0.005f);
}

// The hits with their final step and sigma, or with NO_STEP.
INLINE Hit settled(Setup p, Hits hits, int rank, int line) {
  if (!ANY_LANE(LOAD_LINES(&HIT_FIELD(p, hits, rank, line, step)) != NO_STEP)) return NO_HIT;
  Hit hit = hits_from(p, hits, rank, line);
  LineFloats y[NEIGHBOURS];
  LineFloats company = 0;
  LineFloats close[2] = {(LineFloats)0, (LineFloats)0};
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) {
    const int away = lines_away(i);
    const LineFloats expected = hit.step + hit.slope * (float)away;
    const LineFloats first = LOAD_LINES(&HIT_FIELD(p, hits, 0, line + away, step)) - expected;
    const LineFloats second = LOAD_LINES(&HIT_FIELD(p, hits, 1, line + away, step)) - expected;
    y[i] = fabs(first) < fabs(second) ? first : second;
    const LineFloats agrees = one_where(fabs(y[i]) < 1.0f + hit.width / 8 + 0.15f * abs(away));
    company += agrees;
    if (abs(away) <= 3) close[away > 0] += agrees;
  }
  // A faint hit needs company on both sides, so that noise cannot lengthen a stripe past its end.
  const Mask vouched = hit.clarity > clear_hit
                           ? close[0] + close[1] >= 1
                           : min(close[0], close[1]) >= 2 && company >= faint_hit_company;
  const Mask found = hit.step != NO_STEP && hit.width <= p->width_max_px &&
                     hit.width >= p->width_min_px && (vouched || hit.crowded != 0);

  // A sharp hit gains little from its neighbours, and a corner would lose. The first fit finds the
  // slope; the second leaves out all that is not on the same surface.
  const LineFloats radius = min(4 + 30 * hit.sigma, p->smoothing_lines + 1.0f);
  const Fit rough = fit_line(y, radius, (Fit){(LineFloats)0}, 5 * hit.sigma + 0.1f, 0.06f);
  const Fit fit = fit_line(y, radius, rough, 4 * hit.sigma + 0.05f, 0);
  hit.sigma = centre_sigma(p, hit, fit, shared_skew(p, hits, rank, line));
  hit.step = found ? hit.step + fit.offset : NO_STEP;
  return hit;
}
