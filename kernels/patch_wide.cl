// Reads a seed's patch (patch.cl) on a CPU, where lines are columns. The patch is the 8 by 16
// single pixels across the ridge. A strip's eight pixels at one step are then adjacent in memory.
// So they are loaded as whole 32-bit words and transposed, which gives a vector for each word with
// a lane for each step. That takes a quarter of the loads that colours_at() needs, and gives the
// same colours.
#if WIDE

enum {
  WORD_BYTES = 4,
  QUAD_BYTES = 4 * WORD_BYTES,  // A quad is four words, which one load fetches.
  // Eight pixels fill up to two quads in a frame with one plane, and one quad in each of several.
  MAX_STRIP_QUADS = 3,
};

// The bytes of a strip at BLOCK steps.
typedef struct {
  // By word, and then by the first or the last eight steps. A load may run on into the spare word.
  union {
    float8 runs[4 * MAX_STRIP_QUADS + 1][2];
    uchar bytes[(4 * MAX_STRIP_QUADS + 1) * WORD_BYTES * BLOCK];
  } words;
  // For each channel and line, the index in `bytes` of its sample at the first step.
  union {
    int8 all;
    uint each[STRIP_LINES];
  } first_byte[3];
} StripWords;

// Loads the words of the STRIP_LINES columns from `first_line`, at `steps`, which the caller
// clamps. Returns false if that would read beyond the frame's last byte.
OUTLINED bool load_strip_words(ParamsPtr p, LayoutPtr format, Bytes bytes, int first_line,
                               const int8* steps, StripWords* strip) {
  const int8 lines = clamp_lanes(first_line + LANE_INDICES, 0, p->lines - 1);
  const int planes = plane_count(format);
  int quad = 0;
#pragma nounroll
  for (int plane = 0; plane < planes; ++plane) {
    __constant struct Channel* c = format->channel;
    // The last plane holds all the remaining channels.
    const int end_channel = plane + 1 < planes ? plane + 1 : 3;
    int start = INT_MAX;
    int last = 0;
#pragma nounroll
    for (int i = plane; i < end_channel; ++i) {
      start = min(start, c[i].offset + (lines.s0 >> c[i].x_shift) * c[i].pitch);
      last = max(last, c[i].offset + (lines.s7 >> c[i].x_shift) * c[i].pitch);
    }
#pragma nounroll
    for (int i = plane; i < end_channel; ++i) {
      const int8 byte = c[i].offset - start + (lines >> c[i].x_shift) * c[i].pitch;
      strip->first_byte[i].all = (4 * quad + (byte >> 2)) * (WORD_BYTES * BLOCK) + (byte & 3);
    }
    const int8 first_rows = (steps[0] >> c[plane].y_shift) * c[plane].stride;
    const int8 last_rows = (steps[1] >> c[plane].y_shift) * c[plane].stride;
    // `volatile` makes the compiler read these back with loads, and not with slower shuffles.
    volatile union {
      int8 halves[2];
      uint each[BLOCK];
    } rows = {{first_rows, last_rows}};
    const int last_row = max(first_rows.s0, last_rows.s7);
#pragma nounroll
    for (int at = start; at <= last; at += QUAD_BYTES, ++quad) {
      if (at + last_row > format->size_bytes - QUAD_BYTES) return false;
#define QUAD(n) UNALIGNED(__global, float4, bytes + at + rows.each[n])
#pragma unroll
      for (int run = 0; run < 2; ++run) {
        float8 words[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) words[i] = (float8)(QUAD(8 * run + i), QUAD(8 * run + 4 + i));
        transpose_quads(words);
#pragma unroll
        for (int i = 0; i < 4; ++i) strip->words.runs[4 * quad + i][run] = words[i];
      }
#undef QUAD
    }
  }
  strip->words.runs[4 * quad][0] = 0;
  return true;
}

// Sets one line's RGB at the first and at the last eight steps. A load that starts at a sample's
// own byte puts the sample lowest in every lane, which saves a shift.
INLINE void colours_in_words(LayoutPtr format, const StripWords* strip, int line, Colours* runs) {
#define WORDS(i, run)        \
  UNALIGNED(__private, int8, \
            strip->words.bytes + strip->first_byte[i].each[line] + run * sizeof(int8))
#define SAMPLE(i, run) convert_float8(WORDS(i, run) & 0xff)
  const Colours first = {SAMPLE(0, 0), SAMPLE(1, 0), SAMPLE(2, 0)};
  const Colours last = {SAMPLE(0, 1), SAMPLE(1, 1), SAMPLE(2, 1)};
#undef WORDS
#undef SAMPLE
  runs[0] = rgb_of(format, first);
  runs[1] = rgb_of(format, last);
}

// Loads a strip's words from the lit frame, and from the dark frame if that is subtracted. The
// `steps` rise or fall steadily. Returns false if the pixels must be read by colours_at() instead.
INLINE bool load_patch_words(ParamsPtr p, ShotPixels shot, DarkPosition offset, int first_line,
                             const int8* steps, StripWords* lit, StripWords* dark) {
#ifdef __ENDIAN_LITTLE__
  if (p->by_rows) return false;
  int8 clamped[2];
  for (int run = 0; run < 2; ++run)
    clamped[run] = clamp_lanes(steps[run], p->first_step, p->end_step - 1);
  if (!load_strip_words(p, &p->pixels, shot.bytes, first_line, clamped, lit)) return false;
  if (!p->dark.subtracted) return true;
  for (int run = 0; run < 2; ++run)
    clamped[run] = clamp_lanes(steps[run] + nearest_dark_step(offset), 0, p->steps - 1);
  return load_strip_words(p, &p->dark_pixels, shot.dark, first_line + offset.line, clamped, dark);
#else
  return false;
#endif
}

#endif
