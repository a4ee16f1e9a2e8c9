// The second network: makes a seed of a peak, and a code of how it looks. Its profile is sampled in
// widths and its slant is taken out, so that all stripes look alike to the network.

enum { PIXEL_ROWS = 3 };  // From slant.cl or rings.cl.

// How a setting changes what the network may expect of a frame.
static float4 circumstances(Setup p) {
  return (float4)(p->gate.mono, p->dark.subtracted, p->laser_weight[1] / 16.0f,
                  p->laser_weight[2] / 16.0f);
}

// Where a profile is sampled: so many widths from its middle, and at least so many steps.
static __constant float profile_widths[ROW] = {5,     3.3f,  2.2f, 1.5f,  1.05f, 0.7f, 0.42f, 0.15f,
                                               0.15f, 0.42f, 0.7f, 1.05f, 1.5f,  2.2f, 3.3f,  5};
static __constant float profile_steps[ROW] = {14,   9,    6, 4, 3, 2, 1.2f, 0.4f,
                                              0.4f, 1.2f, 2, 3, 4, 6, 9,    14};

// Two rows: the cells across the ridge, closer together at its core. Their hue is left in `side`.
INLINE void describe_profile(Setup p, Cells strip_cells, Ridge ridge, Scaling scaling,
                             Values inputs, Values side) {
  FOR_LANES(i, ROW) {
    const LineFloats steps =
        max(LOAD_LINES(profile_widths + i) * ridge.width, LOAD_LINES(profile_steps + i));
    const LineFloats at = ridge.step + (i < ROW / 2 ? -1.0f : 1.0f) * scaling.direction * steps;
    const LineFloats spread = 0.1f * steps + 0.2f;
    const Colours a = cells_in_lanes(p, strip_cells, 0, at - spread);
    const Colours b = cells_in_lanes(p, strip_cells, 0, at + spread);
    const Colours mean = {(a.r + b.r) / 2, (a.g + b.g) / 2, (a.b + b.b) / 2};
    set_light_and_tint(p, mean, scaling, inputs + i);
    STORE_LINES(above_ground(mean, scaling, side_weights(p)), side + i);
  }
}

// Half a row: how the ridge compares with the rest of its strip.
static void describe_standing(Setup p, Cells strip_cells, struct Ambience ambience, Peak peak,
                              Ridge ridge, Scaling scaling, Values inputs) {
  const float4 core = mean_around(p, strip_cells, ridge.step, ridge.width / 4);
  const float light = weigh(core, shape_weights(p, 0.25f));
  const float tint = weigh(core, tint_weights(p));
  vstore8(
      (float8)(ambience.light / 128, ambience.brightest / 128, ambience.most_tint / 64,
               RELATIVE(ambience.brightest - light, 2 * scaling.gain),
               RELATIVE(tint - ambience.most_tint, scaling.gain),
               2 * SQUASH(ambience.roughness, 2.0f), 2 * SQUASH(peak.lead, 3.0f), peak.crowd / 6),
      0, inputs);
}

static __constant float sequel_widths[ROW / 2] = {-2.6f, -1.5f, -0.8f, -0.25f,
                                                  0.25f, 0.8f,  1.5f,  2.6f};

// Two rows: where the ridge would go on in the strips to both sides, seed or no seed. A red cable
// that seems to shine before a shadow goes on as a dark line.
INLINE void describe_sequel(Setup p, Cells cells, int strip, const struct Seed* seed,
                            Scaling scaling, Values inputs) {
  const int apart = 1 + (int)(seed->width / 12);
  const int last = min(p->end_tile * TILE_STRIPS - 1, (p->lines - 1) / STRIP_LINES);
  FOR_LANES(i, ROW) {
    const int other =
        i < ROW / 2 ? max(strip - apart, p->first_tile * TILE_STRIPS) : min(strip + apart, last);
    const LineFloats away =
        scaling.direction * max(seed->smear, 2.0f) * LOAD_LINES(sequel_widths + i % (ROW / 2));
    const LineFloats steps = seed->step + seed->slope * (STRIP_LINES * (other - strip)) + away;
    set_light_and_tint(p, cells_in_lanes(p, cells, cell_index(p, other, 0), steps), scaling,
                       inputs + i);
  }
}

