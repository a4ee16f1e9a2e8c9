// The condense stage for a CPU: a frame goes in, and the same cells come out as from condense.cl,
// bit for bit. A few work-items read whole rows with wide loads and make 16 cells at a time, by one
// method where lines are columns and by another where they are rows.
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

// Where lines are columns, a cell's eight pixels are adjacent in memory. Each lane adds up its own
// bytes, which needs few shuffles between lanes.

enum { LOAD_BYTES = 64 };  // The size of what words_at() loads.
#define EVEN_BYTES 0x00ff00ffU

typedef struct __attribute__((packed)) {
  uint16 words;
} UnalignedWords;

typedef struct __attribute__((packed)) {
  ulong2 eights;
} UnalignedEights;

INLINE uint16 words_at(Bytes at) { return ((__global const UnalignedWords*)at)->words; }
INLINE ulong2 eights_at(Bytes at) { return ((__global const UnalignedEights*)at)->eights; }

// Adds bytes 0 and 1 of each word into its low half, and bytes 2 and 3 into its high half.
INLINE uint16 byte_pairs(uint16 words) { return (words & EVEN_BYTES) + (words >> 8 & EVEN_BYTES); }
INLINE int16 add_halves(uint16 words) { return as_int16((words & 0xffff) + (words >> 16)); }
// Adds each two adjacent words of the 32 in `low` and `high`.
INLINE uint16 add_neighbours(uint16 low, uint16 high) {
  return (uint16)(low.even, high.even) + (uint16)(low.odd, high.odd);
}

// Returns the sum of each lane's eight bytes. On x86 one instruction does that.
INLINE int8 add_bytes(ulong8 eights) {
#ifdef __AVX2__
  typedef char Bytes32 __attribute__((vector_size(32)));
#define BYTES(four) __builtin_astype(four, Bytes32)
#define SUM(four) __builtin_astype(__builtin_ia32_psadbw256(BYTES(four), BYTES((ulong4)0)), int8)
  return ((int16)(SUM(eights.lo), SUM(eights.hi))).even;
#undef BYTES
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
  const ulong8 two = from_first ^ ((from_first ^ from_second) & every_third << 8);
  return add_bytes(two ^ ((two ^ from_third) & every_third << 16));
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
    default: return (Sums){sum_eights(first), sum_chroma_plane(p, second), sum_chroma_plane(p, third)};
  }
}

enum { TILE_LINES = TILE_STRIPS * STRIP_LINES };
#ifndef AHEAD
#define AHEAD 8
#endif
// A CPU does not foresee a walk down the rows, so the pixels are prefetched this many rows ahead.
enum { PREFETCH_ROWS = AHEAD };

// Prefetches what a tile takes from a row of one plane, where its pixels have `bytes_each` bytes.
INLINE void prefetch_tile_row(ParamsPtr p, Bytes row, int channel, int bytes_each) {
  __constant struct Channel* c = &p->pixels.channel[channel];
  const size_t from = (size_t)row + (PREFETCH_ROWS >> c->y_shift) * c->stride;
  const int bytes = TILE_LINES * bytes_each;
#pragma unroll
  for (int n = 0; n < bytes; n += CACHE_LINE_BYTES) PREFETCH_FOR_READ(from + n);
  // A row that does not start on a cache line ends in one more.
  PREFETCH_FOR_READ(from + bytes - 4);
}

// Makes a tile's cells in `rows` rows from the pixel `at` downwards. `packing` is a constant, which
// leaves no choices inside the loop.
INLINE void condense_tile_rows_as(ParamsPtr p, int packing, Bytes bytes, int2 at, int rows,
                                  __global uint* restrict cells) {
  __constant struct Channel* c = p->pixels.channel;
  Bytes tops[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) tops[i] = bytes + address(p, i, (int2)(at.x, 0));
#pragma nounroll
  for (int y = at.y; y < at.y + rows; ++y, cells += TILE_STRIPS) {
    const bool has_planes = packing == PACKING_SEMIPLANAR || packing == PACKING_PLANAR;
    const int chroma_row = has_planes ? y >> c[1].y_shift : y;
    Bytes first = tops[0] + y * c[0].stride;
    Bytes second = tops[1] + chroma_row * c[has_planes].stride;
    Bytes third = tops[2] + chroma_row * c[2].stride;
#ifndef NOPW
    prefetch_for_write(cells + PREFETCH_ROWS * TILE_STRIPS, 1);
#endif
    prefetch_tile_row(p, first, 0, packing == PACKING_TRIPLES ? 3 : packing == PACKING_GREY8 || has_planes ? 1 : 2);
    if (has_planes) prefetch_tile_row(p, second, 1, 1);
    if (packing == PACKING_PLANAR) prefetch_tile_row(p, third, 2, 1);
    *(__global uint16*)cells =
        cells_from_sums(p, packing, sum_along_row(p, packing, first, second, third));
  }
}

