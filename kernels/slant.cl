// Finds the slant of a stripe within its strip, which the cells have averaged away. It takes the
// shear under which the lines of a patch (patch.cl) add up to the highest ridge. Out come the
// seed's slope, its width on a single line, and three blocks of inputs for the seed network.

// Returns 1 for the samples that lie within the ridge's width, and 0 for the others.
INLINE float16 ridge_mask(Ridge ridge, int stride) {
  const float16 away = convert_float16(BLOCK_INDICES - BLOCK / 2) * (float)stride;
  return fabs(away) <= ridge.width / 2 + 0.5f ? (float16)1 : (float16)0;
}

// Returns the core of each lane's line, from `first_line` on: its three samples around `offset`
// under a shear, weighted by (1, 2, 1) / 4.
INLINE LineFloats line_cores(SHARED float (*lines)[2 * BLOCK], int first_line, int shear,
                             int offset) {
#define BEFORE_CORE(line) (lines[line] + BLOCK - 1 + offset + shift_of_line(shear, line))
#if WIDE
  float8 taps[4];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    taps[i] = (float8)(UNALIGNED(SHARED, float4, BEFORE_CORE(i)),
                       UNALIGNED(SHARED, float4, BEFORE_CORE(i + 4)));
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
OUTLINED float describe_slant(ParamsPtr p, SHARED Patch* patch, Ridge ridge, Normalisation norm,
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
  ROLLED_ON_CPU
  for (int candidate = -grid.max_shear; candidate <= grid.max_shear; ++candidate) {
    const float here = max16(inside * LOAD_BLOCK(SHARED, 0, patch->sheared[MAX_SHEAR + candidate]));
    const float preferred = here * (1 - shear_penalty * fabs((float)candidate));
    shear = preferred > best ? candidate : shear;
    height = preferred > best ? here : height;
    best = max(preferred, best);
  }
  int offset = 0;
  if (abs(shear) > 1 && height > 0) {
    Values profile = patch->sheared[MAX_SHEAR + shear];
    const int top = index_of_value(inside * LOAD_BLOCK(SHARED, 0, profile), height);
    const float before = samples_to_level(profile, top, -1, height / 2);
    const float after = samples_to_level(profile, top, 1, height / 2);
    offset = min(max(nearest_int(top - BLOCK / 2 + (after - before) / 2), -MAX_RECENTRING),
                 (int)MAX_RECENTRING);
    seed->step = grid.middle + stride * (top - BLOCK / 2 + (after - before) / 2);
    seed->width = min(max((before + after) * abs(stride), 1.0f), ridge.width);
    seed->height = max(height, ridge.height);
  }
  seed->slope = shear * stride / (float)SHEAR_PER_SAMPLE;

  UNROLL_ON_CPU
  FOR_LANES(i, BLOCK) {
    const LineFloats light = mean_along_shear(patch->light, shear, offset + i);
    const LineFloats tint =
        p->gate.mono ? (LineFloats)0 : mean_along_shear(patch->tint, shear, offset + i);
    STORE_LINES(SHARED, RELATIVE_TO_KNEE(light, norm.knee), inputs + i);
    STORE_LINES(SHARED, RELATIVE_TO_KNEE(tint, norm.knee / 2), inputs + BLOCK + i);
    // The third block holds each line's core: eight values of light, and then eight of tint.
    const bool is_light = i < STRIP_LINES;
    const LineFloats cores =
        !is_light && p->gate.mono
            ? (LineFloats)0
            : line_cores(is_light ? patch->light : patch->tint, i % STRIP_LINES, shear, offset);
    STORE_LINES(SHARED, RELATIVE_TO_KNEE(cores, is_light ? norm.knee : norm.knee / 2),
                inputs + 2 * BLOCK + i);
  }
  return max16(inside * LOAD_BLOCK(SHARED, 0, patch->laser[0]));
}