// The tint of some light and the side to which its hue leans, as shares of its strength. Light that
// is weaker than `faint` has little of either.
static float2 hue_shares(Setup p, float4 light, float faint) {
  const float strength = fabs(weigh(light, sixteenths(p->laser_weight))) +
                         fabs(weigh(light, sixteenths(p->other_weight))) + faint;
  const float2 hue = (float2)(weigh(light, tint_weights(p)), weigh(light, side_weights(p)));
  return 3 * SQUASH(hue, strength);
}

// One row: the colour of a ridge's core. Squared levels are nearly linear in light, and only in
// linear light does a white wire add white to a coloured ground. Ratios to the ground are the same
// under any colour cast.
static float16 describe_colour(Setup p, const struct Seed* seed, float4 core, float4 ground) {
  const float4 linear = core * core - ground * ground;
  const float4 contrast = 3 * (core - ground) / (core + ground + 8);
  return (float16)(hue_shares(p, linear, 300),
                   hue_shares(p, linear / (ground * ground + 100), 0.05f),
                   weigh(contrast, sixteenths(p->laser_weight)),
                   2 * weigh(contrast, tint_weights(p)), 2 * weigh(contrast, side_weights(p)),
                   weigh(linear, sixteenths(p->laser_weight)) / 20000,
                   weigh(core, tint_weights(p)) / 64, weigh(core, side_weights(p)) / 64,
                   max(core.x, max(core.y, core.z)) / 128, min(core.x, min(core.y, core.z)) / 128,
                   seed->traits[2], seed->traits[3], seed->washed_out, seed->clipped);
}

static bool makes_a_seed(Peak peak, Ridge ridge, struct Stretch stretch) {
  // At the widest scales a thin ridge shows once more.
  const bool echo = peak.scale >= SCALES && ridge.width < 0.6f * (1 << peak.scale);
  // A slanted stripe may be within the stretch on some of the strip's lines.
  const float beyond = max(stretch.first - ridge.step, ridge.step - stretch.last);
  return !echo && beyond <= ridge.width / 2;
}

static Scaling scaling_for(Setup p, Cells strip_cells, Ridge ridge) {
  return (Scaling){
      flanks_of(p, strip_cells, ridge.step, 1.6f * ridge.width + 1.5f, ridge.width / 4 + 0.5f),
      1 / (ridge.height + 4), ridge.relief.slope < 0 ? -1 : 1};
}

// All else of a seed, and of its inputs.
INLINE struct Seed completed(Setup p, Cells strip_cells, struct Seed seed, Peak peak, Ridge ridge,
                             Scaling scaling, float roughness, float brightest, Values inputs) {
  // A cell has the noise of a pixel over the root of STRIP_LINES.
  seed.noise = 3 * roughness + 0.5f;
  seed.clipped = brightest >= GLARE_LEVEL;
  // A camera that balances white after its sensor clips may leave the laser's channel below the
  // top.
  const float4 core = mean_around(p, strip_cells, ridge.step, ridge.width / 4);
  const bool glaring = seed.clipped || max(core.x, max(core.y, core.z)) >= GLARE_LEVEL ||
                       seed.height > (p->dot ? glaring_spot_rise : glaring_rise);
  const float4 added = added_light(p, strip_cells, ridge.step, ridge.width, glaring);
  vstore3(added.xyz, 0, seed.added);
  const float4 sizes = (float4)(seed.height, seed.width, weigh(added, tint_weights(p)),
                                weigh(added, side_weights(p)));
  vstore4(2 * SQUASH(sizes, (float4)(60, 8, seed.height, seed.height)), 0, seed.traits);
  seed.washed_out = glaring && tint_of(p, added) < washed_out_share * seed.height;
  vstore16(describe_colour(p, &seed, core, scaling.ground), PIXEL_ROWS + 5, inputs);
  vstore16((float16)(weigh(scaling.ground, sixteenths(p->laser_weight)) / 128,
                     weigh(scaling.ground, sixteenths(p->other_weight)) / 128,
                     weigh(scaling.ground, side_weights(p)) / 64, brightest / 128,
                     2 * SQUASH(ridge.height, 12.0f), seed.height / 128,
                     3 * SQUASH(seed.width, 5.0f), 3 * SQUASH(seed.smear, 30.0f),
                     2 * SQUASH(fabs(seed.slope), 1.0f), RELATIVE(roughness, 6 * scaling.gain),
                     2 * SQUASH(roughness, 1.5f), SQUASH(peak.logit, 4.0f), circumstances(p)),
           PIXEL_ROWS + 6, inputs);
  return seed;
}

