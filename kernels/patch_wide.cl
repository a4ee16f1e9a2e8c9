// Reads the pixels of slant.cl's patch on a CPU, and gives the same colours as colours_at(). All of
// a strip's lines are read at the same steps, so each address is a term for the line plus a term
// for the step. The steps' terms stay in scalar registers while the lines are read, which saves
// moving every address out of a vector.
#if WIDE

// Returns the bytes from the first line of a channel to this one, clamped to the frame.
INLINE int line_offset(ParamsPtr p, __constant struct Channel* c, int line) {
  const int clamped = min(max(line, 0), p->lines - 1);
  return p->by_rows ? (clamped >> c->y_shift) * c->stride : (clamped >> c->x_shift) * c->pitch;
}

// Returns the bytes from the first step of a channel to these.
INLINE LineInts step_offsets(ParamsPtr p, __constant struct Channel* c, LineInts steps) {
  return p->by_rows ? (steps >> c->x_shift) * c->pitch : (steps >> c->y_shift) * c->stride;
}

// Writes the three stored samples at `steps` on each of the STRIP_LINES lines from `first_line`.
// The caller clamps `steps`.
static void read_strip_samples(ParamsPtr p, LayoutPtr format, Bytes bytes, int first_line,
                               LineInts steps, LineFloats (*samples)[3]) {
  __constant struct Channel* c = format->channel;
#ifdef __ENDIAN_LITTLE__
  // In a frame with one plane, a 32-bit word holds all three samples of a pixel. The words start as
  // far apart as the second channel's samples, and only the first channel can have two in a word.
  const int start = min(min(c[0].offset, c[1].offset), c[2].offset);
  const LineInts at = step_offsets(p, c + 1, steps);
  const int room = format->last_word - start - line_offset(p, c + 1, first_line + STRIP_LINES - 1);
  if (!ANY_LANE(at > room)) {
    const LineInts first_byte = c[0].offset - start + step_offsets(p, c, steps) - at;
#pragma nounroll
    for (int line = 0; line < STRIP_LINES; ++line) {
      const int along = line_offset(p, c + 1, first_line + line);
      __global const uchar* from = bytes + start + along;
// Without `volatile` the loads are merged into a gather instruction, which is slower on many CPUs.
#define WORD(i) ((volatile __global const Unaligned*)(from + (uint)(i)))->word
      const LineInts words = (LineInts)EACH_LANE(WORD, at);
#undef WORD
      const LineInts byte = first_byte + (line_offset(p, c, first_line + line) - along);
      samples[line][0] = TO_LINE_FLOATS(words >> 8 * byte & 0xff);
      samples[line][1] = TO_LINE_FLOATS(words >> 8 * (c[1].offset - start) & 0xff);
      samples[line][2] = TO_LINE_FLOATS(words >> 8 * (c[2].offset - start) & 0xff);
    }
    return;
  }
#endif
#pragma nounroll
  for (int channel = 0; channel < 3; ++channel, ++c) {
    const LineInts at = step_offsets(p, c, steps);
#pragma nounroll
    for (int line = 0; line < STRIP_LINES; ++line) {
      __global const uchar* from = bytes + c->offset + line_offset(p, c, first_line + line);
#define BYTE(i) (int)from[(uint)(i)]
      samples[line][channel] = TO_LINE_FLOATS((LineInts)EACH_LANE(BYTE, at));
#undef BYTE
    }
  }
}

// Writes the colours at `steps` on each line of a strip.
INLINE void read_strip_colours(ParamsPtr p, ShotPixels shot, DarkPosition offset, int first_line,
                               LineInts steps, Colours* colours) {
  LineFloats samples[STRIP_LINES][3];
#define SAMPLES(line) (Colours){samples[line][0], samples[line][1], samples[line][2]}
  read_strip_samples(p, &p->pixels, shot.bytes, first_line,
                     clamp_lanes(steps, p->first_step, p->end_step - 1), samples);
#pragma nounroll
  for (int line = 0; line < STRIP_LINES; ++line) colours[line] = rgb_of(&p->pixels, SAMPLES(line));
  if (!p->dark.subtracted) return;

  read_strip_samples(p, &p->dark_pixels, shot.dark, first_line + offset.line,
                     clamp_lanes(steps + nearest_dark_step(offset), 0, p->steps - 1), samples);
#pragma nounroll
  for (int line = 0; line < STRIP_LINES; ++line)
    colours[line] = less_dark(p, colours[line], rgb_of(&p->dark_pixels, SAMPLES(line)));
#undef SAMPLES
}

#endif
