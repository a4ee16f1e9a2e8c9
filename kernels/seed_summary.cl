// The seed network's inputs that sum a seed up in single numbers, such as its sizes and its colour,
// and the Seed's fields that go with them. Each lane has a seed of its own.

// The first block of each group of the seed network's inputs. Blocks 0 to 2 come from slant.cl, or
// for a pointer from rings.cl.
enum {
  PROFILE_BLOCK = 3,         // Two blocks, from describe_profile().
  SIDE_AND_STRIP_BLOCK = 5,  // The profile's side channel, then describe_against_strip().
  CONTINUATION_BLOCK = 6,    // Two blocks, from describe_continuation().
  COLOUR_BLOCK = 8,          // From describe_colour().
  SIZES_BLOCK = 9,           // From describe_sizes().
};

// Returns the four inputs that tell a network what kind of frame it sees: mono or colour, whether
// the dark frame is subtracted, and the shares of green and blue in the laser channel.
static float4 mode_inputs(ParamsPtr p) {
  return (float4)(p->gate.mono, p->dark.subtracted, p->laser_weight[1] / (float)CHANNEL_WEIGHT_SUM,
                  p->laser_weight[2] / (float)CHANNEL_WEIGHT_SUM);
}

// A peak that is to become the seed of this `rank` in its strip.
typedef struct {
  int strip;
  int rank;
  Peak peak;
  struct StripStatistics statistics;
  struct StepRange range;
} SeedCandidate;

// What a seed's pixels have shown, after slant.cl or rings.cl, and the roughness around it.
typedef struct {
  float width;
  float height;
  float slope;
  float brightest;  // The highest level of the laser channel.
  float roughness;
} PixelMeasures;

// The colour of the light that a seed adds. struct Seed in layout.h defines the fields.
typedef struct {
  Colours core;  // The mean RGB of its core.
  Colours added;
  LineFloats appearance[4];
  LineFloats clipped;  // This and the next are 1 or 0.
  LineFloats washed_out;
} SeedColours;

INLINE LineFloats brightest_channel(Colours colours) {
  return max(colours.r, max(colours.g, colours.b));
}

OUTLINED SeedColours measure_colours(ParamsPtr p, LaneStrips strips, RidgeLanes ridges,
                                     const PixelMeasures* measures) {
  const LineFloats width = (LineFloats)FIELD_LANES(measures, width);
  const LineFloats height = (LineFloats)FIELD_LANES(measures, height);
  const Mask clipped = (LineFloats)FIELD_LANES(measures, brightest) >= (float)GLARE_LEVEL;
  const Colours core = mean_around(p, strips, ridges.step, ridges.width / WIDTHS_PER_CORE_REACH);
  // A camera that balances white after its sensor has clipped may leave the laser channel below
  // full scale. So any bright channel, or a great height, also counts as glare.
  const Mask glaring = clipped | (brightest_channel(core) >= (float)GLARE_LEVEL) |
                       (height > (p->dot ? glaring_spot_height_levels : glaring_height_levels));
  const Colours added = added_light(p, strips, ridges.step, ridges.width, glaring);
  return (SeedColours){
      core,
      added,
      {SOFT_LIMIT_2(height, appearance_height_knee_levels),
       SOFT_LIMIT_2(width, appearance_width_knee_steps),
       SOFT_LIMIT_2(tint_channel(p, added), height), SOFT_LIMIT_2(side_channel(p, added), height)},
      one_where(clipped),
      one_where(glaring & (tint_lanes(p, added) < washed_out_share * height))};
}

// Writes the colours of each lane to its seed, unless that pointer is null.
INLINE void store_colours(SeedColours colours, __global struct Seed* const* seeds) {
  const EachLineFloat fields[] = {
      {colours.added.r},       {colours.added.g},       {colours.added.b},
      {colours.appearance[0]}, {colours.appearance[1]}, {colours.appearance[2]},
      {colours.appearance[3]}, {colours.clipped},       {colours.washed_out}};
  ROLLED_ON_CPU
  for (int lane = 0; lane < LINE_LANES; ++lane) {
    __global struct Seed* seed = seeds[lane];
    if (!seed) continue;
    for (int i = 0; i < 3; ++i) seed->added[i] = fields[i].each[lane];
    for (int i = 0; i < 4; ++i) seed->appearance[i] = fields[3 + i].each[lane];
    seed->clipped = fields[7].each[lane];
    seed->washed_out = fields[8].each[lane];
  }
}

