// Reading cells with a step for each lane, and arithmetic on the colours that come out. The lanes
// are either several samples of one seed, or one sample of several seeds. So a CPU measures eight
// seeds at once with the same code that gives a GPU's work-item one seed.

// The strip that each lane reads.
typedef struct {
  Cells cells;
  LineInts starts;  // The index in `cells` of the strip's cell at step 0.
} LaneStrips;

INLINE LaneStrips lane_strips(ParamsPtr p, Cells cells, LineInts strips) {
  const LineInts in_tile = strips & (TILE_STRIPS - 1);
  return (LaneStrips){cells, (strips - in_tile) * p->steps + in_tile};
}

INLINE LineInts packed_cells(ParamsPtr p, LaneStrips strips, LineInts steps) {
  const LineInts at =
      strips.starts + clamp_lanes(steps, p->first_step, p->end_step - 1) * TILE_STRIPS;
#define CELL(i) (int)strips.cells[(uint)(i)]
  return (LineInts)EACH_LANE(CELL, at);
#undef CELL
}

INLINE Colours scaled_colours(LineInts r, LineInts g, LineInts b, LineFloats factor) {
  return (Colours){TO_LINE_FLOATS(r) * factor, TO_LINE_FLOATS(g) * factor,
                   TO_LINE_FLOATS(b) * factor};
}

// Returns the RGB of each lane's cell, in 8-bit levels.
INLINE Colours unpack_cells(LineInts cells) {
  return scaled_colours(cells & CELL_MASK, cells >> GREEN_SHIFT & CELL_MASK, cells >> BLUE_SHIFT,
                        (LineFloats)(1.0f / CELL_SCALE));
}

INLINE Colours cells_in_lanes(ParamsPtr p, LaneStrips strips, LineInts steps) {
  return unpack_cells(packed_cells(p, strips, steps));
}

INLINE Colours mean_of_cells(LineInts a, LineInts b) {
  // Without green between them, red and blue have room for their sums in one word.
  const int green = CELL_MASK << GREEN_SHIFT;
  const LineInts red_and_blue = (a & ~green) + (b & ~green);
  return scaled_colours(red_and_blue & (2 * CELL_MASK + 1), (a + b - red_and_blue) >> GREEN_SHIFT,
                        red_and_blue >> BLUE_SHIFT, (LineFloats)(0.5f / CELL_SCALE));
}

// Returns the mean RGB of the cells within `reach` steps of `centre`. A long span is subsampled.
OUTLINED Colours mean_around(ParamsPtr p, LaneStrips strips, LineFloats centre, LineFloats reach) {
  enum { MAX_SAMPLES = 5 };
  // This keeps out a cell that the span only touches, equally at both ends.
  const float inset_steps = 0.01f;
  const LineInts first = nearest_lanes(centre - reach + inset_steps);
  const LineInts last = max(first, nearest_lanes(centre + reach - inset_steps));
  // This is 1 + (last - first) / MAX_SAMPLES. Vector units cannot divide integers.
  const LineInts stride =
      1 + TO_LINE_INTS((TO_LINE_FLOATS(last - first) + 0.5f) * (1.0f / MAX_SAMPLES));
  LineInts r = 0;
  LineInts g = 0;
  LineInts b = 0;
  LineInts count = 0;
  LineInts step = first + (stride >> 1);
  do {
    const LineInts cells = step > last ? (LineInts)0 : packed_cells(p, strips, step);
    r += cells & CELL_MASK;
    g += cells >> GREEN_SHIFT & CELL_MASK;
    b += cells >> BLUE_SHIFT;
    count += step > last ? (LineInts)0 : (LineInts)1;
    step += stride;
  } while (ANY_LANE(step - last < 1));
  return scaled_colours(r, g, b, (1.0f / CELL_SCALE) / TO_LINE_FLOATS(count));
}

INLINE Colours mean_colours(Colours a, Colours b) {
  return (Colours){(a.r + b.r) / 2, (a.g + b.g) / 2, (a.b + b.b) / 2};
}

INLINE Colours colours_less(Colours a, Colours b) {
  return (Colours){a.r - b.r, a.g - b.g, a.b - b.b};
}

// Returns `a` in the lanes where `mask` is true, and `b` in the others.
INLINE Colours colours_where(Mask mask, Colours a, Colours b) {
  return (Colours){mask ? a.r : b.r, mask ? a.g : b.g, mask ? a.b : b.b};
}

INLINE Colours colour_in_all_lanes(float4 rgb) {
  return (Colours){(LineFloats)rgb.x, (LineFloats)rgb.y, (LineFloats)rgb.z};
}

INLINE float4 colour_in_lane(Colours colours, int lane) {
  return (float4)(line_lane(colours.r, lane), line_lane(colours.g, lane),
                  line_lane(colours.b, lane), 0);
}

// Returns the mean RGB of two flanks, which lie `away` steps to each side of `step`.
INLINE Colours flank_mean(ParamsPtr p, LaneStrips strips, LineFloats step, LineFloats away,
                          LineFloats reach) {
  return mean_colours(mean_around(p, strips, step - away, reach),
                      mean_around(p, strips, step + away, reach));
}

// Returns the weights that give a colour's tint: its laser channel less its other channel.
static float4 tint_weights(ParamsPtr p) {
  return channel_weights(p->laser_weight) - channel_weights(p->other_weight);
}
static float4 side_weights(ParamsPtr p) {
  return (float4)(p->side_weight[0], p->side_weight[1], p->side_weight[2], 0);
}

// These mix RGB into the channels that Params in layout.h defines.
INLINE LineFloats laser_channel(ParamsPtr p, Colours colours) {
  return mix_rgb_lanes(colours, channel_weights(p->laser_weight));
}
INLINE LineFloats other_channel(ParamsPtr p, Colours colours) {
  return mix_rgb_lanes(colours, channel_weights(p->other_weight));
}
INLINE LineFloats tint_channel(ParamsPtr p, Colours colours) {
  return mix_rgb_lanes(colours, tint_weights(p));
}
INLINE LineFloats side_channel(ParamsPtr p, Colours colours) {
  return mix_rgb_lanes(colours, side_weights(p));
}
