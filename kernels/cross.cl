// Any other scan lines: a fan, segments, or only some of the columns. All hits are settled first,
// and each scan line then looks for where it crosses the stripes that they form.

// A lane for each line.
__kernel void settle(Setup p, Weights weights, Hits hits, __global float* restrict settled_hits) {
  const int line = own_line();
  if (!is_kept(p, line)) return;
  for (int rank = 0; rank < LINE_HITS; ++rank)
    keep_hits(p, line >= 0 && line < p->lines ? settled(p, weights, hits, rank, line) : NO_HIT,
              rank, line, settled_hits);
}

static Sighting sighting_on(Setup p, Hits hits, int rank, int line) {
#define OWN(name) HIT_FIELD(p, hits, rank, line, name)
  return (Sighting){OWN(step) != NO_STEP, place_of(p, line, OWN(step)),
                    OWN(sigma),           OWN(score),
                    OWN(height),          OWN(width),
                    OWN(clipped) != 0,    OWN(crowded) != 0,
                    OWN(probability)};
#undef OWN
}

// A scan line in lines and steps.
typedef struct {
  float2 from;
  float2 along;  // A unit vector.
  float length;
} Ray;

// How far a place lies to one side of it.
#define SIDE_OF_RAY(ray, line, step) \
  ((ray).along.x * ((step) - (ray).from.y) - (ray).along.y * ((line) - (ray).from.x))

// Where a ray meets the stripe between a hit and its continuation on the next line, if it does.
// Interpolating between the two is what bilinear samples along the ray would give.
static Sighting intersect(Setup p, Hits hits, Ray ray, int rank, int line) {
  Sighting here = sighting_on(p, hits, rank, line);
  const float step = HIT_FIELD(p, hits, rank, line, step);
  const int next_rank =
      continuation(p, hits, line + 1, step + HIT_FIELD(p, hits, rank, line, slope), here.width);
  if (next_rank < 0) return (Sighting){false};
  const float next_step = HIT_FIELD(p, hits, next_rank, line + 1, step);
  const float side = SIDE_OF_RAY(ray, (float)line, step);
  const float next_side = SIDE_OF_RAY(ray, line + 1.0f, next_step);
  const float2 met =
      (float2)(line, step) + (float2)(1, next_step - step) * (side / (side - next_side));
  const float reached = dot(met - ray.from, ray.along);
  here.found &= (side < 0) != (next_side < 0) && reached >= -0.5f && reached <= ray.length + 0.5f;
  here.place = place_of(p, met.x, met.y);
  // The more the ray leans towards the stripe, the wider and the less sure the crossing.
  const float lean = 1 / max(fabs(side - next_side), 0.1f);
  here.sigma_px *= lean;
  here.width *= lean;
  return here;
}

// A bit for each rank of ROW lines whose hit has one on the next line that is across the ray.
static uint crossings_from(Setup p, Hits hits, Ray ray, int first) {
  const float16 lines = convert_float16(first + ROW_PLACES);
  int16 crossed = 0;
#pragma unroll
  for (int i = 0; i < LINE_HITS * LINE_HITS; ++i) {
    const float16 here = vload16(0, &HIT_FIELD(p, hits, i / LINE_HITS, first, step));
    const float16 next = vload16(0, &HIT_FIELD(p, hits, i % LINE_HITS, first + 1, step));
    crossed |= (here != NO_STEP && next != NO_STEP &&
                (SIDE_OF_RAY(ray, lines, here) < 0) != (SIDE_OF_RAY(ray, lines + 1, next) < 0)) &
               (int16)1 << (LINE_HITS * ROW_PLACES + i / LINE_HITS);
  }
  const int8 eight = crossed.lo | crossed.hi;
  const int4 four = eight.lo | eight.hi;
  return four.x | four.y | four.z | four.w;
}

// A team for each scan line, in a work-group of its own.
__kernel void cross_lines(Setup p, Segments segments, Hits hits,
                          __global struct Reading* restrict readings) {
  SHARED uint crossings[MOST_STEPS / ROW + 1];
  const int i = get_group_id(0);
  const struct Box segment = segments[i];
  const int2 from = line_and_step(p, (int2)(segment.x0, segment.y0));
  const int2 to = line_and_step(p, (int2)(segment.x1, segment.y1));
  const float2 direction = from.x == to.x ? place_of(p, 0, 1) : direction_of(segment);
  const Ray ray = {convert_float2(from), p->by_rows ? direction.yx : direction,
                   length(convert_float2(to - from))};
  const int first = max(min(from.x, to.x) - 1, 0);
  const int end = from.x == to.x ? first : min(max(from.x, to.x) + 1, p->lines);
  for (int n = place_in_team(); first + n * ROW < end; n += TEAM_ITEMS)
    crossings[n] = crossings_from(p, hits, ray, first + n * ROW);
  meet();
  if (!leads_team()) return;

  Choice choice = no_choice();
  for (int n = 0; first + n * ROW < end; ++n) {
    for (uint bits = crossings[n]; bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      const Sighting met =
          intersect(p, hits, ray, bit % LINE_HITS, first + n * ROW + bit / LINE_HITS);
      if (met.found) consider(p, &choice, in_lanes(met), direction);
    }
  }
  for (int rank = 0; rank < LINE_HITS && from.x == to.x && from.x >= 0 && from.x < p->lines;
       ++rank) {
    const float step = HIT_FIELD(p, hits, rank, from.x, step);
    if (step >= min(from.y, to.y) - 0.5f && step <= max(from.y, to.y) + 0.5f)
      consider(p, &choice, in_lanes(sighting_on(p, hits, rank, from.x)), direction);
  }
  // A stripe that both directions see is measured best by the one to which it is narrower.
  if (p->second_pass && (FIRST_LANE(choice.score) == 0 ||
                         readings[i].width_px <= FIRST_LANE(choice.readings.width_px)))
    return;
  readings[i] = sole_reading(choice);
}
