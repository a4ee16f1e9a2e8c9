// Measures the profile across a stripe on each lane's line. The pixels around the expected step go
// in, and a rough centre, a width and the profile's moments come out, which locate.cl passes to the
// line network. The rough centre is halfway between the points at half height, after a straight
// baseline has been subtracted.

// A line's samples across a stripe, one for each step, in 8-bit levels.
typedef struct {
  LineFloats laser[2 * MAX_PROFILE_REACH + 1];  // The channel that the laser lights.
  LineFloats other[2 * MAX_PROFILE_REACH + 1];  // The channel that it leaves dark.
  LineFloats mixed[2 * MAX_PROFILE_REACH + 1];  // The mix in which the stripe stands out most.
} Profile;

// The mean of the two samples at each end of one channel of a profile.
typedef struct {
  LineFloats before;
  LineFloats after;
} Flanks;

INLINE Flanks flanks_in(const LineFloats* samples, int count) {
  return (Flanks){(samples[0] + samples[1]) / 2, (samples[count - 2] + samples[count - 1]) / 2};
}

// Reads `count` samples of the lit frame, starting at each lane's step `origin`.
INLINE void read_profile(ParamsPtr p, ShotPixels shot, LineInts lines, LineInts origin, int count,
                         Profile* profile) {
#if !WIDE
#pragma unroll 8
#endif
  for (int i = 0; i < count; ++i) {
    const Colours lit = lit_colours(p, shot, lines, origin + i);
    profile->laser[i] = mix_rgb_lanes(lit, channel_weights(p->laser_weight));
    profile->other[i] = mix_rgb_lanes(lit, channel_weights(p->other_weight));
  }
}

// Subtracts the dark frame from a profile. The dark frame is interpolated between its steps, since
// rounding to a whole step would move the centres.
INLINE void subtract_dark(ParamsPtr p, ShotPixels shot, DarkPosition offset, LineInts lines,
                          LineInts origin, int count, Profile* profile) {
  const float4 laser_weights = channel_weights(p->laser_weight) * dark_gain(p);
  const float4 other_weights = channel_weights(p->other_weight) * dark_gain(p);
  LineFloats last_laser = 0;
  LineFloats last_other = 0;
  for (int i = 0; i <= count; ++i) {
    const Colours dark = rgb_of(
        &p->dark_pixels, dark_samples(p, shot, lines + offset.line, origin + offset.step + i));
    const LineFloats laser = mix_rgb_lanes(dark, laser_weights);
    const LineFloats other = mix_rgb_lanes(dark, other_weights);
    if (i > 0) {
      profile->laser[i - 1] -= last_laser + (laser - last_laser) * offset.fraction;
      profile->other[i - 1] -= last_other + (other - last_other) * offset.fraction;
    }
    last_laser = laser;
    last_other = other;
  }
}

// Subtracts the straight line that joins the flanks, and returns how much that line rises.
INLINE LineFloats subtract_baseline(LineFloats* samples, int count) {
  const Flanks flanks = flanks_in(samples, count);
  const LineFloats slope = (flanks.after - flanks.before) * (1.0f / (count - 2));
  for (int i = 0; i < count; ++i) samples[i] -= flanks.before + slope * (i - 0.5f);
  return flanks.after - flanks.before;
}

// Blurs with a first-order recursive filter, forwards and then backwards, so that no centre moves.
// `gain` is the weight of each new sample, and 1 means no blur.
static void blur(LineFloats* samples, int count, float gain) {
  for (int i = 1; i < count; ++i) samples[i] = gain * samples[i] + (1 - gain) * samples[i - 1];
  for (int i = count - 2; i >= 0; --i) samples[i] = gain * samples[i] + (1 - gain) * samples[i + 1];
}

// The highest sample of a profile's mixed channel.
typedef struct {
  LineInts index;
  LineFloats height;
  LineFloats smoothed;  // The height after smoothing by (1, 2, 1) / 4, or 0 if none is positive.
  LineFloats laser;
  LineFloats other;
} ProfileMaximum;

// Finds the sample from `first` to `last` whose smoothed height is the greatest.
INLINE ProfileMaximum maximum_between(const Profile* profile, int first, int last) {
  const LineFloats* mixed = profile->mixed;
  ProfileMaximum top = {(LineInts)first};
  for (int i = first; i <= last; ++i) {
    const LineFloats here = (mixed[i - 1] + 2 * mixed[i] + mixed[i + 1]) / 4;
    const Mask higher = here > top.smoothed;
    top = (ProfileMaximum){higher ? (LineInts)i : top.index, higher ? mixed[i] : top.height,
                           max(here, top.smoothed), higher ? profile->laser[i] : top.laser,
                           higher ? profile->other[i] : top.other};
  }
  return top;
}

// Returns the interpolated index at which `samples` first fall to `level` on the way from `top` to
// `end`, or `end` if they do not. Each lane has its own `top`, so the loop runs the other way, from
// `end` inwards as far as `last`, and keeps the innermost crossing.
INLINE LineFloats level_crossing(const LineFloats* samples, LineInts top, int end, int inwards,
                                 int last, LineFloats level) {
  const float min_drop_levels = 1e-3f;  // This avoids a division by zero.
  LineFloats index = end;
  LineFloats outer = level;
  LineFloats inner = level + 1;
  // The counter runs upwards in both directions, because Intel's CPU runtime miscompiles a loop
  // that counts down and keeps the last value that meets a condition.
  for (int n = 0; n < (last - end) * inwards; ++n) {
    const int i = end + n * inwards;
    const Mask below = (top - i) * inwards > 0 && samples[i] <= level;
    index = below ? (LineFloats)i : index;
    outer = below ? samples[i] : outer;
    inner = below ? samples[i + inwards] : inner;
  }
  return index + (float)inwards * min((level - outer) / max(inner - outer, min_drop_levels), 1.0f);
}

