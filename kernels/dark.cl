// What a laser-off frame tells. Where it shows the same scene, it is moved to fit and subtracted.
// Either way a seed is no laser if some move of the dark frame explains it, which holds for what
// has moved otherwise than the rest.

// `weights` are in 1024ths.
INLINE int16 lifted_difference(int16 cells, int16 first, int16 next, int shift, int2 weights) {
  const int16 most = 255 * CELL_SCALE;

  const int16 behind = min(
      ((first >> shift & 1023) * weights.x + (next >> shift & 1023) * weights.y + 512) >> 10, most);
  return min(max((cells >> shift & 1023) - behind + PEDESTAL_LEVEL * CELL_SCALE, (int16)0), most)
         << shift;
}

// The cells to search. A work-group for each band of a tile.
__kernel void subtract(Setup p, Cells lit, Cells dark, __global int* restrict cells) {
  const int first_step = p->first_step + get_group_id(0) * BAND_STEPS;
  const int tile = p->first_tile + get_global_id(1);
  const int middle = first_step + BAND_STEPS / 2;
  const DarkPlace there = dark_place(p, (2 * tile + 1) * TILE_STRIPS * STRIP_LINES / 2, middle);
  const float2 shares = (float2)(1 - there.beyond, there.beyond);
  const int2 red = convert_int2(1024 * p->dark.gain[0] * shares + 0.5f);
  const int2 green = convert_int2(1024 * p->dark.gain[1] * shares + 0.5f);
  const int2 blue = convert_int2(1024 * p->dark.gain[2] * shares + 0.5f);
  const int end_step = min(first_step + BAND_STEPS, p->end_step);
  for (int step = first_step + get_local_id(0); step < end_step; step += get_local_size(0)) {
    int16 result = as_int16(vload16(tile * p->steps + step, lit));
    if (p->dark.subtracted) {
      const int2 steps =
          min(max(step - middle + (int2)(there.step, there.step + 1), (int2)p->first_step),
              (int2)(p->end_step - 1));
      const int16 first = as_int16(vload16(tile * p->steps + steps.x, dark));
      const int16 next = as_int16(vload16(tile * p->steps + steps.y, dark));
      result = lifted_difference(result, first, next, 0, red) |
               lifted_difference(result, first, next, 10, green) |
               lifted_difference(result, first, next, 20, blue);
    }
    vstore16(result, tile * p->steps + step, cells);
  }
}

static Row dark_row(Setup p, Cells dark, int strip, int16 steps) {
  const int last = min(p->end_tile * TILE_STRIPS - 1, (p->lines - 1) / STRIP_LINES);
  return cells_at(p, dark + cell_index(p, min(max(strip, p->first_tile * TILE_STRIPS), last), 0),
                  steps);
}

// At the lit frame's exposure.
static float16 dark_levels(Setup p, Row row, float4 weights) {
  const float4 gain = dark_gain(p);
  return weigh_row(
      (Row){min(row.r * gain.x, 255.0f), min(row.g * gain.y, 255.0f), min(row.b * gain.z, 255.0f)},
      weights);
}

// What clips in a brighter dark frame may still clip in the lit one.
static float16 clipping_slack(Setup p, Row row, float4 weights) {
  const float4 lost = 255 * max(1 - dark_gain(p), 0.0f) * max(weights, 0.0f);
#define MAY_CLIP(level) min(max(((level)-GLARE_LEVEL) / (255 - GLARE_LEVEL), 0.0f), 1.0f)
  return weigh_row((Row){MAY_CLIP(row.r), MAY_CLIP(row.g), MAY_CLIP(row.b)}, lost);
#undef MAY_CLIP
}

// How far a seed stands above the stretch of the dark frame that is most like its surroundings.
static float unexplained_height(Setup p, Cells lit, Cells dark, int strip,
                                __global const struct Seed* seed, int dark_step, float4 weights) {
  enum { REACH = ROW / 2 - 1 };
  const int stride = max((int)(seed->smear / 3), 1);
  const int16 away = (ROW_PLACES - ROW / 2) * stride;

  const float16 seen = weigh_row(
      cells_at(p, lit + cell_index(p, strip, 0), nearest_int(seed->step) + away), weights);

  // Unless the strips were moved to fit, any part of this one may have been in the next.
  const float strip_slack = p->dark.subtracted && !p->dot ? dark_strip_slack : 1;
  float levels[2 * ROW];
  float slacks[2 * ROW];
  for (int part = 0; part < 2; ++part) {
    const int16 steps = dark_step + away + (2 * part - 1) * stride * ROW / 2;
    const Row row = dark_row(p, dark, strip, steps);
    const float16 own = dark_levels(p, row, weights);
    const float16 beside = max(dark_levels(p, dark_row(p, dark, strip - 1, steps), weights),
                               dark_levels(p, dark_row(p, dark, strip + 1, steps), weights));
    vstore16(own, part, levels);
    vstore16(strip_slack * max(beside - own, 0.0f) + clipping_slack(p, row, weights), part, slacks);
  }

  const float16 flanks = (float16)(1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1) / 9;
  const int reach = min(REACH / stride + 1, (int)REACH);
  // A lamp or a diode stays as bright as it was when the room gets darker.
  const float dimming = max(1 / p->dark.gain[1] - 1, 0.0f);
  float least_misfit = INFINITY;
  float height = 0;
  for (int shift = -reach; shift <= reach; ++shift) {
    const float* from = levels + ROW / 2 + shift;
    const float16 behind = vload16(0, from);
    const float16 left = seen - behind - total(flanks * (seen - behind));
    // The measured move is the likeliest.
    const float misfit = total(left * left) * (shift == 0 ? 1 : 1.3f);
    if (misfit >= least_misfit) continue;
    least_misfit = misfit;
    const float16 contrast = behind - total(flanks * behind);
    const float16 beyond =
        left - vload16(0, slacks + ROW / 2 + shift) -
        dark_step_slack * max(max(vload16(0, from - 1), vload16(0, from + 1)) - behind, 0.0f) -
        dark_contrast_slack * fabs(contrast) - min(dimming * behind, max(contrast, 0.0f));
    height = (beyond.s7 + 2 * beyond.s8 + beyond.s9) / 4;
  }
  return height;
}