OUTLINED void condense_tile_rows(ParamsPtr p, Bytes bytes, int2 at, int rows,
                                 __global uint* restrict cells) {
  switch (p->pixels.packing) {
#define CASE(packing) \
  case packing: condense_tile_rows_as(p, packing, bytes, at, rows, cells); break
    CASE(PACKING_TRIPLES);
    CASE(PACKING_GREY8);
    CASE(PACKING_GREY16);
    CASE(PACKING_PAIRS);
    CASE(PACKING_SEMIPLANAR);
    CASE(PACKING_PLANAR);
#undef CASE
  }
}

// Makes the cells of one band of the tile that starts at `strip`.
OUTLINED void condense_column_band(ParamsPtr p, Bytes bytes, int strip, int band,
                                   __global uint* restrict cells) {
  const int first_step = p->first_step + band * BAND_STEPS;
  const int end_step = min(first_step + BAND_STEPS, p->end_step);
  const int first_line = strip * STRIP_LINES + line_shift(p, strip, first_step);
  const bool inside = first_line >= 0 && first_line + TILE_LINES <= p->lines;
  // For a tile that juts out of the frame, the wide loads run on into the previous or the next rows.
  // That is safe where there are enough such rows. The cells at the edge are then wrong, and are
  // made again one by one.
  const int spare_rows = inside ? 0 : 2 * (TILE_LINES + MAX_DARK_SHIFT_PX) / p->lines + 2;
  const int first_wide = max(first_step, p->first_step + spare_rows);
  const int end_wide = min(end_step, p->end_step - spare_rows);
  condense_tile_rows(p, bytes, (int2)(first_line, first_wide), end_wide - first_wide,
                     cells + cell_index(p, strip, first_wide));
  if (inside) return;
#pragma nounroll
  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int line = first_line + n * STRIP_LINES;
    const bool is_padding = (strip + n) * STRIP_LINES >= p->lines;
    const bool is_whole = !is_padding && line >= 0 && line + STRIP_LINES <= p->lines;
    if (is_whole && first_wide == first_step && end_wide == end_step) continue;
#pragma nounroll
    for (int step = first_step; step < end_step; ++step) {
      if (is_whole && step >= first_wide && step < end_wide) continue;
      cells[cell_index(p, strip + n, step)] = is_padding ? 0 : condense_cell(p, bytes, strip + n, step);
    }
  }
}

// Each work-item makes the cells of one tile.
__kernel void condense_columns_wide(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  const int strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  for (int band = 0; band < p->bands; ++band) condense_column_band(p, bytes, strip, band, cells);
}

// Where lines are rows, a cell's eight pixels lie one above the other. So the rows are first added
// byte by byte, and only the sums are separated into channels.

// Adds up 16 adjacent bytes over a strip's rows. They start `skip` bytes after the channel's sample
// of the pixel `at`.
static ushort16 sum_strip_rows(ParamsPtr p, Bytes bytes, int channel, int2 at, int skip) {
  __constant struct Channel* c = &p->pixels.channel[channel];
  Bytes top = bytes + address(p, channel, at) + skip;
  ushort16 sums = 0;
#pragma unroll
  for (int row = 0; row < STRIP_LINES; ++row) {
    sums += convert_ushort16(vload16(0, top + (row >> c->y_shift) * c->stride));
  }
  return sums;
}

