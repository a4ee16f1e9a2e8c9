// Finds the neighbours of each lane's hit, which are the hits of the same stripe on the lines
// beside it, and the slope that they have in common. smooth.cl refines the hit from them.

enum { NEIGHBOURS = 2 * NEIGHBOUR_LINES };

// This is added to variances, in squared steps, and to a sigma, so that no division is by zero.
static __constant float variance_floor = 1e-6f;

// The signed distance in lines to each neighbour.
static __constant float lines_away[NEIGHBOURS] = {-8, -7, -6, -5, -4, -3, -2, -1,
                                                  1,  2,  3,  4,  5,  6,  7,  8};

// A GPU keeps the neighbours in registers, for which it must unroll the loops over them.
#if WIDE
#define FOR_NEIGHBOURS(i, first, end) ROLLED_ON_CPU for (int i = first; i < end; ++i)
#else
#define FOR_NEIGHBOURS(i, first, end) \
  _Pragma("unroll") for (int i = 0; i < NEIGHBOURS; ++i) if (i >= (first) && i < (end))
#endif

// The hit on a neighbouring line that lies nearest to the step that the stripe's slope predicts.
typedef struct {
  LineFloats offset;  // Its distance from the predicted step.
  // Its presence, reduced as the offset grows. This is 0 for a hit on another surface, or for none.
  LineFloats closeness;
  LineFloats variance;
  LineFloats height;
  LineFloats features[2];
} Neighbour;

// Finds neighbour `i`. Most lines have one hit, and without `has_second` no second one is read.
// This does not return the neighbour, because of Mesa's bug that lanes.cl describes.
INLINE void find_neighbour(ParamsPtr p, Hits hits, const Hit* hit, int line, int i, bool has_second,
                           Neighbour* found) {
  // A neighbour is on another surface if its offset exceeds half the width plus these tolerances.
  // The second allows for an error in the slope.
  const float tolerance_steps = 2;
  const float tolerance_steps_per_line = 0.3f;
  hits += line + i - NEIGHBOUR_LINES + (i >= NEIGHBOUR_LINES);
#define FIELD(rank, name) LOAD_LINES(__global, &HIT_FIELD(p, hits, rank, 0, name))
#define EACH_FIELD(apply) \
  apply(step);            \
  apply(presence);        \
  apply(sigma);           \
  apply(height);          \
  apply(features[0]);     \
  apply(features[1])
  const LineFloats expected = hit->step + hit->slope * lines_away[i];
  Hit near;
#define FIRST(name) near.name = FIELD(0, name)
  EACH_FIELD(FIRST);
  if (has_second) {
    const Mask first = fabs(near.step - expected) <= fabs(FIELD(1, step) - expected);
#define NEARER(name) near.name = first ? near.name : FIELD(1, name)
    EACH_FIELD(NEARER);
  }
  const LineFloats offset = near.step - expected;
  const LineFloats miss =
      estimated_ratio(offset, tolerance_steps + hit->width / 2 +
                                  tolerance_steps_per_line * fabs((LineFloats)lines_away[i]));
  const LineFloats closeness = max(1 - miss * miss, 0.0f) * near.presence;
  found->offset = closeness > 0 ? offset : 0.0f;
  found->closeness = closeness;
  found->variance = near.sigma * near.sigma + variance_floor;
  found->height = near.height;
  found->features[0] = near.features[0];
  found->features[1] = near.features[1];
#undef NEARER
#undef FIRST
#undef EACH_FIELD
#undef FIELD
}

// Returns whether any lane has a hit of this rank, on the lanes that start at `line`.
INLINE bool has_hits(ParamsPtr p, Hits hits, int rank, int line) {
  return ANY_LANE(LOAD_LINES(__global, &HIT_FIELD(p, hits, rank, line, step)) != NO_STEP);
}

INLINE void find_neighbours(ParamsPtr p, Hits hits, const Hit* hit, int line,
                            Neighbour* neighbours) {
  const bool has_second = !WIDE | has_hits(p, hits, 1, line - NEIGHBOUR_LINES) |
                          has_hits(p, hits, 1, line) | has_hits(p, hits, 1, line + NEIGHBOUR_LINES);
  FOR_NEIGHBOURS(i, 0, NEIGHBOURS) {
    find_neighbour(p, hits, hit, line, i, has_second, neighbours + i);
  }
}

// The sums of a weighted mean.
typedef struct {
  LineFloats values;
  LineFloats weights;
} WeightedSum;

// Adds the change in the offset from one line to the next. A jump has little weight.
INLINE void add_change(WeightedSum* sum, const Neighbour* a, const Neighbour* b) {
  // The variance of a change that is no jump, in squared steps, beyond that of its two hits.
  const float change_variance = 0.05f;
  const LineFloats change = b->offset - a->offset;
  const LineFloats weight = estimated_ratio(
      a->closeness * b->closeness, a->variance + b->variance + change_variance + change * change);
  sum->values += weight * change;
  sum->weights += weight;
}

// Returns a robust estimate of the slope that is left in the neighbours' offsets: the weighted mean
// of their changes from line to line.
INLINE LineFloats common_slope(const Neighbour* neighbours, LineFloats own_variance) {
  // The weight of a slope of 0, relative to the hit's own. It decides only if there are no
  // neighbours.
  const float prior_weight = 1e-3f;
  const Neighbour own = {(LineFloats)0, (LineFloats)1, own_variance};
  WeightedSum sum = {(LineFloats)0, prior_weight / own_variance};
  add_change(&sum, neighbours + NEIGHBOUR_LINES - 1, &own);
  add_change(&sum, &own, neighbours + NEIGHBOUR_LINES);
  FOR_NEIGHBOURS(i, 1, NEIGHBOUR_LINES) {
    add_change(&sum, neighbours + i - 1, neighbours + i);
    add_change(&sum, neighbours + NEIGHBOUR_LINES + i - 1, neighbours + NEIGHBOUR_LINES + i);
  }
  return sum.values / sum.weights;
}
