// The screening network, the first of the four. It takes the keys of a strip's peaks, samples
// twelve cells across each peak, and gives the STRIP_SEEDS likeliest peaks with their logits. It is
// cheap, and few peaks pass it, so the costlier stages have little to do even in a cluttered frame.
// On a CPU it screens a tile's strips at once.

typedef __global const uint* Cells;

// These mix RGB into the laser, other and side channels that Params in layout.h defines.
#define LASER_OF(p, r, g, b) MIX_OF((p)->laser_weight, r, g, b, 1.0f / CHANNEL_WEIGHT_SUM)
#define OTHER_OF(p, r, g, b) MIX_OF((p)->other_weight, r, g, b, 1.0f / CHANNEL_WEIGHT_SUM)
#define SIDE_OF(p, r, g, b) MIX_OF((p)->side_weight, r, g, b, 1.0f)
#define MIX_OF(weights, r, g, b, scale) \
  ((r) * (weights[0] * (scale)) + (g) * (weights[1] * (scale)) + (b) * (weights[2] * (scale)))

typedef struct {
  StripFloats laser;
  StripFloats other;
  StripFloats side;
} CellColour;

// This does not return the colour, because of Mesa's bug that lanes.cl describes.
INLINE void read_cell_colour(ParamsPtr p, Cells strip_cells, StripInts steps, CellColour* colour) {
  const StripInts i =
      min(max(steps, (StripInts)p->first_step), (StripInts)(p->end_step - 1)) * TILE_STRIPS;
#if WIDE
  const StripInts lane_indices = i + BLOCK_INDICES;
  const StripInts cell = GATHER16(strip_cells, lane_indices);
#else
  const StripInts cell = strip_cells[i];
#endif
  const StripFloats r = TO_STRIP_FLOATS(cell & CELL_MASK) * (1.0f / CELL_SCALE);
  const StripFloats g = TO_STRIP_FLOATS(cell >> GREEN_SHIFT & CELL_MASK) * (1.0f / CELL_SCALE);
  const StripFloats b = TO_STRIP_FLOATS(cell >> BLUE_SHIFT) * (1.0f / CELL_SCALE);
  colour->laser = LASER_OF(p, r, g, b);
  colour->other = OTHER_OF(p, r, g, b);
  colour->side = SIDE_OF(p, r, g, b);
}

// The scale of a key's peak, from 0 to 5. The rank gives the class, and a bit of the key says which
// of the class's two scales it is. A ridge at scale s is about 2 << s steps wide.
#define KEY_SCALE(key, rank)                 \
  (((rank) < FIRST_BROAD_PEAK    ? 0         \
    : (rank) < FIRST_WIDEST_PEAK ? 2         \
                                 : SCALES) + \
   ((key) >> (KEY_BAND_BITS + OFFSET_BITS) & 1))

