// Finds the centre of each accepted stripe on every line, from that line's pixels alone. The seeds
// and their decisions go in, and each line's best two hits come out. profile.cl gives a rough
// centre; the line network corrects it, and estimates its standard deviation and whether the stripe
// is on the line at all. docs/detector.md defines the terms.

typedef __global const struct SeedDecision* restrict SeedDecisions;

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
  TintRidge tint;
  Moments moments;
  Flanks laser_flanks;
  Flanks other_flanks;
  LineFloats laser_rise;  // How much the subtracted baseline rises from one flank to the other.
  LineFloats other_rise;
  Colours core;     // The pixel at the ridge's top, as the camera saw it.
  LineFloats step;  // The rough centre.
} LineMeasurement;

// Returns the length, in steps, by which the moments and the line network's outputs are scaled.
INLINE float moment_scale(float width) {
  const float min_scale_steps = 3.5f;  // With a shorter scale, the pixels would alias the moments.
  return max(width, min_scale_steps);
}

INLINE LineMeasurement measure_profile(ParamsPtr p, ShotPixels shot, LineInts lines,
                                       SeedPrior prior) {
  // The profile reaches far enough to each side for its ends to lie on the flanks.
  const float reach_widths = 1.2f;
  const float reach_margin_steps = 3.5f;
  const float width = prior.seed->width;
  const int reach = min((int)(reach_widths * width + reach_margin_steps), MAX_PROFILE_REACH);
  const int count = 2 * reach + 1;
  const LineInts origin = clamp_lanes(nearest_lanes(prior.step), 0, p->steps - 1) - reach;
  Profile profile;
  read_profile(p, shot, lines, origin, count, &profile);
  LineMeasurement measured;
  measured.laser_flanks = flanks_in(profile.laser, count);
  measured.other_flanks = flanks_in(profile.other, count);
  if (p->dark.subtracted) {
    subtract_dark(p, shot, dark_offset(p, prior.seed->line, prior.seed->step), lines, origin, count,
                  &profile);
  }
  measured.laser_rise = subtract_baseline(profile.laser, count);
  measured.other_rise = subtract_baseline(profile.other, count);
  // This is the ratio of the two channels' rises. The prior pulls it towards 1, as for a grey edge,
  // unless the edge is stronger than about 30 levels.
  const float edge_prior = 30 * 30;  // In squared levels.
  const float max_edge_ratio = 2;    // An edge of a stronger colour is cancelled only in part.
  const LineFloats edge_ratio = (measured.laser_rise * measured.other_rise + edge_prior) /
                                (measured.other_rise * measured.other_rise + edge_prior);
  measured.ridge = rough_ridge(&profile, reach, width, prior.seed->whiteness,
                               min(max(edge_ratio, 1.0f), max_edge_ratio));
  measured.tint = tint_ridge(&profile, count, measured.ridge.centre);
  measured.moments = moments_of(&profile, count, measured.ridge.centre, moment_scale(width));
  measured.core = lit_colours(p, shot, lines, origin + measured.ridge.top.index);
  measured.step = TO_LINE_FLOATS(origin) + measured.ridge.centre;
  return measured;
}

INLINE LineFloats clamp_input(LineFloats value) {
  return min(max(value, -line_input_limit), line_input_limit);
}

// Approximates sin(2π phase) by two parabolas.
INLINE LineFloats parabolic_sine(LineFloats phase) {
  const LineFloats part = phase - TO_LINE_FLOATS(nearest_lanes(phase));
  return 8 * part * (1 - 2 * fabs(part));
}

