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
typedef struct {
  float light[STRIP_LINES][2 * BLOCK];      // The height above the ridge's baseline.
  float tint[STRIP_LINES][2 * BLOCK];       // The tint above that of the flanks.
  float laser[STRIP_LINES][BLOCK];          // The laser channel, with no baseline subtracted.
  float sheared[2 * MAX_SHEAR + 1][BLOCK];  // For each shear, the mean of the lines' light.
  float side[BLOCK];  // The side channel of the cells, which describe_profile() leaves here.
} Patch;

// Stores samples from index `first` of a padded line, and repeats the end samples into the padding.
INLINE void store_padded(Values line, int first, LineFloats values) {
  if (first == 0) vstore8((float8)FIRST_LANE(values), 0, line);
  STORE_LINES(values, line + BLOCK / 2 + first);
  if (first + LINE_LANES == BLOCK) vstore8((float8)LAST_LANE(values), 3, line);
}

// The shift of a line under a shear, in whole samples: shear * (line - 3.5) / SHEAR_PER_SAMPLE,
// rounded. It is computed in eighths of a sample, with a bias that keeps the shifted value
// positive.
enum { SHEAR_BIAS_SAMPLES = 8, SHEAR_BIAS_EIGHTHS = 8 * SHEAR_BIAS_SAMPLES + 4 };
#define SHEARED(shear, line) \
  ((((shear) * (2 * (line)-STRIP_LINES + 1) + SHEAR_BIAS_EIGHTHS) >> 3) - SHEAR_BIAS_SAMPLES)

INLINE LineFloats mean_along_shear(SHARED float (*lines)[2 * BLOCK], int shear, int first) {
  LineFloats sum = 0;
#pragma unroll
  for (int line = 0; line < STRIP_LINES; ++line)
    sum += LOAD_LINES(lines[line] + BLOCK / 2 + first + SHEARED(shear, line));
  return sum * (1.0f / STRIP_LINES);
}

// Returns the steps between the patch's samples. It is negative if the profile is flipped.
static int sample_stride(Ridge ridge, Normalisation norm) {
  enum { SAMPLES_PER_WIDTH = 6 };  // This leaves room in a block for both flanks.
  return norm.direction * max((int)(ridge.width / SAMPLES_PER_WIDTH + 0.5f), 1);
}

// Returns 1 for the samples that lie within the ridge's width, and 0 for the others.
INLINE float16 ridge_mask(Ridge ridge, int stride) {
  const float16 away = convert_float16((BLOCK_INDICES - BLOCK / 2) * stride);
  return fabs(away) <= ridge.width / 2 + 0.5f ? (float16)1 : (float16)0;
}

// Returns the steepest shear that is worth trying. A slant widens a stripe in the cells by about
// two samples for each unit of shear, so a narrow ridge cannot be steep.
static int shear_limit(Ridge ridge, int stride) {
  const float shear_per_width_sample = 0.7f;  // More than a half, since the width is rough.
  const float round_up = 0.3f;
  return min((int)(shear_per_width_sample * ridge.width / abs(stride) + round_up), (int)MAX_SHEAR);
}

// Fills a patch with pixels and with their means under each shear. The team divides the work, and
// every work-item must make the call because of the barriers; a team without a seed passes `idle`.
INLINE void read_patch(ParamsPtr p, ShotPixels shot, int strip, Ridge ridge, Normalisation norm,
                       SHARED Patch* patch, bool idle) {
  const int stride = idle ? 1 : sample_stride(ridge, norm);
  const DarkPosition offset = dark_offset(p, (strip + 0.5f) * STRIP_LINES, idle ? 0 : ridge.step);
  enum { RUNS = BLOCK / LINE_LANES };  // A run is the samples of a line that are read at once.
  for (int run = index_in_team() % RUNS; run < RUNS && !idle; run += TEAM_ITEMS) {
    const int first = run * LINE_LANES;
    const LineInts steps = nearest_int(ridge.step) + (first - BLOCK / 2 + LANE_INDICES) * stride;
    const LineFloats base = ridge.baseline.level +
                            ridge.baseline.slope * (TO_LINE_FLOATS(steps) - ridge.baseline.centre);
    // All the loads come before the stores, so that their latencies overlap.
    enum { OWN_LINES = STRIP_LINES / ((TEAM_ITEMS + RUNS - 1) / RUNS) };
    Colours colours[OWN_LINES];
    const int first_line = index_in_team() / RUNS * OWN_LINES;
#if WIDE
    read_strip_colours(p, shot, offset, strip * STRIP_LINES, steps, colours);
#else
    for (int i = 0; i < OWN_LINES; ++i)
      colours[i] = colours_at(p, shot, offset, strip * STRIP_LINES + first_line + i, steps);
#endif
    for (int i = 0; i < OWN_LINES; ++i) {
      const int line = first_line + i;
      store_padded(patch->light[line], first,
                   mix_rgb_lanes(colours[i], ridge.baseline.weights) - base);
      store_padded(patch->tint[line], first, above_base(colours[i], norm, tint_weights(p)));
      STORE_LINES(mix_rgb_lanes(colours[i], channel_weights(p->laser_weight)),
                  patch->laser[line] + first);
    }
  }
  local_barrier();
  const int limit = idle ? -1 : shear_limit(ridge, stride);
  FOR_LANES(i, (2 * limit + 1) * BLOCK) {
    const int shear = i / BLOCK - limit;
    STORE_LINES(mean_along_shear(patch->light, shear, i % BLOCK),
                patch->sheared[MAX_SHEAR + shear] + i % BLOCK);
  }
  // laser[0] is overwritten with the maximum over all lines.
  FOR_LANES(i, idle ? 0 : BLOCK) {
    LineFloats brightest = 0;
#pragma unroll
    for (int line = 0; line < STRIP_LINES; ++line)
      brightest = max(brightest, LOAD_LINES(patch->laser[line] + i));
    STORE_LINES(brightest, patch->laser[0] + i);
  }
  local_barrier();
}

