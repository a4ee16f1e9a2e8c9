// Finds the slant of a stripe within its strip, which the cells have averaged away. It reads a
// patch of single pixels around the ridge, adds up the patch's lines under several shears, and
// takes the shear that gives the highest ridge. Out come the seed's slope, its width on a single
// line, and three blocks of inputs for the seed network.

enum {
  SHEAR_PER_SAMPLE = 4,  // A shear of this much shifts each line one sample from the line before.
  MAX_SHEAR = 5,         // The steepest shear that is tried. The patch's padding has room for it.
};

// BLOCK samples across the ridge on each of a strip's lines. `light` and `tint` are padded by half
// a block at each end, so that they can be read with a shift.
typedef struct __attribute__((aligned(sizeof(LineFloats)))) {
  float light[STRIP_LINES][2 * BLOCK];      // The height above the ridge's baseline.
  float tint[STRIP_LINES][2 * BLOCK];       // The tint above that of the flanks. Unset in mono.
  float laser[STRIP_LINES][BLOCK];          // The laser channel, with no baseline subtracted.
  float sheared[2 * MAX_SHEAR + 1][BLOCK];  // For each shear, the mean of the lines' light.
  float side[BLOCK];  // The side channel of the cells, which describe_profile() leaves here.
} Patch;

// Stores samples from index `first` of a padded line, and repeats the end samples into the padding.
INLINE void store_padded(Values line, int first, LineFloats values) {
#if WIDE
  if (first == 0) store_floats((float8)values.s0, line);
  if (first != 0) store_floats((float8)values.s7, line + 3 * BLOCK / 2);
#else
  if (first == 0) vstore8((float8)values, 0, line);
  if (first == BLOCK - 1) vstore8((float8)values, 3, line);
#endif
  store_floats(values, line + BLOCK / 2 + first);
}

// The shift of a line under a shear, in whole samples: shear * (line - 3.5) / SHEAR_PER_SAMPLE,
// rounded. It is computed in eighths of a sample, with a bias that keeps the shifted value
// positive.
enum { SHEAR_BIAS_SAMPLES = 8, SHEAR_BIAS_EIGHTHS = 8 * SHEAR_BIAS_SAMPLES + 4 };
#define SHEARED(shear, line) \
  ((((shear) * (2 * (line)-STRIP_LINES + 1) + SHEAR_BIAS_EIGHTHS) >> 3) - SHEAR_BIAS_SAMPLES)

INLINE LineFloats mean_along_shear(SHARED float (*lines)[2 * BLOCK], int shear, int first) {
#define LINE(n) load_floats(lines[n] + BLOCK / 2 + first + SHEARED(shear, n))
  return (((LINE(0) + LINE(1)) + (LINE(2) + LINE(3))) +
          ((LINE(4) + LINE(5)) + (LINE(6) + LINE(7)))) *
         (1.0f / STRIP_LINES);
#undef LINE
}

// Returns the steps between the samples of the patch for a ridge of this width.
INLINE LineInts sample_spacing(LineFloats width) {
  enum { SAMPLES_PER_WIDTH = 6 };  // This leaves room in a block for both flanks.
  return TO_LINE_INTS(max(width / SAMPLES_PER_WIDTH + 0.5f, 1.0f));
}

// Returns the steepest shear that is worth trying. A slant widens a stripe in the cells by about
// two samples for each unit of shear, so a narrow ridge cannot be steep.
INLINE LineInts shear_limit(LineFloats width, LineInts spacing) {
  const float shear_per_width_sample = 0.7f;  // More than a half, since the width is rough.
  const float round_up = 0.3f;
  return TO_LINE_INTS(
      min(shear_per_width_sample * width / TO_LINE_FLOATS(spacing) + round_up, (float)MAX_SHEAR));
}

// Where a seed's patch lies, and how it is searched.
typedef struct {
  int middle;     // The step of sample BLOCK / 2.
  int stride;     // The steps between samples. It is negative if the profile is flipped.
  int max_shear;  // From shear_limit().
} PatchGrid;

// Returns 1 for the samples that lie within the ridge's width, and 0 for the others.
INLINE float16 ridge_mask(Ridge ridge, int stride) {
  const float16 away = convert_float16(BLOCK_INDICES - BLOCK / 2) * (float)stride;
  return fabs(away) <= ridge.width / 2 + 0.5f ? (float16)1 : (float16)0;
}

// Returns the steps of the patch's samples from index `first`.
INLINE LineInts patch_steps(PatchGrid grid, int first) {
  return grid.middle + (first - BLOCK / 2 + LANE_INDICES) * grid.stride;
}

