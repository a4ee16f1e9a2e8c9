// Rejects seeds that do not blink with the laser, because they also show in the dark (laser-off)
// frame. The `compare` kernel takes the cells of both frames, and gives the share of each seed's
// height that the dark frame does not explain. It aligns the frames afresh around each seed, so it
// also catches a thing that has moved differently from the rest of the scene. A vote along each
// track then decides.

// Reads 16 cells of a strip. A strip outside those that are searched is replaced by the nearest
// one.
static ColourBlock block_in_strip(ParamsPtr p, Cells cells, int strip, int16 steps) {
  const int last = min(p->end_tile * TILE_STRIPS - 1, (p->lines - 1) / STRIP_LINES);
  return cells_at(p, cells + cell_index(p, min(max(strip, p->first_tile * TILE_STRIPS), last), 0),
                  steps);
}

// Returns a mix of the channels of dark cells, scaled to the lit frame's exposure.
static float16 dark_levels(ParamsPtr p, ColourBlock block, float4 weights) {
  const float4 gain = dark_gain(p);
  return mix_rgb_block((ColourBlock){min(block.r * gain.x, (float)MAX_LEVEL),
                                     min(block.g * gain.y, (float)MAX_LEVEL),
                                     min(block.b * gain.z, (float)MAX_LEVEL)},
                       weights);
}

// Returns how much brighter than dark_levels() the lit cells may be without any laser. If the dark
// frame is the brighter one, its gain scales clipped cells down, although they may be clipped in
// the lit frame too.
static float16 clipping_slack(ParamsPtr p, ColourBlock block, float4 weights) {
  const float4 lost = MAX_LEVEL * max(1 - dark_gain(p), 0.0f) * max(weights, 0.0f);
#define MAY_CLIP(level) min(max(((level)-GLARE_LEVEL) / (MAX_LEVEL - GLARE_LEVEL), 0.0f), 1.0f)
  return mix_rgb_block((ColourBlock){MAY_CLIP(block.r), MAY_CLIP(block.g), MAY_CLIP(block.b)},
                       lost);
#undef MAY_CLIP
}

// Returns how many levels a seed stands above the dark frame, in the mix `weights`, beyond the
// tolerances of thresholds.h. It slides the dark frame's profile along the lit one, and uses the
// shift with the least squared difference. `dark_step` is where the fit of the whole frame expects
// the seed.
static float unexplained_height(ParamsPtr p, Cells lit, Cells dark, int strip,
                                __global const struct Seed* seed, int dark_step, float4 weights) {
  enum {
    REACH = BLOCK / 2 - 1,  // The largest shift that is tried, in samples and roughly in steps.
    SAMPLES_PER_WIDTH = 3,  // This leaves both ends of a block on the flanks.
  };
  const int stride = max((int)(seed->averaged_width / SAMPLES_PER_WIDTH), 1);
  const int16 away = (BLOCK_INDICES - BLOCK / 2) * stride;

  const float16 lit_levels = mix_rgb_block(
      cells_at(p, lit + cell_index(p, strip, 0), nearest_int(seed->step) + away), weights);

  // Anything brighter in a neighbouring strip of the dark frame may have moved into this strip. It
  // counts in full, unless the seed is a stripe's and the frames fitted well enough to subtract.
  const float strip_slack = p->dark.subtracted && !p->dot ? dark_strip_slack : 1;
  float levels[2 * BLOCK];
  float slacks[2 * BLOCK];
  for (int part = 0; part < 2; ++part) {
    const int16 steps = dark_step + away + (2 * part - 1) * stride * BLOCK / 2;
    const ColourBlock block = block_in_strip(p, dark, strip, steps);
    const float16 own = dark_levels(p, block, weights);
    const float16 beside = max(dark_levels(p, block_in_strip(p, dark, strip - 1, steps), weights),
                               dark_levels(p, block_in_strip(p, dark, strip + 1, steps), weights));
    vstore16(own, part, levels);
    vstore16(strip_slack * max(beside - own, 0.0f) + clipping_slack(p, block, weights), part,
             slacks);
  }

  // These weights average the samples on both flanks.
  enum { FLANK_SAMPLES = 9 };
  const float16 flanks = (float16)(1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1) / FLANK_SAMPLES;
  const int reach = min(REACH / stride + 1, (int)REACH);
  // A lamp or an LED keeps its brightness when the room gets darker, so the gain understates it by
  // this share.
  const float dimming = max(1 / p->dark.gain[1] - 1, 0.0f);
  float best_misfit = FLT_MAX;
  float height = 0;
  for (int shift = -reach; shift <= reach; ++shift) {
    const float* from = levels + BLOCK / 2 + shift;
    const float16 background = vload16(0, from);
    const float16 residual = lit_levels - background - sum16(flanks * (lit_levels - background));
    // The shift from the fit of the whole frame is the likeliest, so any other must fit clearly
    // better.
    const float other_shift_penalty = 1.3f;
    const float misfit = sum16(residual * residual) * (shift == 0 ? 1 : other_shift_penalty);
    if (misfit >= best_misfit) continue;
    best_misfit = misfit;
    const float16 contrast = background - sum16(flanks * background);
    const float16 excess =
        residual - vload16(0, slacks + BLOCK / 2 + shift) -
        dark_step_slack * max(max(vload16(0, from - 1), vload16(0, from + 1)) - background, 0.0f) -
        dark_contrast_slack * fabs(contrast) - min(dimming * background, max(contrast, 0.0f));
    // The seed is at the block's middle, which is smoothed by (1, 2, 1) / 4.
    height = (excess.s7 + 2 * excess.s8 + excess.s9) / 4;
  }
  return height;
}