// Writes the line network's inputs: first the even ones, which stay the same if the profile is
// mirrored, and then the odd ones, which change their sign.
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
    pair[0] = clamp_input(measured->moments.by_degree[degree].even * own_gain);
    pair[1] = clamp_input(measured->moments.by_degree[degree].odd * own_gain);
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
  even[2] = mix_rgb_lanes(measured->core, channel_weights(p->laser_weight)) *
            (1.0f / brightness_unit_levels);
  even[3] = mix_rgb_lanes(measured->core, channel_weights(p->other_weight)) *
            (1.0f / brightness_unit_levels);
  even[4] = SOFT_LIMIT_3(height, line_height_knee_levels);
  even[5] = SOFT_LIMIT_3(seed->noise, height / heights_per_noise_at_knee);
  even[6] = BALANCE(height, seed->height + line_height_floor_levels);
  even[7] = BALANCE(measured->ridge.width, seed->width);
  even[8] = prior.continues;
  even[9] = SOFT_LIMIT_3(seed->width, line_width_knee_steps);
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
  even[20] = clamp_input(fabs(measured->step - prior.step) *
                         (centre_offset_factor / (seed->width + width_floor_steps)));
  even[21] = clamp_input(2 * measured->tint.height * gain);

  odd[0] = clamp_input(2 * measured->laser_rise * gain);
  odd[1] = clamp_input(2 * measured->other_rise * gain);
  odd[2] = BALANCE(laser.after + flank_floor_levels, laser.before + flank_floor_levels);
  odd[3] = BALANCE(other.after + flank_floor_levels, other.before + flank_floor_levels);
  odd[4] = clamp_input((measured->tint.centre - measured->ridge.centre) *
                       (centre_offset_factor / moment_scale(seed->width)));
  // Subsampled colour pulls a centre towards the middle of a pair of steps, so the network is told
  // where in its pair the centre lies. The sine is 0 at the pair's middle, which is step 0.5.
  const float pair_middle_phase = 0.25f;
  odd[5] = halved_steps * parabolic_sine(measured->step / 2 - pair_middle_phase);
}

