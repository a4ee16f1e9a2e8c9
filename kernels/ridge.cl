// Measures ridges in the cells, with a lane for each ridge. A screened peak goes in, and the
// ridge's centre, width, height and added colour come out. Heights are taken above a straight
// baseline between the ridge's flanks, and the centre and width come from the points at half
// height. A loop runs until its last lane is done, and the lanes that are done keep their results
// meanwhile.

// Returns the weights of a mix of the two channels, in which `whiteness` is the other channel's
// share and the rest is the laser channel's. A negative whiteness suits a ridge in which the other
// channel falls.
INLINE Colours whiteness_weight_lanes(ParamsPtr p, LineFloats whiteness) {
  const float4 laser = channel_weights(p->laser_weight);
  const float4 other = channel_weights(p->other_weight);
  const LineFloats rest = 1 - fabs(whiteness);
  return (Colours){rest * laser.x + whiteness * other.x, rest * laser.y + whiteness * other.y,
                   rest * laser.z + whiteness * other.z};
}

// Returns the whiteness of the mix in which added light of this colour stands out most. Like a
// matched filter, it weights each channel by its signal.
INLINE LineFloats matching_whiteness_lanes(ParamsPtr p, Colours added) {
  if (p->gate.mono) return 0;
  const LineFloats other = other_channel(p, added);
  return other / (max(laser_channel(p, added), 0.0f) + 1 + fabs(other));
}

// Returns how far the laser channel of added light exceeds its other channel, in levels.
INLINE LineFloats tint_lanes(ParamsPtr p, Colours added) {
  return min(laser_channel(p, added) - other_channel(p, added),
             p->gate.mono ? 0 : (float)MAX_LEVEL);
}

// The same three functions for a single colour, which dark_reject.cl and inspect.cl use.
static float4 whiteness_weights(ParamsPtr p, float whiteness) {
  return colour_in_lane(whiteness_weight_lanes(p, (LineFloats)whiteness), 0);
}
static float matching_whiteness(ParamsPtr p, float4 added) {
  return FIRST_LANE(matching_whiteness_lanes(p, colour_in_all_lanes(added)));
}
static float tint_of(ParamsPtr p, float4 added) {
  return FIRST_LANE(tint_lanes(p, colour_in_all_lanes(added)));
}

INLINE LineFloats mix_by_lane(Colours colours, Colours weights) {
  return colours.r * weights.r + colours.g * weights.g + colours.b * weights.b;
}

// The straight line that joins a ridge's flanks, in one mix of the channels.
typedef struct {
  Colours weights;    // The mix of R, G and B.
  LineFloats centre;  // The step at which the line has the value `level`.
  LineFloats level;
  LineFloats slope;  // In levels per step.
  LineFloats reach;  // The steps from `centre` to each flank. Beyond the flanks the line is flat.
} BaselineLanes;

INLINE LineFloats height_above_baseline(ParamsPtr p, LaneStrips strips, BaselineLanes baseline,
                                        LineInts steps) {
  const LineFloats along =
      min(max(TO_LINE_FLOATS(steps) - baseline.centre, -baseline.reach), baseline.reach);
  return mix_by_lane(cells_in_lanes(p, strips, steps), baseline.weights) - baseline.level -
         baseline.slope * along;
}

// Walks away from the step `top` in strides, and returns the interpolated step at which the ridge
// falls to half of `height`. It gives up after MAX_STRIDES.
INLINE LineFloats half_height_step(ParamsPtr p, LaneStrips strips, BaselineLanes baseline,
                                   LineInts top, LineFloats height, LineInts stride) {
  enum { MAX_STRIDES = 16 };
  const LineFloats level = height / 2;
  // The heights at the last two steps of the walk, and the number of strides to the outer one.
  LineFloats inner = height;
  LineFloats outer = height;
  LineFloats strides = 0;
  LineInts step = top;
  for (int n = 0; n < MAX_STRIDES && ANY_LANE(outer > level); ++n) {
    const Mask walking = outer > level;
    step += stride;
    inner = walking ? outer : inner;
    outer = walking ? height_above_baseline(p, strips, baseline, step) : outer;
    strides += one_where(walking);
  }
  const LineFloats overshoot = outer > level ? (LineFloats)0 : (level - outer) / (inner - outer);
  return TO_LINE_FLOATS(top) + TO_LINE_FLOATS(stride) * (strides - overshoot);
}

typedef struct {
  BaselineLanes baseline;
  LineFloats whiteness;
  LineFloats step;    // Halfway between the points at half height.
  LineFloats width;   // Between those points, in steps.
  LineFloats height;  // Above the baseline, in levels.
} RidgeLanes;

