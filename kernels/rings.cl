// Describes a pointer's spot from single pixels, in place of what slant.cl does for a stripe. It
// finds the middle of the spot across the lines, and samples eight concentric rings of 16 pixels
// around it. Out come three blocks of inputs for the seed network, which tell the spot's colour and
// how round it is.

// Reads BLOCK pixels, less the dark frame if that is subtracted.
static ColourBlock pixels_at(ParamsPtr p, ShotPixels shot, DarkPosition offset, int16 lines,
                             int16 steps) {
  const union {
    int16 all;
    LineInts runs[BLOCK / LINE_LANES];
  } at[2] = {{lines}, {steps}};
  float rgb[3][BLOCK];
  ROLLED_ON_CPU
  for (int i = 0; i < BLOCK; i += LINE_LANES) {
    const Colours lanes =
        colours_at(p, shot, offset, at[0].runs[i / LINE_LANES], at[1].runs[i / LINE_LANES]);
    STORE_LINES(__private, lanes.r, rgb[0] + i);
    STORE_LINES(__private, lanes.g, rgb[1] + i);
    STORE_LINES(__private, lanes.b, rgb[2] + i);
  }
  return (ColourBlock){vload16(0, rgb[0]), vload16(0, rgb[1]), vload16(0, rgb[2])};
}

INLINE float16 block_above_base(ColourBlock pixels, Normalisation norm, float4 weights) {
  return mix_rgb_block(pixels, weights) - mix_rgb(norm.base, weights);
}

// Finds the highest of the samples that `inside` marks, and returns the middle between its
// half-height points, in samples from the block's middle. `profile` is scratch memory.
static float run_middle(float16 heights, float16 inside, Values profile) {
  const float height = max16(inside * heights);
  if (height <= 0) return 0;

  vstore16(heights, 0, profile);
  const int top = index_of_value(inside * heights, height);
  return top - BLOCK / 2 +
         (samples_to_level(profile, top, 1, height / 2) -
          samples_to_level(profile, top, -1, height / 2)) /
             2;
}

// Moves a seed's line to the middle of its spot, and writes six inputs for each ring: the mean
// laser, tint and side channels, the highest and the lowest light, and the ellipticity. Returns the
// highest level of the laser channel on the innermost ring.
OUTLINED float describe_rings(ParamsPtr p, ShotPixels shot, Ridge ridge, Normalisation norm,
                              SeedShape* seed, Values inputs) {
  enum { SAMPLES_PER_WIDTH = 5 };  // This leaves room in a block for a spot that is off centre.
  const int stride = max((int)(ridge.width / SAMPLES_PER_WIDTH + 0.5f), 1);
  const int16 away = (BLOCK_INDICES - BLOCK / 2) * stride;
  const int middle = nearest_int(seed->line);
  // A line looks for seeds only in its own strip and the two beside it, so the seed must stay
  // within those.
  const float max_move_strips = 1.4f;
  const float min_line = max(seed->line - max_move_strips * STRIP_LINES, 0.0f);
  const float max_line = min(seed->line + max_move_strips * STRIP_LINES, p->lines - 1.0f);
  const DarkPosition offset = dark_offset(p, seed->line, ridge.step);
  const ColourBlock across_lines =
      pixels_at(p, shot, offset, middle + away, nearest_int(ridge.step));
  const float16 inside = fabs(convert_float16(away) + 0.5f) <= (STRIP_LINES + ridge.width) / 2
                             ? (float16)1
                             : (float16)0;
  const float16 heights =
      mix_rgb_block(across_lines, ridge.baseline.weights) - ridge.baseline.level;
  seed->line =
      min(max(middle + stride * run_middle(heights, inside, inputs), 0.0f), p->lines - 1.0f);
  seed->height = max(max16(inside * heights), ridge.height);

  // The cosines of 16 equally spaced angles.
  const float16 cosines = (float16)(1, 0.924f, 0.707f, 0.383f, 0, -0.383f, -0.707f, -0.924f, -1,
                                    -0.924f, -0.707f, -0.383f, 0, 0.383f, 0.707f, 0.924f);
  const float16 sines = cosines.scdef0123456789ab;
  // The rings' radii, in spot widths. A smaller spot is sampled as if it had the minimum width, so
  // that the rings fall on different pixels.
  enum { RINGS = BLOCK / 2 };
  const float widths_away[RINGS] = {0.15f, 0.35f, 0.55f, 0.8f, 1.15f, 1.7f, 2.8f, 5};
  const float min_width_px = 2.5f;
  const float gain = 1 / (seed->height + height_floor_levels);
  float brightest = 0;
  ROLLED_ON_CPU
  for (int ring = 0; ring < RINGS; ++ring) {
    const float radius = widths_away[ring] * max(ridge.width, min_width_px);
    const ColourBlock ring_pixels =
        pixels_at(p, shot, offset, nearest_ints(seed->line + radius * cosines),
                  nearest_ints(ridge.step + radius * sines));
    const float16 light = block_above_base(ring_pixels, norm, ridge.baseline.weights);
    // This is the amplitude of the ring's second harmonic, which is 0 for a round spot.
    const float ellipticity = length((float2)(sum16(light * (cosines * cosines - sines * sines)),
                                              sum16(light * 2 * cosines * sines)));
    Values ring_inputs = inputs + ring;
    ring_inputs[0] = RELATIVE_INPUT(
        sum16(block_above_base(ring_pixels, norm, channel_weights(p->laser_weight))), gain / BLOCK);
    ring_inputs[RINGS] = RELATIVE_INPUT(sum16(block_above_base(ring_pixels, norm, tint_weights(p))),
                                        ring_factor * gain / BLOCK);
    ring_inputs[2 * RINGS] = RELATIVE_INPUT(
        sum16(block_above_base(ring_pixels, norm, side_weights(p))), ring_factor * gain / BLOCK);
    ring_inputs[3 * RINGS] = RELATIVE_INPUT(max16(light), gain);
    ring_inputs[4 * RINGS] = RELATIVE_INPUT(max16(-light), gain);
    ring_inputs[5 * RINGS] = RELATIVE_INPUT(ellipticity, ring_factor * gain / BLOCK);
    if (ring == 0) brightest = max16(mix_rgb_block(ring_pixels, channel_weights(p->laser_weight)));
  }
  seed->line = min(max(seed->line, min_line), max_line);
  return brightest;
}
