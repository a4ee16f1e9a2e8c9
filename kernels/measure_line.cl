// Finds the centre of one seed's stripe on each lane's line, from that line's pixels alone.
// profile.cl gives a rough centre; the line network corrects it, and estimates its standard
// deviation and whether the stripe is on the line at all. docs/detector.md defines the terms.

// What an accepted seed predicts for each lane's line.
typedef struct {
  __global const struct Seed* seed;
  LineFloats step;  // Where the stripe should be.
  float slope;
  // This is 1 if the stripe continues from the seed's strip into the previous strip, for a line in
  // the first half of a strip, or into the next strip, for a line in the second half.
  LineFloats continues;
  bool from_neighbour;  // Whether the seed belongs to a strip beside the line's own.
} SeedPrior;

// What a line's own pixels show. The flanks are taken before the dark frame is subtracted, since
// they tell how the surface changes under the stripe.
typedef struct {
  RoughRidge ridge;
  LineFloats tint_height;
  LineFloats tint_offset;  // From the rough centre to the tint's centroid, in steps.
  Flanks laser_flanks;
  Flanks other_flanks;
  LineFloats laser_rise;  // How much the subtracted baseline rises from one flank to the other.
  LineFloats other_rise;
  // The pixel at the ridge's top, as the camera saw it.
  LineFloats laser_core;
  LineFloats other_core;
  LineFloats step;  // The rough centre.
  Moments laser_moments;
  Moments other_moments;
} LineMeasurement;

// Returns the length, in steps, by which the moments and the line network's outputs are scaled.
INLINE float moment_scale(float width) {
  const float min_scale_steps = 3.5f;  // With a shorter scale, the pixels would alias the moments.
  return max(width, min_scale_steps);
}

// Returns the steps that a profile has to each side, so that its ends lie on the stripe's flanks.
INLINE int profile_reach(float width) {
  const float reach_widths = 1.2f;
  const float reach_margin_steps = 3.5f;
  return min((int)(reach_widths * width + reach_margin_steps), MAX_PROFILE_REACH);
}

// Reads the profile, and measures all of it but its moments. It needs a spare sample at each end.
INLINE void measure_profile(ParamsPtr p, ShotPixels shot, LineInts lines, SeedPrior prior,
                            ProfileSample* profile, int reach, LineMeasurement* measured) {
  const int count = 2 * reach + 1;
  const LineInts origin = clamp_lanes(nearest_lanes(prior.step), 0, p->steps - 1) - reach;
  read_lit_profile(p, shot, lines, origin, count, profile);
  Flanks laser = measured->laser_flanks = FLANKS_IN(profile, count, laser);
  Flanks other = measured->other_flanks = FLANKS_IN(profile, count, other);
  if (p->dark.subtracted) {
    subtract_dark(p, shot, dark_offset(p, prior.seed->line, prior.seed->step), lines, origin, count,
                  profile);
    laser = FLANKS_IN(profile, count, laser);
    other = FLANKS_IN(profile, count, other);
  }
  measured->laser_rise = laser.after - laser.before;
  measured->other_rise = other.after - other.before;
  const TintRidge tint =
      level_profile(profile, reach, laser, other, prior.seed->whiteness, p->gate.mono);
  measured->ridge = rough_ridge(profile, reach, prior.seed->width);
  measured->tint_height = tint.height;
  measured->tint_offset = tint_offset(tint, measured->ridge.centre - (float)reach);
  const ProfileMaximum top = measured->ridge.top;
  if (p->dark.subtracted) {
    const Colours core = lit_colours(p, shot, lines, origin + TO_LINE_INTS(top.index));
    measured->laser_core = mix_rgb_lanes(core, channel_weights(p->laser_weight));
    measured->other_core = mix_rgb_lanes(core, channel_weights(p->other_weight));
  } else {
    // Adding the baseline again is quicker than reading the pixel. A pixel that lies exactly on a
    // threshold must not fall below it by rounding.
    const float rounding_levels = 1e-4f;
    measured->laser_core =
        top.laser + profile_baseline(laser, reach, top.index - (float)reach) + rounding_levels;
    measured->other_core = top.other + profile_baseline(other, reach, top.index - (float)reach);
  }
  measured->step = TO_LINE_FLOATS(origin) + measured->ridge.centre;
}

