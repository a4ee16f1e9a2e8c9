// Chooses which stripe each scan line reports. The line's candidate centres go in, each is
// triangulated, and one OutputPoint comes out: the best by score, the nearest or the farthest, or
// `ambiguous` for a tie. The `choose` kernel serves the usual case, in which every column or row is
// a scan line; cross.cl, spot.cl and classic.cl use the same rules.
//
// A lane is one element of an OpenCL vector, and holds one scan line. A step is a position along a
// scan line, in pixels. A hit is a candidate centre of the stripe on one line (see hits.cl).

// A triangulated candidate in each lane.
typedef struct {
  OutputLanes points;
  LineFloats score;  // 0 if there is no candidate.
  LineFloats tied;   // 1 if another candidate scores about as much, and the line is ambiguous.
} ScoredPoints;

INLINE void copy_scored_where(Mask mask, ScoredPoints* to, const ScoredPoints* from) {
  copy_points_where(mask, &to->points, &from->points);
  COPY_FIELD_WHERE(score);
  COPY_FIELD_WHERE(tied);
}

// The best two candidates so far. The second is kept only with `reports_runner_up`.
typedef struct {
  ScoredPoints best;
  ScoredPoints runner_up;
} Choice;

INLINE Choice no_choice(void) {
  return (Choice){{empty_points(STATUS_NO_LASER)}, {empty_points(STATUS_NO_LASER)}};
}

// Returns a mask of the lanes whose point lies between the user's near and far limits. Without a
// calibration the range is NaN, and every point that was found counts as within the limits.
INLINE Mask is_in_range(ParamsPtr p, OutputLanes points) {
  return points.status != (float)STATUS_NO_LASER && points.status != (float)STATUS_TOO_FAR &&
         !(points.range_m <= p->geometry.near_m);
}

// Returns a value that is smaller for a nearer point. Points without a range come after all those
// with one, and are ordered by their position along the scan line.
INLINE LineFloats distance_order(ParamsPtr p, OutputLanes points) {
  const float beyond_any_range_m = 1e5f;
  const LineFloats step = p->by_rows ? points.pixel.x : points.pixel.y;
  return isnan(points.range_m) || points.status == (float)STATUS_TOO_FAR
             ? beyond_any_range_m - (float)p->nearer_step * step
             : points.range_m;
}

// Triangulates a candidate in each lane, and makes it the choice where it wins. A candidate outside
// the region of interest is ignored. When the user asks for the nearest or the farthest, a
// candidate within the range always beats one outside it. `direction` is the unit vector in the
// frame along which the centres were measured.
OUTLINED void consider_centres(ParamsPtr p, Choice* restrict choice,
                               const ImagePointLanes* restrict centres, float2 direction) {
  const Pair at = centres->pixel;
  Mask eligible = centres->score > 0 && at.x >= p->roi.x0 - 0.5f && at.x < p->roi.x1 + 0.5f &&
                  at.y >= p->roi.y0 - 0.5f && at.y < p->roi.y1 + 0.5f;
  if (!ANY_LANE(eligible)) return;
  const OutputLanes points = triangulate(p, centres, direction);
  const Mask in_range = is_in_range(p, points);
  const ScoredPoints rival = {
      points, in_range ? centres->score : centres->score * out_of_range_share, centres->crowded};
  eligible = eligible && points.status != (float)STATUS_NO_LASER;
  ScoredPoints* best = &choice->best;
  Mask wins = rival.score > best->score;
  Mask tied = min(rival.score, best->score) > tie_share * max(rival.score, best->score);
  if (p->peak != PEAK_BEST) {
    const Mask nearer = distance_order(p, points) < distance_order(p, best->points);
    wins = in_range != is_in_range(p, best->points) ? in_range
           : p->peak == PEAK_NEAREST                ? nearer
                                                    : !nearer;
    tied = 0;
  }
  wins = eligible && (wins || best->score == 0);
  if (p->reports_runner_up) {
    ScoredPoints* second = &choice->runner_up;
    copy_scored_where(eligible && rival.score > second->score, second, &rival);
    copy_scored_where(wins, second, best);
    // Two equal stripes may be those of two lasers, so the host decides on ties.
    tied = 0;
  }
  copy_scored_where(wins, best, &rival);
  best->tied = eligible && tied ? 1.0f : best->tied;
}

// As consider_centres(), which takes a pointer because a call would copy the whole struct.
INLINE void consider_candidate(ParamsPtr p, Choice* choice, ImagePointLanes centres,
                               float2 direction) {
  consider_centres(p, choice, &centres, direction);
}

