// The condense stage for a CPU, where lines are rows. It gives the same cells as condense.cl, bit
// for bit. A cell's eight pixels lie one above the other, so the rows are first added byte by byte,
// and only the sums are separated into channels.
#if WIDE

// Adds up 16 adjacent bytes over a strip's rows. They start `skip` bytes after the channel's sample
// of the pixel `at`.
INLINE ushort16 sum_strip_rows(ParamsPtr p, Bytes bytes, int channel, int2 at, int skip) {
  __constant struct Channel* c = &p->pixels.channel[channel];
  Bytes top = bytes + address(p, channel, at) + skip;
  ushort16 sums = 0;
#pragma unroll
  for (int row = 0; row < STRIP_LINES; ++row) {
    Bytes from = top + (row >> c->y_shift) * c->stride;
    // The same bytes of the next strip are fetched along with each plane's first load.
    if (skip <= 0) PREFETCH_FOR_READ((size_t)from + (STRIP_LINES >> c->y_shift) * c->stride);
    sums += convert_ushort16(UNALIGNED(__global, uchar16, from));
  }
  return sums;
}

// Returns the 16 cells from `at` rightwards. From a subsampled plane it loads the samples of 16
// more pixels than it needs.
INLINE uint16 condense_down_rows(ParamsPtr p, int packing, Bytes bytes, int2 at) {
  // This is true for BGR and UYVY, which store the first channel after the second.
  const int first_is_later = p->pixels.channel[0].offset > p->pixels.channel[1].offset;
  ushort16 a;
  ushort16 b = 0;
  ushort16 c = 0;
  switch (packing) {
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
  return cells_from_sums(p, packing, (Sums){convert_int16(a), convert_int16(b), convert_int16(c)});
}

// One strip's cells in a work-item's span of steps.
typedef union {
  uint16 blocks[SPAN_STEPS / BLOCK];
  float8 runs[SPAN_STEPS / 8];  // The same bits, for transpose_quads().
  uint each[SPAN_STEPS];
} SpanCells;

// Makes one strip's cells from `first_step` up to `end_step`. Those at the frame's edges are made
// one by one.
OUTLINED void condense_span(ParamsPtr p, Bytes bytes, int strip, int first_step, int end_step,
                            SpanCells* restrict span) {
  const int packing = p->pixels.packing;
  const int end_wide = min(end_step, p->steps - (packing == PACKING_PLANAR ? BLOCK : 0));
  const bool is_padding = strip * STRIP_LINES >= p->lines;
#pragma nounroll
  for (int i = 0; first_step + i < end_step; i += BLOCK) {
    const int step = first_step + i;
    const int top = strip * STRIP_LINES + line_shift(p, strip, step);
    if (!is_padding && step + BLOCK <= end_wide && top >= 0 && top + STRIP_LINES <= p->lines) {
      span->blocks[i / BLOCK] = condense_down_rows(p, packing, bytes, (int2)(step, top));
      continue;
    }
    span->blocks[i / BLOCK] = 0;
#pragma nounroll
    for (int n = 0; !is_padding && n < min(end_step - step, (int)BLOCK); ++n)
      span->each[i + n] = condense_cell(p, bytes, strip, step + n);
  }
}

// Makes a tile's cells in a span of SPAN_STEPS. Cells are stored by step and then by
// strip, so four strips are made at a time and transposed.
OUTLINED void condense_tile_span(ParamsPtr p, Bytes bytes, int first_strip, int first_step,
                                 __global uint* restrict cells) {
  const int end_step = min(first_step + SPAN_STEPS, p->end_step);
#pragma nounroll
  for (int strip = first_strip; strip < first_strip + TILE_STRIPS; strip += 4) {
    SpanCells spans[4];
#pragma nounroll
    for (int n = 0; n < 4; ++n) condense_span(p, bytes, strip + n, first_step, end_step, spans + n);
    __global uint* to = cells + cell_index(p, strip, first_step);
    int i = 0;
#pragma nounroll
    for (; first_step + i + 8 <= end_step; i += 8) {
      float8 quads[4];
#pragma unroll
      for (int n = 0; n < 4; ++n) quads[n] = spans[n].runs[i / 8];
      transpose_quads(quads);
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        *(__global uint4*)(to + (i + n) * TILE_STRIPS) = as_uint4(quads[n].lo);
        *(__global uint4*)(to + (i + n + 4) * TILE_STRIPS) = as_uint4(quads[n].hi);
      }
    }
#pragma nounroll
    for (; first_step + i < end_step; ++i) {
      for (int n = 0; n < 4; ++n) to[i * TILE_STRIPS + n] = spans[n].each[i];
    }
  }
}

// Each work-item takes one span of one tile.
__kernel void condense_rows_wide(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  condense_tile_span(p, bytes, (p->first_tile + get_global_id(0)) * TILE_STRIPS,
                     p->first_step + get_global_id(1) * SPAN_STEPS, cells);
}

#endif
