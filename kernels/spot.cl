// Finds a laser pointer's spot. The accepted seeds go in, and a single point for the whole frame
// comes out. `mark_spots` turns each seed into a hit; `spot` takes the two strongest separate hits,
// refines each to the centroid of its pixels, and chooses between them.

// Returns whether two hits are close enough to be on one spot, which can make seeds in adjacent
// strips.
static bool same_spot(ImagePoint a, ImagePoint b) {
  return distance(a.pixel, b.pixel) < STRIP_LINES + 2 * max(a.width, b.width);
}

// Returns the hit with the highest score that is not on the same spot as `excluded`.
static ImagePoint best_spot_hit(ParamsPtr p, Hits hits, ImagePoint excluded) {
  ImagePoint best = {false};
  for (int rank = 0; rank < LINE_HITS; ++rank) {
    for (int line = 0; line < p->lines; ++line) {
      if (HIT_FIELD(p, hits, rank, line, score) <= best.score) continue;
      const ImagePoint hit = hit_as_point(p, hits, rank, line);
      if (!(excluded.found && same_spot(hit, excluded))) best = hit;
    }
  }
  return best;
}

static float spot_brightness(ParamsPtr p, ShotPixels shot, int x, int y) {
  const int2 at = clamp_to_frame(p, (int2)(x, y));
  return mix_rgb(rgb_at(p, shot, at),
                 (channel_weights(p->laser_weight) + channel_weights(p->other_weight)) / 2);
}

// Moves a spot to the centroid of a square window around it, and sets its width to that of a disc
// with the same area at half height. Brightness counts above the mean of the window's rim. `found`
// is false if the window holds no spot.
static ImagePoint recentred(ParamsPtr p, ShotPixels shot, ImagePoint spot) {
  // The window reaches far enough to each side for its rim to lie outside the spot.
  const float reach_widths = 1.2f;
  const float reach_margin_px = 3;
  // The centroid ignores what is below this share of the height, which is mostly texture and noise.
  const float foot_share = 0.3f;
  const int reach = min((int)(reach_widths * spot.width + reach_margin_px), MAX_PROFILE_REACH);
  const int rim_pixels = 8 * reach;
  const int2 middle = (int2)(nearest_int(spot.pixel.x), nearest_int(spot.pixel.y));
  float rim = 0;
  float top = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float brightness = spot_brightness(p, shot, middle.x + x, middle.y + y);
      if (abs(x) == reach || abs(y) == reach) rim += brightness / rim_pixels;
      if (2 * abs(x) <= reach && 2 * abs(y) <= reach) top = max(top, brightness);
    }
  }
  float2 moment = 0;
  float mass = 0;
  int area = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float share =
          (spot_brightness(p, shot, middle.x + x, middle.y + y) - rim) / (top - rim);
      const float weight = max(share - foot_share, 0.0f);
      moment += weight * (float2)(x, y);
      mass += weight;
      area += share > 0.5f;
    }
  }
  if (!(top > rim && mass > 0)) return (ImagePoint){false};
  spot.pixel = convert_float2(middle) + moment / mass;
  spot.width = 2 * sqrt(area / M_PI_F);
  return spot;
}

// Returns the standard deviation of a spot's centre, given that of its centre on a single line. The
// constants are fitted to rendered scenes, so that about 95% of errors lie within two sigmas.
static float spot_sigma(ParamsPtr p, float line_sigma, float width) {
  // The noise is this share of one line's, and falls with the root of the number of lines.
  const float noise_share = 0.42f;
  // A colour sensor samples red and blue only on every other row, which pulls a small spot towards
  // those rows. The error is 0 for a spot of mosaic_width_px, and grows to mosaic_sigma_px for one
  // that is mosaic_ramp_px narrower.
  const float mosaic_sigma_px = 0.04f;
  const float mosaic_width_px = 9;
  const float mosaic_ramp_px = 4;
  const float noise = noise_share * line_sigma;
  const float smallness = min(max((mosaic_width_px - width) / mosaic_ramp_px, 0.0f), 1.0f);
  const float mosaic = (p->gate.mono ? 0 : CHANNEL_WEIGHT_SUM - p->laser_weight[1]) *
                       (mosaic_sigma_px / CHANNEL_WEIGHT_SUM) * smallness;
  const float compression_sigma =
      !p->gate.mono && p->pixels.channel[1].x_shift ? subsampled_sigma_px : 0;
  return sqrt(noise * noise / max(width, 1.0f) + mosaic * mosaic +
              compression_sigma * compression_sigma);
}