// A ridge on one line. Its centre is halfway between its half-height points.
typedef struct {
  ProfileMaximum top;
  LineFloats centre;  // In samples.
  LineFloats width;
} RoughRidge;

// Finds the ridge in a profile whose baseline has been subtracted, and fills in its mixed channel.
// The profile has `reach` samples to each side of where a stripe of about `width` is expected. An
// edge of the surface under the stripe changes the laser channel `edge_ratio` times as much as the
// other channel.
INLINE RoughRidge rough_ridge(Profile* profile, int reach, float width, float whiteness,
                              LineFloats edge_ratio) {
  const int count = 2 * reach + 1;
  for (int i = 0; i < count; ++i) {
    const LineFloats laser = profile->laser[i];
    const LineFloats other = profile->other[i];
    // The first mix is the seed's own. The second cancels an edge, on whose dark side a faint
    // stripe would otherwise be no ridge at all.
    profile->mixed[i] =
        max((1 - fabs(whiteness)) * laser + whiteness * other, (laser - edge_ratio * other) / 2);
  }
  // The wider a stripe is, the more it is blurred. The offset gives even a stripe just over the
  // threshold some blur.
  const float blur_offset_px = 4;
  const float gain =
      width > speckle_blur_width_px ? (speckle_blur_width_px + 1) / (width + blur_offset_px) : 1;
  if (gain < 1) blur(profile->mixed, count, gain);
  const int leeway = min((int)(width / 2 + 1), reach - 1);
  const ProfileMaximum top = maximum_between(profile, reach - leeway, reach + leeway);
  const LineFloats level = max(top.height, top.smoothed) / 2;
  const LineFloats first = level_crossing(profile->mixed, top.index, 0, 1, reach + leeway, level);
  const LineFloats last =
      level_crossing(profile->mixed, top.index, count - 1, -1, reach - leeway, level);
  // The blur has added a variance of 2 (1 - gain) / gain², which is taken out of the width again. A
  // Gaussian's squared width at half height is 8 ln 2 times its variance.
  const float squared_width_per_variance = 5.55f;
  const float widening = squared_width_per_variance * 2 * (1 - gain) / (gain * gain);
  const LineFloats squared = (last - first) * (last - first);
  return (RoughRidge){top, (first + last) / 2, sqrt(max(squared - widening, squared / 2))};
}

// Where the laser's own colour lies in a profile. White light beside the stripe, such as a band of
// sunlight, moves the rough centre but not this centre.
typedef struct {
  LineFloats centre;  // In samples.
  LineFloats height;
} TintRidge;

// Returns the centroid of the squared tint, and the greatest tint. Without any tint, the centre is
// `fallback`.
INLINE TintRidge tint_ridge(const Profile* profile, int count, LineFloats fallback) {
  LineFloats moment = 0;
  LineFloats mass = 1;
  LineFloats height = 0;
  for (int i = 0; i < count; ++i) {
    const LineFloats tint = max(profile->laser[i] - profile->other[i], 0.0f);
    moment += tint * tint * ((float)i - fallback);
    mass += tint * tint;
    height = max(tint, height);
  }
  return (TintRidge){fallback + moment / mass, height};
}

// The projections of a profile onto the Chebyshev polynomials, from degree 0. They describe a
// stripe of any width by the same few numbers, and those of odd degree are zero for a symmetric
// stripe.
typedef struct {
  LinePairs by_degree[PROFILE_MOMENTS];  // Each pair is the laser channel and the other channel.
} Moments;

// Computes the moments of a profile whose baseline has been subtracted. A distance d from `centre`
// is mapped to x = d / sqrt(d² + scale²), which lies between -1 and 1. The polynomials in x then
// resolve about a third of `scale` at the stripe's core, and are coarser on its flanks.
INLINE Moments moments_of(const Profile* profile, int count, LineFloats centre, float scale) {
  Moments moments = {0};
  for (int i = 0; i < count; ++i) {
    const LineFloats away = ((float)i - centre) * (1 / scale);
    const LineFloats shrink = rsqrt(1 + away * away);
    const LineFloats x = away * shrink;
    // Each sample is weighted by dx/dd, the length in x that it covers.
    LinePairs terms[PROFILE_MOMENTS];
    terms[0].even = profile->laser[i];
    terms[0].odd = profile->other[i];
    terms[0] *= DUPLICATE_LANES(shrink * shrink * shrink * (1 / scale));
    terms[1] = DUPLICATE_LANES(x) * terms[0];
    // The recurrence T(n) = (4x² - 2) T(n - 2) - T(n - 4) goes two degrees at a time, so that the
    // even and the odd degrees do not wait for each other.
    const LinePairs factor = DUPLICATE_LANES(4 * x * x - 2);
    terms[2] = factor / 2 * terms[0];
    terms[3] = factor * terms[1] - terms[1];
#pragma unroll
    for (int degree = 4; degree < PROFILE_MOMENTS; ++degree)
      terms[degree] = factor * terms[degree - 2] - terms[degree - 4];
#pragma unroll
    for (int degree = 0; degree < PROFILE_MOMENTS; ++degree)
      moments.by_degree[degree] += terms[degree];
  }
  return moments;
}