// Returns the height of the highest ridge in a strip within `reach` steps of `step`. Heights are
// taken above the mean of two flanks that lie `flank` steps to each side.
static float highest_ridge(ParamsPtr p, Cells cells, int strip, int step, int reach, int flank,
                           float4 weights) {
  const int16 away = min(max(BLOCK_INDICES - BLOCK / 2, (int16)-reach), (int16)reach);
#define LEVELS(offset) \
  mix_rgb_block(block_in_strip(p, cells, strip, step + away + (offset)), weights)
  const float16 ridges = LEVELS(0) - (LEVELS(-flank) + LEVELS(flank)) / 2;
#undef LEVELS
  const float8 eight = max(ridges.lo, ridges.hi);
  const float4 four = max(eight.lo, eight.hi);
  return max(max(four.x, four.y), max(four.z, four.w));
}

// Returns whether the dark frame has a ridge near the seed, in brightness or in tint. This is the
// test under a flickering lamp, where a thing that shines by itself has a different contrast in
// each frame, so that heights cannot be compared closely.
static bool has_dark_counterpart(ParamsPtr p, Cells lit, Cells dark, int strip,
                                 __global const struct Seed* seed, int dark_step) {
  const float flank_margin_steps = 3;  // The flanks lie a width plus this from the centre.
  // A scene has many ridges in brightness. So in a colour frame, where the tint is tested as well,
  // a ridge in brightness counts only if it is near.
  enum { NEAR_STEPS = 2, FAR_STEPS = BLOCK / 2 - 1 };
  const int flank = (int)(seed->averaged_width + flank_margin_steps);
  const float4 grey = (float4)(1, 1, 1, 0) / 3;
  for (int channel = 0; channel < (p->gate.mono ? 1 : 2); ++channel) {
    const float4 weights = channel == 0 ? grey : tint_weights(p);
    const int reach = channel == 0 && !p->gate.mono ? NEAR_STEPS : FAR_STEPS;
    const float own = highest_ridge(p, lit, strip, nearest_int(seed->step), 1, flank, weights);
    const float other = highest_ridge(p, dark, strip, dark_step, reach, flank, weights);
    if (other > max(flicker_ridge_share * own, min_dark_ridge_levels)) return true;
  }
  return false;
}

// Each work-item writes the share of one seed's height that the dark frame does not explain.
__kernel void compare(ParamsPtr p, Cells lit, Cells dark, Seeds seeds,
                      __global float* restrict unexplained_shares) {
  const int i = get_global_id(0);
  __global const struct Seed* seed = seeds + i;
  unexplained_shares[i] = 0;
  if (seed->verdict != VERDICT_CHOSEN) return;
  const int step = nearest_int(seed->step);
  const int dark_step = nearest_int(seed->step + dark_shift(p, seed->line, seed->step).y);
  // A seed that lies at or beyond the dark frame's edge has only just come into view. It cannot be
  // shown to blink, so its share stays 0.
  enum { EDGE_STEPS = 2 };
  if (dark_step < min(step, (int)EDGE_STEPS) || dark_step > max(step, p->steps - (EDGE_STEPS + 1)))
    return;
  if (p->dark.flickers && has_dark_counterpart(p, lit, dark, i / STRIP_SEEDS, seed, dark_step))
    return;
  // This is the seed's height in the cells, where its slant has spread it out.
  const float height = seed->height * seed->width / seed->averaged_width;
  const float4 light =
      whiteness_weights(p, matching_whiteness(p, (float4)(vload3(0, seed->added), 0)));
  // Under flicker, and with nothing subtracted, passing has_dark_counterpart() is enough. Otherwise
  // the seed must stand out in brightness or else in tint: a pattern that hides it in brightness
  // seldom has its colour too.
  float unexplained = p->dark.flickers && !p->dark.subtracted ? 1 : 0;
  for (int channel = 0; channel < (p->gate.mono ? 1 : 2) && unexplained < min_unexplained_share;
       ++channel)
    unexplained =
        max(unexplained, unexplained_height(p, lit, dark, i / STRIP_SEEDS, seed, dark_step,
                                            channel == 0 ? light : tint_weights(p)) /
                             height);
  unexplained_shares[i] = unexplained;
}

// Each work-item decides on one seed, by a vote among the seeds near it on its track. A stripe that
// blinks along most of its length is thus kept where it crosses a pattern, and a seed that alone
// seems to blink is rejected as chance. A pointer's spot has no track, and only its own vote.
__kernel void reject_unblinking_seeds(ParamsPtr p, Links links,
                                      __global const float* restrict unexplained_shares,
                                      __global struct Seed* restrict seeds) {
  enum { OWN_VOTES = 3 };  // A seed that blinks has this many votes, and each neighbour has one.
  const int i = get_global_id(0);
  if (seeds[i].verdict != VERDICT_CHOSEN) return;
  int votes = unexplained_shares[i] >= min_unexplained_share ? OWN_VOTES : 0;
  for (int side = 0; side < 2 && !p->dot; ++side) {
    int at = i;
    for (int hops = 0; hops < NEAR_HOPS && (at = links[at].seed[side]) >= 0; ++hops)
      votes += unexplained_shares[at] >= min_unexplained_share ? 1 : -1;
  }
  if (votes <= 0) seeds[i].verdict = VERDICT_IN_DARK;
}
