// Serves scan lines that are not simply all the columns or rows: a fan, segments, or only some of
// the columns. The hits of every column or row go in, and one point for each scan line comes out.
// The `settle` kernel first smooths all the hits; `cross_lines` then treats the hits on adjacent
// lines as a polyline, and intersects each scan line with it.

// Smooths every line's hits (smooth.cl) into a second buffer, with a lane for each line.
__kernel void settle(ParamsPtr p, Weights weights, Hits hits,
                     __global float* restrict smoothed_hits) {
  hits += hit_values_before(p);
  smoothed_hits += hit_values_before(p);
  warm_cache(weights + SMOOTHING_LAYER, (MODEL_WEIGHTS - SMOOTHING_LAYER) * sizeof *weights);

  const int line = first_own_line();
  if (!has_hit_storage(p, line)) return;
  for (int rank = 0; rank < LINE_HITS; ++rank)
    store_hits(p,
               line >= 0 && line < p->lines ? smoothed_hit(p, weights, hits, rank, line) : NO_HIT,
               rank, line, smoothed_hits);
}

static ImagePoint hit_as_point(ParamsPtr p, Hits hits, int rank, int line) {
#define OWN(name) HIT_FIELD(p, hits, rank, line, name)
  return (ImagePoint){OWN(step) != NO_STEP, position_of(p, line, OWN(step)),
                      OWN(sigma),           OWN(score),
                      OWN(height),          OWN(width),
                      OWN(clipped) != 0,    OWN(crowded) != 0,
                      OWN(probability)};
#undef OWN
}

// A scan line, in coordinates of (line, step).
typedef struct {
  float2 from;
  float2 along;  // A unit vector.
  float length;
} ScanSegment;

// The signed distance of a position from a scan line.
#define SIDE_OF_SEGMENT(scan, line, step) \
  ((scan).along.x * ((step) - (scan).from.y) - (scan).along.y * ((line) - (scan).from.x))

// Returns where a scan line crosses the stripe between a hit and its continuation on the next line.
// `found` is false if it does not. Interpolating between the two hits gives the same centre as
// bilinear samples along the scan line would.
static ImagePoint intersect(ParamsPtr p, Hits hits, ScanSegment scan, int rank, int line) {
  ImagePoint here = hit_as_point(p, hits, rank, line);
  const float step = HIT_FIELD(p, hits, rank, line, step);
  const int next_rank =
      continuing_rank(p, hits, line + 1, step + HIT_FIELD(p, hits, rank, line, slope), here.width);
  if (next_rank < 0) return (ImagePoint){false};
  const float next_step = HIT_FIELD(p, hits, next_rank, line + 1, step);
  const float side = SIDE_OF_SEGMENT(scan, (float)line, step);
  const float next_side = SIDE_OF_SEGMENT(scan, line + 1.0f, next_step);
  const float2 crossing =
      (float2)(line, step) + (float2)(1, next_step - step) * (side / (side - next_side));
  const float distance_px = dot(crossing - scan.from, scan.along);
  here.found &=
      (side < 0) != (next_side < 0) && distance_px >= -0.5f && distance_px <= scan.length + 0.5f;
  here.pixel = position_of(p, crossing.x, crossing.y);
  // The more nearly parallel the scan line and the stripe are, the wider and the less certain the
  // crossing is. They count as closing in on each other by at least this many pixels per line,
  // which limits the factor.
  const float min_closing_rate = 0.1f;
  const float obliquity = 1 / max(fabs(side - next_side), min_closing_rate);
  here.sigma_px *= obliquity;
  here.width *= obliquity;
  return here;
}

// A quick test of the BLOCK lines from `first`. Returns a mask in which bit LINE_HITS * n + rank is
// set if that hit of the nth line, and any hit of the next line, lie on opposite sides of the scan
// line.
static uint crossings_from(ParamsPtr p, Hits hits, ScanSegment scan, int first) {
  const float16 lines = convert_float16(first + BLOCK_INDICES);
  int16 crossed = 0;
#pragma unroll
  for (int i = 0; i < LINE_HITS * LINE_HITS; ++i) {
    const float16 here = vload16(0, &HIT_FIELD(p, hits, i / LINE_HITS, first, step));
    const float16 next = vload16(0, &HIT_FIELD(p, hits, i % LINE_HITS, first + 1, step));
    crossed |=
        (here != NO_STEP && next != NO_STEP &&
         (SIDE_OF_SEGMENT(scan, lines, here) < 0) != (SIDE_OF_SEGMENT(scan, lines + 1, next) < 0)) &
        (int16)1 << (LINE_HITS * BLOCK_INDICES + i / LINE_HITS);
  }
  const int8 eight = crossed.lo | crossed.hi;
  const int4 four = eight.lo | eight.hi;
  return four.x | four.y | four.z | four.w;
}

// Each work-group is one team, and takes one scan line. Its work-items look for crossings together,
// and its leader then chooses among them.
__kernel void cross_lines(ParamsPtr p, Segments segments, Hits hits,
                          __global struct OutputPoint* restrict points) {
  SHARED uint crossings[MAX_STEPS / BLOCK + 1];
  hits += hit_values_before(p);
  points += points_before(p);

  const int i = get_group_id(0);
  const struct Box segment = segments[i];
  const int2 from = line_and_step(p, (int2)(segment.x0, segment.y0));
  const int2 to = line_and_step(p, (int2)(segment.x1, segment.y1));
  const float2 direction = from.x == to.x ? position_of(p, 0, 1) : direction_of(segment);
  const ScanSegment scan = {convert_float2(from), p->by_rows ? direction.yx : direction,
                            length(convert_float2(to - from))};
  const int first = max(min(from.x, to.x) - 1, 0);
  const int end = from.x == to.x ? first : min(max(from.x, to.x) + 1, p->lines);
  for (int n = index_in_team(); first + n * BLOCK < end; n += TEAM_ITEMS)
    crossings[n] = crossings_from(p, hits, scan, first + n * BLOCK);
  local_barrier();
  if (!is_team_leader()) return;

  Choice choice = no_choice();
  for (int n = 0; first + n * BLOCK < end; ++n) {
    for (uint bits = crossings[n]; bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      const ImagePoint crossing =
          intersect(p, hits, scan, bit % LINE_HITS, first + n * BLOCK + bit / LINE_HITS);
      if (crossing.found) consider_candidate(p, &choice, broadcast_point(crossing), direction);
    }
  }
  // A scan line that runs along a single line crosses no others, and takes that line's own hits.
  for (int rank = 0; rank < LINE_HITS && from.x == to.x && from.x >= 0 && from.x < p->lines;
       ++rank) {
    const float step = HIT_FIELD(p, hits, rank, from.x, step);
    if (step >= min(from.y, to.y) - 0.5f && step <= max(from.y, to.y) + 0.5f)
      consider_candidate(p, &choice, broadcast_point(hit_as_point(p, hits, rank, from.x)),
                         direction);
  }
  // Where both columns and rows are searched, the second search replaces the first one's point only
  // if it sees the stripe narrower, and so measures it better.
  if (p->second_pass && (FIRST_LANE(choice.best.score) == 0 ||
                         points[i].width_px <= FIRST_LANE(choice.best.points.width_px)))
    return;
  store_choice(p, &choice, i, 1, points);
}
