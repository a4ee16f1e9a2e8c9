// Sixteen cells at a time, as a row of the second network's inputs.

typedef struct {
  float16 r;
  float16 g;
  float16 b;
} Row;

INLINE Row row_from_cells(int16 cells) {
  return (Row){convert_float16(cells & 1023) * (1.0f / CELL_SCALE),
               convert_float16(cells >> 10 & 1023) * (1.0f / CELL_SCALE),
               convert_float16(cells >> 20) * (1.0f / CELL_SCALE)};
}

INLINE Row cells_at(Setup p, Cells strip_cells, int16 steps) {
  const int16 i = clamped(steps, p->first_step, p->end_step - 1) * TILE_STRIPS;
  return row_from_cells(GATHER16(strip_cells, i));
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

INLINE float16 above_ground(Row row, Scaling scaling, float4 weights) {
  return weigh_row(row, weights) - weigh(scaling.ground, weights);
}

// How many samples from `top` a profile falls to `level`.
static float samples_to_level(const float* profile, int top, int direction, float level) {
  int i = top;
  while (i + direction >= 0 && i + direction < ROW && profile[i + direction] > level)
    i += direction;
  const bool falls = i + direction >= 0 && i + direction < ROW;
  return direction * (i - top) +
         (falls ? (profile[i] - level) / (profile[i] - profile[i + direction]) : 0);
}
