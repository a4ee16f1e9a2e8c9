// On every line, finds the centre of each believed stripe nearby from that line's pixels alone. The
// line network corrects a rough centre, and says how sure it is and whether the stripe is there.

typedef __global const struct Belief* restrict Beliefs;

// What a strip's lines are told of a believed seed.
typedef struct {
  __global const struct Seed* seed;
  LineFloats step;
  float slope;
  LineFloats goes_on;  // 1 if the stripe goes on into the nearer of the strips beside the seed's.
  bool lent;           // The seed is that of a neighbouring strip.
} Cue;

// What a line's own pixels show. The flanks are as the camera saw them, with no dark frame
// subtracted, since they tell how the surface changes under the stripe.
typedef struct {
  RoughRidge ridge;
  TintRidge tint;
  Moments moments;
  Flanks laser_flanks;
  Flanks other_flanks;
  LineFloats laser_rise;  // Across the baseline that was subtracted from the profile.
  LineFloats other_rise;
  Colours core;
  LineFloats step;
} Observation;

// The length by which the moments, and the line network's outputs, are scaled. The moments of a
// shorter one would be aliased.
INLINE float scale_of(float width) { return max(width, 3.5f); }

INLINE Observation observe(Setup p, Picture picture, LineInts lines, Cue cue) {
  const float width = cue.seed->width;
  const int reach = min((int)(1.2f * width + 3.5f), MOST_REACH);
  const int count = 2 * reach + 1;
  const LineInts origin = clamped_lanes(nearest_lanes(cue.step), 0, p->steps - 1) - reach;
  Profile profile;
  read_profile(p, picture, lines, origin, count, &profile);
  Observation seen;
  seen.laser_flanks = flanks_in(profile.laser, count);
  seen.other_flanks = flanks_in(profile.other, count);
  if (p->dark.subtracted) {
    subtract_dark(p, picture, dark_offset(p, cue.seed->line, cue.seed->step), lines, origin, count,
                  &profile);
  }
  seen.laser_rise = level_out(profile.laser, count);
  seen.other_rise = level_out(profile.other, count);
  // Without a strong edge this tends to 1, as for grey.
  const LineFloats edge_ratio =
      (seen.laser_rise * seen.other_rise + 900) / (seen.other_rise * seen.other_rise + 900);
  seen.ridge =
      rough_ridge(&profile, reach, width, cue.seed->whiteness, min(max(edge_ratio, 1.0f), 2.0f));
  seen.tint = tint_ridge(&profile, count, seen.ridge.centre);
  seen.moments = moments_of(&profile, count, seen.ridge.centre, scale_of(width));
  seen.core = seen_colours(p, picture, lines, origin + seen.ridge.top.place);
  seen.step = TO_LINE_FLOATS(origin) + seen.ridge.centre;
  return seen;
}

// From -2 to 2, and 0 where two positive values are equal.
#define BALANCE(a, b) (2 * ((a) - (b)) / ((a) + (b)))

INLINE LineFloats bounded(LineFloats value) { return min(max(value, -4.0f), 4.0f); }

// Much like a sine wave with a period of 1.
INLINE LineFloats wave(LineFloats phase) {
  const LineFloats part = phase - TO_LINE_FLOATS(nearest_lanes(phase));
  return 8 * part * (1 - 2 * fabs(part));
}

