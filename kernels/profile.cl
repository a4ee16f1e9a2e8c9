// Measures the profile across a stripe on each lane's line. The samples of read_profile.cl go in,
// and a rough centre, a width and the place of the laser's tint come out, which measure_line.cl
// passes to the line network. The rough centre is halfway between the points at half height, after
// a straight baseline has been subtracted.

// The mean of the two samples at each end of one channel of a profile.
typedef struct {
  LineFloats before;
  LineFloats after;
} Flanks;

#define FLANKS_IN(profile, count, channel)                                \
  (Flanks) {                                                              \
    ((profile)[0].channel + (profile)[1].channel) / 2,                    \
        ((profile)[(count)-2].channel + (profile)[(count)-1].channel) / 2 \
  }

// Returns the straight line that joins the flanks, at the sample that is `away` from the middle of
// a profile that has `reach` samples to each side.
INLINE LineFloats profile_baseline(Flanks flanks, int reach, LineFloats away) {
  const LineFloats slope = (flanks.after - flanks.before) * (1.0f / (2 * reach - 1));
  return slope * away + (flanks.before + flanks.after) / 2;
}

// Where the laser's own colour lies in a profile. White light beside the stripe, such as a band of
// sunlight, moves the rough centre but not the centroid of the squared tint.
typedef struct {
  LineFloats mass;    // The sum of the squared tint.
  LineFloats moment;  // Its first moment about the profile's middle, in samples.
  LineFloats height;  // The greatest tint.
} TintRidge;

// Subtracts from each channel the straight line that joins its flanks, fills in the mixed channel,
// and measures the tint, all in one pass. The profile has `reach` samples to each side.
INLINE TintRidge level_profile(ProfileSample* profile, int reach, Flanks laser_flanks,
                               Flanks other_flanks, float whiteness, bool mono) {
  const LineFloats laser_rise = laser_flanks.after - laser_flanks.before;
  const LineFloats other_rise = other_flanks.after - other_flanks.before;
  // An edge of the surface under the stripe changes the laser channel `edge_ratio` times as much as
  // the other channel. The prior pulls that towards 1, as for a grey edge, unless the edge is
  // stronger than about 30 levels.
  const float edge_prior = 30 * 30;  // In squared levels.
  const float max_edge_ratio = 2;    // An edge of a stronger colour is cancelled only in part.
  const LineFloats edge_ratio = min(
      max((laser_rise * other_rise + edge_prior) / (other_rise * other_rise + edge_prior), 1.0f),
      max_edge_ratio);
  TintRidge ridge = {0};
  LineFloats away = -reach;
  ROLLED_ON_CPU
  for (int i = 0; i <= 2 * reach; ++i, away += 1) {
    const LineFloats laser = profile[i].laser - profile_baseline(laser_flanks, reach, away);
    if (WIDE && mono) {
      // The two channels are the same, which leaves this much of what follows.
      profile[i] =
          (ProfileSample){laser, laser, max((1 - fabs(whiteness) + whiteness) * laser, 0.0f)};
      continue;
    }
    const LineFloats other = profile[i].other - profile_baseline(other_flanks, reach, away);
    // The first mix is the seed's own. The second cancels an edge, on whose dark side a faint
    // stripe would otherwise be no ridge at all.
    const LineFloats mixed =
        max((1 - fabs(whiteness)) * laser + whiteness * other, (laser - edge_ratio * other) / 2);
    profile[i].laser = laser;
    profile[i].other = other;
    profile[i].mixed = mixed;
    const LineFloats tint = max(laser - other, 0.0f);
    const LineFloats squared = tint * tint;
    ridge.mass += squared;
    ridge.moment += squared * away;
    ridge.height = max(tint, ridge.height);
  }
  return ridge;
}

// Returns how far the tint's centroid lies beyond the sample that is `away` from the profile's
// middle. Without any tint, that is 0.
INLINE LineFloats tint_offset(TintRidge tint, LineFloats away) {
  return (tint.moment - tint.mass * away) / (tint.mass + 1);
}

// Blurs the mixed channel with a first-order recursive filter, forwards and then backwards, so that
// no centre moves. `gain` is the weight of each new sample.
INLINE void blur(ProfileSample* profile, int count, float gain) {
  LineFloats last = profile[0].mixed;
  ROLLED_ON_CPU
  for (int i = 1; i < count; ++i)
    profile[i].mixed = last = (1 - gain) * last + gain * profile[i].mixed;
  ROLLED_ON_CPU
  for (int i = count - 2; i >= 0; --i)
    profile[i].mixed = last = (1 - gain) * last + gain * profile[i].mixed;
}

