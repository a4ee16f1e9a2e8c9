// A laser pointer: the hit that stands out most, and the centre of the spot around it.

static bool same_spot(Sighting a, Sighting b) {
  return distance(a.place, b.place) < STRIP_LINES + 2 * max(a.width, b.width);
}

// The best hit that is not part of the spot that is `taken`.
static Sighting best_mark(Setup p, Hits hits, Sighting taken) {
  Sighting best = {false};
  for (int rank = 0; rank < LINE_HITS; ++rank) {
    for (int line = 0; line < p->lines; ++line) {
      if (HIT_FIELD(p, hits, rank, line, score) <= best.score) continue;
      const Sighting mark = sighting_on(p, hits, rank, line);
      if (!(taken.found && same_spot(mark, taken))) best = mark;
    }
  }
  return best;
}

static float spot_brightness(Setup p, Picture picture, int x, int y) {
  const int2 at = within_frame(p, (int2)(x, y));
  return weigh(rgb_at(p, picture, at),
               (sixteenths(p->laser_weight) + sixteenths(p->other_weight)) / 2);
}

// Moves a sighting to the centroid of the square around it, above the level of the square's rim,
// and takes its width from the area at half height.
static Sighting recentred(Setup p, Picture picture, Sighting spot) {
  const int reach = min((int)(1.2f * spot.width + 3), MOST_REACH);
  const int2 middle = (int2)(nearest_int(spot.place.x), nearest_int(spot.place.y));
  float rim = 0;
  float top = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float brightness = spot_brightness(p, picture, middle.x + x, middle.y + y);
      if (abs(x) == reach || abs(y) == reach) rim += brightness / (8 * reach);
      if (2 * abs(x) <= reach && 2 * abs(y) <= reach) top = max(top, brightness);
    }
  }
  float2 moment = 0;
  float mass = 0;
  int area = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float share =
          (spot_brightness(p, picture, middle.x + x, middle.y + y) - rim) / (top - rim);
      // The foot of a spot is mostly texture and noise.
      const float weight = max(share - 0.3f, 0.0f);
      moment += weight * (float2)(x, y);
      mass += weight;
      area += share > 0.5f;
    }
  }
  if (!(top > rim && mass > 0)) return (Sighting){false};
  spot.place = convert_float2(middle) + moment / mass;
  spot.width = 2 * sqrt(area / M_PI_F);
  return spot;
}

// One standard deviation of a spot's centre, from that on one line. The factors are fitted to
// rendered scenes, so that about 95% of errors lie within two sigmas.
static float spot_sigma(Setup p, float line_sigma, float width) {
  const float noise = 0.42f * line_sigma;
  // A colour sensor samples red and blue on every other row, which pulls a small spot towards
  // those rows. Subsampled colour comes with the rounding of compression.
  const float smallness = min(max((9 - width) / 4, 0.0f), 1.0f);
  const float mosaic = (p->gate.mono ? 0 : 16 - p->laser_weight[1]) * (0.04f / 16) * smallness;
  const float rounding = !p->gate.mono && p->pixels.channel[1].x_shift ? 0.04f : 0;
  return sqrt(noise * noise / max(width, 1.0f) + mosaic * mosaic + rounding * rounding);
}

// Of a spot's centre on one line. Besides the sensor's noise there is speckle.
static float spot_line_sigma(__global const struct Seed* seed) {
  const float noise = 0.5f / max(seed->height / seed->noise, 1.0f);
  return sqrt(seed->width * (noise * noise + 0.04f * 0.04f));
}

static Sighting sight_spot(Setup p, Picture picture, Sighting spot) {
  spot.sigma_px = spot_sigma(p, spot.sigma_px, spot.width);
  spot.crowded = false;
  // A hit may be at the spot's edge, so the square takes a few rounds to centre and to fit.
  for (int round = 0; round < 3 && spot.found; ++round) spot = recentred(p, picture, spot);
  spot.found &= spot.width >= p->width_min_px && spot.width <= p->width_max_px;
  return spot;
}

// Stands in for locate(): a hit on the line through the middle of each believed spot.
__kernel void mark_spots(Setup p, Seeds seeds, Beliefs beliefs, __global float* restrict hits) {
  const int line = own_line();
  if (!is_kept(p, line)) return;
  Ranking ranking = {NO_HIT, NO_HIT};
  for (int turns = believed_turns(p, beliefs, line); turns != 0; turns &= turns - 1) {
    const int i = seed_in_turn(line, lowest_bit(turns));
    __global const struct Seed* seed = seeds + i;
    const Hit mark = {.step = (LineFloats)seed->step,
                      .score = (LineFloats)(beliefs[i].probability * seed->height),
                      .height = (LineFloats)seed->height,
                      .width = (LineFloats)seed->width,
                      .sigma = (LineFloats)spot_line_sigma(seed),
                      .clipped = (LineFloats)((float)seed->clipped),
                      .probability = (LineFloats)beliefs[i].probability};
    rank(p, &ranking, mark,
         line + LINE_PLACES == nearest_int(seed->line) &&
             !is_known(&ranking, mark.step, seed->width));
  }
  keep_ranking(p, line, ranking, hits);
}

// One work-item.
__kernel void spot(Setup p, Bytes bytes, Bytes dark, Hits hits,
                   __global struct Reading* restrict readings) {
  const Picture picture = {bytes, dark};
  Choice choice = no_choice();
  Sighting mark = {false};
  for (int turn = 0; turn < 2; ++turn) {
    mark = best_mark(p, hits, mark);
    consider(p, &choice, in_lanes(sight_spot(p, picture, mark)), place_of(p, 0, 1));
  }
  readings[0] = sole_reading(choice);
}