// Measures the stripe that a seed predicts on each lane's line, and runs the line network. The
// hit's step is NO_STEP where the stripe is absent. If `training` is not null, it receives the
// network's inputs and the rough centre.
INLINE Hit measure_hits(ParamsPtr p, Weights weights, ShotPixels shot, LineInts lines,
                        SeedPrior prior, __global float* training) {
  const LineMeasurement measured = measure_profile(p, shot, lines, prior);
  LineFloats inputs[LINE_INPUTS];
  describe_line(p, prior, &measured, inputs);
  if (training) {
    for (int i = 0; i < LINE_INPUTS; ++i) STORE_LINES(inputs[i], training + i * STRIP_LINES);
    STORE_LINES(measured.step, training + LINE_INPUTS * STRIP_LINES);
  }
  LineFloats first[2 * LINE_FIRST_UNITS];
  LineFloats second[2 * LINE_SECOND_UNITS];
  LineFloats out[LINE_EVEN_OUTPUTS + LINE_ODD_OUTPUTS];
  mirrored_layer(weights + LINE_FIRST_LAYER, inputs, LINE_EVEN_INPUTS, LINE_ODD_INPUTS, first,
                 LINE_FIRST_UNITS);
  mirrored_layer(weights + LINE_SECOND_LAYER, first, LINE_FIRST_UNITS, LINE_FIRST_UNITS, second,
                 LINE_SECOND_UNITS);
  linear_layer(weights + LINE_HEAD, second, LINE_SECOND_UNITS, LINE_SECOND_UNITS, out,
               LINE_EVEN_OUTPUTS, LINE_ODD_OUTPUTS);

  // The outputs are the presence, the sigma, two features, and the correction to the centre. An
  // output of 1 moves the centre by 1/8 of the scale, and one of 0 gives a sigma of 1/32 of it. The
  // weights depend on both divisors.
  const float correction_divisor = 8;
  const float sigma_divisor = 32;
  const ProfileMaximum top = measured.ridge.top;
  const float scale = moment_scale(prior.seed->width);
  const LineFloats presence = fast_sigmoid(out[0]);
  const LineFloats height = max(top.laser, top.height);
  const LineFloats level = mix_rgb_lanes(measured.core, channel_weights(p->laser_weight));
  // Where the laser channel clips, the other channel shows how much stronger the light is.
  const LineFloats beyond_clipping =
      level >= (float)GLARE_LEVEL && !p->gate.mono ? max(top.other, 0.0f) : 0.0f;
  // A pale band can seem to carry a stripe on past its end, but adds none of the laser's colour. So
  // outside its seed's strip, a hit must add a tenth of the seed's height to the laser channel.
  const float min_added_divisor = 10;
  const float min_added = prior.from_neighbour ? prior.seed->height / min_added_divisor : VERY_LOW;
  const Mask is_ridge = top.height > 0 && (top.laser - min(top.other, 0.0f) > min_added ||
                                           level >= (float)GLARE_LEVEL);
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

// A stripe may end a line or two into a strip, which is too little to make a seed there. So a line
// tries the seeds of its own strip, then those of the next strip, then those of the previous one. A
// slot is an index in that order.
enum { SLOT_STRIPS = 3, SEED_SLOTS = SLOT_STRIPS * STRIP_SEEDS };

// Returns the index of the seed in one of a line's slots. At the frame's edge it may be out of
// range.
static int seed_in_slot(int line, int slot) {
  const int away = slot / STRIP_SEEDS;
  return (line / STRIP_LINES + (away == 2 ? -1 : away)) * STRIP_SEEDS + slot % STRIP_SEEDS;
}

// Returns a bit mask of the line's slots whose seeds are accepted.
INLINE int accepted_slots(ParamsPtr p, SeedDecisions decisions, int line) {
  int slots = 0;
#pragma unroll
  for (int slot = 0; slot < SEED_SLOTS; ++slot) {
    const int i = seed_in_slot(line, slot);
    const int within = min(max(i, 0), p->strips * STRIP_SEEDS - 1);
    slots |= (line >= 0 & i == within & decisions[within].verdict == VERDICT_CHOSEN) << slot;
  }
  return slots;
}

// Returns the index of the lowest bit that is set.
static int lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

INLINE LineFloats expected_step(Seeds seeds, SeedDecisions decisions, int i, LineInts lines) {
  return seeds[i].step + decisions[i].slope * (TO_LINE_FLOATS(lines) - seeds[i].line);
}

// Returns the hits that the seed in one slot gives on the lanes that start at `line`.
INLINE Hit hit_for_slot(ParamsPtr p, Weights weights, ShotPixels shot, Seeds seeds,
                        SeedDecisions decisions, int line, int slot, TrainingInputsPtr training) {
  const int i = seed_in_slot(line, slot);
  const LineInts lines = line + LANE_INDICES;
  const LineInts continues = lines % STRIP_LINES < STRIP_LINES / 2
                                 ? (LineInts)decisions[i].continues[0]
                                 : (LineInts)decisions[i].continues[1];
  const SeedPrior prior = {seeds + i, expected_step(seeds, decisions, i, lines), decisions[i].slope,
                           TO_LINE_FLOATS(continues), slot >= STRIP_SEEDS};
  __global float* training_inputs =
      training && line < p->lines ? training[line / STRIP_LINES].line[slot][0] + line % STRIP_LINES
                                  : 0;
  Hit found = measure_hits(p, weights, shot, lines, prior, training_inputs);
  found.probability = decisions[i].probability;
  found.score *= found.probability;
  found.slope = decisions[i].slope;
  return found;
}

// Returns the first line of the strip that a work-group of `locate` takes. The first and the last
// groups take the hit buffer's margins.
static int first_line_of_group(void) { return (int)get_group_id(0) * STRIP_LINES - HIT_MARGIN; }

// Returns the lanes, of those that start at `line`, that lie in the region of interest and have no
// hit yet on the stripe of the seed in `slot`.
INLINE Mask lacks_hit(ParamsPtr p, Seeds seeds, SeedDecisions decisions, const Ranking* ranking,
                      int line, int slot) {
  const int i = seed_in_slot(line, slot);
  const LineInts lines = line + LANE_INDICES;
  return lines >= (p->by_rows ? p->roi.y0 : p->roi.x0) &&
         lines <= (p->by_rows ? p->roi.y1 : p->roi.x1) &&
         !matches_ranked_hit(ranking, expected_step(seeds, decisions, i, lines), seeds[i].width);
}

// Ranks the hits that a seed of this `width` has given, in the `wanted` lanes where they are new.
INLINE void rank_new_hit(ParamsPtr p, Ranking* ranking, Hit found, float width, Mask wanted) {
  insert_hit(p, ranking, found,
             wanted && found.step != NO_STEP && !matches_ranked_hit(ranking, found.step, width));
}