// Sets half a block of inputs, which compare the ridge with the rest of its strip.
INLINE void describe_against_strip(ParamsPtr p, const SeedCandidate* candidates, Colours core,
                                   LineFloats gain, LineFloats* inputs) {
  const float search_whiteness = 0.25f;  // The mix that search.cl calls light.
  const LineFloats light = mix_rgb_lanes(core, whiteness_weights(p, search_whiteness));
  const LineFloats brightest = (LineFloats)FIELD_LANES(candidates, statistics.brightest);
  const LineFloats max_tint = (LineFloats)FIELD_LANES(candidates, statistics.max_tint);
  const LineFloats roughness = (LineFloats)FIELD_LANES(candidates, statistics.roughness);
  const LineFloats logit_margin = (LineFloats)FIELD_LANES(candidates, peak.logit_margin);
  inputs[0] = (LineFloats)FIELD_LANES(candidates, statistics.light) / brightness_unit_levels;
  inputs[1] = brightest / brightness_unit_levels;
  inputs[2] = max_tint / colour_unit_levels;
  inputs[3] = RELATIVE_INPUT(brightest - light, 2 * gain);
  inputs[4] = RELATIVE_INPUT(tint_channel(p, core) - max_tint, gain);
  inputs[5] = SOFT_LIMIT_2(roughness, strip_roughness_knee_levels);
  inputs[6] = SOFT_LIMIT_2(logit_margin, logit_margin_knee);
  inputs[7] = (LineFloats)FIELD_LANES(candidates, peak.passed_count) / passed_peaks_unit;
}

// Sets two inputs: the tint and the side channel of some light, relative to its strength. Both tend
// to 0 for light that is weaker than `noise_floor`.
INLINE void set_hue_shares(ParamsPtr p, Colours light, float noise_floor, LineFloats* inputs) {
  const LineFloats strength =
      fabs(laser_channel(p, light)) + fabs(other_channel(p, light)) + noise_floor;
  inputs[0] = SOFT_LIMIT_3(tint_channel(p, light), strength);
  inputs[1] = SOFT_LIMIT_3(side_channel(p, light), strength);
}

// Sets one block of inputs, on the colour of a ridge's core against the `base` of its flanks.
// Squared levels roughly undo the camera's gamma, and only in such linear light does a white wire
// add white to a coloured surface. Ratios to the base stay the same under any colour cast.
INLINE void describe_colour(ParamsPtr p, SeedColours seeds, Colours base, LineFloats* inputs) {
  const Colours core = seeds.core;
#define LINEAR(c) (core.c * core.c - base.c * base.c)
#define RATIO(c) (linear.c / (base.c * base.c + linear_base_floor))
#define CONTRAST(c) \
  (contrast_factor * (core.c - base.c) / (core.c + base.c + contrast_floor_levels))
  const Colours linear = {LINEAR(r), LINEAR(g), LINEAR(b)};
  const Colours ratio = {RATIO(r), RATIO(g), RATIO(b)};
  const Colours contrast = {CONTRAST(r), CONTRAST(g), CONTRAST(b)};
#undef LINEAR
#undef RATIO
#undef CONTRAST
  set_hue_shares(p, linear, linear_light_floor, inputs);
  set_hue_shares(p, ratio, light_ratio_floor, inputs + 2);
  inputs[4] = laser_channel(p, contrast);
  inputs[5] = 2 * tint_channel(p, contrast);
  inputs[6] = 2 * side_channel(p, contrast);
  inputs[7] = laser_channel(p, linear) / linear_light_unit;
  inputs[8] = tint_channel(p, core) / colour_unit_levels;
  inputs[9] = side_channel(p, core) / colour_unit_levels;
  inputs[10] = brightest_channel(core) / brightness_unit_levels;
  inputs[11] = min(core.r, min(core.g, core.b)) / brightness_unit_levels;
  inputs[12] = seeds.appearance[2];
  inputs[13] = seeds.appearance[3];
  inputs[14] = seeds.washed_out;
  inputs[15] = seeds.clipped;
}