// Sets the inputs of the line network.
INLINE void describe_line(Setup p, Cue cue, const Observation* seen, LineFloats* inputs) {
  __global const struct Seed* seed = cue.seed;
  const LineFloats height = seen->ridge.top.smoothed + 2;
  const LineFloats gain = 1 / height;
  LineFloats* even = inputs;
  LineFloats* odd = inputs + LINE_EVEN_INPUTS;
#pragma unroll
  for (int degree = 0; degree < PROFILE_MOMENTS; ++degree) {
    LineFloats* pair = (degree % 2 == 0 ? even : odd) + degree / 2 * 2;
    // Odd moments are small, since the rough centre is nearly right.
    const LineFloats own_gain = degree % 2 == 0 ? 2 * gain : 8 * gain;
    pair[0] = bounded(seen->moments.by_degree[degree].even * own_gain);
    pair[1] = bounded(seen->moments.by_degree[degree].odd * own_gain);
  }
  even += PROFILE_MOMENTS;
  odd += PROFILE_MOMENTS;

  const Flanks laser = seen->laser_flanks;
  const Flanks other = seen->other_flanks;
  __constant struct Channel* chroma = &p->pixels.channel[1];
  const float halved_steps = p->by_rows ? chroma->x_shift : chroma->y_shift;
  const float4 setting = circumstances(p);
  even[0] = (laser.before + laser.after) * (1.0f / 128);
  even[1] = (other.before + other.after) * (1.0f / 128);
  even[2] = weigh_colours(seen->core, sixteenths(p->laser_weight)) * (1.0f / 128);
  even[3] = weigh_colours(seen->core, sixteenths(p->other_weight)) * (1.0f / 128);
  even[4] = 3 * SQUASH(height, 25.0f);
  even[5] = 3 * SQUASH(seed->noise, height / 8);
  even[6] = BALANCE(height, seed->height + 2);
  even[7] = BALANCE(seen->ridge.width, seed->width);
  even[8] = cue.goes_on;
  even[9] = 3 * SQUASH(seed->width, 6.0f);
  even[10] = 2 * SQUASH(fabs(cue.slope), 1.0f);
  even[11] = seed->traits[2];  // Its tint, as a share of its height.
  even[12] = seed->whiteness;
  even[13] = (float)cue.lent;
  even[14] = halved_steps;
  even[15] = p->by_rows ? chroma->y_shift : chroma->x_shift;
  even[16] = setting.x;
  even[17] = setting.y;
  even[18] = setting.z;
  even[19] = setting.w;
  even[20] = bounded(fabs(seen->step - cue.step) * (4 / (seed->width + 2)));
  even[21] = bounded(2 * seen->tint.height * gain);

  odd[0] = bounded(2 * seen->laser_rise * gain);
  odd[1] = bounded(2 * seen->other_rise * gain);
  odd[2] = BALANCE(laser.after + 4, laser.before + 4);
  odd[3] = BALANCE(other.after + 4, other.before + 4);
  odd[4] = bounded((seen->tint.centre - seen->ridge.centre) * (4 / scale_of(seed->width)));
  // Where colour has half the resolution, it pulls a centre towards the middle of a pair of steps.
  odd[5] = halved_steps * wave(seen->step / 2 - 0.25f);
}

