// The place, width, height and colour of a ridge in a strip's cells.

static float4 cell_at(Setup p, Cells strip_cells, int step) {
  return unpack_cell(strip_cells[min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS]);
}

// The mean of the cells within `reach` of `centre`, or of about four that are spread over them.
INLINE float4 mean_around(Setup p, Cells strip_cells, float centre, float reach) {
  const int first = nearest_int(centre - reach + 0.01f);
  const int last = max(first, nearest_int(centre + reach - 0.01f));
  const int stride = 1 + (last - first) / 5;
  float4 sum = 0;
  for (int step = first + stride / 2; step <= last; step += stride)
    sum += (float4)(cell_at(p, strip_cells, step).xyz, 1);
  return (float4)(sum.xyz / sum.w, 0);
}

// A strip's brightness above the line that joins a peak's flanks.
typedef struct {
  __global const uint* cells;
  float4 weights;
  float centre;
  float level;
  float slope;
  float reach;
} Relief;

INLINE float relief_at(Setup p, Relief relief, int step) {
  const float along = min(max(step - relief.centre, -relief.reach), relief.reach);
  return weigh(cell_at(p, relief.cells, step), relief.weights) - relief.level -
         relief.slope * along;
}

// Where the relief falls to half of `height`, going from `top` in strides.
static float half_height_step(Setup p, Relief relief, int top, float height, int stride) {
  enum { MOST_STRIDES = 16 };
  float inner = height;
  for (int away = 1; away <= MOST_STRIDES; ++away) {
    const float outer = relief_at(p, relief, top + stride * away);
    if (outer <= height / 2) return top + stride * (away - (height / 2 - outer) / (inner - outer));
    inner = outer;
  }
  return top + stride * MOST_STRIDES;
}

// The brightness that is `whiteness` parts the other channel, and the rest the laser's. A negative
// share goes by what the other channel loses.
static float4 shape_weights(Setup p, float whiteness) {
  return (1 - fabs(whiteness)) * sixteenths(p->laser_weight) +
         whiteness * sixteenths(p->other_weight);
}

// The whiteness in which light of this colour stands out most.
static float matching_whiteness(Setup p, float4 added) {
  const float laser = max(weigh(added, sixteenths(p->laser_weight)), 0.0f) + 1;
  const float other = weigh(added, sixteenths(p->other_weight));
  return p->gate.mono ? 0 : other / (laser + fabs(other));
}

typedef struct {
  Relief relief;
  float whiteness;
  float step;
  float width;
  float height;
} Ridge;

// Of a ridge about `centre` that is some twice `size` wide.
static Ridge ridge_about(Setup p, Cells strip_cells, float centre, int size) {
  const float reach = FLANK * size;
  const float4 before = mean_around(p, strip_cells, centre - reach, size);
  const float4 after = mean_around(p, strip_cells, centre + reach, size);
  const float4 ground = (before + after) / 2;
  const float whiteness = matching_whiteness(p, mean_around(p, strip_cells, centre, size) - ground);
  const float4 weights = shape_weights(p, whiteness);
  const Relief relief = {strip_cells,
                         weights,
                         centre,
                         weigh(ground, weights),
                         weigh(after - before, weights) / (2 * reach),
                         reach};
  const int stride = max(size / 4, 1);
  int top = nearest_int(centre);
  float height = 0.01f;
  for (int step = nearest_int(centre - size - 0.5f); step < centre + size + 1; step += stride) {
    const float here = relief_at(p, relief, step);
    top = here > height ? step : top;
    height = max(here, height);
  }
  const float from = half_height_step(p, relief, top, height, -stride);
  const float to = half_height_step(p, relief, top, height, stride);
  return (Ridge){relief, whiteness, (from + to) / 2, max(to - from, 1.0f), height};
}

static Ridge measure_ridge(Setup p, Cells strip_cells, Peak peak) {
  const int size = 1 << peak.scale;
  const Ridge ridge = ridge_about(p, strip_cells, peak.step, size);
  // The flanks of so wide a ridge were still on it.
  if (size < 4 || ridge.width < 2.7f * size) return ridge;
  return ridge_about(p, strip_cells, ridge.step, min((int)(0.6f * ridge.width), MOST_REACH / 2));
}

static float tint_of(Setup p, float4 added) {
  const float laser = weigh(added, sixteenths(p->laser_weight));
  return min(laser - weigh(added, sixteenths(p->other_weight)), p->gate.mono ? 0 : 255.0f);
}

INLINE float4 flanks_of(Setup p, Cells strip_cells, float step, float away, float reach) {
  return (mean_around(p, strip_cells, step - away, reach) +
          mean_around(p, strip_cells, step + away, reach)) /
         2;
}

// The light that a ridge adds to its flanks. Cameras blur colour more than brightness, so it is
// taken over a wider stretch. A glaring core is white or yellow: the laser's colour shows in the
// glow at its edge, or beyond.
static float4 added_light(Setup p, Cells strip_cells, float step, float width, bool glaring) {
  const float reach = max(1.0f, width / 4);
  float4 added = mean_around(p, strip_cells, step, max(2.0f, 0.8f * width)) -
                 flanks_of(p, strip_cells, step, max(5.0f, width + 0.5f + reach), reach + 0.5f);
  if (!glaring || p->gate.mono) return added;
  const float4 far = flanks_of(p, strip_cells, step, 2 * width + 16, reach + 0.5f);
  const float4 edge = flanks_of(p, strip_cells, step, width / 2, max(1.0f, width / 8)) - far;
  const float4 beyond = flanks_of(p, strip_cells, step, width / 2 + reach + 1.35f, reach) - far;
  if (tint_of(p, edge) > tint_of(p, added)) added = edge;
  return tint_of(p, beyond) > tint_of(p, added) ? beyond : added;
}