// Finds the shear under which the patch's lines add up to the highest ridge, and sets the seed's
// slope. For a clearly slanted stripe it also measures the step, width and height again along the
// slant. It writes three blocks of `inputs`: the light and the tint along the slant, and each
// line's core. Returns the highest level of the laser channel on the ridge. The whole team calls
// this.
INLINE float describe_slant(SHARED Patch* patch, Ridge ridge, Normalisation norm, SeedShape* seed,
                            Values inputs) {
  // Each unit of shear costs this share of the height, so that noise does not slant a level stripe.
  const float shear_penalty = 0.02f;
  // The inputs are centred on the ridge again by at most this many samples, which the padding
  // allows.
  enum { MAX_RECENTRING = 3 };
  const int stride = sample_stride(ridge, norm);
  const float16 inside = ridge_mask(ridge, stride);
  const int limit = shear_limit(ridge, stride);
  int shear = 0;
  float height = 0;
  float best = VERY_LOW;
  for (int candidate = -limit; candidate <= limit; ++candidate) {
    const float here = max16(inside * vload16(0, patch->sheared[MAX_SHEAR + candidate]));
    const float preferred = here * (1 - shear_penalty * abs(candidate));
    shear = preferred > best ? candidate : shear;
    height = preferred > best ? here : height;
    best = max(preferred, best);
  }
  int offset = 0;
  if (abs(shear) > 1 && height > 0) {
    Values profile = patch->sheared[MAX_SHEAR + shear];
    const int top = index_of_value(inside * vload16(0, profile), height);
    const float before = samples_to_level(profile, top, -1, height / 2);
    const float after = samples_to_level(profile, top, 1, height / 2);
    offset = min(max(nearest_int(top - BLOCK / 2 + (after - before) / 2), -MAX_RECENTRING),
                 (int)MAX_RECENTRING);
    seed->step = nearest_int(ridge.step) + stride * (top - BLOCK / 2 + (after - before) / 2);
    seed->width = min(max((before + after) * abs(stride), 1.0f), ridge.width);
    seed->height = max(height, ridge.height);
  }
  seed->slope = shear * stride / (float)SHEAR_PER_SAMPLE;

  FOR_LANES(i, BLOCK) {
    STORE_LINES(RELATIVE_INPUT(mean_along_shear(patch->light, shear, offset + i), norm.gain),
                inputs + i);
    STORE_LINES(RELATIVE_INPUT(mean_along_shear(patch->tint, shear, offset + i), 2 * norm.gain),
                inputs + BLOCK + i);
    // The third block holds each line's core, smoothed by (1, 2, 1) / 4: eight values of light, and
    // then eight of tint, which is doubled as in the second block.
    SHARED float(*samples)[2 * BLOCK] = i < STRIP_LINES ? patch->light : patch->tint;
    const LineInts lines = i % STRIP_LINES + LANE_INDICES;
#define SAMPLE(line, away) samples[line][BLOCK + offset + SHEARED(shear, line) + (away)]
#define CORE(line) SAMPLE(line, -1) + 2 * SAMPLE(line, 0) + SAMPLE(line, 1)
    const LineFloats cores = (LineFloats)EACH_LANE(CORE, lines) * (i < STRIP_LINES ? 0.25f : 0.5f);
#undef CORE
#undef SAMPLE
    STORE_LINES(RELATIVE_INPUT(cores, norm.gain), inputs + 2 * BLOCK + i);
  }
  return max16(inside * vload16(0, patch->laser[0]));
}