// A peak that has not passed the screen is described only for the inspector.
static bool is_described(Peak peak, Examples example) {
  return peak.logit >= 0 || (example && peak.logit > -INFINITY);
}

// Sets all of a seed but its code, and the network's `inputs`. False if the peak makes none.
INLINE bool make_seed(Setup p, Picture picture, Cells cells, BandValues bands, int strip,
                      struct Ambience ambience, struct Stretch stretch, int rank, Peak peak,
                      SHARED Patch* patch, Values inputs, __global struct Seed* seeds,
                      Examples example) {
  __global struct Seed* seed = seeds + strip * STRIP_SEEDS + rank;
  Cells strip_cells = cells + cell_index(p, strip, 0);
  bool idle = !is_described(peak, example);
  Ridge ridge = {0};
  Scaling scaling = {0};
  if (!idle) {
    ridge = measure_ridge(p, strip_cells, peak);
    idle = !makes_a_seed(peak, ridge, stretch);
  }
  if (leads_team()) seed->verdict = VERDICT_NONE;
  if (WIDE && idle) return false;
  if (!idle) scaling = scaling_for(p, strip_cells, ridge);
  read_patch(p, picture, strip, ridge, scaling, patch, idle || p->dot);
  struct Seed own = {.verdict = peak.logit < 0 ? VERDICT_UNLIKELY : VERDICT_CHOSEN,
                     .line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2.0f,
                     .step = ridge.step,
                     .width = ridge.width,
                     .smear = ridge.width,
                     .height = ridge.height,
                     .whiteness = ridge.whiteness};
  float brightest = 0;
  if (!idle) {
    if (!p->dot) brightest = describe_slant(patch, ridge, scaling, &own, inputs);
    describe_profile(p, strip_cells, ridge, scaling, inputs + PIXEL_ROWS * ROW, patch->side);
    describe_sequel(p, cells, strip, &own, scaling, inputs + (PIXEL_ROWS + 3) * ROW);
  }
  meet();
  if (idle || !leads_team()) return !idle;
  if (p->dot) brightest = describe_rings(p, picture, ridge, scaling, &own, inputs);
  Values halves = inputs + (PIXEL_ROWS + 2) * ROW;
  const float16 side = vload16(0, patch->side);
  vstore8(RELATIVE(side.even + side.odd, scaling.gain), 0, halves);
  describe_standing(p, strip_cells, ambience, peak, ridge, scaling, halves + ROW / 2);
  *seed = completed(p, strip_cells, own, peak, ridge, scaling,
                    roughness_near(p, bands, strip, peak.step), brightest, inputs);
  if (example) copy_inputs(inputs, SEED_INPUTS, example->seed[rank]);
  return true;
}

// Leaves each seed's code in place of its inputs.
INLINE void encode_seeds(Weights weights, Values scratch, int batch, bool idle) {
  layer(weights + SEED_LAYER, scratch, SEED_INPUTS, scratch + MOST_INPUTS, HIDDEN_UNITS, batch,
        idle);
  layer(weights + SEED_CODE, scratch + MOST_INPUTS, HIDDEN_UNITS, scratch, CODE_UNITS, batch, idle);
}
