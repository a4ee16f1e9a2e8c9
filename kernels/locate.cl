// Finds, on every line, the centre of each believed stripe nearby to a fraction of a pixel.

typedef __global const struct Chain* restrict Chains;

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

// Measures the ridge that a seed expects at `expected` on one line. Its step is NO_STEP without
// one.
static Crossing measure_line(Setup p, Picture picture, int line, float expected, struct Seed seed) {
  const Crossing nothing = {NO_STEP};
  const int reach = min((int)(1.2f * seed.width + 3), MOST_REACH);
  const int count = 2 * reach + 1;
  const int origin = min(max(nearest_int(expected), 0), p->steps - 1) - reach;
  const float4 laser = sixteenths(p->laser_weight);
  const float4 other = sixteenths(p->other_weight);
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

  Crossing found = {origin + bell_centre(relief, count, (first + last) / 2,
                                         1.3f * max(last - first, min(seed.width, 3.0f)))};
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
  // Where colour is subsampled it bleeds past a stripe's end, and there it darkens the other
  // channel.
  const bool tinted = p->gate.mono || found.hit.clipped || seed.clipped ||
                      (weigh(added, laser - other) > least_tint_share * seed.tint - seed.noise &&
                       weigh(added, other) > -0.25f * weigh(added, laser) - 1.5f * seed.noise);
  return tinted && relief[top] > least_height_share * seed.height ? found : nothing;
}

static bool outranks(Setup p, Crossing a, Crossing b) {
  if (b.step == NO_STEP) return true;
  if (p->peak == PEAK_BEST || p->dot) return a.hit.score > b.hit.score;
  return (a.step - b.step) * p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1) > 0;
}

// A work-item for each line, and for the padding to both sides.
__kernel void locate(Setup p, Bytes bytes, __global const uint* restrict background, Seeds seeds,
                     Chains chains, __global float* restrict steps,
                     __global struct Hit* restrict hits) {
  const int line = (int)get_global_id(0) - NEIGHBOUR_LINES;
  if (line >= p->lines + NEIGHBOUR_LINES) return;
  const Picture picture = {bytes, background};
  Crossing best = {NO_STEP};
  Crossing second = {NO_STEP};
  const bool wanted =
      p->by_rows ? line >= p->roi.y0 && line <= p->roi.y1 : line >= p->roi.x0 && line <= p->roi.x1;

  // A stripe may end a line or two into a strip, too few to be seen there: so the strips to both
  // sides lend their seeds.
  for (int turn = 0; wanted && turn < 3; ++turn) {
    const int strip = line / STRIP_LINES + (turn == 2 ? -1 : turn);
    if (strip < 0 || strip >= p->strips) continue;
    for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
      if (chains[i].score <= 0) continue;
      const struct Chain chain = chains[i];
      struct Seed seed = seeds[i];
      if (turn > 0) {
        seed.height *= lent_seed_demand;
        seed.tint *= lent_seed_demand;
      }

      const float expected =
          seed.step + chain.slope * (line - strip * STRIP_LINES - (STRIP_LINES - 1) / 2.0f);
      const float same = 1.5f + seed.width / 4;
      if (fabs(expected - best.step) < same || fabs(expected - second.step) < same) continue;
      Crossing found = measure_line(p, picture, line, expected, seed);
      if (found.step == NO_STEP || fabs(found.step - best.step) < same ||
          fabs(found.step - second.step) < same)
        continue;
      found.hit.score = sqrt(chain.score) * found.hit.height * (turn == 0 ? 1 : 0.8f);
      found.hit.slope = chain.slope;
      found.hit.chain_strips = chain.strips;
      if (outranks(p, found, best)) {
        second = best;
        best = found;
      } else if (outranks(p, found, second)) {
        second = found;
      }
    }
  }
  steps[hit_index(p, 0, line)] = best.step;
  steps[hit_index(p, 1, line)] = second.step;
  hits[hit_index(p, 0, line)] = best.hit;
  hits[hit_index(p, 1, line)] = second.hit;
}
