// Reads the profile across a stripe on each lane's line: the pixels of a run of steps go in, and
// the laser channel and the other channel at each step come out. profile.cl measures the profile.

// One step of a profile, in 8-bit levels.
typedef struct {
  LineFloats laser;  // The channel that the laser lights.
  LineFloats other;  // The channel that it leaves dark.
  LineFloats mixed;  // The mix in which the stripe stands out most, which profile.cl fills in.
} ProfileSample;

// The pixels that make a profile, and how they are mixed into its two channels.
typedef struct {
  LayoutPtr format;
  __global const uchar* bytes;
  LineInts lines;
  LineInts origin;  // The first step.
  int count;
  int first_step;  // Steps are clamped to this and the next.
  int last_step;
  float4 laser_weights;
  float4 other_weights;
  // The dark frame is subtracted from the profile. It lies `fraction` of a step further on, so each
  // of its steps is shared between two samples. Rounding to a whole step would move the centres.
  bool is_dark;
  float fraction;
} ProfileSource;

INLINE void put_colours(const ProfileSource* source, Colours rgb, ProfileSample* sample) {
  const LineFloats laser = mix_rgb_lanes(rgb, source->laser_weights);
  const LineFloats other = mix_rgb_lanes(rgb, source->other_weights);
  if (source->is_dark) {
    sample[-1].laser -= source->fraction * laser;
    sample[-1].other -= source->fraction * other;
    sample->laser -= (1 - source->fraction) * laser;
    sample->other -= (1 - source->fraction) * other;
  } else {
    sample->laser = laser;
    sample->other = other;
  }
}

#if WIDE
// Loads a word for each lane. The offsets stay the same from step to step, and only `bytes` moves.
INLINE LineInts gather_words(__global const uchar* bytes, LineInts at) {
#define WORD(i) UNALIGNED(__global, int, bytes + (uint)(i))
  return (LineInts)EACH_LANE(WORD, at);
#undef WORD
}

// Loads a word for each of eight adjacent grey or RGB pixels. The fourth byte of an RGB word is
// meaningless.
INLINE LineInts adjacent_words(__global const uchar* bytes, bool grey) {
  if (grey) return convert_int8(UNALIGNED(__global, uchar8, bytes));
  const uchar16 low = UNALIGNED(__global, uchar16, bytes);
  const uchar16 high = UNALIGNED(__global, uchar16, bytes + 8);
  return (LineInts)(as_int4(low.s0122345567889abb), as_int4(high.s45667899abccdeff));
}

// The strips that follow will need the next cache line of each row.
#define PREFETCH_NEXT_LINE(bytes) PREFETCH_FOR_READ((size_t)(bytes) + CACHE_LINE_BYTES)

// Moves `row` down by one, and returns the words of the row that it has left, or of the new row in
// the lanes that are `later`. `loaded` holds the words of `row`.
INLINE LineInts next_words(__global const uchar** row, int stride, bool grey, Mask later,
                           LineInts* loaded) {
  PREFETCH_NEXT_LINE(*row);
  const LineInts left = *loaded;
  *row += stride;
  *loaded = adjacent_words(*row, grey);
  return later ? *loaded : left;
}

// A stripe that runs nearly along the rows lets a strip's profiles start on one row, or on two
// adjacent rows. If the pixels are grey or RGB, a load or two then get a row for all lanes. This
// reads such a profile, and returns false for any other. No step may need clamping.
INLINE bool read_by_rows(ParamsPtr p, const ProfileSource* source, ProfileSample* profile) {
  LayoutPtr format = source->format;
  __constant struct Channel* red = &format->channel[0];
  const bool grey = format->packing == PACKING_GREY8;
  if (p->by_rows || source->is_dark || !stores_rgb(format) || !has_pixel_words(format) ||
      red->pitch != (grey ? 1 : 3) || LAST_LANE(source->lines) >= p->lines)
    return false;
  const int top = min(FIRST_LANE(source->origin), LAST_LANE(source->origin));
  const Mask later = source->origin != top;
  if (ANY_LANE(later && source->origin != top + 1)) return false;

  const int blue_offset = format->channel[2].offset;
  __global const uchar* row = source->bytes + min(red->offset, blue_offset) + top * red->stride +
                              FIRST_LANE(source->lines) * red->pitch;
  LineInts next = adjacent_words(row, grey);
  if (grey) {
    ROLLED_ON_CPU
    for (int i = 0; i < source->count; ++i)
      profile[i].laser = profile[i].other =
          TO_LINE_FLOATS(next_words(&row, red->stride, true, later, &next));
    return true;
  }
  // Each byte is converted where it lies in its word, and its weight makes up for that.
  const float4 per_place = (float4)(1, 0x1p-8f, 0x1p-16f, 0);
  const bool reversed = blue_offset < red->offset;
  const float4 laser_weights =
      (reversed ? source->laser_weights.zyxw : source->laser_weights) * per_place;
  const float4 other_weights =
      (reversed ? source->other_weights.zyxw : source->other_weights) * per_place;
  ROLLED_ON_CPU
  for (int i = 0; i < source->count; ++i) {
    const LineInts words = next_words(&row, red->stride, false, later, &next);
    const Colours bytes = {TO_LINE_FLOATS(words & 0xff), TO_LINE_FLOATS(words & 0xff00),
                           TO_LINE_FLOATS(words & 0xff0000)};
    profile[i].laser = mix_rgb_lanes(bytes, laser_weights);
    profile[i].other = mix_rgb_lanes(bytes, other_weights);
  }
  return true;
}

