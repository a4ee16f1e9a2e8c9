// The seed network, the second of the four. A screened peak goes in, and out comes a Seed with its
// measurements and an embedding of how it looks. The ridge's profile is sampled in units of its
// width and with its slant removed, so that all stripes look alike to the network. docs/detector.md
// defines the terms.

// The first block of each group of the network's inputs. Blocks 0 to 2 come from slant.cl, or for a
// pointer from rings.cl.
enum {
  PROFILE_BLOCK = 3,         // Two blocks, from describe_profile().
  SIDE_AND_STRIP_BLOCK = 5,  // The profile's side channel, then describe_against_strip().
  CONTINUATION_BLOCK = 6,    // Two blocks, from describe_continuation().
  COLOUR_BLOCK = 8,          // From describe_colour().
  SIZES_BLOCK = 9,           // From complete_seed().
};

// Returns the four inputs that tell a network what kind of frame it sees: mono or colour, whether
// the dark frame is subtracted, and the shares of green and blue in the laser channel.
static float4 mode_inputs(ParamsPtr p) {
  return (float4)(p->gate.mono, p->dark.subtracted, p->laser_weight[1] / (float)CHANNEL_WEIGHT_SUM,
                  p->laser_weight[2] / (float)CHANNEL_WEIGHT_SUM);
}

// The distances from a ridge's centre at which its profile is sampled, in widths, and the least
// that each distance may be, in steps. The samples are closest together on the core.
static __constant float profile_widths[BLOCK] = {
    5, 3.3f, 2.2f, 1.5f, 1.05f, 0.7f, 0.42f, 0.15f, 0.15f, 0.42f, 0.7f, 1.05f, 1.5f, 2.2f, 3.3f, 5};
static __constant float profile_steps[BLOCK] = {14,   9,    6, 4, 3, 2, 1.2f, 0.4f,
                                                0.4f, 1.2f, 2, 3, 4, 6, 9,    14};

// Writes two blocks of inputs: the laser channel and the tint of the cells across the ridge. The
// side channel of the same samples goes to `side`.
INLINE void describe_profile(ParamsPtr p, Cells strip_cells, Ridge ridge, Normalisation norm,
                             Values inputs, Values side) {
  // Each sample is the mean of two cells, which lie further apart the further out the sample is.
  const float spread_share = 0.1f;
  const float min_spread_steps = 0.2f;
  FOR_LANES(i, BLOCK) {
    const LineFloats steps =
        max(LOAD_LINES(profile_widths + i) * ridge.width, LOAD_LINES(profile_steps + i));
    const LineFloats at = ridge.step + (i < BLOCK / 2 ? -1.0f : 1.0f) * norm.direction * steps;
    const LineFloats spread = spread_share * steps + min_spread_steps;
    const Colours a = cells_in_lanes(p, strip_cells, 0, at - spread);
    const Colours b = cells_in_lanes(p, strip_cells, 0, at + spread);
    const Colours mean = {(a.r + b.r) / 2, (a.g + b.g) / 2, (a.b + b.b) / 2};
    store_light_and_tint(p, mean, norm, inputs + i);
    STORE_LINES(above_base(mean, norm, side_weights(p)), side + i);
  }
}

// Writes half a block of inputs, which compare the ridge with the rest of its strip.
static void describe_against_strip(ParamsPtr p, Cells strip_cells,
                                   struct StripStatistics statistics, Peak peak, Ridge ridge,
                                   Normalisation norm, Values inputs) {
  const float search_whiteness = 0.25f;  // The mix that search.cl calls light.
  const float4 core = mean_around(p, strip_cells, ridge.step, ridge.width / WIDTHS_PER_CORE_REACH);
  const float light = mix_rgb(core, whiteness_weights(p, search_whiteness));
  const float tint = mix_rgb(core, tint_weights(p));
  vstore8((float8)(statistics.light / brightness_unit_levels,
                   statistics.brightest / brightness_unit_levels,
                   statistics.max_tint / colour_unit_levels,
                   RELATIVE_INPUT(statistics.brightest - light, 2 * norm.gain),
                   RELATIVE_INPUT(tint - statistics.max_tint, norm.gain),
                   SOFT_LIMIT_2(statistics.roughness, strip_roughness_knee_levels),
                   SOFT_LIMIT_2(peak.logit_margin, logit_margin_knee),
                   peak.passed_count / passed_peaks_unit),
          0, inputs);
}

