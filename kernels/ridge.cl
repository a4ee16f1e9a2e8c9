// Measures a ridge in a strip's cells. A screened peak goes in, and the ridge's centre, width,
// height and added colour come out. Heights are taken above a straight baseline between the ridge's
// flanks, and the centre and width come from the points at half height.

static float4 cell_at(ParamsPtr p, Cells strip_cells, int step) {
  return unpack_cell(strip_cells[min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS]);
}

// Returns the mean RGB of the cells within `reach` steps of `centre`. A long span is subsampled.
INLINE float4 mean_around(ParamsPtr p, Cells strip_cells, float centre, float reach) {
  enum { MAX_SAMPLES = 5 };
  // This keeps out a cell that the span only touches, equally at both ends.
  const float inset_steps = 0.01f;
  const int first = nearest_int(centre - reach + inset_steps);
  const int last = max(first, nearest_int(centre + reach - inset_steps));
  const int stride = 1 + (last - first) / MAX_SAMPLES;
  float4 sum = 0;
  for (int step = first + stride / 2; step <= last; step += stride)
    sum += (float4)(cell_at(p, strip_cells, step).xyz, 1);
  return (float4)(sum.xyz / sum.w, 0);
}

// The straight line that joins a ridge's flanks, in one mix of the channels.
typedef struct {
  __global const uint* cells;  // The strip's cells.
  float4 weights;              // The mix of R, G and B.
  float centre;                // The step at which the line has the value `level`.
  float level;
  float slope;  // In levels per step.
  float reach;  // The steps from `centre` to each flank. Beyond the flanks the line is flat.
} Baseline;

INLINE float height_above_baseline(ParamsPtr p, Baseline baseline, int step) {
  const float along = min(max(step - baseline.centre, -baseline.reach), baseline.reach);
  return mix_rgb(cell_at(p, baseline.cells, step), baseline.weights) - baseline.level -
         baseline.slope * along;
}

// Walks away from the step `top` in strides, and returns the interpolated step at which the ridge
// falls to half of `height`. It gives up after MAX_STRIDES.
static float half_height_step(ParamsPtr p, Baseline baseline, int top, float height, int stride) {
  enum { MAX_STRIDES = 16 };
  float inner = height;
  for (int away = 1; away <= MAX_STRIDES; ++away) {
    const float outer = height_above_baseline(p, baseline, top + stride * away);
    if (outer <= height / 2) return top + stride * (away - (height / 2 - outer) / (inner - outer));
    inner = outer;
  }
  return top + stride * MAX_STRIDES;
}

// Returns the weights of a mix of the two channels, in which `whiteness` is the other channel's
// share and the rest is the laser channel's. A negative whiteness suits a ridge in which the other
// channel falls.
static float4 whiteness_weights(ParamsPtr p, float whiteness) {
  return (1 - fabs(whiteness)) * channel_weights(p->laser_weight) +
         whiteness * channel_weights(p->other_weight);
}

// Returns the whiteness of the mix in which added light of this colour stands out most. Like a
// matched filter, it weights each channel by its signal.
static float matching_whiteness(ParamsPtr p, float4 added) {
  const float laser = max(mix_rgb(added, channel_weights(p->laser_weight)), 0.0f) + 1;
  const float other = mix_rgb(added, channel_weights(p->other_weight));
  return p->gate.mono ? 0 : other / (laser + fabs(other));
}

typedef struct {
  Baseline baseline;
  float whiteness;
  float step;    // Halfway between the points at half height.
  float width;   // Between those points, in steps.
  float height;  // Above the baseline, in levels.
} Ridge;