// Sets the SCREEN_INPUTS of the peaks at `steps`: three channels of each sample across the peak,
// relative to its flanks and its height, and then absolute levels and the camera's mode.
INLINE void set_screen_inputs(ParamsPtr p, Cells strip_cells, StripInts steps, StripInts scales,
                              StripFloats roughness, StripFloats* inputs) {
  enum { SIDE_SAMPLES = 6 };
  // How far the samples lie to each side of the peak, in half samples of the peak's scale. The
  // first is on the core, and the third and fourth are on the flanks.
  const int half_samples_away[SIDE_SAMPLES] = {1, 3, 5, 7, 11, 17};
  CellColour before[SIDE_SAMPLES];
  CellColour after[SIDE_SAMPLES];
  for (int i = 0; i < SIDE_SAMPLES; ++i) {
    const StripInts away = ((StripInts)half_samples_away[i] << scales) >> 1;
    read_cell_colour(p, strip_cells, steps - away, before + i);
    read_cell_colour(p, strip_cells, steps + 1 + away, after + i);
  }
#define FLANKS(channel) \
  ((before[2].channel + before[3].channel + after[2].channel + after[3].channel) / 4)
  const CellColour base = {FLANKS(laser), FLANKS(other), FLANKS(side)};
#undef FLANKS
  const StripFloats core = (before[0].laser + after[0].laser) / 2;
  const StripFloats contrast =
      max(fabs(core - base.laser), fabs((before[0].other + after[0].other) / 2 - base.other));
  const StripFloats gain = 1 / (contrast + height_floor_levels);
  // The profile is flipped so that its darker flank comes first, which halves what the network has
  // to learn.
  const StripInts flipped = before[3].laser > after[3].laser;
  for (int i = 0; i < 2 * SIDE_SAMPLES; ++i) {
    const CellColour a = i % 2 ? before[i / 2] : after[i / 2];
    const CellColour b = i % 2 ? after[i / 2] : before[i / 2];
    const StripFloats laser = (flipped ? a.laser : b.laser) - base.laser;
    const StripFloats other = (flipped ? a.other : b.other) - base.other;
    inputs[3 * i] = RELATIVE_INPUT(laser, gain);
    inputs[3 * i + 1] = RELATIVE_INPUT(laser - other, 2 * gain);
    inputs[3 * i + 2] = RELATIVE_INPUT((flipped ? a.side : b.side) - base.side, 2 * gain);
  }
  StripFloats* rest = inputs + 3 * 2 * SIDE_SAMPLES;
  rest[0] = base.laser / brightness_unit_levels;
  rest[1] = base.other / brightness_unit_levels;
  rest[2] = base.side / colour_unit_levels;
  rest[3] = core / brightness_unit_levels;
  rest[4] = SOFT_LIMIT_2(contrast, height_knee_levels);
  rest[5] = contrast / brightness_unit_levels;
  rest[6] = TO_STRIP_FLOATS(scales) / 2;
  rest[7] = RELATIVE_INPUT(roughness, screen_roughness_factor * gain);
  rest[8] = p->gate.mono;
  rest[9] = p->dark.subtracted;
  rest[10] = p->laser_weight[1] / (float)CHANNEL_WEIGHT_SUM;
  rest[11] = p->laser_weight[2] / (float)CHANNEL_WEIGHT_SUM;
}

// Stores the position and the inputs of each lane's peak, for training.
static void store_screen_inputs(StripFloats steps, StripFloats scales, const StripFloats* inputs,
                                int rank, TrainingInputsPtr training) {
  for (int lane = 0; lane < (WIDE ? TILE_STRIPS : 1); ++lane) {
    training[lane].peak_steps[rank] = strip_lane(steps, lane);
    training[lane].peak_scales[rank] = strip_lane(scales, lane);
    for (int i = 0; i < SCREEN_INPUTS; ++i)
      training[lane].screen[i][rank] = strip_lane(inputs[i], lane);
  }
}

// The hidden units that are computed together: on a CPU as many as fit into the registers, and on a
// GPU one work-item's share of a peak's units.
#if WIDE
enum { SCREEN_UNITS_AT_ONCE = REGISTER_BLOCKS };
#else
enum { SCREEN_UNITS_AT_ONCE = SCREEN_UNITS * STRIP_PEAKS / STRIP_GROUP_ITEMS };
#endif