// Where a neighbouring strip is sampled, in widths from where the ridge should be.
static __constant float continuation_widths[BLOCK / 2] = {-2.6f, -1.5f, -0.8f, -0.25f,
                                                          0.25f, 0.8f,  1.5f,  2.6f};

// Writes two blocks of inputs: the laser channel and the tint where the ridge would continue in a
// strip to each side, whether or not that strip has a seed. This exposes a red cable, which seems
// to shine in front of a shadow but continues as a dark line.
INLINE void describe_continuation(ParamsPtr p, Cells cells, int strip, const struct Seed* seed,
                                  Normalisation norm, Values inputs) {
  // A wide seed is compared with more distant strips, which lie beyond a blob of that size. The
  // distance grows by one strip for every so many steps of width.
  const float width_per_strip_steps = 12;
  const float min_width_steps = 2;  // With less, most samples would fall on the same cell.
  const int strips_apart = 1 + (int)(seed->width / width_per_strip_steps);
  const int last = min(p->end_tile * TILE_STRIPS - 1, (p->lines - 1) / STRIP_LINES);
  FOR_LANES(i, BLOCK) {
    const int other = i < BLOCK / 2 ? max(strip - strips_apart, p->first_tile * TILE_STRIPS)
                                    : min(strip + strips_apart, last);
    const LineFloats away = norm.direction * max(seed->averaged_width, min_width_steps) *
                            LOAD_LINES(continuation_widths + i % (BLOCK / 2));
    const LineFloats steps = seed->step + seed->slope * (STRIP_LINES * (other - strip)) + away;
    store_light_and_tint(p, cells_in_lanes(p, cells, cell_index(p, other, 0), steps), norm,
                         inputs + i);
  }
}

// Returns the tint and the side channel of some light, relative to its strength. Both tend to 0 for
// light that is weaker than `noise_floor`.
static float2 hue_shares(ParamsPtr p, float4 light, float noise_floor) {
  const float strength = fabs(mix_rgb(light, channel_weights(p->laser_weight))) +
                         fabs(mix_rgb(light, channel_weights(p->other_weight))) + noise_floor;
  const float2 hue = (float2)(mix_rgb(light, tint_weights(p)), mix_rgb(light, side_weights(p)));
  return SOFT_LIMIT_3(hue, strength);
}

// Returns one block of inputs, on the colour of a ridge's core against the `base` of its flanks.
// Squared levels roughly undo the camera's gamma, and only in such linear light does a white wire
// add white to a coloured surface. Ratios to the base stay the same under any colour cast.
static float16 describe_colour(ParamsPtr p, const struct Seed* seed, float4 core, float4 base) {
  const float4 linear = core * core - base * base;
  const float4 contrast = contrast_factor * (core - base) / (core + base + contrast_floor_levels);
  return (float16)(hue_shares(p, linear, linear_light_floor),
                   hue_shares(p, linear / (base * base + linear_base_floor), light_ratio_floor),
                   mix_rgb(contrast, channel_weights(p->laser_weight)),
                   2 * mix_rgb(contrast, tint_weights(p)), 2 * mix_rgb(contrast, side_weights(p)),
                   mix_rgb(linear, channel_weights(p->laser_weight)) / linear_light_unit,
                   mix_rgb(core, tint_weights(p)) / colour_unit_levels,
                   mix_rgb(core, side_weights(p)) / colour_unit_levels,
                   max(core.x, max(core.y, core.z)) / brightness_unit_levels,
                   min(core.x, min(core.y, core.z)) / brightness_unit_levels, seed->appearance[2],
                   seed->appearance[3], seed->washed_out, seed->clipped);
}

