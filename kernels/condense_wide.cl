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

// Where lines are columns, a cell's eight pixels are adjacent in memory. Each 32-bit lane adds up
// its own bytes as two 16-bit halves, by masks and shifts, which needs few shuffles between lanes.

enum { LOAD_BYTES = 64 };  // The size of what words_at() loads.
#define EVEN_BYTES 0x00ff00ffU

typedef struct __attribute__((packed)) {
  uint16 words;
} UnalignedWords;

INLINE uint16 words_at(Bytes at) { return ((__global const UnalignedWords*)at)->words; }

// Adds bytes 0 and 1 of each word into its low half, and bytes 2 and 3 into its high half.
INLINE uint16 byte_pairs(uint16 words) { return (words & EVEN_BYTES) + (words >> 8 & EVEN_BYTES); }
INLINE int16 add_halves(uint16 words) { return as_int16((words & 0xffff) + (words >> 16)); }
// Adds each two adjacent words of the 32 in `low` and `high`.
INLINE uint16 add_neighbours(uint16 low, uint16 high) {
  return (uint16)(low.even, high.even) + (uint16)(low.odd, high.odd);
}

// Returns the sums of 16 runs of eight bytes: a tile's cells in a plane of one-byte samples.
INLINE int16 sum_eights(Bytes at) {
  return add_halves(
      add_neighbours(byte_pairs(words_at(at)), byte_pairs(words_at(at + LOAD_BYTES))));
}

// The 24 bytes of a cell of RGB pixels fill three 64-bit words. One channel's eight bytes all have
// different positions within their words, so masks can merge them into a single word. Returns that
// word with its bytes added in pairs.
INLINE uint16 channel_of_triples(ulong8 from_first, ulong8 from_second, ulong8 from_third) {
  const ulong every_third = 0x00ff0000ff0000ffUL;
  return byte_pairs(as_uint16((from_first & every_third) | (from_second & every_third << 8) |
                              (from_third & every_third << 16)));
}

// Partial sums of three channels for eight cells. Each cell has two words of two halves each.
typedef struct {
  uint16 a;
  uint16 b;
  uint16 c;
} HalfSums;

// Sums eight cells of three-byte pixels. w0, w1 and w2 hold each cell's first, second and third
// word.
INLINE HalfSums sum_triples(Bytes at) {
  const ulong8 x = as_ulong8(words_at(at));
  const ulong8 y = as_ulong8(words_at(at + LOAD_BYTES));
  const ulong8 z = as_ulong8(words_at(at + 2 * LOAD_BYTES));
  const ulong8 w0 = (ulong8)(x.s036, y.s147, z.s25);
  const ulong8 w1 = (ulong8)(x.s147, y.s25, z.s036);
  const ulong8 w2 = (ulong8)(x.s25, y.s036, z.s147);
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

// Returns the sums for one tile's cells, whose pixels start at `at` and run rightwards.
INLINE Sums sum_along_row(ParamsPtr p, int packing, Bytes bytes, int2 at) {
  const int first = address(p, 0, at);
  const int second = address(p, 1, at);
  switch (packing) {
    case PACKING_TRIPLES: {
      // Green is the middle byte in both RGB and BGR, so the pixel starts one byte before it.
      const HalfSums low = sum_triples(bytes + second - 1);
      const HalfSums high = sum_triples(bytes + second - 1 + 3 * LOAD_BYTES);
      const int16 a = add_halves(add_neighbours(low.a, high.a));
      const int16 b = add_halves(add_neighbours(low.b, high.b));
      const int16 c = add_halves(add_neighbours(low.c, high.c));
      return first < second ? (Sums){a, b, c} : (Sums){c, b, a};
    }
    case PACKING_GREY8: return (Sums){sum_eights(bytes + first), (int16)0, (int16)0};
    case PACKING_GREY16:
      return (Sums){add_halves(sum_pairs(bytes + first, 0)),
                    add_halves(sum_pairs(bytes + first, 8)), (int16)0};
    case PACKING_PAIRS: {
      const int luma_shift = first < second ? 0 : 8;
      const int16 chroma = 2 * as_int16(sum_pairs(bytes + min(first, second), 8 - luma_shift));
      return (Sums){add_halves(sum_pairs(bytes + min(first, second), luma_shift)), chroma & 0xffff,
                    chroma >> 16};
    }
    case PACKING_SEMIPLANAR: {
      const uint16 low = words_at(bytes + second);
      const uint16 high = words_at(bytes + second + LOAD_BYTES);
      return (Sums){sum_eights(bytes + first),
                    2 * add_halves(add_neighbours(low & EVEN_BYTES, high & EVEN_BYTES)),
                    2 * add_halves(add_neighbours(low >> 8 & EVEN_BYTES, high >> 8 & EVEN_BYTES))};
    }
    default:
      return (Sums){sum_eights(bytes + first), sum_chroma_plane(p, bytes + second),
                    sum_chroma_plane(p, bytes + address(p, 2, at))};
  }
}

// Each work-item makes the cells of one band of rows, across all tiles.
__kernel void condense_columns_wide(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  enum { TILE_LINES = TILE_STRIPS * STRIP_LINES };
  const int packing = p->pixels.packing;
  const int first_step = p->first_step + get_global_id(0) * BAND_STEPS;
  for (int step = first_step; step < min(first_step + BAND_STEPS, p->end_step); ++step) {
    // For a tile that juts out of the frame, the wide loads run on into the previous or the next
    // rows. That is safe if there are enough such rows (`has_room`). The cells at the edge are then
    // wrong, and are made again one by one.
    const int rows_ahead = 2 * (TILE_LINES + MAX_DARK_SHIFT_PX) / p->lines + 2;
    const bool has_room = step >= p->first_step + rows_ahead && step + rows_ahead < p->end_step;
    for (int tile = p->first_tile; tile < p->end_tile; ++tile) {
      const int strip = tile * TILE_STRIPS;
      const int first = strip * STRIP_LINES + line_shift(p, strip, step);
      const bool inside = first >= 0 && first + TILE_LINES <= p->lines;
      __global uint* tile_cells = cells + (tile * p->steps + step) * TILE_STRIPS;
      prefetch_for_write(tile_cells + 2 * TILE_STRIPS, 1);
      prefetch_pixels(p, bytes, (int2)(first, step + 1), TILE_LINES);
      if (inside || has_room)
        *(__global uint16*)tile_cells =
            cells_from_sums(p, packing, sum_along_row(p, packing, bytes, (int2)(first, step)));
      for (int i = 0; !inside && i < TILE_STRIPS; ++i) {
        const int line = first + i * STRIP_LINES;
        if ((strip + i) * STRIP_LINES >= p->lines) {
          tile_cells[i] = 0;
        } else if (!has_room || line < 0 || line + STRIP_LINES > p->lines) {
          tile_cells[i] = condense_cell(p, bytes, strip + i, step);
        }
      }
    }
  }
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
