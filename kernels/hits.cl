// Where stripes cross single lines: the best two crossings of each.

// The step of a hit that is not there: far from any that is.
#define NO_STEP -1.0e4f

typedef struct {
  LineFloats step;
  LineFloats score;
  LineFloats slope;
  LineFloats height;
  LineFloats width;
  LineFloats sigma;     // Of the step.
  LineFloats presence;  // The probability that the seed's stripe is on this line, at this step.
  LineFloats code[2];   // What else the line network tells the smoothing network.
  LineFloats crowded;   // 1 if the line has three nearly equal crossings, too many to keep.
  LineFloats clipped;
  LineFloats probability;
} Hit;
typedef char hit_fields_are_counted[FIELDS_OF(Hit) == HIT_FIELDS ? 1 : -1];

#define NO_HIT \
  (Hit) { .step = (LineFloats)NO_STEP }

// They are stored by rank, then field, then line, so that lanes can start at any line.
typedef __global const float* restrict Hits;

static int hit_index(Setup p, int rank, int field, int line) {
  return (rank * HIT_FIELDS + field) * (p->strips * STRIP_LINES + 2 * HIT_MARGIN) + HIT_MARGIN +
         line;
}

// One line's value.
#define HIT_FIELD(p, hits, rank, line, name) \
  (hits)[hit_index(p, rank, __builtin_offsetof(Hit, name) / sizeof(LineFloats), line)]

INLINE Hit hits_from(Setup p, Hits hits, int rank, int line) {
  Hit hit;
#pragma unroll
  for (int i = 0; i < HIT_FIELDS; ++i)
    ((LineFloats*)&hit)[i] = LOAD_LINES(hits + hit_index(p, rank, i, line));
  return hit;
}

INLINE void keep_hits(Setup p, Hit hit, int rank, int line, __global float* hits) {
#pragma unroll
  for (int i = 0; i < HIT_FIELDS; ++i)
    STORE_LINES(((LineFloats*)&hit)[i], hits + hit_index(p, rank, i, line));
}

// The first of a work-item's lines, in a kernel that also fills the margins.
static int own_line(void) { return (int)get_global_id(0) * LINE_LANES - HIT_MARGIN; }
static bool is_kept(Setup p, int line) { return line < p->strips * STRIP_LINES + HIT_MARGIN; }

// The best two crossings of each line so far.
typedef struct {
  Hit best;
  Hit second;
  LineFloats third_score;
} Ranking;

INLINE Mask outranks(Setup p, Hit a, Hit b) {
  if (p->peak == PEAK_BEST || p->dot) return b.step == NO_STEP || a.score > b.score;
  const float sign = p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1);
  return b.step == NO_STEP || (a.step - b.step) * sign > 0;
}

INLINE Mask is_known(const Ranking* ranking, LineFloats step, float width) {
  return min(fabs(step - ranking->best.step), fabs(step - ranking->second.step)) < 1.5f + width / 4;
}

INLINE void rank(Setup p, Ranking* ranking, Hit found, Mask is_there) {
  const Mask wins = is_there && outranks(p, found, ranking->best);
  const Mask kept = is_there && outranks(p, found, ranking->second);
  ranking->third_score = max(ranking->third_score, kept       ? ranking->second.score
                                                   : is_there ? found.score
                                                              : 0.0f);
  TAKE_WHERE(kept, &ranking->second, &found);
  TAKE_WHERE(wins, &ranking->second, &ranking->best);
  TAKE_WHERE(wins, &ranking->best, &found);
}

INLINE void keep_ranking(Setup p, int line, Ranking ranking, __global float* hits) {
  if (p->peak == PEAK_BEST) {
    ranking.best.crowded = ranking.second.crowded =
        one_where(ranking.third_score > tie_share * ranking.best.score);
  }
  keep_hits(p, ranking.best, 0, line, hits);
  keep_hits(p, ranking.second, 1, line, hits);
}

// The rank of the hit on `line` that continues one at `step`, or -1.
static int continuation(Setup p, Hits hits, int line, float step, float width) {
  const float miss0 = fabs(HIT_FIELD(p, hits, 0, line, step) - step);
  const float miss1 = fabs(HIT_FIELD(p, hits, 1, line, step) - step);
  return min(miss0, miss1) > 1.5f + width / 4 ? -1 : miss1 < miss0;
}