// Returns whether a measured peak is worth keeping as a seed.
static bool makes_a_seed(Peak peak, Ridge ridge, struct StepRange range) {
  // A thin ridge also responds at the widest scales. Such an alias is recognised by a measured
  // width below this share of its scale's sample length.
  const float alias_width_share = 0.6f;
  const bool is_alias = peak.scale >= SCALES && ridge.width < alias_width_share * (1 << peak.scale);
  // A slanted stripe whose centre is outside the range may still be inside on some of its lines.
  const float beyond = max(range.first - ridge.step, ridge.step - range.last);
  return !is_alias && beyond <= ridge.width / 2;
}

static Normalisation normalisation_for(ParamsPtr p, Cells strip_cells, Ridge ridge) {
  // The flanks are sampled this far from the centre, where the ridge has faded.
  const float flank_widths = 1.6f;
  const float flank_margin_steps = 1.5f;
  return (Normalisation){
      flank_mean(p, strip_cells, ridge.step, flank_widths * ridge.width + flank_margin_steps,
                 ridge.width / WIDTHS_PER_CORE_REACH + 0.5f),
      1 / (ridge.height + height_floor_levels), ridge.baseline.slope < 0 ? -1 : 1};
}

// Fills in a seed's noise, colour and appearance, and writes the last two blocks of its inputs.
// `brightest` is the highest level of the laser channel among its pixels.
INLINE struct Seed complete_seed(ParamsPtr p, Cells strip_cells, struct Seed seed, Peak peak,
                                 Ridge ridge, Normalisation norm, float roughness, float brightest,
                                 Values inputs) {
  // Averaging a strip's lines has divided a pixel's noise by about the root of STRIP_LINES.
  const float pixel_noise_per_roughness = 3;
  const float rounding_noise_levels = 0.5f;
  seed.noise = pixel_noise_per_roughness * roughness + rounding_noise_levels;
  seed.clipped = brightest >= GLARE_LEVEL;
  // A camera that balances white after its sensor has clipped may leave the laser channel below
  // full scale. So any bright channel, or a great height, also counts as glare.
  const float4 core = mean_around(p, strip_cells, ridge.step, ridge.width / WIDTHS_PER_CORE_REACH);
  const bool glaring = seed.clipped || max(core.x, max(core.y, core.z)) >= GLARE_LEVEL ||
                       seed.height > (p->dot ? glaring_spot_height_levels : glaring_height_levels);
  const float4 added = added_light(p, strip_cells, ridge.step, ridge.width, glaring);
  vstore3(added.xyz, 0, seed.added);
  const float4 sizes = (float4)(seed.height, seed.width, mix_rgb(added, tint_weights(p)),
                                mix_rgb(added, side_weights(p)));
  vstore4(SOFT_LIMIT_2(sizes, (float4)(appearance_height_knee_levels, appearance_width_knee_steps,
                                       seed.height, seed.height)),
          0, seed.appearance);
  seed.washed_out = glaring && tint_of(p, added) < washed_out_share * seed.height;
  vstore16(describe_colour(p, &seed, core, norm.base), COLOUR_BLOCK, inputs);
  vstore16(
      (float16)(mix_rgb(norm.base, channel_weights(p->laser_weight)) / brightness_unit_levels,
                mix_rgb(norm.base, channel_weights(p->other_weight)) / brightness_unit_levels,
                mix_rgb(norm.base, side_weights(p)) / colour_unit_levels,
                brightest / brightness_unit_levels, SOFT_LIMIT_2(ridge.height, height_knee_levels),
                seed.height / brightness_unit_levels,
                SOFT_LIMIT_3(seed.width, seed_width_knee_steps),
                SOFT_LIMIT_3(seed.averaged_width, averaged_width_knee_steps),
                SOFT_LIMIT_2(fabs(seed.slope), slope_knee),
                RELATIVE_INPUT(roughness, seed_roughness_factor * norm.gain),
                SOFT_LIMIT_2(roughness, seed_roughness_knee_levels),
                SOFTSIGN(peak.logit, logit_knee), mode_inputs(p)),
      SIZES_BLOCK, inputs);
  return seed;
}