// Writes the points of `count` scan lines from `first` on, one from each lane. They are `ambiguous`
// where there was a tie. Any runners-up go after the points of all the scan lines.
INLINE void store_choice(ParamsPtr p, Choice* choice, int first, int count,
                         __global struct OutputPoint* restrict points) {
  OutputLanes* best = &choice->best.points;
  best->status = choice->best.tied != 0 ? (float)STATUS_AMBIGUOUS : best->status;
  store_points(best, 0, count, points + first);
  if (!p->reports_runner_up) return;
  const int tie_mark = p->peak == PEAK_BEST ? 1 << 16 : 0;
  store_points(
      &choice->runner_up.points,
      choice->runner_up.score > tie_share * choice->best.score ? (LineInts)tie_mark : (LineInts)0,
      count, points + p->scan_lines + first);
}

// Returns whether any lane has a hit of this rank that could change the choice. Smoothing only
// lowers a score, so a hit that is too weak to tie with the best one need not be smoothed.
INLINE bool could_change(ParamsPtr p, const Choice* choice, Hits hits, int rank, int line) {
  if (p->peak != PEAK_BEST || p->reports_runner_up) return has_hits(p, hits, rank, line);
  return ANY_LANE(LOAD_LINES(__global, &HIT_FIELD(p, hits, rank, line, score)) >
                  tie_share * choice->best.score);
}

// Writes the points of the lanes that start at `line`.
OUTLINED void choose_lanes(ParamsPtr p, Weights weights, Hits hits, int line,
                           __global struct OutputPoint* restrict points) {
  // The host has read the last frame's points, and another core may have written the hits. Of a
  // later strip, this fetches the best hits, and the step and the score of the second ones.
  prefetch_for_write(points + line, LINE_LANES * sizeof(struct OutputPoint));
#pragma unroll
  for (int field = 0; field < HIT_FIELDS + 2; ++field)
    PREFETCH_FOR_READ((size_t)(hits + hit_index(p, 0, field, line + HIT_MARGIN)));

  const LineFloats lines = TO_LINE_FLOATS(line + LANE_INDICES);
  Choice choice = no_choice();
  ROLLED_ON_CPU
  for (int rank = 0; rank < LINE_HITS; ++rank) {
    if (!could_change(p, &choice, hits, rank, line)) continue;
    const Hit hit = smoothed_hit(p, weights, hits, rank, line);
    consider_candidate(
        p, &choice,
        (ImagePointLanes){p->by_rows ? (Pair){hit.step, lines} : (Pair){lines, hit.step}, hit.sigma,
                          hit.score, hit.height, hit.width, hit.clipped, hit.crowded,
                          hit.probability},
        position_of(p, 0, 1));
  }
  store_choice(p, &choice, line, min((int)LINE_LANES, p->lines - line), points);
}

// Smooths each line's hits and chooses between them, with a lane for each line. This kernel runs
// when the scan lines are all of the frame's columns, or all of its rows.
__kernel void choose(ParamsPtr p, Weights weights, Hits hits,
                     __global struct OutputPoint* restrict points) {
  hits += hit_values_before(p);
  points += points_before(p);
  warm_cache(weights + SMOOTHING_LAYER, (MODEL_WEIGHTS - SMOOTHING_LAYER) * sizeof *weights);

  const int line = get_global_id(0) * LINE_LANES;
  if (line < p->lines) choose_lanes(p, weights, hits, line, points);
}

// A single centre in the frame, for the stages that do not work in lanes.
typedef struct {
  bool found;
  float2 pixel;
  float sigma_px;
  float score;
  float height;
  float width;
  bool clipped;
  bool crowded;
  float probability;
} ImagePoint;

// Copies a centre into every lane, so that those stages can use the functions above.
static ImagePointLanes broadcast_point(ImagePoint point) {
#define ALL(value) (LineFloats)((float)(value))
  return (ImagePointLanes){{ALL(point.pixel.x), ALL(point.pixel.y)},
                           ALL(point.sigma_px),
                           ALL(point.found ? point.score : 0),
                           ALL(point.height),
                           ALL(point.width),
                           ALL(point.clipped),
                           ALL(point.crowded),
                           ALL(point.probability)};
#undef ALL
}

// Triangulates, in place, points that the host has found in the frame, which gives each a position
// in metres and a status. There are few such points, so a single work-item takes them all.
__kernel void triangulate_points(ParamsPtr p, __global struct OutputPoint* points, int count) {
  for (int i = 0; i < count; ++i) {
    const struct OutputPoint given = points[i];
    const ImagePoint centre = {.found = true,
                               .pixel = (float2)(given.u_px, given.v_px),
                               .sigma_px = given.sigma_px,
                               .score = 1,
                               .height = MAX_LEVEL * given.intensity,
                               .width = given.width_px,
                               .clipped = given.status_and_clipped >> 8};
    const ImagePointLanes centres = broadcast_point(centre);
    const OutputLanes lanes = triangulate(p, &centres, position_of(p, 0, 1));
    store_points(&lanes, 0, 1, points + i);
  }
}