// Returns the standard deviation of a spot's centre on a single line, from the sensor's noise and
// from speckle. Both grow with the root of the width.
static float spot_line_sigma(__global const struct Seed* seed) {
  const float noise_sigma_px = 0.5f;     // For a width of 1 px and a signal-to-noise ratio of 1.
  const float speckle_sigma_px = 0.04f;  // For a width of 1 px.
  const float noise = noise_sigma_px / max(seed->height / seed->noise, 1.0f);
  return sqrt(seed->width * (noise * noise + speckle_sigma_px * speckle_sigma_px));
}

// Refines a hit to the centre of its spot, and tests the spot against the user's limits on width.
static ImagePoint measure_spot(ParamsPtr p, ShotPixels shot, ImagePoint spot) {
  spot.sigma_px = spot_sigma(p, spot.sigma_px, spot.width);
  spot.crowded = false;
  // A hit may be at the spot's edge, so the window takes a few rounds to find its place and size.
  enum { RECENTRING_ROUNDS = 3 };
  for (int round = 0; round < RECENTRING_ROUNDS && spot.found; ++round)
    spot = recentred(p, shot, spot);
  spot.found &= spot.width >= p->width_min_px && spot.width <= p->width_max_px;
  return spot;
}

// Runs in place of locate(), with a lane for each line. It writes a hit on the line through the
// middle of each accepted seed.
__kernel void mark_spots(ParamsPtr p, Seeds seeds, SeedDecisions decisions,
                         __global float* restrict hits) {
  seeds += seeds_before(p);
  decisions += seeds_before(p);
  hits += hit_values_before(p);

  const int line = first_own_line();
  if (!has_hit_storage(p, line)) return;
  Ranking ranking = {NO_HIT, NO_HIT};
  for (int slots = accepted_slots(p, decisions, line); slots != 0; slots &= slots - 1) {
    const int i = seed_in_slot(line, lowest_bit(slots));
    __global const struct Seed* seed = seeds + i;
    const Hit hit = {.step = (LineFloats)seed->step,
                     .score = (LineFloats)(decisions[i].probability * seed->height),
                     .height = (LineFloats)seed->height,
                     .width = (LineFloats)seed->width,
                     .sigma = (LineFloats)spot_line_sigma(seed),
                     .clipped = (LineFloats)((float)seed->clipped),
                     .probability = (LineFloats)decisions[i].probability};
    insert_hit(p, &ranking, hit,
               line + LANE_INDICES == nearest_int(seed->line) &&
                   !matches_ranked_hit(&ranking, hit.step, seed->width));
  }
  store_ranking(p, line, ranking, hits);
}

// A single work-item writes the frame's point. It measures the second-best spot too, which may tie
// with the best one, or win if the best is out of range.
__kernel void spot(ParamsPtr p, Bytes bytes, Bytes dark, Hits hits,
                   __global struct OutputPoint* restrict points) {
  bytes += bytes_before(p);
  hits += hit_values_before(p);
  points += points_before(p);

  const ShotPixels shot = {bytes, dark};
  Choice choice = no_choice();
  ImagePoint hit = {false};
  for (int candidate = 0; candidate < 2; ++candidate) {
    hit = best_spot_hit(p, hits, hit);
    consider_candidate(p, &choice, broadcast_point(measure_spot(p, shot, hit)),
                       position_of(p, 0, 1));
  }
  store_choice(p, &choice, 0, 1, points);
}