// Returns where the profile has a ridge that could be the seed's stripe.
INLINE Mask shows_ridge(SeedPrior prior, const LineMeasurement* measured) {
  // A pale band can seem to carry a stripe on past its end, but adds none of the laser's colour. So
  // outside its seed's strip, a hit must add a tenth of the seed's height to the laser channel.
  const float min_added_divisor = 10;
  const float min_added = prior.from_neighbour ? prior.seed->height / min_added_divisor : VERY_LOW;
  const ProfileMaximum top = measured->ridge.top;
  return top.height > 0 && (top.laser - min(top.other, 0.0f) > min_added ||
                            measured->laser_core >= (float)GLARE_LEVEL);
}

// Approximates sin(2π phase) by two parabolas.
INLINE LineFloats parabolic_sine(LineFloats phase) {
  const LineFloats part = phase - TO_LINE_FLOATS(nearest_lanes(phase));
  return 8 * part * (1 - 2 * fabs(part));
}

// Writes the line network's inputs: first the even ones, which stay the same if the profile is
// mirrored, and then the odd ones, which change their sign. The network limits them all to
// line_input_limit.
INLINE void describe_line(ParamsPtr p, SeedPrior prior, const LineMeasurement* measured,
                          LineFloats* inputs) {
  __global const struct Seed* seed = prior.seed;
  const LineFloats height = measured->ridge.top.smoothed + line_height_floor_levels;
  const LineFloats gain = 1 / height;
  LineFloats* even = inputs;
  LineFloats* odd = inputs + LINE_EVEN_INPUTS;
#pragma unroll
  for (int degree = 0; degree < PROFILE_MOMENTS; ++degree) {
    LineFloats* pair = (degree % 2 == 0 ? even : odd) + degree / 2 * 2;
    // Odd moments are small, since the rough centre is nearly right, so they are scaled up more.
    const LineFloats own_gain = degree % 2 == 0 ? 2 * gain : odd_moment_factor * gain;
    pair[0] = measured->laser_moments.by_degree[degree] * own_gain;
    pair[1] = measured->other_moments.by_degree[degree] * own_gain;
  }
  even += PROFILE_MOMENTS;
  odd += PROFILE_MOMENTS;

  const Flanks laser = measured->laser_flanks;
  const Flanks other = measured->other_flanks;
  __constant struct Channel* chroma = &p->pixels.channel[1];
  // This is 1 if colour is subsampled along the line.
  const float halved_steps = p->by_rows ? chroma->x_shift : chroma->y_shift;
  const float4 mode = mode_inputs(p);
  even[0] = (laser.before + laser.after) * (1.0f / brightness_unit_levels);
  even[1] = (other.before + other.after) * (1.0f / brightness_unit_levels);
  even[2] = measured->laser_core * (1.0f / brightness_unit_levels);
  even[3] = measured->other_core * (1.0f / brightness_unit_levels);
  even[4] = SOFT_LIMIT_3(height, line_height_knee_levels);
  even[5] = SOFT_LIMIT_3(seed->noise, height / heights_per_noise_at_knee);
  even[6] = BALANCE(height, seed->height + line_height_floor_levels);
  even[7] = BALANCE(measured->ridge.width, seed->width);
  even[8] = prior.continues;
  even[9] = SOFT_LIMIT_3(seed->width, line_width_knee_steps);
  // The next ten inputs are the same in all lanes.
  even[10] = SOFT_LIMIT_2(fabs(prior.slope), slope_knee);
  even[11] = seed->appearance[2];  // The seed's tint, relative to its height.
  even[12] = seed->whiteness;
  even[13] = (float)prior.from_neighbour;
  even[14] = halved_steps;
  even[15] = p->by_rows ? chroma->y_shift : chroma->x_shift;
  even[16] = mode.x;
  even[17] = mode.y;
  even[18] = mode.z;
  even[19] = mode.w;
  even[20] = fabs(measured->step - prior.step) *
             (centre_offset_factor / (seed->width + width_floor_steps));
  even[21] = 2 * measured->tint_height * gain;

  odd[0] = 2 * measured->laser_rise * gain;
  odd[1] = 2 * measured->other_rise * gain;
  odd[2] = BALANCE(laser.after + flank_floor_levels, laser.before + flank_floor_levels);
  odd[3] = BALANCE(other.after + flank_floor_levels, other.before + flank_floor_levels);
  odd[4] = measured->tint_offset * (centre_offset_factor / moment_scale(seed->width));
  // Subsampled colour pulls a centre towards the middle of a pair of steps, so the network is told
  // where in its pair the centre lies. The sine is 0 at the pair's middle, which is step 0.5.
  const float pair_middle_phase = 0.25f;
  odd[5] = halved_steps * parabolic_sine(measured->step / 2 - pair_middle_phase);
}

