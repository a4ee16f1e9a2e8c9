// The condense stage for a CPU, where lines are columns: a frame goes in, and the same cells come
// out as from condense.cl, bit for bit. Wide loads make a tile's 16 cells in one row at a time. For
// a small frame the describe kernel calls condense_tile() itself, and the kernel at the end of this
// file is not launched. condense_rows_wide.cl does the same where lines are rows.
#if WIDE

// For each of 16 cells, the sums of its pixels' first, second and third samples.
typedef struct {
  int16 a;
  int16 b;
  int16 c;
} Sums;

INLINE uint16 cells_from_sums(ParamsPtr p, int packing, Sums sums) {
  // Grey and RGB samples need no colour matrix. Half the sum of eight is CELL_SCALE times the mean.
  if (packing == PACKING_GREY8) {
    const int16 level = (sums.a + 1) >> 1;
    return as_uint16(level | level << GREEN_SHIFT | level << BLUE_SHIFT);
  }
  if (packing == PACKING_TRIPLES)
    return as_uint16((sums.a + 1) >> 1 | (sums.b + 1) >> 1 << GREEN_SHIFT |
                     (sums.c + 1) >> 1 << BLUE_SHIFT);
  return as_uint16(PACK_CELL(int16, p, sums.a, sums.b, sums.c));
}

// A cell's eight pixels are adjacent in memory. Each lane adds up its own bytes, which needs few
// shuffles between lanes.

enum { LOAD_BYTES = 64 };  // The size of what words_at() loads.
#define EVEN_BYTES 0x00ff00ffU

INLINE uint16 words_at(Bytes at) { return UNALIGNED(__global, uint16, at); }
INLINE ulong2 eights_at(Bytes at) { return UNALIGNED(__global, ulong2, at); }

// Adds bytes 0 and 1 of each word into its low half, and bytes 2 and 3 into its high half.
INLINE uint16 byte_pairs(uint16 words) { return (words & EVEN_BYTES) + (words >> 8 & EVEN_BYTES); }
INLINE int16 add_halves(uint16 words) { return as_int16((words & 0xffff) + (words >> 16)); }
// Adds each two adjacent words of the 32 in `low` and `high`.
INLINE uint16 add_neighbours(uint16 low, uint16 high) {
  return (uint16)(low.even, high.even) + (uint16)(low.odd, high.odd);
}

#if USES_AVX2
// x86's instructions take a vector of 32 bytes, which OpenCL C does not have.
typedef char Bytes32 __attribute__((vector_size(32)));
#define AS_BYTES(vector) __builtin_astype(vector, Bytes32)
#endif

// Returns the sum of each lane's eight bytes. On x86 one instruction does that.
INLINE int8 add_bytes(ulong8 eights) {
#if USES_AVX2
#define SUM(four) \
  __builtin_astype(__builtin_ia32_psadbw256(AS_BYTES(four), AS_BYTES((ulong4)0)), int8)
  return ((int16)(SUM(eights.lo), SUM(eights.hi))).even;
#undef SUM
#else
  const uint16 pairs = byte_pairs(as_uint16(eights));
  const uint8 fours = pairs.even + pairs.odd;
  return as_int8((fours & 0xffff) + (fours >> 16));
#endif
}

// Returns the sums of 16 runs of eight bytes: a tile's cells in a plane of one-byte samples.
INLINE int16 sum_eights(Bytes at) {
  return (int16)(add_bytes(as_ulong8(words_at(at))),
                 add_bytes(as_ulong8(words_at(at + LOAD_BYTES))));
}

// The 24 bytes of a cell of RGB pixels fill three 64-bit words. One channel's eight bytes all have
// different positions within their words, so masks can merge them into a single word. Returns the
// sums of those bytes for eight cells.
INLINE int8 channel_of_triples(ulong8 from_first, ulong8 from_second, ulong8 from_third) {
  const ulong every_third = 0x00ff0000ff0000ffUL;
#if USES_AVX2
  // A blend of bytes takes the place of three logical operations.
#define BLEND(a, b, shift) \
  __builtin_ia32_pblendvb256(a, AS_BYTES(b), AS_BYTES((ulong4)(every_third << shift)))
#define MERGED(part) \
  __builtin_astype(  \
      BLEND(BLEND(AS_BYTES(from_first.part), from_second.part, 8), from_third.part, 16), ulong4)
  return add_bytes((ulong8)(MERGED(lo), MERGED(hi)));
#undef MERGED
#undef BLEND
#else
  return add_bytes((from_first & every_third) | (from_second & every_third << 8) |
                   (from_third & every_third << 16));
#endif
}

// Returns two 64-bit words from every 48 bytes, that is from every second cell of RGB pixels.
INLINE ulong8 of_every_second_cell(Bytes at) {
  enum { APART = 2 * 3 * STRIP_LINES };
  return (ulong8)(eights_at(at), eights_at(at + APART), eights_at(at + 2 * APART),
                  eights_at(at + 3 * APART));
}

