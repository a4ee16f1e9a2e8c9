// Reading a pixel for each lane. No step outside those that are searched is read of the lit frame,
// so the rest of it need not be there.

typedef struct {
  LineFloats r;
  LineFloats g;
  LineFloats b;
} Colours;

INLINE LineFloats weigh_colours(Colours colours, float4 weights) {
  return colours.r * weights.x + colours.g * weights.y + colours.b * weights.z;
}

INLINE Colours difference(Colours a, Colours b) {
  return (Colours){a.r - b.r, a.g - b.g, a.b - b.b};
}

typedef struct __attribute__((packed)) {
  int word;
} Unaligned;

// The three samples as they are stored.
INLINE Colours gather_samples(Setup p, Format format, Bytes bytes, LineInts lines, LineInts steps) {
  const LineInts within = clamped_lanes(lines, 0, p->lines - 1);
  LineInts at[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    __constant struct Channel* c = &format->channel[i];
    // In two parts, so that a loop over lines or over steps works one of them out only once.
    at[i] =
        c->offset +
        (within >> (p->by_rows ? c->y_shift : c->x_shift)) * (p->by_rows ? c->stride : c->pitch) +
        (steps >> (p->by_rows ? c->x_shift : c->y_shift)) * (p->by_rows ? c->pitch : c->stride);
  }
#define BYTE(i) (int)bytes[(uint)(i)]
// Volatile, or the loads are merged into a gather instruction, which many processors run slower.
#define WORD(i) ((volatile __global const Unaligned*)(bytes + (uint)(i)))->word
#define SAMPLE(i) TO_LINE_FLOATS(words >> 8 * (at[i] - first) & 255)
#if WIDE && defined(__ENDIAN_LITTLE__)
  if (format->last_word >= 0) {
    const LineInts first = min(min(at[0], at[1]), min(at[2], (LineInts)format->last_word));
    const LineInts words = (LineInts)EACH_LANE(WORD, first);
    return (Colours){SAMPLE(0), SAMPLE(1), SAMPLE(2)};
  }
#endif
  return (Colours){TO_LINE_FLOATS((LineInts)EACH_LANE(BYTE, at[0])),
                   TO_LINE_FLOATS((LineInts)EACH_LANE(BYTE, at[1])),
                   TO_LINE_FLOATS((LineInts)EACH_LANE(BYTE, at[2]))};
#undef BYTE
#undef WORD
#undef SAMPLE
}

INLINE Colours lit_samples(Setup p, Picture picture, LineInts lines, LineInts steps) {
  return gather_samples(p, &p->pixels, picture.bytes, lines,
                        clamped_lanes(steps, p->first_step, p->end_step - 1));
}

// How many lines and steps further on the dark frame shows the surroundings of a seed.
static DarkPlace dark_offset(Setup p, float line, float step) {
  if (!p->dark.subtracted) return (DarkPlace){0};
  const int2 at = (int2)(nearest_int(line), nearest_int(step));
  const DarkPlace there = dark_place(p, at.x, at.y);
  return (DarkPlace){there.line - at.x, there.step - at.y, there.beyond};
}

INLINE Colours dark_samples(Setup p, Picture picture, LineInts lines, LineInts steps) {
  return gather_samples(p, &p->dark_pixels, picture.dark, lines,
                        clamped_lanes(steps, 0, p->steps - 1));
}

INLINE Colours rgb_of(Format format, Colours s) {
  if (format->packing == PACKING_TRIPLES || format->packing == PACKING_GREY8) return s;
#define CHANNEL(n)                                                                \
  min(max(s.r * format->rgb_by_sample[0][n] + s.g * format->rgb_by_sample[1][n] + \
              s.b * format->rgb_by_sample[2][n] + format->rgb_by_sample[3][n],    \
          0.0f),                                                                  \
      255.0f)
  return (Colours){CHANNEL(0), CHANNEL(1), CHANNEL(2)};
#undef CHANNEL
}

// As seen_at().
INLINE Colours seen_colours(Setup p, Picture picture, LineInts lines, LineInts steps) {
  return rgb_of(&p->pixels, lit_samples(p, picture, lines, steps));
}

// As rgb_at(). The nearest step of the dark frame will do to judge by: only centres need better.
INLINE Colours colours_at(Setup p, Picture picture, DarkPlace offset, LineInts lines,
                          LineInts steps) {
  const Colours seen = seen_colours(p, picture, lines, steps);
  if (!p->dark.subtracted) return seen;
  const int nearest = offset.step + (offset.beyond > 0.5f);
  const Colours dark =
      rgb_of(&p->dark_pixels, dark_samples(p, picture, lines + offset.line, steps + nearest));
#define LEFT(channel, n)                                                                      \
  min(max(seen.channel - min(dark.channel * p->dark.gain[n], 255.0f) + (float)PEDESTAL_LEVEL, \
          0.0f),                                                                              \
      255.0f)
  return (Colours){LEFT(r, 0), LEFT(g, 1), LEFT(b, 2)};
#undef LEFT
}