// The highest sample of a profile's mixed channel.
typedef struct {
  LineFloats index;
  LineFloats height;
  LineFloats smoothed;  // The height after smoothing by (1, 2, 1) / 4, or 0 if none is positive.
  LineFloats laser;
  LineFloats other;
} ProfileMaximum;

// Finds the sample from `first` to `last` whose smoothed height is the greatest.
INLINE ProfileMaximum maximum_between(const ProfileSample* profile, int first, int last) {
  ProfileMaximum top = {
      .index = (LineFloats)first, .laser = profile[first].laser, .other = profile[first].other};
  LineFloats index = first;
  ROLLED_ON_CPU
  for (int i = first; i <= last; ++i, index += 1) {
    const LineFloats here = profile[i - 1].mixed + 2 * profile[i].mixed + profile[i + 1].mixed;
    const Mask higher = here > top.smoothed;
    top = (ProfileMaximum){higher ? index : top.index, higher ? profile[i].mixed : top.height,
                           max(here, top.smoothed), higher ? profile[i].laser : top.laser,
                           higher ? profile[i].other : top.other};
  }
  top.smoothed /= 4;
  return top;
}

// The innermost sample on one side of the top that is at or below a level.
typedef struct {
  LineFloats depth;  // Its distance from the profile's end.
  LineFloats outer;  // Its value.
  LineFloats inner;  // The value of the next sample inwards.
} LevelCrossing;

// Keeps `here` in the lanes where it lies outside the top, and at or below `level`.
INLINE void keep_if_below(LevelCrossing* kept, LevelCrossing here, LineFloats top_depth,
                          LineFloats level) {
  const Mask below = here.depth < top_depth && here.outer <= level;
  *kept = (LevelCrossing){below ? here.depth : kept->depth, below ? here.outer : kept->outer,
                          below ? here.inner : kept->inner};
}

INLINE LineFloats interpolated_depth(LevelCrossing crossing, LineFloats level) {
  const float min_drop_levels = 1e-3f;  // This avoids a division by zero.
  return crossing.depth +
         min((level - crossing.outer) / max(crossing.inner - crossing.outer, min_drop_levels),
             1.0f);
}

// A ridge on one line. Its centre is halfway between its half-height points.
typedef struct {
  ProfileMaximum top;
  LineFloats centre;  // In samples.
  LineFloats width;
} RoughRidge;

// Finds the ridge in the mixed channel. The profile has `reach` samples to each side of where a
// stripe of about `width` is expected.
INLINE RoughRidge rough_ridge(ProfileSample* profile, int reach, float width) {
  const int end = 2 * reach;
  // The wider a stripe is, the more it is blurred. The offset gives even a stripe just over the
  // threshold some blur.
  const float blur_offset_px = 4;
  float widening = 0;
  if (width > speckle_blur_width_px) {
    const float gain = (speckle_blur_width_px + 1) / (width + blur_offset_px);
    blur(profile, end + 1, gain);
    // The blur adds a variance of 2 (1 - gain) / gain², which is taken out of the width again. A
    // Gaussian's squared width at half height is 8 ln 2 times its variance.
    const float squared_width_per_variance = 5.55f;
    widening = squared_width_per_variance * 2 * (1 - gain) / (gain * gain);
  }
  const int leeway = min((int)(width / 2 + 1), reach - 1);
  const ProfileMaximum top = maximum_between(profile, reach - leeway, reach + leeway);
  const LineFloats level = max(top.height, top.smoothed) / 2;

  // Each lane has its own top, so the search for the half-height points runs inwards from both
  // ends. Where the profile does not fall that far, its end counts.
  LevelCrossing before = {(LineFloats)0, level, level + 1};
  LevelCrossing after = before;
  LineFloats depth = 0;
  ROLLED_ON_CPU
  for (int i = 0; i < reach + leeway; ++i, depth += 1) {
    keep_if_below(&before, (LevelCrossing){depth, profile[i].mixed, profile[i + 1].mixed},
                  top.index, level);
    keep_if_below(&after,
                  (LevelCrossing){depth, profile[end - i].mixed, profile[end - i - 1].mixed},
                  (float)end - top.index, level);
  }
  const LineFloats first = interpolated_depth(before, level);
  const LineFloats last = (float)end - interpolated_depth(after, level);
  const LineFloats squared = (last - first) * (last - first);
  return (RoughRidge){top, (first + last) / 2, sqrt(max(squared - widening, squared / 2))};
}