// Measures the ridge near the step `centre`, which is expected to be about 2 * `size` steps wide.
// `size` is a whole number.
INLINE RidgeLanes ridge_near(ParamsPtr p, LaneStrips strips, LineFloats centre, LineFloats size) {
  const LineFloats reach = FLANK * size;
  const Colours before = mean_around(p, strips, centre - reach, size);
  const Colours after = mean_around(p, strips, centre + reach, size);
  const Colours base = mean_colours(before, after);
  const LineFloats whiteness =
      matching_whiteness_lanes(p, colours_less(mean_around(p, strips, centre, size), base));
  const Colours weights = whiteness_weight_lanes(p, whiteness);
  const BaselineLanes baseline = {weights, centre, mix_by_lane(base, weights),
                                  mix_by_lane(colours_less(after, before), weights) / (2 * reach),
                                  reach};
  enum { STRIDES_PER_SIZE = 4 };          // A wide ridge is sampled sparsely, to bound the cost.
  const float min_height_levels = 0.01f;  // Later stages divide by the height.
  const LineInts stride = TO_LINE_INTS(max(size / STRIDES_PER_SIZE, 1.0f));
  const LineFloats end = centre + size + 1;
  LineInts top = nearest_lanes(centre);
  LineFloats height = min_height_levels;
  for (LineInts step = nearest_lanes(centre - size - 0.5f); ANY_LANE(TO_LINE_FLOATS(step) < end);
       step += stride) {
    const LineFloats here = height_above_baseline(p, strips, baseline, step);
    const Mask higher = (TO_LINE_FLOATS(step) < end) & (here > height);
    top = higher ? step : top;
    height = higher ? here : height;
  }
  const LineFloats from = half_height_step(p, strips, baseline, top, height, -stride);
  const LineFloats to = half_height_step(p, strips, baseline, top, height, stride);
  return (RidgeLanes){baseline, whiteness, (from + to) / 2, max(to - from, 1.0f), height};
}

// Measures the ridges of the peaks at `steps`, whose scales have samples of `sizes` steps. If a
// ridge proves so wide that the flanks were sampled on its slopes, it is measured again with the
// flanks further out. The other lanes then repeat their measurement unchanged.
OUTLINED RidgeLanes measure_ridges(ParamsPtr p, LaneStrips strips, LineFloats steps,
                                   LineFloats sizes) {
  enum { MIN_RETRY_SIZE = 4 };           // In steps. Finer peaks are measured only once.
  const float retry_width_sizes = 2.7f;  // From this width on, the ridge reaches its flanks.
  const float retry_size_widths = 0.6f;  // A little over half the width, which came out too low.
#pragma nounroll
  for (bool retried = false;; retried = true) {
    const RidgeLanes ridges = ridge_near(p, strips, steps, sizes);
    const Mask retry = (sizes >= MIN_RETRY_SIZE) & (ridges.width >= retry_width_sizes * sizes);
    if (retried || !ANY_LANE(retry)) return ridges;
    const LineFloats wider = min(retry_size_widths * ridges.width, MAX_PROFILE_REACH / 2.0f);
    steps = retry ? ridges.step : steps;
    sizes = retry ? TO_LINE_FLOATS(TO_LINE_INTS(wider)) : sizes;
  }
}

// A ridge's core is the cells within its width over this, to each side of its centre. Its flanks
// are averaged over the same reach.
enum { WIDTHS_PER_CORE_REACH = 4 };

// Returns the RGB that a ridge adds to its flanks. The core of a `glaring` ridge is white or
// yellow, and the laser's colour shows in the glow at its edge or just beyond. For such a ridge,
// this returns whichever of the three has the most tint.
INLINE Colours added_light(ParamsPtr p, LaneStrips strips, LineFloats step, LineFloats width,
                           Mask glaring) {
  // Cameras blur colour more than brightness, so colour is averaged beyond the half-height points,
  // and the flanks keep their distance even from a thin ridge.
  const float colour_reach_widths = 0.8f;
  const float min_colour_reach_steps = 2;
  const float min_flank_steps = 5;
  const LineFloats reach = max(width / WIDTHS_PER_CORE_REACH, 1.0f);
  Colours added = colours_less(
      mean_around(p, strips, step, max(colour_reach_widths * width, min_colour_reach_steps)),
      flank_mean(p, strips, step, max(width + 0.5f + reach, min_flank_steps), reach + 0.5f));
  if (p->gate.mono || !ANY_LANE(glaring)) return added;

  const float glow_steps = 16;  // The glow has faded at two widths plus this from the centre.
  const float widths_per_edge_reach = 8;  // The edge is a thin span around the half-height point.
  const float beyond_edge_steps = 1.35f;  // The gap from that point to the span beyond it.
  const Colours far = flank_mean(p, strips, step, 2 * width + glow_steps, reach + 0.5f);
  const Colours edge = colours_less(
      flank_mean(p, strips, step, width / 2, max(width / widths_per_edge_reach, 1.0f)), far);
  const Colours beyond =
      colours_less(flank_mean(p, strips, step, width / 2 + reach + beyond_edge_steps, reach), far);
  added = colours_where(glaring & (tint_lanes(p, edge) > tint_lanes(p, added)), edge, added);
  return colours_where(glaring & (tint_lanes(p, beyond) > tint_lanes(p, added)), beyond, added);
}

// One lane of BaselineLanes and of RidgeLanes, for the steps that take one seed at a time.
typedef struct {
  float4 weights;
  float centre;
  float level;
  float slope;
} Baseline;

typedef struct {
  Baseline baseline;
  float whiteness;
  float step;
  float width;
  float height;
} Ridge;

INLINE void set_ridge_of_lane(const RidgeLanes* ridges, int lane, Ridge* ridge) {
  ridge->baseline.weights = colour_in_lane(ridges->baseline.weights, lane);
  ridge->baseline.centre = line_lane(ridges->baseline.centre, lane);
  ridge->baseline.level = line_lane(ridges->baseline.level, lane);
  ridge->baseline.slope = line_lane(ridges->baseline.slope, lane);
  ridge->whiteness = line_lane(ridges->whiteness, lane);
  ridge->step = line_lane(ridges->step, lane);
  ridge->width = line_lane(ridges->width, lane);
  ridge->height = line_lane(ridges->height, lane);
}