// Measures the ridge near the step `centre`, which is expected to be about 2 * `size` steps wide.
static Ridge ridge_near(ParamsPtr p, Cells strip_cells, float centre, int size) {
  const float reach = FLANK * size;
  const float4 before = mean_around(p, strip_cells, centre - reach, size);
  const float4 after = mean_around(p, strip_cells, centre + reach, size);
  const float4 base = (before + after) / 2;
  const float whiteness = matching_whiteness(p, mean_around(p, strip_cells, centre, size) - base);
  const float4 weights = whiteness_weights(p, whiteness);
  const Baseline baseline = {strip_cells,
                             weights,
                             centre,
                             mix_rgb(base, weights),
                             mix_rgb(after - before, weights) / (2 * reach),
                             reach};
  enum { STRIDES_PER_SIZE = 4 };          // A wide ridge is sampled sparsely, to bound the cost.
  const float min_height_levels = 0.01f;  // Later stages divide by the height.
  const int stride = max(size / STRIDES_PER_SIZE, 1);
  int top = nearest_int(centre);
  float height = min_height_levels;
  for (int step = nearest_int(centre - size - 0.5f); step < centre + size + 1; step += stride) {
    const float here = height_above_baseline(p, baseline, step);
    top = here > height ? step : top;
    height = max(here, height);
  }
  const float from = half_height_step(p, baseline, top, height, -stride);
  const float to = half_height_step(p, baseline, top, height, stride);
  return (Ridge){baseline, whiteness, (from + to) / 2, max(to - from, 1.0f), height};
}

// Measures a peak's ridge. If the ridge proves so wide that the flanks were sampled on its slopes,
// it is measured again with the flanks further out.
static Ridge measure_ridge(ParamsPtr p, Cells strip_cells, Peak peak) {
  enum { MIN_RETRY_SIZE = 4 };           // In steps. Finer peaks are measured only once.
  const float retry_width_sizes = 2.7f;  // From this width on, the ridge reaches its flanks.
  const float retry_size_widths = 0.6f;  // A little over half the width, which came out too low.
  const int size = 1 << peak.scale;
  const Ridge ridge = ridge_near(p, strip_cells, peak.step, size);
  if (size < MIN_RETRY_SIZE || ridge.width < retry_width_sizes * size) return ridge;
  return ridge_near(p, strip_cells, ridge.step,
                    min((int)(retry_size_widths * ridge.width), MAX_PROFILE_REACH / 2));
}

// Returns how far the laser channel of added light exceeds its other channel, in levels.
static float tint_of(ParamsPtr p, float4 added) {
  const float laser = mix_rgb(added, channel_weights(p->laser_weight));
  return min(laser - mix_rgb(added, channel_weights(p->other_weight)),
             p->gate.mono ? 0 : (float)MAX_LEVEL);
}

// Returns the mean RGB of two flanks, which lie `away` steps to each side of `step`.
INLINE float4 flank_mean(ParamsPtr p, Cells strip_cells, float step, float away, float reach) {
  return (mean_around(p, strip_cells, step - away, reach) +
          mean_around(p, strip_cells, step + away, reach)) /
         2;
}

// A ridge's core is the cells within its width over this, to each side of its centre. Its flanks
// are averaged over the same reach.
enum { WIDTHS_PER_CORE_REACH = 4 };

// Returns the RGB that a ridge adds to its flanks. The core of a `glaring` ridge is white or
// yellow, and the laser's colour shows in the glow at its edge or just beyond. For such a ridge,
// this returns whichever of the three has the most tint.
static float4 added_light(ParamsPtr p, Cells strip_cells, float step, float width, bool glaring) {
  // Cameras blur colour more than brightness, so colour is averaged beyond the half-height points,
  // and the flanks keep their distance even from a thin ridge.
  const float colour_reach_widths = 0.8f;
  const float min_colour_reach_steps = 2;
  const float min_flank_steps = 5;
  const float reach = max(1.0f, width / WIDTHS_PER_CORE_REACH);
  float4 added =
      mean_around(p, strip_cells, step, max(min_colour_reach_steps, colour_reach_widths * width)) -
      flank_mean(p, strip_cells, step, max(min_flank_steps, width + 0.5f + reach), reach + 0.5f);
  if (!glaring || p->gate.mono) return added;

  const float glow_steps = 16;  // The glow has faded at two widths plus this from the centre.
  const float widths_per_edge_reach = 8;  // The edge is a thin span around the half-height point.
  const float beyond_edge_steps = 1.35f;  // The gap from that point to the span beyond it.
  const float4 far = flank_mean(p, strip_cells, step, 2 * width + glow_steps, reach + 0.5f);
  const float4 edge =
      flank_mean(p, strip_cells, step, width / 2, max(1.0f, width / widths_per_edge_reach)) - far;
  const float4 beyond =
      flank_mean(p, strip_cells, step, width / 2 + reach + beyond_edge_steps, reach) - far;
  if (tint_of(p, edge) > tint_of(p, added)) added = edge;
  return tint_of(p, beyond) > tint_of(p, added) ? beyond : added;
}
