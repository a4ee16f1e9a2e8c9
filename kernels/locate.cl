// Finds, on every line, the centre of each believed stripe nearby to a fraction of a pixel.

#if WIDE
typedef __global const struct Chain* restrict NearChains;
#else
typedef __local const struct Chain* NearChains;
#endif

// The step of a hit that is not there: far from any that is.
#define NO_STEP -1.0e4f

// Hits are stored by rank, then line, with room for the neighbours of the outermost lines.
static int hit_index(Setup p, int rank, int line) {
  return rank * (p->lines + 2 * NEIGHBOUR_LINES) + NEIGHBOUR_LINES + line;
}

typedef struct {
  float step;
  struct Hit hit;
} Crossing;

// Where `relief` falls to `level`, going from `top` in `direction` and no farther than `end`.
static float level_crossing(const float* relief, int top, int direction, int end, float level) {
  int i = top;
  while (i != end && relief[i + direction] > level) i += direction;
  if (i == end) return i;
  return i + direction * (relief[i] - level) / (relief[i] - relief[i + direction]);
}

// The centroid under a bell that is centred on the answer. That weighs each sample by what it can
// tell, and no level error in the background moves it.
static float bell_centre(const float* relief, int count, float guess, float radius) {
  const float inverse = 1 / radius;
  float pull = 0;
  float stiffness = 0;
  const int first = max((int)(guess - radius + 1), 0);
  const int last = min((int)(guess + radius), count - 1);
  float x = (first - guess) * inverse;
  for (int i = first; i <= last; ++i, x += inverse) {
    const float bell = 1 - x * x;
    pull += relief[i] * x * bell * bell;
    stiffness += relief[i] * bell * (1 - 5 * x * x);
  }
  return stiffness > 0 ? guess + min(max(radius * pull / stiffness, -1.0f), 1.0f) : guess;
}

// Fills `profile` with `count` weighted brightnesses from step `origin`, up to a constant. The
// weights are carried over to the samples as they are stored, which spares converting each pixel.
static void read_profile(Setup p, Picture picture, int line, int origin, int count, float4 weights,
                         float* profile) {
  const float4 w =
      (float4)(weigh(colour_column(p, 0), weights), weigh(colour_column(p, 1), weights),
               weigh(colour_column(p, 2), weights), 0);
  __global const uchar* start[3];
  int pitch[3];
  int shift[3];
  for (int c = 0; c < 3; ++c) {
    __constant struct Channel* channel = &p->pixels.channel[c];
    start[c] = picture.bytes + address(p, c, pixel_of(p, line, 0));
    pitch[c] = p->by_rows ? channel->pitch : channel->stride;
    shift[c] = p->by_rows ? channel->x_shift : channel->y_shift;
  }
#if !WIDE
#pragma unroll 8
#endif
  for (int i = 0; i < count; ++i) {
    const int step = min(max(origin + i, 0), p->steps - 1);
    profile[i] = w.x * start[0][step * pitch[0]] + w.y * start[1][(step >> shift[1]) * pitch[1]] +
                 w.z * start[2][(step >> shift[2]) * pitch[2]];
  }
  for (int i = 0; p->has_background && i < count; ++i) {
    const int2 at = pixel_of(p, line, min(max(origin + i, 0), p->steps - 1));
    profile[i] -= weigh(unpack_cell(picture.background[at.y * p->pixels.width + at.x]), weights);
  }
}

// Whether the light that a line shows on a seed's ridge can be the laser's. `level` is the laser's
// channel as the camera saw it.
static bool is_laser_light(Setup p, struct Seed seed, float4 added, float level) {
  if (p->gate.mono || level >= CLIPPED_LEVEL) return true;
  const float laser = weigh(added, sixteenths(p->laser_weight));
  const float other = weigh(added, sixteenths(p->other_weight));
  if (level < GLARE_LEVEL && laser < least_laser_share * other - seed.noise) return false;
  // Where colour is subsampled it bleeds past a stripe's end, and there it darkens the other
  // channel.
  return seed.clipped || (laser - other > least_tint_share * seed.tint - seed.noise &&
                          other > -0.25f * laser - 1.5f * seed.noise);
}