// Reads every `period`th step of a profile from its sample `first` on. No step may need clamping.
INLINE void read_evenly(ParamsPtr p, const ProfileSource* source, int first, int period,
                        ProfileSample* profile) {
  LayoutPtr format = source->format;
  const SampleOffsets at = sample_offsets(p, format, source->lines, source->origin + first);
  const LineInts word_at = first_sample(at);
#define ADVANCE(n) \
  ((period >> step_shift(p, format->channel + n)) * step_bytes(p, format->channel + n))
  const long advance[3] = {ADVANCE(0), ADVANCE(1), ADVANCE(2)};
#define ROW(c) (source->bytes + n * advance[c])
#define FOR_STEPS ROLLED_ON_CPU for (int n = 0, i = first; i < source->count; ++n, i += period)
  if (has_pixel_words(format)) {
    FOR_STEPS {
      PREFETCH_NEXT_LINE(ROW(0) + (uint)FIRST_LANE(word_at));
      const Colours samples = samples_in_words(gather_words(ROW(0), word_at), word_at, at);
      put_colours(source, rgb_of(format, samples), profile + i);
    }
  } else {
    FOR_STEPS {
      const Colours samples = {gather_bytes(ROW(0), at.channel[0]),
                               gather_bytes(ROW(1), at.channel[1]),
                               gather_bytes(ROW(2), at.channel[2])};
      put_colours(source, rgb_of(format, samples), profile + i);
    }
  }
#undef FOR_STEPS
#undef ROW
#undef ADVANCE
}
#undef PREFETCH_NEXT_LINE
#endif

// Writes or, for a dark frame, updates `count` samples. A dark frame also updates the sample before
// them.
OUTLINED void read_profile(ParamsPtr p, const ProfileSource* restrict source,
                           ProfileSample* restrict profile) {
#if WIDE
  // Away from the frame's edges, each line's pixels are evenly spaced in memory, so the offsets are
  // computed once. Subsampled colour makes that true only of every second step. The margin is for
  // the extra row that read_by_rows() loads, and for the bytes of a word beyond its pixel.
  enum { MARGIN_STEPS = 3 };
  if (!ANY_LANE(source->origin < source->first_step ||
                source->origin + source->count + MARGIN_STEPS > source->last_step)) {
    if (read_by_rows(p, source, profile)) return;
    const int period = 1 << step_shift(p, source->format->channel + 1);
    ROLLED_ON_CPU
    for (int first = 0; first < period; ++first) read_evenly(p, source, first, period, profile);
    return;
  }
  ROLLED_ON_CPU
#else
#pragma unroll 8
#endif
  for (int i = 0; i < source->count; ++i) {
    const LineInts steps = clamp_lanes(source->origin + i, source->first_step, source->last_step);
    put_colours(source, gather_colours(p, source->format, source->bytes, source->lines, steps),
                profile + i);
  }
}

// Reads `count` samples of the lit frame, starting at each lane's step `origin`.
INLINE void read_lit_profile(ParamsPtr p, ShotPixels shot, LineInts lines, LineInts origin,
                             int count, ProfileSample* profile) {
  const ProfileSource source = {.format = &p->pixels,
                                .bytes = shot.bytes,
                                .lines = lines,
                                .origin = origin,
                                .count = count,
                                .first_step = p->first_step,
                                .last_step = p->end_step - 1,
                                .laser_weights = channel_weights(p->laser_weight),
                                .other_weights = channel_weights(p->other_weight)};
  read_profile(p, &source, profile);
}

// Subtracts the dark frame from a profile, which must have a spare sample at each end.
INLINE void subtract_dark(ParamsPtr p, ShotPixels shot, DarkPosition offset, LineInts lines,
                          LineInts origin, int count, ProfileSample* profile) {
  const ProfileSource source = {.format = &p->dark_pixels,
                                .bytes = shot.dark,
                                .lines = lines + offset.line,
                                .origin = origin + offset.step,
                                .count = count + 1,
                                .first_step = 0,
                                .last_step = p->steps - 1,
                                .laser_weights = channel_weights(p->laser_weight) * dark_gain(p),
                                .other_weights = channel_weights(p->other_weight) * dark_gain(p),
                                .is_dark = true,
                                .fraction = offset.fraction};
  profile[-1] = profile[count] = (ProfileSample){0};
  read_profile(p, &source, profile);
}