// Returns what the hidden units from `first` up to `end` add to the logit of the peak of one rank,
// or VERY_LOW where there is no peak. The part that starts at unit 0 includes the bias.
INLINE StripFloats screen(ParamsPtr p, Weights weights, Cells strip_cells, StripInts keys, int rank,
                          StripFloats roughness, int first, int end, TrainingInputsPtr training) {
  const StripInts steps = KEY_STEP(p, keys);
  const StripInts scales = KEY_SCALE(keys, rank);
  StripFloats inputs[SCREEN_INPUTS];
  set_screen_inputs(p, strip_cells, steps, scales, roughness, inputs);
  if (training && first == 0)
    store_screen_inputs(keys > 0 ? TO_STRIP_FLOATS(steps) + 0.5f : -1.0f, TO_STRIP_FLOATS(scales),
                        inputs, rank, training);

  StripFloats logits = first == 0 ? weights[SCREEN_HEAD + SCREEN_UNITS] : 0;
  for (int unit = first; unit < end; unit += SCREEN_UNITS_AT_ONCE) {
    Weights w = weights + SCREEN_LAYER + unit;
    StripFloats sums[SCREEN_UNITS_AT_ONCE];
#pragma unroll
    for (int n = 0; n < SCREEN_UNITS_AT_ONCE; ++n) sums[n] = w[SCREEN_INPUTS * SCREEN_UNITS + n];

#if !WIDE
#pragma unroll
#endif
    for (int i = 0; i < SCREEN_INPUTS; ++i) {
#pragma unroll
      for (int n = 0; n < SCREEN_UNITS_AT_ONCE; ++n) sums[n] += inputs[i] * w[i * SCREEN_UNITS + n];
    }
#pragma unroll
    for (int n = 0; n < SCREEN_UNITS_AT_ONCE; ++n)
      logits += max(sums[n], 0.0f) * weights[SCREEN_HEAD + unit + n];
  }
  return keys > 0 ? logits : VERY_LOW;
}

// A peak that has been through the screening network.
typedef struct {
  float step;
  int scale;
  float logit;  // The peak has passed if this is 0 or more. VERY_LOW means that there is no peak.
  float logit_margin;  // Its lead over the strip's best other peak, with negative logits as 0.
  float passed_count;  // How many of the strip's peaks have passed.
} Peak;

// A Peak with a lane for each strip.
typedef struct {
  StripFloats step;
  StripInts scale;
  StripFloats logit;
  StripFloats logit_margin;
  StripFloats passed_count;
} PeakLanes;

// Writes the STRIP_SEEDS likeliest peaks to `best`, in order, by non-maximum suppression: each peak
// that is taken removes the others on the same ridge. This overwrites `logits`.
INLINE void best_peaks(ParamsPtr p, SHARED const StripInts* keys, StripFloats* logits,
                       PeakLanes* best) {
  // A peak that is broader by more scales than this is another structure, even at the same step.
  enum { MAX_SCALE_GAP = 3 };
  StripFloats passed_count = 0;
#pragma unroll
  for (int rank = 0; rank < STRIP_PEAKS; ++rank)
    passed_count += logits[rank] >= 0 ? (StripFloats)1 : (StripFloats)0;
  for (int n = 0; n < STRIP_SEEDS; ++n) {
    StripFloats logit = VERY_LOW;
    StripInts step = 0;
    StripInts scale = 0;
#pragma unroll
    for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
      step = logits[rank] > logit ? KEY_STEP(p, keys[rank]) : step;
      scale = logits[rank] > logit ? KEY_SCALE(keys[rank], rank) : scale;
      logit = max(logits[rank], logit);
    }
    best[n] = (PeakLanes){TO_STRIP_FLOATS(step) + 0.5f, scale, logit, (StripFloats)0, passed_count};
#pragma unroll
    for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
      const StripInts own_scale = KEY_SCALE(keys[rank], rank);
      const StripInts apart = KEY_STEP(p, keys[rank]) - step;
      // A peak of the widest class does not suppress those of finer classes, since it may turn out
      // to be only a thin ridge's alias, which makes_a_seed() drops.
      const StripInts similar_scale =
          (own_scale >= SCALES || scale < SCALES) && own_scale <= scale + MAX_SCALE_GAP;
      logits[rank] =
          similar_scale && max(apart, -apart) <= 1 + ((StripInts)1 << max(own_scale, scale))
              ? VERY_LOW
              : logits[rank];
    }
  }
  for (int n = 0; n < STRIP_SEEDS; ++n)
    best[n].logit_margin = max(best[n].logit, 0.0f) - max(best[n == 0].logit, 0.0f);
}
