// The only pass over the whole frame: it averages each strip's lines into cells. That leaves an
// eighth of the data, with a third of the noise, in one format.

static uint condense_cell(Setup p, Bytes bytes, int strip, int step) {
  int4 sums = 0;
  for (int i = 0; i < STRIP_LINES; ++i) {
    const int line = min(strip * STRIP_LINES + i, p->lines - 1);
    sums += samples_at(p, bytes, pixel_of(p, line, step));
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

static int lifted_difference(int cell, int behind, int shift) {
  const int seen = cell >> shift & 1023;
  const int lifted = seen - (behind >> shift & 1023) + PEDESTAL_LEVEL * CELL_SCALE;
  return min(max(lifted, 0), 255 * CELL_SCALE) << shift;
}

// Condenses the laser-off frame, once.
__kernel void condense_background(Setup p, __global const uint* restrict background,
                                  __global uint* restrict cells) {
  const int strip = get_global_id(0);
  const int step = get_global_id(1);
  if (strip >= p->strips) return;
  float4 sum = 0;
  for (int i = 0; i < STRIP_LINES; ++i) {
    const int2 at = pixel_of(p, min(strip * STRIP_LINES + i, p->lines - 1), step);
    sum += unpack_cell(background[at.y * p->pixels.width + at.x]);
  }
  const int4 mean = convert_int4(sum * ((float)CELL_SCALE / STRIP_LINES) + 0.5f);
  cells[cell_index(p, strip, step)] = mean.x | mean.y << 10 | mean.z << 20;
}

// A work-item for each cell of a tile, in the order in which they are stored.
__kernel void subtract_background(Setup p, __global const uint* restrict behind,
                                  __global uint* restrict cells) {
  const int within_tile = p->first_step * TILE_STRIPS + get_global_id(0);
  if (within_tile >= p->end_step * TILE_STRIPS) return;
  const int i = (p->first_tile + get_global_id(1)) * p->steps * TILE_STRIPS + within_tile;
  cells[i] = lifted_difference(cells[i], behind[i], 0) |
             lifted_difference(cells[i], behind[i], 10) |
             lifted_difference(cells[i], behind[i], 20);
}