typedef struct {
  int8 a;
  int8 b;
  int8 c;
} HalfSums;

// Sums eight cells of three-byte pixels. w0, w1 and w2 hold each cell's first, second and third
// word. They are loaded so that no word has to leave its 128 bits of a vector.
INLINE HalfSums sum_triples(Bytes at) {
  const ulong8 x = of_every_second_cell(at);
  const ulong8 y = of_every_second_cell(at + 16);
  const ulong8 z = of_every_second_cell(at + 32);
  const ulong8 w0 = ((ulong16)(x, y)).s092b4d6f;
  const ulong8 w1 = ((ulong16)(x, z)).s183a5c7e;
  const ulong8 w2 = ((ulong16)(y, z)).s092b4d6f;
  return (HalfSums){channel_of_triples(w0, w1, w2), channel_of_triples(w2, w0, w1),
                    channel_of_triples(w1, w2, w0)};
}

// For formats with two bytes a pixel, in which a word holds two pixels. Returns, in the two halves
// of each of 16 cells' words, the sums of the bytes at bit `shift` and at bit `shift` + 16.
INLINE uint16 sum_pairs(Bytes at, int shift) {
  return add_neighbours(add_neighbours(words_at(at) >> shift & EVEN_BYTES,
                                       words_at(at + LOAD_BYTES) >> shift & EVEN_BYTES),
                        add_neighbours(words_at(at + 2 * LOAD_BYTES) >> shift & EVEN_BYTES,
                                       words_at(at + 3 * LOAD_BYTES) >> shift & EVEN_BYTES));
}

// A subsampled plane has four samples for each cell, and each of them counts twice.
INLINE int16 sum_chroma_plane(ParamsPtr p, Bytes at) {
  return p->pixels.channel[1].x_shift ? 2 * add_halves(byte_pairs(words_at(at))) : sum_eights(at);
}

// Returns the sums for one tile's cells, given the addresses of their first pixel's three samples.
INLINE Sums sum_along_row(ParamsPtr p, int packing, Bytes first, Bytes second, Bytes third) {
  // This is true for BGR and UYVY, which store the first channel after the second.
  const bool first_is_later = p->pixels.channel[0].offset > p->pixels.channel[1].offset;
  switch (packing) {
    case PACKING_TRIPLES: {
      // Green is the middle byte in both RGB and BGR, so the pixel starts one byte before it.
      const HalfSums low = sum_triples(second - 1);
      const HalfSums high = sum_triples(second - 1 + 3 * LOAD_BYTES);
      const int16 a = (int16)(low.a, high.a);
      const int16 b = (int16)(low.b, high.b);
      const int16 c = (int16)(low.c, high.c);
      return first_is_later ? (Sums){c, b, a} : (Sums){a, b, c};
    }
    case PACKING_GREY8: return (Sums){sum_eights(first), (int16)0, (int16)0};
    case PACKING_GREY16:
      return (Sums){add_halves(sum_pairs(first, 0)), add_halves(sum_pairs(first, 8)), (int16)0};
    case PACKING_PAIRS: {
      const int luma_shift = first_is_later ? 8 : 0;
      Bytes start = first_is_later ? second : first;
      const int16 chroma = 2 * as_int16(sum_pairs(start, 8 - luma_shift));
      return (Sums){add_halves(sum_pairs(start, luma_shift)), chroma & 0xffff, chroma >> 16};
    }
    case PACKING_SEMIPLANAR: {
      const uint16 low = words_at(second);
      const uint16 high = words_at(second + LOAD_BYTES);
      return (Sums){sum_eights(first),
                    2 * add_halves(add_neighbours(low & EVEN_BYTES, high & EVEN_BYTES)),
                    2 * add_halves(add_neighbours(low >> 8 & EVEN_BYTES, high >> 8 & EVEN_BYTES))};
    }
    default:
      return (Sums){sum_eights(first), sum_chroma_plane(p, second), sum_chroma_plane(p, third)};
  }
}

enum { TILE_LINES = TILE_STRIPS * STRIP_LINES };

// Prefetches what a tile takes from a row of one plane, where its pixels have `bytes_each` bytes.
INLINE void prefetch_tile_row(size_t from, int bytes_each) {
#pragma unroll
  for (int n = 0; n < TILE_LINES * bytes_each; n += CACHE_LINE_BYTES) PREFETCH_FOR_READ(from + n);
}