OUTLINED void run_line_network(Weights weights, const LineFloats* inputs, LineFloats* out) {
  const MirroredLayer first_layer = {.evens = LINE_EVEN_INPUTS,
                                     .odds = LINE_ODD_INPUTS,
                                     .units = LINE_FIRST_UNITS,
                                     .input_limit = line_input_limit,
                                     .first_shared = PROFILE_MOMENTS + 10,
                                     .end_shared = PROFILE_MOMENTS + 20};
  const MirroredLayer second_layer = {.evens = LINE_FIRST_UNITS,
                                      .odds = LINE_FIRST_UNITS,
                                      .units = LINE_SECOND_UNITS,
                                      .input_limit = HIDDEN_LIMIT};
  LineActivations in[LINE_INPUTS / PER_ACTIVATIONS];
  LineActivations first[2 * LINE_FIRST_UNITS / PER_ACTIVATIONS];
  LineActivations second[2 * LINE_SECOND_UNITS / PER_ACTIVATIONS];
  to_activations(inputs, LINE_INPUTS, first_layer.input_limit, in);
  mirrored_layer(weights + LINE_FIRST_LAYER, first_layer, in, first);
  mirrored_layer(weights + LINE_SECOND_LAYER, second_layer, first, second);
  dense_layer(weights + LINE_HEAD, second, LINE_SECOND_UNITS, out, LINE_EVEN_OUTPUTS, true);
  dense_layer(weights + LINE_HEAD + (LINE_SECOND_UNITS + 1) * LINE_EVEN_OUTPUTS,
              second + LINE_SECOND_UNITS / PER_ACTIVATIONS, LINE_SECOND_UNITS,
              out + LINE_EVEN_OUTPUTS, LINE_ODD_OUTPUTS, false);
}

// Measures the stripe that a seed predicts on each lane's line, and runs the line network. The
// hit's step is NO_STEP where the stripe is absent. If `training` is not null, it receives the
// network's inputs and the rough centre.
INLINE Hit measure_hits(ParamsPtr p, Weights weights, ShotPixels shot, LineInts lines,
                        SeedPrior prior, __global float* training) {
  ProfileSample samples[2 * MAX_PROFILE_REACH + 3];  // There is a spare sample at each end.
  ProfileSample* profile = samples + 1;
  const int reach = profile_reach(prior.seed->width);
  LineMeasurement measured;
  measure_profile(p, shot, lines, prior, profile, reach, &measured);
  const Mask is_ridge = shows_ridge(prior, &measured);
  // A neighbouring strip's seed often finds no ridge, where the stripe jumps or ends.
  if (!ANY_LANE(is_ridge) && !training) return NO_HIT;

  const float scale = moment_scale(prior.seed->width);
  moments_of(profile, 2 * reach + 1, measured.ridge.centre, scale, p->gate.mono,
             &measured.laser_moments, &measured.other_moments);
  LineFloats inputs[LINE_INPUTS];
  describe_line(p, prior, &measured, inputs);
  if (training) {
    ROLLED_ON_CPU
    for (int i = 0; i < LINE_INPUTS; ++i)
      STORE_LINES(__global, limited(inputs[i], line_input_limit), training + i * STRIP_LINES);
    STORE_LINES(__global, measured.step, training + LINE_INPUTS * STRIP_LINES);
  }
  LineFloats out[LINE_EVEN_OUTPUTS + LINE_ODD_OUTPUTS];
  run_line_network(weights, inputs, out);

  // The outputs are the presence, the sigma, two features, and the correction to the centre. An
  // output of 1 moves the centre by 1/8 of the scale, and one of 0 gives a sigma of 1/32 of it. The
  // weights depend on both divisors.
  const float correction_divisor = 8;
  const float sigma_divisor = 32;
  const ProfileMaximum top = measured.ridge.top;
  const LineFloats presence = fast_sigmoid(out[0]);
  const LineFloats height = max(top.laser, top.height);
  const LineFloats level = measured.laser_core;
  // Where the laser channel clips, the other channel shows how much stronger the light is.
  const LineFloats beyond_clipping =
      level >= (float)GLARE_LEVEL && !p->gate.mono ? max(top.other, 0.0f) : 0.0f;
  return (Hit){.step = is_ridge && presence > min_line_presence
                           ? measured.step + scale / correction_divisor * out[LINE_EVEN_OUTPUTS]
                           : NO_STEP,
               .score = (height + beyond_clipping) * presence,
               .height = height,
               .width = measured.ridge.width,
               .sigma = scale / sigma_divisor * fast_exp(out[1]),
               .presence = presence,
               .features = {out[2], out[3]},
               .clipped = one_where(level >= (float)CLIPPED_LEVEL)};
}
