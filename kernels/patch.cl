// Reads the patch of single pixels from which slant.cl finds a stripe's slant, and adds up the
// patch's lines under several shears.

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
  if (first == 0) STORE_LINES(SHARED, (float8)values.s0, line);
  if (first != 0) STORE_LINES(SHARED, (float8)values.s7, line + 3 * BLOCK / 2);
#else
  if (first == 0) vstore8((float8)values, 0, line);
  if (first == BLOCK - 1) vstore8((float8)values, 3, line);
#endif
  STORE_LINES(SHARED, values, line + BLOCK / 2 + first);
}

// The shift of a line under a shear, in whole samples: shear * (line - 3.5) / SHEAR_PER_SAMPLE,
// rounded. It is computed in eighths of a sample, with a bias that keeps the shifted value
// positive.
enum { SHEAR_BIAS_SAMPLES = 8, SHEAR_BIAS_EIGHTHS = 8 * SHEAR_BIAS_SAMPLES + 4 };
#define SHEARED(shear, line) \
  ((((shear) * (2 * (line)-STRIP_LINES + 1) + SHEAR_BIAS_EIGHTHS) >> 3) - SHEAR_BIAS_SAMPLES)

// A CPU looks the shifts up, since its scalar arithmetic would take longer than the sums.
#if WIDE
#define SHIFTS(shear)                                                                              \
  {                                                                                                \
    SHEARED(shear, 0), SHEARED(shear, 1), SHEARED(shear, 2), SHEARED(shear, 3), SHEARED(shear, 4), \
        SHEARED(shear, 5), SHEARED(shear, 6), SHEARED(shear, 7)                                    \
  }
static __constant char line_shifts[2 * MAX_SHEAR + 1][STRIP_LINES] = {
    SHIFTS(-5), SHIFTS(-4), SHIFTS(-3), SHIFTS(-2), SHIFTS(-1), SHIFTS(0),
    SHIFTS(1),  SHIFTS(2),  SHIFTS(3),  SHIFTS(4),  SHIFTS(5)};
#undef SHIFTS
STATIC_ASSERT(all_shears_are_listed, MAX_SHEAR == 5);
INLINE long shift_of_line(int shear, int line) { return line_shifts[MAX_SHEAR + shear][line]; }
#else
INLINE int shift_of_line(int shear, int line) { return SHEARED(shear, line); }
#endif

INLINE LineFloats mean_along_shear(SHARED float (*lines)[2 * BLOCK], int shear, int first) {
#define LINE(n) LOAD_LINES(SHARED, lines[n] + BLOCK / 2 + first + shift_of_line(shear, n))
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
  const ptrdiff_t stride_bytes = (ptrdiff_t)grid.stride * p->pixels.channel[0].stride;
#pragma unroll
  for (int i = 0; i < BLOCK; ++i) PREFETCH_FOR_READ(from + i * stride_bytes);
}

INLINE LineFloats baseline_at(Baseline baseline, LineInts steps) {
  return baseline.level + baseline.slope * (TO_LINE_FLOATS(steps) - baseline.centre);
}

// Stores a line's samples from index `first`, whose baseline has the levels `base`.
INLINE void store_in_patch(ParamsPtr p, Colours colours, Ridge ridge, Normalisation norm,
                           LineFloats base, int line, int first, SHARED Patch* patch) {
  store_padded(patch->light[line], first, mix_rgb_lanes(colours, ridge.baseline.weights) - base);
  if (!p->gate.mono) store_padded(patch->tint[line], first, above_base(colours, norm.tint));
  const float4 laser = (float4)(norm.laser.r, norm.laser.g, norm.laser.b, 0);
  STORE_LINES(SHARED, mix_rgb_lanes(colours, laser), patch->laser[line] + first);
}

// Fills a patch's light, tint and laser channel, in any format and direction. The team divides the
// work.
OUTLINED void gather_patch(ParamsPtr p, ShotPixels shot, DarkPosition offset, int strip,
                           Ridge ridge, Normalisation norm, PatchGrid grid, SHARED Patch* patch) {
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
  const float8 bases[2] = {baseline_at(ridge.baseline, steps[0]),
                           baseline_at(ridge.baseline, steps[1])};
#pragma nounroll
  for (int line = 0; line < STRIP_LINES; ++line) {
    Colours runs[2];
    colours_in_words(&p->pixels, &lit, line, runs);
    if (p->dark.subtracted) {
      Colours dark_runs[2];
      colours_in_words(&p->dark_pixels, &dark, line, dark_runs);
      runs[0] = less_dark(p, runs[0], dark_runs[0]);
      runs[1] = less_dark(p, runs[1], dark_runs[1]);
    }
    store_in_patch(p, runs[0], ridge, norm, bases[0], line, 0, patch);
    store_in_patch(p, runs[1], ridge, norm, bases[1], line, LINE_LANES, patch);
  }
  return true;
}
#endif

// Fills a patch with pixels and with their means under each shear. The team divides the work, and
// every work-item must make the call because of the barriers.
OUTLINED void read_patch(ParamsPtr p, ShotPixels shot, int strip, Ridge ridge, Normalisation norm,
                         PatchGrid grid, SHARED Patch* patch) {
  const DarkPosition offset = dark_offset(p, (strip + 0.5f) * STRIP_LINES, ridge.step);
#if WIDE
  if (!load_patch(p, shot, offset, strip, ridge, norm, grid, patch))
    gather_patch(p, shot, offset, strip, ridge, norm, grid, patch);
#pragma nounroll
  for (int shear = -grid.max_shear; shear <= grid.max_shear; ++shear) {
    float* means = patch->sheared[MAX_SHEAR + shear];
    STORE_LINES(SHARED, mean_along_shear(patch->light, shear, 0), means);
    STORE_LINES(SHARED, mean_along_shear(patch->light, shear, LINE_LANES), means + LINE_LANES);
  }
#else
  gather_patch(p, shot, offset, strip, ridge, norm, grid, patch);
  local_barrier();
  FOR_LANES(i, (2 * grid.max_shear + 1) * BLOCK) {
    const int shear = i / BLOCK - grid.max_shear;
    patch->sheared[MAX_SHEAR + shear][i % BLOCK] = mean_along_shear(patch->light, shear, i % BLOCK);
  }
#endif
  // laser[0] is overwritten with the maximum over all lines.
  UNROLL_ON_CPU
  FOR_LANES(i, BLOCK) {
    LineFloats brightest = 0;
#pragma unroll
    for (int line = 0; line < STRIP_LINES; ++line)
      brightest = max(brightest, LOAD_LINES(SHARED, patch->laser[line] + i));
    STORE_LINES(SHARED, brightest, patch->laser[0] + i);
  }
  local_barrier();
}