// Returns the 16 cells from `at` rightwards. From a subsampled plane it loads the samples of 16
// more pixels than it needs.
static uint16 condense_down_rows(ParamsPtr p, Bytes bytes, int2 at) {
  // This is true for BGR and UYVY, which store the first channel after the second.
  const int first_is_later = p->pixels.channel[0].offset > p->pixels.channel[1].offset;
  ushort16 a;
  ushort16 b = 0;
  ushort16 c = 0;
  switch (p->pixels.packing) {
    case PACKING_TRIPLES: {
      const ushort16 x = sum_strip_rows(p, bytes, 1, at, -1);
      const ushort16 y = sum_strip_rows(p, bytes, 1, at, BLOCK - 1);
      const ushort16 z = sum_strip_rows(p, bytes, 1, at, 2 * BLOCK - 1);
      const ushort16 left = (ushort16)(x.s0369, x.scf, y.s258b, y.se, z.s147a, z.sd);
      const ushort16 right = (ushort16)(x.s258b, x.se, y.s147a, y.sd, z.s0369, z.scf);
      a = first_is_later ? right : left;
      b = (ushort16)(x.s147a, x.sd, y.s0369, y.scf, z.s258b, z.se);
      c = first_is_later ? left : right;
      break;
    }
    case PACKING_GREY8: a = sum_strip_rows(p, bytes, 0, at, 0); break;
    case PACKING_GREY16: {
      const ushort16 x = sum_strip_rows(p, bytes, 0, at, 0);
      const ushort16 y = sum_strip_rows(p, bytes, 0, at, BLOCK);
      a = (ushort16)(x.even, y.even);
      b = (ushort16)(x.odd, y.odd);
      break;
    }
    case PACKING_PAIRS: {
      const ushort16 x = sum_strip_rows(p, bytes, 0, at, -first_is_later);
      const ushort16 y = sum_strip_rows(p, bytes, 0, at, BLOCK - first_is_later);
      const ushort16 even = (ushort16)(x.even, y.even);
      const ushort16 odd = (ushort16)(x.odd, y.odd);
      const ushort16 chroma = first_is_later ? even : odd;
      a = first_is_later ? odd : even;
      b = chroma.s0022446688aaccee;
      c = chroma.s1133557799bbddff;
      break;
    }
    case PACKING_SEMIPLANAR: {
      const ushort16 chroma = sum_strip_rows(p, bytes, 1, at, 0);
      a = sum_strip_rows(p, bytes, 0, at, 0);
      b = chroma.s0022446688aaccee;
      c = chroma.s1133557799bbddff;
      break;
    }
    default:
      a = sum_strip_rows(p, bytes, 0, at, 0);
      b = sum_strip_rows(p, bytes, 1, at, 0);
      c = sum_strip_rows(p, bytes, 2, at, 0);
      if (p->pixels.channel[1].x_shift) {
        b = b.s0011223344556677;
        c = c.s0011223344556677;
      }
  }
  return cells_from_sums(p, p->pixels.packing,
                         (Sums){convert_int16(a), convert_int16(b), convert_int16(c)});
}

// Each work-item makes the cells of one tile. Those at the frame's edges are made one by one.
__kernel void condense_rows_wide(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  const int first_strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  const int overread = p->pixels.packing == PACKING_PLANAR ? BLOCK : 0;
  const int end_wide = min(p->end_step, p->steps - overread);
  for (int strip = first_strip; strip < first_strip + TILE_STRIPS && strip * STRIP_LINES < p->lines;
       ++strip) {
    int step = p->first_step;
    for (; step + BLOCK <= end_wide; step += BLOCK) {
      const int top = strip * STRIP_LINES + line_shift(p, strip, step);
      if (top < 0 || top + STRIP_LINES > p->lines) break;
      uint run[BLOCK];
      vstore16(condense_down_rows(p, bytes, (int2)(step, top)), 0, run);
      __global uint* first = cells + cell_index(p, strip, step);
#pragma unroll
      for (int i = 0; i < BLOCK; ++i) first[i * TILE_STRIPS] = run[i];
    }
    for (; step < p->end_step; ++step)
      cells[cell_index(p, strip, step)] = condense_cell(p, bytes, strip, step);
  }
}

#endif
