// Refines each hit from the lines beside it. A straight line is fitted through their hits, and the
// smoothing network says how much each one counts, so that steps, corners and bumps stay sharp. It
// also gives the centre's final uncertainty, and the probability that the point is right.

enum { NEIGHBOURS = 2 * NEIGHBOUR_LINES };

static int lines_away(int neighbour) {
  return neighbour - NEIGHBOUR_LINES + (neighbour >= NEIGHBOUR_LINES);
}

// The hit on a neighbouring line that is nearer to where the stripe is heading.
typedef struct {
  LineFloats offset;     // From there, in steps.
  LineFloats closeness;  // Its presence, less the more it is offset. 0 on another surface.
  LineFloats variance;
  LineFloats height;
  LineFloats code[2];
} Neighbour;

INLINE Neighbour neighbour_of(Setup p, Hits hits, const Hit* hit, int line, int away) {
#define FIELD(rank, name) LOAD_LINES(&HIT_FIELD(p, hits, rank, line + away, name))
  const LineFloats expected = hit->step + hit->slope * (float)away;
  const Mask first = fabs(FIELD(0, step) - expected) <= fabs(FIELD(1, step) - expected);
#define NEARER(name) (first ? FIELD(0, name) : FIELD(1, name))
  const LineFloats offset = NEARER(step) - expected;
  const LineFloats miss = offset / (2 + hit->width / 2 + 0.3f * abs(away));
  const LineFloats closeness = max(1 - miss * miss, 0.0f) * NEARER(presence);
  return (Neighbour){closeness > 0 ? offset : 0.0f,
                     closeness,
                     NEARER(sigma) * NEARER(sigma) + 1e-6f,
                     NEARER(height),
                     {NEARER(code[0]), NEARER(code[1])}};
#undef NEARER
#undef FIELD
}

// The mean change of the offsets from line to line, in which a step counts for little.
INLINE LineFloats common_slope(const Neighbour* neighbours, LineFloats own_variance) {
  const Neighbour own = {(LineFloats)0, (LineFloats)1, own_variance};
  LineFloats sum = 0;
  LineFloats weights = 1e-3f / own_variance;
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) {
    const Neighbour a = i == NEIGHBOUR_LINES ? own : neighbours[i - (i > NEIGHBOUR_LINES)];
    const Neighbour b = i == NEIGHBOUR_LINES - 1 ? own : neighbours[i + (i < NEIGHBOUR_LINES)];
    const LineFloats change = b.offset - a.offset;
    const LineFloats weight =
        a.closeness * b.closeness / (a.variance + b.variance + 0.05f + change * change);
    sum += weight * change;
    weights += weight;
  }
  return sum / weights;
}

// Sets the inputs of the smoothing network.
INLINE void describe_neighbours(const Hit* hit, const Neighbour* neighbours, LineFloats slope,
                                LineFloats* inputs) {
  const LineFloats variance = hit->sigma * hit->sigma + 1e-6f;
  LineFloats* even = inputs;
  LineFloats* odd = inputs + SMOOTHING_EVEN_INPUTS;
  LineFloats trusts = 1;
  LineFloats codes[2] = {(LineFloats)0, (LineFloats)0};
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) {
    const Neighbour neighbour = neighbours[i];
    // This is 1 for a neighbour that is as sure as the hit itself, and at most 2.
    const LineFloats trust = 2 * neighbour.closeness * variance / (variance + neighbour.variance);
    const LineFloats residual = neighbour.offset - slope * (float)lines_away(i);
    even[i] = trust;
    odd[i] = 2 * trust * SQUASH(residual, 3 * hit->sigma + 1e-6f);
    trusts += trust;
    codes[0] += trust * neighbour.code[0];
    codes[1] += trust * neighbour.code[1];
  }
  even += NEIGHBOURS;
  even[0] = 2 * hit->presence - 1;
  even[1] = 2 * SQUASH(hit->sigma, 0.3f);
  even[2] = 2 * SQUASH(hit->sigma, hit->width / 16 + 0.01f);
  even[3] = 2 * SQUASH(hit->width, 6.0f);
  even[4] = hit->code[0];
  even[5] = hit->code[1];
  even[6] = codes[0] / trusts;
  even[7] = codes[1] / trusts;
  // Blur carries a stripe past its end, where it fades from line to line.
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Neighbour near = neighbours[NEIGHBOUR_LINES - 2 + i];
    even[8 + i] = BALANCE(near.closeness * near.height, hit->height + 2);
  }
}

// Where a fitted straight line crosses the hit's own line.
typedef struct {
  LineFloats offset;
  LineFloats leverage;  // The variance of `offset` over that of the hit alone.
} Fit;