// Measures the ridge that a seed expects on each line. Its step is NO_STEP without one. Training
// passes an `example`, to be given the inputs.
INLINE Hit measure_lines(Setup p, Weights weights, Picture picture, LineInts lines, Cue cue,
                         __global float* example) {
  const Observation seen = observe(p, picture, lines, cue);
  LineFloats inputs[LINE_INPUTS];
  describe_line(p, cue, &seen, inputs);
  if (example) {
    for (int i = 0; i < LINE_INPUTS; ++i) STORE_LINES(inputs[i], example + i * STRIP_LINES);
    STORE_LINES(seen.step, example + LINE_INPUTS * STRIP_LINES);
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

  const Top top = seen.ridge.top;
  const float scale = scale_of(cue.seed->width);
  const LineFloats presence = share_of(out[0]);
  const LineFloats height = max(top.laser, top.height);
  const LineFloats level = weigh_colours(seen.core, sixteenths(p->laser_weight));
  // Where the laser's channel clips, the other one shows how much stronger the light is.
  const LineFloats beyond_clipping =
      level >= (float)GLARE_LEVEL && !p->gate.mono ? max(top.other, 0.0f) : 0.0f;
  // A pale band may carry a stripe on past its end, but adds none of the laser's colour there.
  const float least_added = cue.lent ? cue.seed->height / 10 : -INFINITY;
  const Mask is_ridge = top.height > 0 && (top.laser - min(top.other, 0.0f) > least_added ||
                                           level >= (float)GLARE_LEVEL);
  return (Hit){.step = is_ridge && presence > least_line_presence
                           ? seen.step + scale / 8 * out[LINE_EVEN_OUTPUTS]
                           : NO_STEP,
               .score = (height + beyond_clipping) * presence,
               .height = height,
               .width = seen.ridge.width,
               .sigma = scale / 32 * positive_of(out[1]),
               .presence = presence,
               .code = {out[2], out[3]},
               .clipped = one_where(level >= (float)CLIPPED_LEVEL)};
}

// A stripe may end a line or two into a strip, too few to be seen there. So after the seeds of its
// own strip, a line tries those of the next and of the one before. A `turn` is a place in that
// order.
static int seed_in_turn(int line, int turn) {
  const int away = turn / STRIP_SEEDS;
  return (line / STRIP_LINES + (away == 2 ? -1 : away)) * STRIP_SEEDS + turn % STRIP_SEEDS;
}

// A bit for each turn whose seed is believed.
INLINE int believed_turns(Setup p, Beliefs beliefs, int line) {
  int turns = 0;
#pragma unroll
  for (int turn = 0; turn < 3 * STRIP_SEEDS; ++turn) {
    const int i = seed_in_turn(line, turn);
    const int within = min(max(i, 0), p->strips * STRIP_SEEDS - 1);
    turns |= (line >= 0 & i == within & beliefs[within].verdict == VERDICT_CHOSEN) << turn;
  }
  return turns;
}

static int lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

INLINE LineFloats expected_step(Seeds seeds, Beliefs beliefs, int i, LineInts lines) {
  return seeds[i].step + beliefs[i].slope * (TO_LINE_FLOATS(lines) - seeds[i].line);
}

// What the seed of one turn shows on the lanes from `line`.
INLINE Hit hit_in_turn(Setup p, Weights weights, Picture picture, Seeds seeds, Beliefs beliefs,
                       int line, int turn, Examples examples) {
  const int i = seed_in_turn(line, turn);
  const LineInts lines = line + LINE_PLACES;
  const LineInts goes_on = lines % STRIP_LINES < STRIP_LINES / 2 ? (LineInts)beliefs[i].goes_on[0]
                                                                 : (LineInts)beliefs[i].goes_on[1];
  const Cue cue = {seeds + i, expected_step(seeds, beliefs, i, lines), beliefs[i].slope,
                   TO_LINE_FLOATS(goes_on), turn >= STRIP_SEEDS};
  __global float* example = examples && line < p->lines
                                ? examples[line / STRIP_LINES].line[turn][0] + line % STRIP_LINES
                                : 0;
  Hit found = measure_lines(p, weights, picture, lines, cue, example);
  found.probability = beliefs[i].probability;
  found.score *= found.probability;
  found.slope = beliefs[i].slope;
  return found;
}

// A work-group for each strip. A CPU skips a seed that matches a hit which the line has already. A
// GPU measures all turns at once, since it would otherwise wait for the line that needs the most.
__kernel void locate(Setup p, Bytes bytes, Bytes dark, Weights weights, Seeds seeds,
                     Beliefs beliefs, __global float* restrict hits, Examples examples) {
  const Picture picture = {bytes, dark};
  const int item = get_local_id(0);
  const int line = (int)get_group_id(0) * STRIP_LINES - HIT_MARGIN + item % STRIP_LINES;
  int turns = believed_turns(p, beliefs, line);
#if !WIDE
  __local Hit measured[3 * STRIP_SEEDS][STRIP_LINES];
  // Each eight work-items take the nth believed turn.
  for (int n = item / STRIP_LINES; n < popcount(turns); n += get_local_size(0) / STRIP_LINES) {
    int left = turns;
    for (int i = 0; i < n; ++i) left &= left - 1;
    const int turn = lowest_bit(left);
    measured[turn][item % STRIP_LINES] =
        hit_in_turn(p, weights, picture, seeds, beliefs, line, turn, examples);
  }
  meet();
  if (item >= STRIP_LINES) return;
#endif
  const LineInts lines = line + LINE_PLACES;
  const Mask wanted = lines >= (p->by_rows ? p->roi.y0 : p->roi.x0) &&
                      lines <= (p->by_rows ? p->roi.y1 : p->roi.x1);
  Ranking ranking = {NO_HIT, NO_HIT};
  for (; turns != 0; turns &= turns - 1) {
    const int turn = lowest_bit(turns);
    const int i = seed_in_turn(line, turn);
    const Mask open =
        wanted && !is_known(&ranking, expected_step(seeds, beliefs, i, lines), seeds[i].width);
    if (!ANY_LANE(open)) continue;
#if WIDE
    const Hit found = hit_in_turn(p, weights, picture, seeds, beliefs, line, turn, examples);
#else
    const Hit found = measured[turn][item];
#endif
    rank(p, &ranking, found,
         open && found.step != NO_STEP && !is_known(&ranking, found.step, seeds[i].width));
  }
  keep_ranking(p, line, ranking, hits);
}
