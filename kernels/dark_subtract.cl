// Subtracts the dark (laser-off) frame's cells from the lit frame's, so that the search sees only
// what the laser adds. The condense stage has already aligned the dark cells across the lines. Here
// they are interpolated along the steps and scaled to the lit frame's exposure, in fixed point.

enum { DARK_WEIGHT_BITS = 10, DARK_WEIGHT_ONE = 1 << DARK_WEIGHT_BITS };

// Subtracts the channel at bit `shift` of 16 cells, and returns it at the same bit. The background
// is a weighted sum of the dark cells at two adjacent steps, `first` and `next`.
INLINE int16 subtract_channel(int16 cells, int16 first, int16 next, int shift, int2 weights) {
  const int16 full_scale = MAX_LEVEL * CELL_SCALE;
  const int16 background = min(((first >> shift & CELL_MASK) * weights.x +
                                (next >> shift & CELL_MASK) * weights.y + DARK_WEIGHT_ONE / 2) >>
                                   DARK_WEIGHT_BITS,
                               full_scale);
  return min(max((cells >> shift & CELL_MASK) - background + PEDESTAL_LEVEL * CELL_SCALE, (int16)0),
             full_scale)
         << shift;
}

// Writes the cells that are searched: the difference plus PEDESTAL_LEVEL, or a copy of the lit
// cells if the frames differ too much to subtract. Each work-group takes one band of a tile, with
// the shift at its middle.
__kernel void subtract(ParamsPtr p, Cells lit, Cells dark, __global int* restrict cells) {
  const int first_step = p->first_step + get_group_id(0) * BAND_STEPS;
  const int tile = p->first_tile + get_global_id(1);
  const int middle = first_step + BAND_STEPS / 2;
  const DarkPosition in_dark =
      dark_position(p, (2 * tile + 1) * TILE_STRIPS * STRIP_LINES / 2, middle);
  const float2 shares = (float2)(1 - in_dark.fraction, in_dark.fraction);
  const int2 red = convert_int2(DARK_WEIGHT_ONE * p->dark.gain[0] * shares + 0.5f);
  const int2 green = convert_int2(DARK_WEIGHT_ONE * p->dark.gain[1] * shares + 0.5f);
  const int2 blue = convert_int2(DARK_WEIGHT_ONE * p->dark.gain[2] * shares + 0.5f);
  const int end_step = min(first_step + BAND_STEPS, p->end_step);
#define TILE_CELLS(cells, step) ((__global const int16*)(cells))[tile * p->steps + (step)]
  for (int step = first_step + get_local_id(0); step < end_step; step += get_local_size(0)) {
    int16 result = TILE_CELLS(lit, step);
    if (p->dark.subtracted) {
      const int2 steps =
          min(max(step - middle + (int2)(in_dark.step, in_dark.step + 1), (int2)p->first_step),
              (int2)(p->end_step - 1));
      const int16 first = TILE_CELLS(dark, steps.x);
      const int16 next = TILE_CELLS(dark, steps.y);
      result = subtract_channel(result, first, next, 0, red) |
               subtract_channel(result, first, next, GREEN_SHIFT, green) |
               subtract_channel(result, first, next, BLUE_SHIFT, blue);
    }
    ((__global int16*)cells)[tile * p->steps + step] = result;
  }
#undef TILE_CELLS
}
