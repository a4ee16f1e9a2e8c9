// The only pass over the whole frame. It averages the eight lines of each strip into one cell for
// each step, which leaves an eighth of the data with a third of the noise, as RGB whatever the
// frame's format. docs/detector.md defines the terms, and condense_wide.cl and
// condense_rows_wide.cl have the kernels for a CPU.

// Returns by how many lines a strip of the dark frame is moved to cover the same scene as in the
// lit frame, or 0 when the lit frame is condensed. The shift is the same throughout a band of a
// tile, and is a whole number of chroma samples, so that vector loads still work.
static int line_shift(ParamsPtr p, int strip, int step) {
  if (!p->is_dark) return 0;
  const float lines = dark_shift(p, (strip / TILE_STRIPS + 0.5f) * TILE_STRIPS * STRIP_LINES,
                                 step / BAND_STEPS * BAND_STEPS)
                          .x;
  const int chroma_lines =
      1 << (p->by_rows ? p->pixels.channel[1].y_shift : p->pixels.channel[1].x_shift);
  return nearest_int(lines / chroma_lines) * chroma_lines;
}

// Makes one cell. Beyond the frame's edge it repeats the last line.
static uint condense_cell(ParamsPtr p, Bytes bytes, int strip, int step) {
  const int first = strip * STRIP_LINES + line_shift(p, strip, step);
  int4 sums = 0;
  ROLLED_ON_CPU
  for (int i = 0; i < STRIP_LINES; ++i) {
    const int line = min(max(first + i, 0), p->lines - 1);
    sums += samples_at(&p->pixels, bytes, pixel_of(p, line, step));
  }
  return cell_from_sums(p, sums);
}

#if !WIDE
// The kernel for a GPU, with a work-item for each cell. The first dimension always runs along x, so
// that neighbouring work-items read neighbouring bytes.
__kernel void condense(ParamsPtr p, Bytes bytes, __global uint* restrict cells) {
  bytes += bytes_before(p);
  cells += cells_before(p);

  const int strip = p->first_tile * TILE_STRIPS + get_global_id(p->by_rows);
  const int step = p->first_step + get_global_id(!p->by_rows);
  if (strip >= p->end_tile * TILE_STRIPS || step >= p->end_step) return;
  cells[cell_index(p, strip, step)] = condense_cell(p, bytes, strip, step);
}
#endif