// The highest ridge in a strip within `reach` steps of `step`, above the mean of flanks that lie
// `flank` steps to each side.
static float highest_ridge(Setup p, Cells cells, int strip, int step, int reach, int flank,
                           float4 weights) {
  const int16 away = min(max(ROW_PLACES - ROW / 2, (int16)-reach), (int16)reach);
#define LEVELS(offset) weigh_row(dark_row(p, cells, strip, step + away + (offset)), weights)
  const float16 ridges = LEVELS(0) - (LEVELS(-flank) + LEVELS(flank)) / 2;
#undef LEVELS
  const float8 eight = max(ridges.lo, ridges.hi);
  const float4 four = max(eight.lo, eight.hi);
  return max(max(four.x, four.y), max(four.z, four.w));
}

// Under a flickering lamp a thing that shines by itself has another contrast in each frame, so
// heights cannot be compared. A seed is then new only if the dark frame has hardly any ridge there,
// in brightness or in colour.
static bool has_dark_counterpart(Setup p, Cells lit, Cells dark, int strip,
                                 __global const struct Seed* seed, int dark_step) {
  const int flank = (int)(seed->smear + 3);
  const float4 grey = (float4)(1, 1, 1, 0) / 3;
  for (int turn = 0; turn < (p->gate.mono ? 1 : 2); ++turn) {
    const float4 weights = turn == 0 ? grey : tint_weights(p);
    // A scene has many ridges in brightness, so only a near one counts if there is colour too.
    const int reach = turn == 0 && !p->gate.mono ? 2 : ROW / 2 - 1;
    const float own = highest_ridge(p, lit, strip, nearest_int(seed->step), 1, flank, weights);
    const float other = highest_ridge(p, dark, strip, dark_step, reach, flank, weights);
    if (other > max(flicker_ridge_share * own, faintest_dark_ridge)) return true;
  }
  return false;
}

// A work-item for each seed: the share of its height that the dark frame does not explain.
__kernel void compare(Setup p, Cells lit, Cells dark, Seeds seeds,
                      __global float* restrict novelties) {
  const int i = get_global_id(0);
  __global const struct Seed* seed = seeds + i;
  novelties[i] = 0;
  if (seed->verdict != VERDICT_CHOSEN) return;
  const int step = nearest_int(seed->step);
  const int dark_step = nearest_int(seed->step + dark_shift(p, seed->line, seed->step).y);
  // What has just come into view cannot be compared.
  if (dark_step < min(step, 2) || dark_step > max(step, p->steps - 3)) return;
  if (p->dark.flickers && has_dark_counterpart(p, lit, dark, i / STRIP_SEEDS, seed, dark_step))
    return;
  const float height = seed->height * seed->width / seed->smear;
  const float4 light = shape_weights(p, matching_whiteness(p, (float4)(vload3(0, seed->added), 0)));
  // A pattern that hides it in brightness seldom has its colour too.
  float novelty = p->dark.flickers && !p->dark.subtracted ? 1 : 0;
  for (int turn = 0; turn < (p->gate.mono ? 1 : 2) && novelty < least_novelty; ++turn)
    novelty = max(novelty, unexplained_height(p, lit, dark, i / STRIP_SEEDS, seed, dark_step,
                                              turn == 0 ? light : tint_weights(p)) /
                               height);
  novelties[i] = novelty;
}

// A work-item for each seed. A stripe that is new along most of its way is new where it crosses a
// pattern too, and a seed that is new all alone is so by chance.
__kernel void strike(Setup p, Links links, __global const float* restrict novelties,
                     __global struct Seed* restrict seeds) {
  const int i = get_global_id(0);
  if (seeds[i].verdict != VERDICT_CHOSEN) return;
  int votes = novelties[i] >= least_novelty ? 3 : 0;
  for (int side = 0; side < 2 && !p->dot; ++side) {
    int at = i;
    for (int hops = 0; hops < NEAR_HOPS && (at = links[at].seed[side]) >= 0; ++hops)
      votes += novelties[at] >= least_novelty ? 1 : -1;
  }
  if (votes <= 0) seeds[i].verdict = VERDICT_IN_DARK;
}
