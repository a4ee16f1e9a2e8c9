// The place, width and height of a ridge in a strip's cells.

typedef __global const uint* Cells;

static float4 cell_at(Setup p, Cells strip_cells, int step) {
  return unpack_cell(strip_cells[min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS]);
}

static float4 mean_around(Setup p, Cells strip_cells, float centre, float reach) {
  const int first = nearest_int(centre - reach + 0.01f);
  const int last = max(first, nearest_int(centre + reach - 0.01f));
  float4 sum = 0;
  for (int step = first; step <= last; ++step) sum += cell_at(p, strip_cells, step);
  return sum * (1.0f / (last - first + 1));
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

static float relief_at(Setup p, Relief relief, int step) {
  const float along = min(max(step - relief.centre, -relief.reach), relief.reach);
  return weigh(cell_at(p, relief.cells, step), relief.weights) - relief.level -
         relief.slope * along;
}

// Where the relief falls to half of `height`, going from `top` in `direction`.
static float half_height_step(Setup p, Relief relief, int top, float height, int direction) {
  const int limit = MOST_REACH / 2;
  float inner = height;
  for (int away = 1; away <= limit; ++away) {
    const float outer = relief_at(p, relief, top + direction * away);
    if (outer <= height / 2)
      return top + direction * (away - (height / 2 - outer) / (inner - outer));
    inner = outer;
  }
  return top + direction * limit;
}

static bool is_clipped(Setup p, Cells strip_cells, int step) {
  return weigh(cell_at(p, strip_cells, step), sixteenths(p->laser_weight)) >= GLARE_LEVEL;
}

// The weights of the brightness that gives a seed its shape.
static float4 shape_weights(Setup p, struct Seed seed) {
  return (1 - seed.whiteness) * sixteenths(p->laser_weight) +
         seed.whiteness * sixteenths(p->other_weight);
}

// A seed with its step, width and height.
static struct Seed measure_ridge(Setup p, Cells strip_cells, Peak peak) {
  struct Seed seed = {
      .verdict = VERDICT_CHOSEN,
      .whiteness = p->pixels.channel[1].x_shift ? subsampled_whiteness : plain_whiteness};
  float centre = peak.step;
  int size = 1 << peak.scale;
  int first = nearest_int(centre - 0.5f);
  int last = first + 1;
  seed.clipped = is_clipped(p, strip_cells, first) || is_clipped(p, strip_cells, last);
  if (seed.clipped) {
    // The peak may sit anywhere on a flat top, whose shape only the other channels still show.
    while (last - first < MOST_REACH && is_clipped(p, strip_cells, first - 1)) --first;
    while (last - first < MOST_REACH && is_clipped(p, strip_cells, last + 1)) ++last;
    centre = (first + last) / 2.0f;
    size = max(size, (last - first + 2) / 3);
    const float core =
        weigh(mean_around(p, strip_cells, centre, size / 2), sixteenths(p->other_weight));
    seed.whiteness += (clipped_whiteness - seed.whiteness) * ramp(core, 120, 240);
  }

  Relief relief = {strip_cells, shape_weights(p, seed), centre, 0, 0, FLANK * size};
  const float before =
      weigh(mean_around(p, strip_cells, centre - relief.reach, size), relief.weights);
  const float after =
      weigh(mean_around(p, strip_cells, centre + relief.reach, size), relief.weights);
  relief.level = (before + after) / 2;
  relief.slope = (after - before) / (2 * relief.reach);
  int top = nearest_int(centre);
  seed.height = 0.01f;
  for (int step = nearest_int(centre - size - 0.5f), n = 0; n < 2 * size + 2; ++step, ++n) {
    const float here = relief_at(p, relief, step);
    top = here > seed.height ? step : top;
    seed.height = max(here, seed.height);
  }
  const float from = half_height_step(p, relief, top, seed.height, -1);
  const float to = half_height_step(p, relief, top, seed.height, 1);
  seed.step = (from + to) / 2;
  seed.width = to - from;
  return seed;
}