// Makes a tile's cells in `rows` rows, from the pixel `at` downwards. With each row it prefetches
// the pixels that lie `ahead` of it. `packing` is a constant, which leaves no choices in the loop.
INLINE void condense_down_as(ParamsPtr p, int packing, Bytes bytes, int2 at, int rows, int2 ahead,
                             __global uint16* cells) {
  __constant struct Channel* c = p->pixels.channel;
  const bool has_planes = packing == PACKING_SEMIPLANAR || packing == PACKING_PLANAR;
  int left[3];
  long ahead_bytes[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    left[i] = address(p, i, (int2)(at.x, 0));
    ahead_bytes[i] = address(p, i, ahead) - c[i].offset;
  }
#pragma nounroll
  for (long y = at.y; y < at.y + rows; ++y) {
    Bytes from[3];
#pragma unroll
    for (int i = 0; i < 3; ++i)
      from[i] = bytes + left[i] + (has_planes ? (y >> c[i].y_shift) * c[i].stride : y * c->stride);
    prefetch_tile_row((size_t)from[0] + ahead_bytes[0],
                      packing == PACKING_TRIPLES                              ? 3
                      : packing == PACKING_PAIRS || packing == PACKING_GREY16 ? 2
                                                                              : 1);
    if (has_planes) prefetch_tile_row((size_t)from[1] + ahead_bytes[1], 1);
    if (packing == PACKING_PLANAR) prefetch_tile_row((size_t)from[2] + ahead_bytes[2], 1);
    PREFETCH_FOR_WRITE((size_t)(cells + y) +
                       (ahead.x / TILE_LINES * p->steps + ahead.y) * sizeof *cells);
    cells[y] = cells_from_sums(p, packing, sum_along_row(p, packing, from[0], from[1], from[2]));
  }
}

// Makes the cells of the strips from `first` up to `end` one by one, at one step.
OUTLINED void condense_singly(ParamsPtr p, Bytes bytes, int first, int end, int step,
                              __global uint* restrict cells) {
#pragma nounroll
  for (int strip = first; strip < end; ++strip) {
    cells[cell_index(p, strip, step)] =
        strip * STRIP_LINES < p->lines ? condense_cell(p, bytes, strip, step) : 0;
  }
}

// Makes a tile's cells from `first_step` up to `end_step`, which for a dark frame must lie in one
// band. `ahead` is the offset in pixels of what is prefetched.
OUTLINED void condense_tile(ParamsPtr p, Bytes bytes, int tile, int first_step, int end_step,
                            int2 ahead, __global uint* restrict cells) {
  const int first = tile * TILE_STRIPS;
  const int end = first + TILE_STRIPS;
  const int shift = line_shift(p, first, first_step);
  // The strips from `whole` up to `end_whole` have all their lines inside the frame.
  const int whole = min(max(first, (STRIP_LINES - 1 - shift) / STRIP_LINES), end);
  const int end_whole = max(min((p->lines - max(shift, 0)) / STRIP_LINES, end), whole);
  // If the tile crosses the frame's edge, the wide loads run on into the previous or the next rows.
  // That is safe except in the first and the last few rows.
  const bool crosses_edge = end_whole - whole < TILE_STRIPS;
  const int unsafe_rows = crosses_edge ? 2 * (TILE_LINES + MAX_DARK_SHIFT_PX) / p->lines + 2 : 0;
  const int from = max(first_step, p->first_step + unsafe_rows);
  const int to = min(end_step, p->end_step - unsafe_rows);
  const int2 at = (int2)(tile * TILE_LINES + shift, from);
  __global uint16* tile_cells = (__global uint16*)(cells + cell_index(p, first, 0));
  switch (p->pixels.packing) {
#define CASE(packing) \
  case packing: condense_down_as(p, packing, bytes, at, to - from, ahead, tile_cells); break
    CASE(PACKING_TRIPLES);
    CASE(PACKING_GREY8);
    CASE(PACKING_GREY16);
    CASE(PACKING_PAIRS);
    CASE(PACKING_SEMIPLANAR);
    CASE(PACKING_PLANAR);
#undef CASE
  }
#pragma nounroll
  for (int step = first_step; crosses_edge && step < end_step; ++step) {
    const bool is_made = step >= from && step < to;
    condense_singly(p, bytes, first, is_made ? whole : end_whole, step, cells);
    condense_singly(p, bytes, end_whole, end, step, cells);
  }
}

// Each work-item makes the cells of one band of rows, across all tiles.
__kernel void condense_columns_wide(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  const int first_step = p->first_step + get_global_id(0) * BAND_STEPS;
  for (int tile = p->first_tile; tile < p->end_tile; ++tile) {
    // A core takes adjacent bands, so the last tile is followed by the next band's first.
    const int2 next = tile + 1 < p->end_tile
                          ? (int2)(TILE_LINES, 0)
                          : (int2)((p->first_tile - tile) * TILE_LINES, BAND_STEPS);
    condense_tile(p, bytes, tile, first_step, min(first_step + BAND_STEPS, p->end_step), next,
                  cells);
  }
}

#endif
