// The screening network, the first of the four. It takes the keys of a strip's peaks, samples
// twelve cells across each peak, and gives the STRIP_SEEDS likeliest peaks with their logits. It is
// cheap, and few peaks pass it, so the costlier stages have little to do even in a cluttered frame.
// screen_wide.cl and screen_narrow.cl evaluate the network and choose among the peaks.

typedef __global const uint* Cells;

// A cell in the laser, other and side channels that Params in layout.h defines, in levels.
typedef struct {
  StripFloats laser;
  StripFloats other;
  StripFloats side;
} CellColour;

// Reads a cell for each lane. `strips` counts from the strip that `strip_cells` points to, and
// stays within its tile.
INLINE StripInts screened_cells(ParamsPtr p, Cells strip_cells, StripInts strips, StripInts steps) {
  const StripInts i =
      min(max(steps, (StripInts)p->first_step), (StripInts)(p->end_step - 1)) * TILE_STRIPS +
      strips;
#if WIDE
  return GATHER16(strip_cells, as_uint16(i));
#else
  return strip_cells[i];
#endif
}

// This does not return the colour, because of Mesa's bug that lanes.cl describes.
INLINE void set_cell_colour(ParamsPtr p, StripInts cell, CellColour* colour) {
  const StripFloats r = TO_STRIP_FLOATS(cell & CELL_MASK);
  const StripFloats g = TO_STRIP_FLOATS(cell >> GREEN_SHIFT & CELL_MASK);
  const StripFloats b = TO_STRIP_FLOATS(cell >> BLUE_SHIFT);
#define MIX(weights, scale) \
  (r * (weights[0] * (scale)) + g * (weights[1] * (scale)) + b * (weights[2] * (scale)))
  colour->laser = MIX(p->laser_weight, 1.0f / (CHANNEL_WEIGHT_SUM * CELL_SCALE));
  colour->other = MIX(p->other_weight, 1.0f / (CHANNEL_WEIGHT_SUM * CELL_SCALE));
  colour->side = MIX(p->side_weight, 1.0f / CELL_SCALE);
#undef MIX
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
INLINE void set_screen_inputs(ParamsPtr p, Cells strip_cells, StripInts strips, StripInts steps,
                              StripInts scales, StripFloats roughness, StripFloats* inputs) {
  enum { SIDE_SAMPLES = 6 };
  // How far the samples lie to each side of the peak, in half samples of the peak's scale. The
  // first is on the core, and the third and fourth are on the flanks.
  const int half_samples_away[SIDE_SAMPLES] = {1, 3, 5, 7, 11, 17};
  // The samples before the peak have even indices, and those after it odd ones.
  CellColour samples[2 * SIDE_SAMPLES];
  UNROLL_ON_GPU
  for (int i = 0; i < 2 * SIDE_SAMPLES; ++i) {
    const StripInts away = ((StripInts)half_samples_away[i / 2] << scales) >> 1;
    const StripInts at = i % 2 ? steps + 1 + away : steps - away;
    set_cell_colour(p, screened_cells(p, strip_cells, strips, at), samples + i);
  }
#define FLANKS(channel) \
  ((samples[4].channel + samples[6].channel + samples[5].channel + samples[7].channel) / 4)
  const CellColour base = {FLANKS(laser), FLANKS(other), FLANKS(side)};
#undef FLANKS
  const StripFloats core = (samples[0].laser + samples[1].laser) / 2;
  const StripFloats contrast =
      max(fabs(core - base.laser), fabs((samples[0].other + samples[1].other) / 2 - base.other));
  const StripFloats knee = 2 * (contrast + height_floor_levels);
  // The profile is flipped so that its darker flank comes first, which halves what the network has
  // to learn.
  const StripInts flipped = samples[6].laser > samples[7].laser;
  UNROLL_ON_GPU
  for (int i = 0; i < 2 * SIDE_SAMPLES; ++i) {
    const CellColour* a = samples + (i ^ 1);
    const CellColour* b = samples + i;
    const StripFloats laser = (flipped ? a->laser : b->laser) - base.laser;
    const StripFloats other = (flipped ? a->other : b->other) - base.other;
    inputs[3 * i] = RELATIVE_TO_KNEE(laser, knee);
    if (WIDE && p->gate.mono) {
      inputs[3 * i + 1] = inputs[3 * i + 2] = 0;
      continue;
    }
    inputs[3 * i + 1] = RELATIVE_TO_KNEE(laser - other, knee / 2);
    inputs[3 * i + 2] = RELATIVE_TO_KNEE((flipped ? a->side : b->side) - base.side, knee / 2);
  }
  StripFloats* rest = inputs + 3 * 2 * SIDE_SAMPLES;
  rest[0] = base.laser / brightness_unit_levels;
  rest[1] = base.other / brightness_unit_levels;
  rest[2] = base.side / colour_unit_levels;
  rest[3] = core / brightness_unit_levels;
  rest[4] = SOFT_LIMIT_2(contrast, height_knee_levels);
  rest[5] = contrast / brightness_unit_levels;
  rest[6] = TO_STRIP_FLOATS(scales) / 2;
  rest[7] = RELATIVE_TO_KNEE(roughness, knee / screen_roughness_factor);
  rest[8] = p->gate.mono;
  rest[9] = p->dark.subtracted;
  rest[10] = p->laser_weight[1] / (float)CHANNEL_WEIGHT_SUM;
  rest[11] = p->laser_weight[2] / (float)CHANNEL_WEIGHT_SUM;
}

// Stores the position and the inputs of one lane's peak, for training.
OUTLINED void store_screen_inputs(ParamsPtr p, int key, int rank, const StripFloats* inputs,
                                  int lane, TrainingInputsPtr training) {
  training->peak_steps[rank] = key > 0 ? KEY_STEP(p, key) + 0.5f : -1.0f;
  training->peak_scales[rank] = KEY_SCALE(key, rank);
  UNROLL_ON_GPU
  for (int i = 0; i < SCREEN_INPUTS; ++i) training->screen[i][rank] = strip_lane(inputs[i], lane);
}

// A peak that has been through the screening network.
typedef struct {
  float step;
  int scale;
  float logit;  // The peak has passed if this is 0 or more. VERY_LOW means that there is no peak.
  float logit_margin;  // Its lead over the strip's best other peak, with negative logits as 0.
  float passed_count;  // How many of the strip's peaks have passed.
} Peak;

// Returns whether a peak lies on the same ridge as a likelier peak that has been taken.
INLINE StripInts is_suppressed(StripInts step, StripInts scale, StripInts taken_step,
                               StripInts taken_scale) {
  // A peak that is broader by more scales than this is another structure, even at the same step.
  enum { MAX_SCALE_GAP = 3 };
  const StripInts apart = step - taken_step;
  // A peak of the widest class does not suppress those of finer classes, since it may turn out to
  // be only a thin ridge's alias, which good_ridges() drops.
  const StripInts similar_scale =
      ((scale >= SCALES) | (taken_scale < SCALES)) & (scale <= taken_scale + MAX_SCALE_GAP);
  return similar_scale & (max(apart, -apart) <= 1 + ((StripInts)1 << max(scale, taken_scale)));
}