// Sets one block of inputs: absolute levels, sizes, the screening's logit and the camera's mode.
INLINE void describe_sizes(ParamsPtr p, const SeedCandidate* candidates, RidgeLanes ridges,
                           NormalisationLanes norms, const PixelMeasures* measures,
                           LineFloats* inputs) {
  const LineFloats width = (LineFloats)FIELD_LANES(measures, width);
  const LineFloats slope = (LineFloats)FIELD_LANES(measures, slope);
  const LineFloats roughness = (LineFloats)FIELD_LANES(measures, roughness);
  const LineFloats logit = (LineFloats)FIELD_LANES(candidates, peak.logit);
  const float4 mode = mode_inputs(p);
  inputs[0] = laser_channel(p, norms.base) / brightness_unit_levels;
  inputs[1] = other_channel(p, norms.base) / brightness_unit_levels;
  inputs[2] = side_channel(p, norms.base) / colour_unit_levels;
  inputs[3] = (LineFloats)FIELD_LANES(measures, brightest) / brightness_unit_levels;
  inputs[4] = SOFT_LIMIT_2(ridges.height, height_knee_levels);
  inputs[5] = (LineFloats)FIELD_LANES(measures, height) / brightness_unit_levels;
  inputs[6] = SOFT_LIMIT_3(width, seed_width_knee_steps);
  inputs[7] = SOFT_LIMIT_3(ridges.width, averaged_width_knee_steps);
  inputs[8] = SOFT_LIMIT_2(fabs(slope), slope_knee);
  inputs[9] = RELATIVE_INPUT(roughness, seed_roughness_factor * norms.gain);
  inputs[10] = SOFT_LIMIT_2(roughness, seed_roughness_knee_levels);
  inputs[11] = SOFTSIGN(logit, logit_knee);
  inputs[12] = mode.x;
  inputs[13] = mode.y;
  inputs[14] = mode.z;
  inputs[15] = mode.w;
}

// Stores `count` inputs of each lane's seed, a multiple of 4. The seeds' inputs lie
// SCRATCH_VALUES apart.
OUTLINED void store_inputs(const LineFloats* values, int count, Values inputs) {
#if WIDE
#pragma nounroll
  for (int i = 0; i < count; i += 4) {
    float8 quads[4] = {values[i], values[i + 1], values[i + 2], values[i + 3]};
    transpose_quads(quads);
#pragma unroll
    for (int lane = 0; lane < 4; ++lane) {
      UNALIGNED(SHARED, float4, inputs + lane * SCRATCH_VALUES + i) = quads[lane].lo;
      UNALIGNED(SHARED, float4, inputs + (lane + 4) * SCRATCH_VALUES + i) = quads[lane].hi;
    }
  }
#else
#pragma unroll
  for (int i = 0; i < count; ++i) inputs[i] = values[i];
#endif
}

// Writes all of this file's inputs for each lane's seed.
INLINE void summarise_seeds(ParamsPtr p, const SeedCandidate* candidates, RidgeLanes ridges,
                            NormalisationLanes norms, const PixelMeasures* measures,
                            SeedColours colours, Values inputs) {
  LineFloats values[BLOCK];
  describe_against_strip(p, candidates, colours.core, norms.gain, values);
  store_inputs(values, BLOCK / 2, inputs + SIDE_AND_STRIP_BLOCK * BLOCK + BLOCK / 2);
  describe_colour(p, colours, norms.base, values);
  store_inputs(values, BLOCK, inputs + COLOUR_BLOCK * BLOCK);
  describe_sizes(p, candidates, ridges, norms, measures, values);
  store_inputs(values, BLOCK, inputs + SIZES_BLOCK * BLOCK);
}
