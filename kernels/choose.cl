// The last word on each scan line: which of its crossings with a stripe to report.

typedef struct {
  Readings readings;
  LineFloats score;
  LineFloats tied;
} Choice;

INLINE Choice no_choice(void) { return (Choice){no_readings(STATUS_NO_LASER)}; }

// Whether a reading lies within the chosen range. Without a calibration every stripe does.
INLINE Mask is_in_range(Setup p, Readings readings) {
  return readings.status != (float)STATUS_NO_LASER && readings.status != (float)STATUS_TOO_FAR &&
         !(readings.range_m <= p->geometry.near_m);
}

// Less for a nearer reading. Readings without metres come after those with, in the order of their
// pixels.
INLINE LineFloats remoteness(Setup p, Readings readings) {
  const float beyond_any_range_m = 1e5f;
  const LineFloats step = p->by_rows ? readings.place.x : readings.place.y;
  return isnan(readings.range_m) ? beyond_any_range_m - (float)p->nearer_step * step
                                 : readings.range_m;
}

static void consider(Setup p, Choice* choice, Sightings sightings, float2 direction) {
  const LineInts x = nearest_lanes(sightings.place.x);
  const LineInts y = nearest_lanes(sightings.place.y);
  Mask counts =
      sightings.score > 0 && x >= p->roi.x0 && x <= p->roi.x1 && y >= p->roi.y0 && y <= p->roi.y1;
  if (!ANY_LANE(counts)) return;
  const Readings readings = triangulate(p, sightings, direction);
  const Mask in_range = is_in_range(p, readings);
  const Choice rival = {readings, in_range ? sightings.score : sightings.score * out_of_range_share,
                        sightings.crowded};
  counts = counts && readings.status != (float)STATUS_NO_LASER;
  Mask wins = rival.score > choice->score;
  Mask tied = min(rival.score, choice->score) > tie_share * max(rival.score, choice->score);
  if (p->peak != PEAK_BEST) {
    const Mask nearer = remoteness(p, readings) < remoteness(p, choice->readings);
    wins = in_range != is_in_range(p, choice->readings) ? in_range
           : p->peak == PEAK_NEAREST                    ? nearer
                                                        : !nearer;
    tied = 0;
  }
  TAKE_WHERE(counts && (wins || choice->score == 0), choice, &rival);
  choice->tied = counts && tied ? 1.0f : choice->tied;
}

INLINE Readings outcome(Choice choice) {
  const Readings ambiguous = no_readings(STATUS_AMBIGUOUS);
  TAKE_WHERE(choice.tied != 0, &choice.readings, &ambiguous);
  return choice.readings;
}

// Where the scan lines are all the frame's columns, or its rows: a lane for each.
__kernel void choose(Setup p, Weights weights, Hits hits,
                     __global struct Reading* restrict readings) {
  const int line = get_global_id(0) * LINE_LANES;
  if (line >= p->lines) return;
  const LineFloats lines = TO_LINE_FLOATS(line + LINE_PLACES);
  Choice choice = no_choice();
  for (int rank = 0; rank < LINE_HITS; ++rank) {
    const Hit hit = settled(p, weights, hits, rank, line);
    if (!ANY_LANE(hit.step != NO_STEP)) continue;
    consider(p, &choice,
             (Sightings){p->by_rows ? (Pair){hit.step, lines} : (Pair){lines, hit.step}, hit.sigma,
                         hit.step != NO_STEP ? hit.score : 0.0f, hit.height, hit.width, hit.clipped,
                         hit.crowded, hit.probability},
             place_of(p, 0, 1));
  }
  const Readings chosen = outcome(choice);
  for (int lane = 0; lane < min((int)LINE_LANES, p->lines - line); ++lane)
    readings[line + lane] = reading_in(&chosen, lane);
}

// One point on the stripe, for the stages that do not work in lanes.
typedef struct {
  bool found;
  float2 place;
  float sigma_px;
  float score;
  float height;
  float width;
  bool clipped;
  bool crowded;
  float probability;
} Sighting;

// The same in each lane.
static Sightings in_lanes(Sighting one) {
#define ALL(value) (LineFloats)((float)(value))
  return (Sightings){{ALL(one.place.x), ALL(one.place.y)},
                     ALL(one.sigma_px),
                     ALL(one.found ? one.score : 0),
                     ALL(one.height),
                     ALL(one.width),
                     ALL(one.clipped),
                     ALL(one.crowded),
                     ALL(one.probability)};
#undef ALL
}

static struct Reading sole_reading(Choice choice) {
  const Readings readings = outcome(choice);
  return reading_in(&readings, 0);
}

// Gives metres and a status to points that the host has found, which have only their pixel values.
// There are few, so one work-item takes them all.
__kernel void triangulate_points(Setup p, __global struct Reading* points, int count) {
  for (int i = 0; i < count; ++i) {
    const struct Reading given = points[i];
    const Sighting sighting = {.found = true,
                               .place = (float2)(given.u_px, given.v_px),
                               .sigma_px = given.sigma_px,
                               .score = 1,
                               .height = 255 * given.intensity,
                               .width = given.width_px,
                               .clipped = given.status_and_clipped >> 8};
    const Readings readings = triangulate(p, in_lanes(sighting), place_of(p, 0, 1));
    points[i] = reading_in(&readings, 0);
  }
}
