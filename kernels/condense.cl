// The only pass over the whole frame: it averages each strip's lines into cells. That leaves an
// eighth of the data, with a third of the noise, in one format.

// A dark frame's strips are moved to where the lit one's are: a tile and a band at a time,
// and by whole samples of colour.
static int line_shift(Setup p, int strip, int step) {
  if (!p->is_dark) return 0;
  const float lines = dark_shift(p, (strip / TILE_STRIPS + 0.5f) * TILE_STRIPS * STRIP_LINES,
                                 step / BAND_STEPS * BAND_STEPS)
                          .x;
  const int unit = 1 << (p->by_rows ? p->pixels.channel[1].y_shift : p->pixels.channel[1].x_shift);
  return nearest_int(lines / unit) * unit;
}

static uint condense_cell(Setup p, Bytes bytes, int strip, int step) {
  const int first = strip * STRIP_LINES + line_shift(p, strip, step);
  int4 sums = 0;
  for (int i = 0; i < STRIP_LINES; ++i) {
    const int line = min(max(first + i, 0), p->lines - 1);
    sums += samples_at(&p->pixels, bytes, pixel_of(p, line, step));
  }
  return cell_from_sums(p, sums);
}

// For a GPU: a work-item for each cell, with neighbours reading neighbouring bytes.
__kernel void condense(Setup p, Bytes bytes, __global uint* restrict cells) {
  const int strip = p->first_tile * TILE_STRIPS + get_global_id(p->by_rows);
  const int step = p->first_step + get_global_id(!p->by_rows);
  if (strip >= p->end_tile * TILE_STRIPS || step >= p->end_step) return;
  cells[cell_index(p, strip, step)] = condense_cell(p, bytes, strip, step);
}