// By weighted least squares. The hit itself has weight 1, and lies at the origin. A neighbour
// counts for less the more it misses the line of that `slope` through the hit, in units of
// `tolerance`.
INLINE Fit fit_line(Setup p, const Neighbour* neighbours, const LineFloats* gates,
                    LineFloats own_variance, LineFloats slope, LineFloats tolerance) {
  const LineFloats per_tolerance = 1 / tolerance;
  LineFloats n = 1;
  LineFloats sx = 0;
  LineFloats sy = 0;
  LineFloats sxx = 0.05f;
  LineFloats sxy = 0;
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) {
    const float x = lines_away(i);
    const LineFloats miss = (neighbours[i].offset - slope * x) * per_tolerance;
    const LineFloats doubt = 1 + miss * miss;
    // Squaring keeps the gate positive. Unlike a clamp, it has no flat part where training stalls.
    const LineFloats gate = gates[i] * gates[i];
    // No neighbour counts as over 64 times as sure as the hit, which keeps the sums well
    // conditioned.
    const LineFloats variance = neighbours[i].variance + own_variance / 64;
    const LineFloats weight = (fabs(x) <= p->smoothing_lines ? own_variance : 0.0f) * gate *
                              neighbours[i].closeness / (variance * doubt * doubt);
    n += weight;
    sx += weight * x;
    sy += weight * neighbours[i].offset;
    sxx += weight * (x * x);
    sxy += weight * x * neighbours[i].offset;
  }
  const LineFloats inverse = 1 / (n * sxx - sx * sx);
  return (Fit){(sxx * sy - sx * sxy) * inverse, sxx * inverse};
}

// Whether a hit is sure enough to be reported. A doubtful one within a stripe is at worst a little
// off. One at the stripe's end may be blur that has crossed a step in depth, whose range is far
// off.
INLINE Mask is_sure(Setup p, int line, LineFloats presence, const Neighbour* neighbours) {
  LineFloats sides[2] = {(LineFloats)0, (LineFloats)0};
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) sides[i / NEIGHBOUR_LINES] += neighbours[i].closeness;
  // A stripe does not end where the frame does.
  const LineInts lines = line + LINE_PLACES;
  const Mask is_inner = (sides[0] >= 3 || lines < 4) && (sides[1] >= 3 || lines >= p->lines - 4);
  return sides[0] + sides[1] >= 0.5f &&
         presence >= (is_inner ? (LineFloats)least_inner_presence : (LineFloats)least_end_presence);
}

// The hits with their final step, sigma and probability, or with NO_STEP.
INLINE Hit settled(Setup p, Weights weights, Hits hits, int rank, int line) {
  if (!ANY_LANE(LOAD_LINES(&HIT_FIELD(p, hits, rank, line, step)) != NO_STEP)) return NO_HIT;
  Hit hit = hits_from(p, hits, rank, line);
  Neighbour neighbours[NEIGHBOURS];
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i)
    neighbours[i] = neighbour_of(p, hits, &hit, line, lines_away(i));
  LineFloats inputs[SMOOTHING_EVEN_INPUTS + SMOOTHING_ODD_INPUTS];
  const LineFloats variance = hit.sigma * hit.sigma + 1e-6f;
  const LineFloats slope = common_slope(neighbours, variance);
  describe_neighbours(&hit, neighbours, slope, inputs);
  LineFloats hidden[2 * SMOOTHING_UNITS];
  LineFloats gates[NEIGHBOURS];
  LineFloats out[SMOOTHING_OUTPUTS];
  mirrored_layer(weights + SMOOTHING_LAYER, inputs, SMOOTHING_EVEN_INPUTS, SMOOTHING_ODD_INPUTS,
                 hidden, SMOOTHING_UNITS);
  weighted_sums(weights + SMOOTHING_GATES, hidden, SMOOTHING_UNITS, gates, NEIGHBOURS, true);
  weighted_sums(weights + SMOOTHING_HEAD, hidden, SMOOTHING_UNITS, out, SMOOTHING_OUTPUTS, true);

  const Fit fit =
      fit_line(p, neighbours, gates, variance, slope, 4 * hit.sigma * positive_of(out[3]) + 1e-3f);
  // Smoothing reduces the first part of the error. Neighbouring lines share the second.
  const LineFloats growth = fit.leverage * positive_of(out[1]) + 0.1f * positive_of(out[2]);
  const float rounding = !p->gate.mono && p->pixels.channel[1].x_shift ? subsampled_sigma_px : 0;
  const LineFloats margin =
      hit.clipped != 0 ? (LineFloats)clipped_sigma_margin : (LineFloats)sigma_margin;
  hit.sigma = sqrt(margin * margin * variance * growth + rounding * rounding);
  const LineFloats presence = share_of(out[0]);
  // A hit on a crowded line is kept however doubtful, so that the line is reported as ambiguous.
  const Mask found = hit.step != NO_STEP && hit.width <= p->width_max_px &&
                     hit.width >= p->width_min_px &&
                     (is_sure(p, line, presence, neighbours) || hit.crowded != 0);
  hit.step = found ? hit.step + fit.offset : NO_STEP;
  // Of two crossings, one that has the clean profile of a stripe is preferred to a bright blotch.
  const LineFloats excess = max(hit.sigma - 0.7f, 0.0f);
  hit.score *= presence * hit.width / (hit.width + 16 * excess * excess);
  hit.probability *= false_point_cost * presence / (1 + (false_point_cost - 1) * presence);
  return hit;
}