// Prefetches a patch's pixels where lines are columns, since each step then lies in another row.
INLINE void prefetch_patch(ParamsPtr p, Bytes bytes, int strip, PatchGrid grid) {
  if (p->by_rows) return;
  const int2 first =
      (int2)(strip * STRIP_LINES + STRIP_LINES - 1, grid.middle - BLOCK / 2 * grid.stride);
  const size_t from = (size_t)bytes + address(p, 0, first);
  const long stride_bytes = grid.stride * p->pixels.channel[0].stride;
#pragma unroll
  for (int i = 0; i < BLOCK; ++i) PREFETCH_FOR_READ(from + i * stride_bytes);
}

INLINE LineFloats baseline_at(Baseline baseline, LineInts steps) {
  return baseline.level + baseline.slope * (TO_LINE_FLOATS(steps) - baseline.centre);
}

// Stores a line's samples from index `first`, whose baseline has the levels `base`.
INLINE void store_in_patch(ParamsPtr p, Colours colours, Ridge ridge, Normalisation norm,
                           LineFloats base, int line, int first, SHARED Patch* patch) {
  store_padded(patch->light[line], first, above_base(colours, ridge.baseline.weights, base));
  if (!p->gate.mono)
    store_padded(patch->tint[line], first, above_base(colours, tint_weights(p), norm.base_tint));
  store_floats(laser_channel(p, colours), patch->laser[line] + first);
}

// Fills a patch's light, tint and laser channel, in any format and direction. The team divides the
// work.
INLINE void gather_patch(ParamsPtr p, ShotPixels shot, DarkPosition offset, int strip, Ridge ridge,
                         Normalisation norm, PatchGrid grid, SHARED Patch* patch) {
  enum { RUNS = BLOCK / LINE_LANES };  // A run is the samples of a line that are read at once.
  ROLLED_ON_CPU
  for (int run = index_in_team() % RUNS; run < RUNS; run += TEAM_ITEMS) {
    const LineInts steps = patch_steps(grid, run * LINE_LANES);
    const LineFloats base = baseline_at(ridge.baseline, steps);
    // All the loads come before the stores, so that their latencies overlap.
    enum { OWN_LINES = STRIP_LINES / ((TEAM_ITEMS + RUNS - 1) / RUNS) };
    Colours colours[OWN_LINES];
    const int first_line = index_in_team() / RUNS * OWN_LINES;
    ROLLED_ON_CPU
    for (int i = 0; i < OWN_LINES; ++i)
      colours[i] = colours_at(p, shot, offset, strip * STRIP_LINES + first_line + i, steps);
    ROLLED_ON_CPU
    for (int i = 0; i < OWN_LINES; ++i)
      store_in_patch(p, colours[i], ridge, norm, base, first_line + i, run * LINE_LANES, patch);
  }
}

#if WIDE
// Does the same through patch_wide.cl, or returns false if that cannot read this patch.
INLINE bool load_patch(ParamsPtr p, ShotPixels shot, DarkPosition offset, int strip, Ridge ridge,
                       Normalisation norm, PatchGrid grid, Patch* patch) {
  const int8 steps[2] = {patch_steps(grid, 0), patch_steps(grid, LINE_LANES)};
  StripWords lit;
  StripWords dark;
  if (!load_patch_words(p, shot, offset, strip * STRIP_LINES, steps, &lit, &dark)) return false;
#pragma unroll
  for (int run = 0; run < 2; ++run) {
    const float8 base = baseline_at(ridge.baseline, steps[run]);
#pragma nounroll
    for (int line = 0; line < STRIP_LINES; ++line) {
      Colours colours = colours_in_words(&p->pixels, &lit, line, run);
      if (p->dark.subtracted)
        colours = less_dark(p, colours, colours_in_words(&p->dark_pixels, &dark, line, run));
      store_in_patch(p, colours, ridge, norm, base, line, run * LINE_LANES, patch);
    }
  }
  return true;
}
#endif

// Fills a patch with pixels and with their means under each shear. The team divides the work, and
// every work-item must make the call because of the barriers; a team without a seed passes `idle`.
INLINE void read_patch(ParamsPtr p, ShotPixels shot, int strip, Ridge ridge, Normalisation norm,
                       PatchGrid grid, SHARED Patch* patch, bool idle) {
  if (WIDE && idle) return;
  const DarkPosition offset = dark_offset(p, (strip + 0.5f) * STRIP_LINES, ridge.step);
#if WIDE
  if (!load_patch(p, shot, offset, strip, ridge, norm, grid, patch))
    gather_patch(p, shot, offset, strip, ridge, norm, grid, patch);
    // Unrolling makes every line's shift a constant.
#pragma unroll
  for (int shear = -MAX_SHEAR; shear <= MAX_SHEAR; ++shear) {
    if (abs(shear) > grid.max_shear) continue;
#pragma unroll
    FOR_LANES(i, BLOCK)
    store_floats(mean_along_shear(patch->light, shear, i), patch->sheared[MAX_SHEAR + shear] + i);
  }
#else
  if (!idle) gather_patch(p, shot, offset, strip, ridge, norm, grid, patch);
  local_barrier();
  FOR_LANES(i, idle ? 0 : (2 * grid.max_shear + 1) * BLOCK) {
    const int shear = i / BLOCK - grid.max_shear;
    patch->sheared[MAX_SHEAR + shear][i % BLOCK] = mean_along_shear(patch->light, shear, i % BLOCK);
  }
#endif
  // laser[0] is overwritten with the maximum over all lines.
#pragma unroll
  FOR_LANES(i, BLOCK) {
    if (idle) break;
    LineFloats brightest = 0;
#pragma unroll
    for (int line = 0; line < STRIP_LINES; ++line)
      brightest = max(brightest, load_floats(patch->laser[line] + i));
    store_floats(brightest, patch->laser[0] + i);
  }
  local_barrier();
}

