// Hits and their buffer. A hit is the centre of a stripe on one line, and each line keeps its best
// two, as ranks 0 and 1. locate.cl ranks and stores hits with these functions, and smooth.cl and
// the final stages read them. docs/detector.md defines the terms.

// The step of a missing hit. It is far from any real step, so it fails every test of distance.
#define NO_STEP -1.0e4f

// A hit for each lane. train/engine.py repeats the order of the fields.
typedef struct {
  LineFloats step;
  LineFloats score;        // What hits are ranked by: about the height times the probability.
  LineFloats slope;        // In steps per line.
  LineFloats height;       // In levels.
  LineFloats width;        // At half height, in steps.
  LineFloats sigma;        // The standard deviation of `step`.
  LineFloats presence;     // The probability that the seed's stripe is on this line, at this step.
  LineFloats features[2];  // Learnt values that the line network passes to the smoothing network.
  LineFloats crowded;      // 1 if the line has three nearly equal hits, which is too many to keep.
  LineFloats clipped;      // 1 if the laser channel is clipped at the stripe's top.
  LineFloats probability;  // The probability that the stripe is the laser.
} Hit;
STATIC_ASSERT(hit_fields_are_counted, sizeof(Hit) == HIT_FIELDS * sizeof(LineFloats));

// Applies a macro to the name of each of a Hit's fields.
// clang-format off
#define EACH_HIT_FIELD(apply)                                                                  \
  apply(step); apply(score); apply(slope); apply(height); apply(width); apply(sigma); \
  apply(presence); apply(features[0]); apply(features[1]); apply(crowded); apply(clipped); \
  apply(probability)
// clang-format on

INLINE void copy_hit_where(Mask mask, Hit* to, const Hit* from) {
  EACH_HIT_FIELD(COPY_FIELD_WHERE);
}

#define NO_HIT \
  (Hit) { .step = (LineFloats)NO_STEP }

// Hits are stored by rank, then field, then line, so that a vector load can start at any line.
typedef __global const float* restrict Hits;

static int hit_index(ParamsPtr p, int rank, int field, int line) {
  return (rank * HIT_FIELDS + field) * (p->strips * STRIP_LINES + 2 * HIT_MARGIN) + HIT_MARGIN +
         line;
}

// One field of one line's hit.
#define HIT_FIELD(p, hits, rank, line, name) \
  (hits)[hit_index(p, rank, __builtin_offsetof(Hit, name) / sizeof(LineFloats), line)]

INLINE Hit load_hits(ParamsPtr p, Hits hits, int rank, int line) {
  Hit hit;
#define LOAD_FIELD(name) hit.name = LOAD_LINES(__global, &HIT_FIELD(p, hits, rank, line, name))
  EACH_HIT_FIELD(LOAD_FIELD);
#undef LOAD_FIELD
  return hit;
}

INLINE void store_hits(ParamsPtr p, Hit hit, int rank, int line, __global float* hits) {
#define STORE_FIELD(name) STORE_LINES(__global, hit.name, &HIT_FIELD(p, hits, rank, line, name))
  EACH_HIT_FIELD(STORE_FIELD);
#undef STORE_FIELD
}

// A kernel that writes hits also fills the HIT_MARGIN lines at each end of the buffer. These two
// give the first line of such a kernel's work-item, and whether a line is before the buffer's end.
static int first_own_line(void) { return (int)get_global_id(0) * LINE_LANES - HIT_MARGIN; }
static bool has_hit_storage(ParamsPtr p, int line) {
  return line < p->strips * STRIP_LINES + HIT_MARGIN;
}

// Each line's best two hits so far, and the highest score among those that were not kept.
typedef struct {
  Hit best;
  Hit second;
  LineFloats third_score;
} Ranking;

// Returns where hit `a` is preferred to `b`: by score, or by position if the user asked for the
// nearest or the farthest stripe.
INLINE Mask outranks(ParamsPtr p, Hit a, Hit b) {
  if (p->peak == PEAK_BEST || p->dot) return b.step == NO_STEP || a.score > b.score;
  const float sign = p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1);
  return b.step == NO_STEP || (a.step - b.step) * sign > 0;
}

// Two centres belong to the same stripe if they are closer than this, in steps. The tolerance grows
// with the width, as the error of a centre does.
#define SAME_STRIPE_TOLERANCE(width) (same_stripe_steps + (width) / widths_per_same_stripe_step)
static __constant float same_stripe_steps = 1.5f;
static __constant float widths_per_same_stripe_step = 4;

// Returns where the ranking already holds a hit on the stripe at `step`.
INLINE Mask matches_ranked_hit(const Ranking* ranking, LineFloats step, float width) {
  return min(fabs(step - ranking->best.step), fabs(step - ranking->second.step)) <
         SAME_STRIPE_TOLERANCE(width);
}

// Adds the hit `found` to the ranking, in the lanes where it `is_present`.
INLINE void insert_hit(ParamsPtr p, Ranking* ranking, Hit found, Mask is_present) {
  // Most lines have only one hit, which needs no comparison.
  if (WIDE && !ANY_LANE(ranking->best.step != NO_STEP)) {
    copy_hit_where(is_present, &ranking->best, &found);
    return;
  }
  const Mask wins = is_present && outranks(p, found, ranking->best);
  const Mask kept = is_present && outranks(p, found, ranking->second);
  ranking->third_score = max(ranking->third_score, kept         ? ranking->second.score
                                                   : is_present ? found.score
                                                                : 0.0f);
  copy_hit_where(kept, &ranking->second, &found);
  copy_hit_where(wins, &ranking->second, &ranking->best);
  copy_hit_where(wins, &ranking->best, &found);
}

INLINE void store_ranking(ParamsPtr p, int line, Ranking ranking, __global float* hits) {
  if (p->peak == PEAK_BEST) {
    ranking.best.crowded = ranking.second.crowded =
        one_where(ranking.third_score > tie_share * ranking.best.score);
  }
  store_hits(p, ranking.best, 0, line, hits);
  store_hits(p, ranking.second, 1, line, hits);
}

// Returns the rank of the hit on `line` that lies on the stripe at `step`, or -1 if there is none.
static int continuing_rank(ParamsPtr p, Hits hits, int line, float step, float width) {
  const float miss0 = fabs(HIT_FIELD(p, hits, 0, line, step) - step);
  const float miss1 = fabs(HIT_FIELD(p, hits, 1, line, step) - step);
  return min(miss0, miss1) > SAME_STRIPE_TOLERANCE(width) ? -1 : miss1 < miss0;
}