// Measures the ridge that a seed expects at `expected` on one line. Its step is NO_STEP without
// one.
static Crossing measure_line(Setup p, Picture picture, int line, float expected, struct Seed seed) {
  const Crossing nothing = {NO_STEP};
  const int reach = min((int)(1.2f * seed.width + 3), MOST_REACH);
  const int count = 2 * reach + 1;
  const int origin = min(max(nearest_int(expected), 0), p->steps - 1) - reach;
  const float4 laser = sixteenths(p->laser_weight);
  const float4 weights = shape_weights(p, seed);
  float relief[2 * MOST_REACH + 1];
  read_profile(p, picture, line, origin, count, weights, relief);
  const float before = (relief[0] + relief[1]) / 2;
  const float slope = ((relief[count - 2] + relief[count - 1]) / 2 - before) / (count - 2);
  for (int i = 0; i < count; ++i) relief[i] -= before + slope * (i - 0.5f);

  const int leeway = min((int)(seed.width / 2 + 1), reach - 1);
  int top = reach;
  float smoothed = 0;
  for (int i = reach - leeway; i <= reach + leeway; ++i) {
    const float here = relief[i - 1] + 2 * relief[i] + relief[i + 1];
    top = here > smoothed ? i : top;
    smoothed = max(here, smoothed);
  }
  const float level = max(relief[top], smoothed / 4) / 2;
  if (smoothed <= 0 || relief[top] <= level) return nothing;
  const float first = level_crossing(relief, top, -1, 0, level);
  const float last = level_crossing(relief, top, 1, count - 1, level);
  if (first <= 0 || last >= count - 1) return nothing;

  const float middle = (first + last) / 2;
  const float centre =
      bell_centre(relief, count, middle, 1.3f * max(last - first, min(seed.width, 3.0f)));
  Crossing found = {origin + centre, {.skew = centre - middle}};
  const int2 brightest = pixel_of(p, line, min(max(origin + top, 0), p->steps - 1));
  const float4 seen = seen_at(p, picture.bytes, brightest);
  const float4 ends = rgb_at(p, picture, pixel_of(p, line, max(origin, 0))) +
                      rgb_at(p, picture, pixel_of(p, line, min(origin + count, p->steps) - 1));
  const float4 added = less_background(p, picture, brightest, seen) - ends / 2;
  found.hit.height = max(weigh(added, laser), weigh(added, weights));
  found.hit.width = last - first;
  found.hit.clipped = weigh(seen, laser) >= CLIPPED_LEVEL;
  found.hit.lean = min(fabs(slope) * found.hit.width / relief[top], 1.0f);
  found.hit.clarity = relief[top] / seed.noise;
  // Besides the sensor's noise there is speckle, which grows with the stripe.
  const float from_noise = 0.5f * sqrt(found.hit.width) / max(found.hit.clarity, 1.0f);
  found.hit.sigma = in_quadrature(from_noise, 0.04f * sqrt(found.hit.width));
  const bool shown = relief[top] > least_height_share * seed.height &&
                     is_laser_light(p, seed, added, weigh(seen, laser));
  return shown ? found : nothing;
}

static bool outranks(Setup p, Crossing a, Crossing b) {
  if (b.step == NO_STEP) return true;
  if (p->peak == PEAK_BEST || p->dot) return a.hit.score > b.hit.score;
  return (a.step - b.step) * p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1) > 0;
}

// The best two crossings of a line so far.
typedef struct {
  Crossing best;
  Crossing second;
} Ranking;

static bool is_known(const Ranking* ranking, float step, float width) {
  return min(fabs(step - ranking->best.step), fabs(step - ranking->second.step)) < 1.5f + width / 4;
}

// A stripe may end a line or two into a strip, too few to be seen there. So after the seeds of its
// own strip, a line tries those of the next and of the one before.
static int seed_in_turn(int line, int turn) {
  const int away = turn / STRIP_SEEDS;
  return (line / STRIP_LINES + (away == 2 ? -1 : away)) * STRIP_SEEDS + turn % STRIP_SEEDS;
}

static float expected_step(float seed_step, float slope, int seed, int line) {
  return seed_step + slope * (line - seed / STRIP_SEEDS * STRIP_LINES - (STRIP_LINES - 1) / 2.0f);
}

// `chains[0]` is the chain of seed `first_chain`.
static void locate_line(Setup p, Picture picture, Seeds seeds, NearChains chains, int first_chain,
                        int line, __global float* steps, __global struct Hit* hits) {
  if (line >= p->lines + NEIGHBOUR_LINES) return;
  Ranking ranking = {{NO_STEP}, {NO_STEP}};
  const bool wanted =
      p->by_rows ? line >= p->roi.y0 && line <= p->roi.y1 : line >= p->roi.x0 && line <= p->roi.x1;
  for (int turn = 0; wanted; ++turn) {
    // A loop of its own, so that a GPU's work-items all reach the costly part together.
    for (; turn < 3 * STRIP_SEEDS; ++turn) {
      const int i = seed_in_turn(line, turn);
      if (i < 0 || i >= p->strips * STRIP_SEEDS || chains[i - first_chain].score <= 0) continue;
      if (!is_known(&ranking, expected_step(seeds[i].step, chains[i - first_chain].slope, i, line),
                    seeds[i].width))
        break;
    }
    if (turn == 3 * STRIP_SEEDS) break;

    const int i = seed_in_turn(line, turn);
    const bool lent = turn >= STRIP_SEEDS;
    const struct Chain chain = chains[i - first_chain];
    struct Seed seed = seeds[i];
    seed.height *= lent ? lent_seed_demand : 1;
    seed.tint *= lent ? lent_seed_demand : 1;
    Crossing found =
        measure_line(p, picture, line, expected_step(seed.step, chain.slope, i, line), seed);
    if (found.step == NO_STEP || is_known(&ranking, found.step, seed.width)) continue;
    found.hit.score = sqrt(chain.score) * found.hit.height * (lent ? 0.8f : 1);
    found.hit.slope = chain.slope;
    found.hit.chain_strips = chain.strips;
    if (outranks(p, found, ranking.best)) {
      ranking = (Ranking){found, ranking.best};
    } else if (outranks(p, found, ranking.second)) {
      ranking.second = found;
    }
  }
  steps[hit_index(p, 0, line)] = ranking.best.step;
  steps[hit_index(p, 1, line)] = ranking.second.step;
  hits[hit_index(p, 0, line)] = ranking.best.hit;
  hits[hit_index(p, 1, line)] = ranking.second.hit;
}

#if WIDE
// A work-item for each line, and for the padding to both sides.
__kernel void locate(Setup p, Bytes bytes, __global const uint* restrict background, Seeds seeds,
                     NearChains chains, __global float* restrict steps,
                     __global struct Hit* restrict hits) {
  locate_line(p, (Picture){bytes, background}, seeds, chains, 0,
              (int)get_global_id(0) - NEIGHBOUR_LINES, steps, hits);
}
#endif
