// Reading one pixel for each lane: the vector form of pixels.cl. Each lane gives its own line and
// step, and gets RGB in 8-bit levels. Steps in the lit frame are clamped to those that are
// searched, so the rest of that frame need not have been decoded.

typedef struct {
  LineFloats r;
  LineFloats g;
  LineFloats b;
} Colours;

INLINE LineFloats mix_rgb_lanes(Colours colours, float4 weights) {
  return colours.r * weights.x + colours.g * weights.y + colours.b * weights.z;
}

// The byte offsets of the three samples of each lane's pixel.
typedef struct {
  LineInts channel[3];
} SampleOffsets;

// The shift and the distance in bytes that take a channel from one step to the next.
INLINE int step_shift(ParamsPtr p, __constant struct Channel* c) {
  return p->by_rows ? c->x_shift : c->y_shift;
}
INLINE int step_bytes(ParamsPtr p, __constant struct Channel* c) {
  return p->by_rows ? c->pitch : c->stride;
}

// The caller clamps `steps`.
INLINE SampleOffsets sample_offsets(ParamsPtr p, LayoutPtr format, LineInts lines, LineInts steps) {
  const LineInts clamped_lines = clamp_lanes(lines, 0, p->lines - 1);
  SampleOffsets at;
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    __constant struct Channel* c = &format->channel[i];
    // The terms for the line and for the step are separate, so that the compiler can hoist one of
    // them out of a loop over the other.
    at.channel[i] = c->offset +
                    (clamped_lines >> (p->by_rows ? c->y_shift : c->x_shift)) *
                        (p->by_rows ? c->stride : c->pitch) +
                    (steps >> step_shift(p, c)) * step_bytes(p, c);
  }
  return at;
}

INLINE LineFloats gather_bytes(__global const uchar* bytes, LineInts at) {
#define BYTE(i) (int)bytes[(uint)(i)]
  return TO_LINE_FLOATS((LineInts)EACH_LANE(BYTE, at));
#undef BYTE
}

// In a frame with one plane, a single 32-bit load holds all three samples of a pixel.
INLINE bool has_pixel_words(LayoutPtr format) {
#if WIDE && defined(__ENDIAN_LITTLE__)
  return format->last_word >= 0;
#else
  return false;
#endif
}

INLINE LineInts first_sample(SampleOffsets at) {
  return min(min(at.channel[0], at.channel[1]), at.channel[2]);
}

// Returns the samples at the offsets `at`, out of `words` that were loaded from the offset `first`.
INLINE Colours samples_in_words(LineInts words, LineInts first, SampleOffsets at) {
#define SAMPLE(i) TO_LINE_FLOATS(words >> 8 * (at.channel[i] - first) & 0xff)
  return (Colours){SAMPLE(0), SAMPLE(1), SAMPLE(2)};
#undef SAMPLE
}

// Returns each lane's three samples as they are stored, in the fields r, g and b. The caller clamps
// `steps`.
INLINE Colours gather_samples(ParamsPtr p, LayoutPtr format, Bytes bytes, LineInts lines,
                              LineInts steps) {
  const SampleOffsets at = sample_offsets(p, format, lines, steps);
  if (has_pixel_words(format)) {
    const LineInts first = min(first_sample(at), (LineInts)format->last_word);
// Without `volatile` the loads are merged into a gather instruction, which is slower on many CPUs.
#define WORD(i) UNALIGNED(volatile __global, int, bytes + (uint)(i))
    return samples_in_words((LineInts)EACH_LANE(WORD, first), first, at);
#undef WORD
  }
  return (Colours){gather_bytes(bytes, at.channel[0]), gather_bytes(bytes, at.channel[1]),
                   gather_bytes(bytes, at.channel[2])};
}

// Returns how many lines and steps further on the dark frame shows the scene at this position. One
// such offset serves for all the pixels around a seed.
static DarkPosition dark_offset(ParamsPtr p, float line, float step) {
  if (!p->dark.subtracted) return (DarkPosition){0};
  const int2 at = (int2)(nearest_int(line), nearest_int(step));
  const DarkPosition in_dark = dark_position(p, at.x, at.y);
  return (DarkPosition){in_dark.line - at.x, in_dark.step - at.y, in_dark.fraction};
}

INLINE bool stores_rgb(LayoutPtr format) {
  return format->packing == PACKING_TRIPLES || format->packing == PACKING_GREY8;
}

// Converts stored samples to RGB.
INLINE Colours rgb_of(LayoutPtr format, Colours s) {
  if (stores_rgb(format)) return s;
#define CHANNEL(n)                                                                \
  min(max(s.r * format->rgb_by_sample[0][n] + s.g * format->rgb_by_sample[1][n] + \
              s.b * format->rgb_by_sample[2][n] + format->rgb_by_sample[3][n],    \
          0.0f),                                                                  \
      (float)MAX_LEVEL)
  return (Colours){CHANNEL(0), CHANNEL(1), CHANNEL(2)};
#undef CHANNEL
}

// Returns the RGB of each lane's pixel. The caller clamps `steps`.
OUTLINED Colours gather_colours(ParamsPtr p, LayoutPtr format, Bytes bytes, LineInts lines,
                                LineInts steps) {
  return rgb_of(format, gather_samples(p, format, bytes, lines, steps));
}

// The vector form of lit_rgb_at().
INLINE Colours lit_colours(ParamsPtr p, ShotPixels shot, LineInts lines, LineInts steps) {
  return gather_colours(p, &p->pixels, shot.bytes, lines,
                        clamp_lanes(steps, p->first_step, p->end_step - 1));
}

static int nearest_dark_step(DarkPosition offset) { return offset.step + (offset.fraction > 0.5f); }

// Returns the lit frame's colours less the dark frame's, plus PEDESTAL_LEVEL.
INLINE Colours less_dark(ParamsPtr p, Colours lit, Colours dark) {
#define DIFFERENCE(channel, n)                                                  \
  min(max(lit.channel - min(dark.channel * p->dark.gain[n], (float)MAX_LEVEL) + \
              (float)PEDESTAL_LEVEL,                                            \
          0.0f),                                                                \
      (float)MAX_LEVEL)
  return (Colours){DIFFERENCE(r, 0), DIFFERENCE(g, 1), DIFFERENCE(b, 2)};
#undef DIFFERENCE
}

// The vector form of rgb_at(). It takes the nearest step of the dark frame, which is good enough to
// classify a seed. Only centres need interpolation, which profile.cl does.
INLINE Colours colours_at(ParamsPtr p, ShotPixels shot, DarkPosition offset, LineInts lines,
                          LineInts steps) {
  const Colours lit = lit_colours(p, shot, lines, steps);
  if (!p->dark.subtracted) return lit;
  const LineInts dark_steps = clamp_lanes(steps + nearest_dark_step(offset), 0, p->steps - 1);
  return less_dark(p, lit,
                   gather_colours(p, &p->dark_pixels, shot.dark, lines + offset.line, dark_steps));
}
