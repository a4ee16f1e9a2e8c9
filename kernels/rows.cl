// Sixteen cells at a time, as a row of the second network's inputs.

typedef struct {
  float16 r;
  float16 g;
  float16 b;
} Row;

INLINE Row cells_at(Setup p, Cells strip_cells, int16 steps) {
  const int16 i = clamped(steps, p->first_step, p->end_step - 1) * TILE_STRIPS;
  const int16 cells = GATHER16(strip_cells, i);
  return (Row){convert_float16(cells & 1023) * (1.0f / CELL_SCALE),
               convert_float16(cells >> 10 & 1023) * (1.0f / CELL_SCALE),
               convert_float16(cells >> 20) * (1.0f / CELL_SCALE)};
}

INLINE float16 weigh_row(Row row, float4 weights) {
  return row.r * weights.x + row.g * weights.y + row.b * weights.z;
}

// How a seed's inputs are made comparable: less its ground, in units of its contrast, and with the
// darker flank first.
typedef struct {
  float4 ground;
  float gain;
  int direction;
} Scaling;

static float4 tint_weights(Setup p) {
  return sixteenths(p->laser_weight) - sixteenths(p->other_weight);
}
static float4 side_weights(Setup p) {
  return (float4)(p->side_weight[0], p->side_weight[1], p->side_weight[2], 0);
}

INLINE LineFloats above_ground(Colours colours, Scaling scaling, float4 weights) {
  return weigh_colours(colours, weights) - weigh(scaling.ground, weights);
}

// `firsts` are the indices of each lane's strip's cell at step 0.
INLINE Colours cells_in_lanes(Setup p, Cells cells, LineInts firsts, LineFloats steps) {
  const LineInts at =
      firsts + clamped_lanes(nearest_lanes(steps), p->first_step, p->end_step - 1) * TILE_STRIPS;
#define CELL(i) (int)cells[i]
  const LineInts found = (LineInts)EACH_LANE(CELL, at);
#undef CELL
  const float level = 1.0f / CELL_SCALE;
  return (Colours){TO_LINE_FLOATS(found & 1023) * level, TO_LINE_FLOATS(found >> 10 & 1023) * level,
                   TO_LINE_FLOATS(found >> 20) * level};
}

// Lanes of two rows of inputs.
INLINE void set_light_and_tint(Setup p, Colours colours, Scaling scaling, Values inputs) {
  STORE_LINES(RELATIVE(above_ground(colours, scaling, sixteenths(p->laser_weight)), scaling.gain),
              inputs);
  STORE_LINES(RELATIVE(above_ground(colours, scaling, tint_weights(p)), 2 * scaling.gain),
              inputs + ROW);
}

// How many samples from `top` a profile falls to `level`.
static float samples_to_level(Values profile, int top, int direction, float level) {
  int i = top;
  while (i + direction >= 0 && i + direction < ROW && profile[i + direction] > level)
    i += direction;
  const bool falls = i + direction >= 0 && i + direction < ROW;
  return direction * (i - top) +
         (falls ? (profile[i] - level) / (profile[i] - profile[i + direction]) : 0);
}