// A peak that failed the screening network is measured only for the inspector and for training.
static bool is_described(Peak peak, TrainingInputsPtr training) {
  return peak.logit >= 0 || (training && peak.logit > VERY_LOW);
}

// Writes the strip's seed of this `rank`, except for its embedding, and the seed network's
// `inputs`. Returns false if the peak makes no seed. On a GPU the whole team calls this, and an
// idle team must still reach the barriers.
INLINE bool make_seed(ParamsPtr p, ShotPixels shot, Cells cells, BandValues bands, int strip,
                      struct StripStatistics statistics, struct StepRange range, int rank,
                      Peak peak, SHARED Patch* patch, Values inputs, __global struct Seed* seeds,
                      TrainingInputsPtr training) {
  __global struct Seed* seed = seeds + strip * STRIP_SEEDS + rank;
  Cells strip_cells = cells + cell_index(p, strip, 0);
  bool idle = !is_described(peak, training);
  Ridge ridge = {0};
  Normalisation norm = {0};
  if (!idle) {
    ridge = measure_ridge(p, strip_cells, peak);
    idle = !makes_a_seed(peak, ridge, range);
  }
  if (is_team_leader()) seed->verdict = VERDICT_NONE;
  if (WIDE && idle) return false;
  if (!idle) norm = normalisation_for(p, strip_cells, ridge);
  read_patch(p, shot, strip, ridge, norm, patch, idle || p->dot);
  struct Seed draft = {.verdict = peak.logit < 0 ? VERDICT_UNLIKELY : VERDICT_CHOSEN,
                       .line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2.0f,
                       .step = ridge.step,
                       .width = ridge.width,
                       .averaged_width = ridge.width,
                       .height = ridge.height,
                       .whiteness = ridge.whiteness};
  float brightest = 0;
  if (!idle) {
    if (!p->dot) brightest = describe_slant(patch, ridge, norm, &draft, inputs);
    describe_profile(p, strip_cells, ridge, norm, inputs + PROFILE_BLOCK * BLOCK, patch->side);
    describe_continuation(p, cells, strip, &draft, norm, inputs + CONTINUATION_BLOCK * BLOCK);
  }
  local_barrier();
  if (idle || !is_team_leader()) return !idle;
  if (p->dot) brightest = describe_rings(p, shot, ridge, norm, &draft, inputs);
  Values halves = inputs + SIDE_AND_STRIP_BLOCK * BLOCK;
  const float16 side = vload16(0, patch->side);
  vstore8(RELATIVE_INPUT(side.even + side.odd, norm.gain), 0, halves);
  describe_against_strip(p, strip_cells, statistics, peak, ridge, norm, halves + BLOCK / 2);
  *seed = complete_seed(p, strip_cells, draft, peak, ridge, norm,
                        roughness_near(p, bands, strip, peak.step), brightest, inputs);
  if (training) copy_blocks(inputs, SEED_INPUTS, training->seed[rank]);
  return true;
}

// Runs the seed network on a batch of seeds. Each seed's embedding replaces its inputs in
// `scratch`.
INLINE void embed_seeds(Weights weights, Values scratch, int batch, bool idle) {
#if WIDE
  run_seed_network(weights, scratch, batch);
#else
  relu_layer(weights + SEED_LAYER, scratch, SEED_INPUTS, scratch + MAX_INPUTS, HIDDEN_UNITS, batch,
             idle);
  relu_layer(weights + SEED_EMBEDDING_LAYER, scratch + MAX_INPUTS, HIDDEN_UNITS, scratch,
             EMBEDDING_UNITS, batch, idle);
#endif
}