// Returns the core of each lane's line, from `first_line` on: its three samples around `offset`
// under a shear, weighted by (1, 2, 1) / 4.
INLINE LineFloats line_cores(SHARED float (*lines)[2 * BLOCK], int first_line, int shear,
                             int offset) {
#define BEFORE_CORE(line) (lines[line] + BLOCK - 1 + offset + SHEARED(shear, line))
#if WIDE
  float8 taps[4];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    taps[i] = (float8)(quad_at(BEFORE_CORE(i)), quad_at(BEFORE_CORE(i + 4)));
  transpose_quads(taps);
#else
  Values taps = BEFORE_CORE(first_line);
#endif
#undef BEFORE_CORE
  return (taps[0] + 2 * taps[1] + taps[2]) / 4;
}

// Finds the shear under which the patch's lines add up to the highest ridge, and sets the seed's
// slope. For a clearly slanted stripe it also measures the step, width and height again along the
// slant. It writes three blocks of `inputs`: the light and the tint along the slant, and each
// line's core. Returns the highest level of the laser channel on the ridge. The whole team calls
// this.
INLINE float describe_slant(ParamsPtr p, SHARED Patch* patch, Ridge ridge, Normalisation norm,
                            PatchGrid grid, SeedShape* seed, Values inputs) {
  // Each unit of shear costs this share of the height, so that noise does not slant a level stripe.
  const float shear_penalty = 0.02f;
  // The inputs are centred on the ridge again by at most this many samples, which the padding
  // allows.
  enum { MAX_RECENTRING = 3 };
  const int stride = grid.stride;
  const float16 inside = ridge_mask(ridge, stride);
  int shear = 0;
  float height = 0;
  float best = VERY_LOW;
  for (int candidate = -grid.max_shear; candidate <= grid.max_shear; ++candidate) {
    const float here = max16(inside * load_block(patch->sheared[MAX_SHEAR + candidate]));
    const float preferred = here * (1 - shear_penalty * fabs((float)candidate));
    shear = preferred > best ? candidate : shear;
    height = preferred > best ? here : height;
    best = max(preferred, best);
  }
  int offset = 0;
  if (abs(shear) > 1 && height > 0) {
    Values profile = patch->sheared[MAX_SHEAR + shear];
    const int top = index_of_value(inside * load_block(profile), height);
    const float before = samples_to_level(profile, top, -1, height / 2);
    const float after = samples_to_level(profile, top, 1, height / 2);
    offset = min(max(nearest_int(top - BLOCK / 2 + (after - before) / 2), -MAX_RECENTRING),
                 (int)MAX_RECENTRING);
    seed->step = grid.middle + stride * (top - BLOCK / 2 + (after - before) / 2);
    seed->width = min(max((before + after) * abs(stride), 1.0f), ridge.width);
    seed->height = max(height, ridge.height);
  }
  seed->slope = shear * stride / (float)SHEAR_PER_SAMPLE;

#pragma unroll
  FOR_LANES(i, BLOCK) {
    const LineFloats light = mean_along_shear(patch->light, shear, offset + i);
    const LineFloats tint =
        p->gate.mono ? (LineFloats)0 : mean_along_shear(patch->tint, shear, offset + i);
    store_floats(RELATIVE_TO_KNEE(light, norm.knee), inputs + i);
    store_floats(RELATIVE_TO_KNEE(tint, norm.knee / 2), inputs + BLOCK + i);
    // The third block holds each line's core: eight values of light, and then eight of tint.
    const bool is_light = i < STRIP_LINES;
    const LineFloats cores =
        !is_light && p->gate.mono
            ? (LineFloats)0
            : line_cores(is_light ? patch->light : patch->tint, i % STRIP_LINES, shear, offset);
    store_floats(RELATIVE_TO_KNEE(cores, is_light ? norm.knee : norm.knee / 2),
                 inputs + 2 * BLOCK + i);
  }
  return max16(inside * load_block(patch->laser[0]));
}
