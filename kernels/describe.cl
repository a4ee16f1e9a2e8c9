// The seed network, the second of the four. A screened peak goes in, and out comes a Seed with its
// measurements and an embedding of how it looks. The ridge's profile is sampled in units of its
// width and with its slant removed, so that all stripes look alike to the network. docs/detector.md
// defines the terms.
//
// A CPU takes eight seeds at a time. What is one number for each seed, such as its width, is
// computed with a lane for each seed. What is a row of samples is computed seed by seed, with a
// lane for each sample. network_narrow.cl explains how a GPU divides the same work.

// Returns which of the measured peaks are worth keeping as seeds. `sizes` holds the length of a
// sample at each peak's scale, in steps.
INLINE Mask good_ridges(const SeedCandidate* candidates, LineFloats sizes, RidgeLanes ridges) {
  // A thin ridge also responds at the widest scales. Such an alias is recognised by a measured
  // width below this share of its scale's sample length.
  const float alias_width_share = 0.6f;
  const Mask is_no_alias = (sizes < 1 << SCALES) | (ridges.width >= alias_width_share * sizes);
  // A slanted stripe whose centre is outside the range may still be inside on some of its lines.
  const LineFloats beyond =
      max(TO_LINE_FLOATS((LineInts)FIELD_LANES(candidates, range.first)) - ridges.step,
          ridges.step - TO_LINE_FLOATS((LineInts)FIELD_LANES(candidates, range.last)));
  return is_no_alias & (beyond <= ridges.width / 2);
}

// A peak that failed the screening network is measured only for the inspector and for training.
static bool is_described(Peak peak, TrainingInputsPtr training) {
  return peak.logit >= 0 || (training && peak.logit > VERY_LOW);
}

// All that sample_seed() needs to know of one lane's ridge.
typedef struct {
  Ridge ridge;
  Normalisation norm;
  PatchGrid grid;
  int is_good;  // Whether it makes a seed.
} MeasuredRidge;

// Measures the ridges of LINE_LANES candidates, and returns them both in lanes and one by one.
OUTLINED void measure_candidates(ParamsPtr p, Cells cells, const SeedCandidate* candidates,
                                 RidgeLanes* ridge_lanes, NormalisationLanes* norm_lanes,
                                 MeasuredRidge* each) {
  const LaneStrips strips = lane_strips(p, cells, (LineInts)FIELD_LANES(candidates, strip));
  const LineFloats sizes =
      TO_LINE_FLOATS((LineInts)1 << (LineInts)FIELD_LANES(candidates, peak.scale));
  const RidgeLanes ridges =
      measure_ridges(p, strips, (LineFloats)FIELD_LANES(candidates, peak.step), sizes);
  const NormalisationLanes norms = normalisation_for(p, strips, ridges);
  *ridge_lanes = ridges;
  *norm_lanes = norms;

  const LineInts direction = ridges.baseline.slope < 0 ? (LineInts)-1 : (LineInts)1;
  const LineInts spacing = sample_spacing(ridges.width);
  const LineInts max_shear = shear_limit(ridges.width, spacing);
  const LineInts middle = nearest_lanes(ridges.step);
  const Mask is_good = good_ridges(candidates, sizes, ridges);
  const LineFloats knee = 2 * (ridges.height + height_floor_levels);
  UNROLL_ON_GPU
  for (int lane = 0; lane < LINE_LANES; ++lane) {
    // The fields are set one by one, because of Mesa's bug that lanes.cl describes.
    MeasuredRidge* own = each + lane;
    set_ridge_of_lane(&ridges, lane, &own->ridge);
    own->norm.base = colour_in_lane(norms.base, lane);
    set_mix(channel_weights(p->laser_weight), norms.base, lane, &own->norm.laser);
    set_mix(tint_weights(p), norms.base, lane, &own->norm.tint);
    set_mix(side_weights(p), norms.base, lane, &own->norm.side);
    own->norm.knee = line_lane(knee, lane);
    own->norm.direction = int_lane(direction, lane);
    own->grid.middle = int_lane(middle, lane);
    own->grid.stride = int_lane(direction * spacing, lane);
    own->grid.max_shear = int_lane(max_shear, lane);
    own->is_good = int_lane(is_good, lane);
  }
}

// Writes a seed's position and size, and those of its `inputs` that are samples of the picture. On
// a GPU the whole team calls this, and only its leader gets `measures`.
OUTLINED void sample_seed(ParamsPtr p, ShotPixels shot, Cells cells, BandValues bands,
                          const SeedCandidate* candidate, const MeasuredRidge* measured,
                          SHARED Patch* patch, Values inputs, __global struct Seed* seed,
                          PixelMeasures* measures) {
  const int strip = candidate->strip;
  const Ridge ridge = measured->ridge;
  const Normalisation norm = measured->norm;
  if (!p->dot) read_patch(p, shot, strip, ridge, norm, measured->grid, patch);
  SeedShape shape = {.line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2.0f,
                     .step = ridge.step,
                     .width = ridge.width,
                     .height = ridge.height};
  float brightest = 0;
  if (!p->dot) brightest = describe_slant(p, patch, ridge, norm, measured->grid, &shape, inputs);
  describe_profile(p, (LaneStrips){cells, (LineInts)cell_index(p, strip, 0)}, ridge, norm,
                   inputs + PROFILE_BLOCK * BLOCK, patch->side);
  describe_continuation(p, shot.bytes, cells, strip, shape, ridge, norm,
                        inputs + CONTINUATION_BLOCK * BLOCK);
  local_barrier();
  if (!is_team_leader()) return;
  if (p->dot) brightest = describe_rings(p, shot, ridge, norm, &shape, inputs);
  const float16 side = LOAD_BLOCK(SHARED, 0, patch->side);
  vstore8(RELATIVE_TO_KNEE(side.even + side.odd, norm.knee), 0,
          inputs + SIDE_AND_STRIP_BLOCK * BLOCK);

  // Averaging a strip's lines has divided a pixel's noise by about the root of STRIP_LINES.
  const float pixel_noise_per_roughness = 3;
  const float rounding_noise_levels = 0.5f;
  const float roughness = roughness_near(p, bands, strip, candidate->peak.step);
  seed->verdict = candidate->peak.logit < 0 ? VERDICT_UNLIKELY : VERDICT_CHOSEN;
  seed->line = shape.line;
  seed->step = shape.step;
  seed->slope = shape.slope;
  seed->width = shape.width;
  seed->averaged_width = ridge.width;
  seed->height = shape.height;
  seed->noise = pixel_noise_per_roughness * roughness + rounding_noise_levels;
  seed->whiteness = ridge.whiteness;
  *measures = (PixelMeasures){shape.width, shape.height, shape.slope, brightest, roughness};
}
