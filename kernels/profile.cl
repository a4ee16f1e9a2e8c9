// The light across a stripe on each lane's line: its samples, a rough centre, and its moments.

// A line's samples about a stripe, in 8-bit levels.
typedef struct {
  LineFloats laser[2 * MOST_REACH + 1];  // The channel that the laser lights.
  LineFloats other[2 * MOST_REACH + 1];
  LineFloats mixed[2 * MOST_REACH + 1];  // The mix of the two in which the stripe stands out most.
} Profile;

// The mean of the two samples at each end of one channel of a profile.
typedef struct {
  LineFloats before;
  LineFloats after;
} Flanks;

INLINE Flanks flanks_in(const LineFloats* samples, int count) {
  return (Flanks){(samples[0] + samples[1]) / 2, (samples[count - 2] + samples[count - 1]) / 2};
}

// Reads `count` samples of the lit frame, from the steps `origin`.
INLINE void read_profile(Setup p, Picture picture, LineInts lines, LineInts origin, int count,
                         Profile* profile) {
#if !WIDE
#pragma unroll 8
#endif
  for (int i = 0; i < count; ++i) {
    const Colours seen = seen_colours(p, picture, lines, origin + i);
    profile->laser[i] = weigh_colours(seen, sixteenths(p->laser_weight));
    profile->other[i] = weigh_colours(seen, sixteenths(p->other_weight));
  }
}

// The dark frame is interpolated between its steps, since a whole step of error would move centres.
INLINE void subtract_dark(Setup p, Picture picture, DarkPlace offset, LineInts lines,
                          LineInts origin, int count, Profile* profile) {
  const float4 laser_weights = sixteenths(p->laser_weight) * dark_gain(p);
  const float4 other_weights = sixteenths(p->other_weight) * dark_gain(p);
  LineFloats last_laser = 0;
  LineFloats last_other = 0;
  for (int i = 0; i <= count; ++i) {
    const Colours dark = rgb_of(
        &p->dark_pixels, dark_samples(p, picture, lines + offset.line, origin + offset.step + i));
    const LineFloats laser = weigh_colours(dark, laser_weights);
    const LineFloats other = weigh_colours(dark, other_weights);
    if (i > 0) {
      profile->laser[i - 1] -= last_laser + (laser - last_laser) * offset.beyond;
      profile->other[i - 1] -= last_other + (other - last_other) * offset.beyond;
    }
    last_laser = laser;
    last_other = other;
  }
}

// Subtracts the straight line that joins the flanks, and returns how much that line rises.
INLINE LineFloats level_out(LineFloats* samples, int count) {
  const Flanks flanks = flanks_in(samples, count);
  const LineFloats slope = (flanks.after - flanks.before) * (1.0f / (count - 2));
  for (int i = 0; i < count; ++i) samples[i] -= flanks.before + slope * (i - 0.5f);
  return flanks.after - flanks.before;
}

// Filters forwards and then backwards, which moves no centre. `own` is the weight of each sample
// against the one before.
static void blur(LineFloats* samples, int count, float own) {
  for (int i = 1; i < count; ++i) samples[i] = own * samples[i] + (1 - own) * samples[i - 1];
  for (int i = count - 2; i >= 0; --i) samples[i] = own * samples[i] + (1 - own) * samples[i + 1];
}

// The highest sample of a profile's mixed channel.
typedef struct {
  LineInts place;
  LineFloats height;
  LineFloats smoothed;  // The mean of it and its neighbours, or 0 if there is no ridge.
  LineFloats laser;
  LineFloats other;
} Top;

INLINE Top top_between(const Profile* profile, int first, int last) {
  const LineFloats* mixed = profile->mixed;
  Top top = {(LineInts)first};
  for (int i = first; i <= last; ++i) {
    const LineFloats here = (mixed[i - 1] + 2 * mixed[i] + mixed[i + 1]) / 4;
    const Mask higher = here > top.smoothed;
    top = (Top){higher ? (LineInts)i : top.place, higher ? mixed[i] : top.height,
                max(here, top.smoothed), higher ? profile->laser[i] : top.laser,
                higher ? profile->other[i] : top.other};
  }
  return top;
}

// Where `samples` fall to `level` as one goes from `top` towards `end`, or `end` if they do not.
// This looks from `end` inwards as far as `last`, so that all lanes run the same loop.
INLINE LineFloats level_crossing(const LineFloats* samples, LineInts top, int end, int inwards,
                                 int last, LineFloats level) {
  LineFloats place = end;
  LineFloats outer = level;
  LineFloats inner = level + 1;
  for (int i = end; i != last; i += inwards) {
    const Mask below = (top - i) * inwards > 0 && samples[i] <= level;
    place = below ? (LineFloats)i : place;
    outer = below ? samples[i] : outer;
    inner = below ? samples[i + inwards] : inner;
  }
  return place + (float)inwards * min((level - outer) / max(inner - outer, 1e-3f), 1.0f);
}

// A ridge on one line. Its centre is halfway between its half-height points.
typedef struct {
  Top top;
  LineFloats centre;  // In samples.
  LineFloats width;
} RoughRidge;

// The profile must be levelled, and have `reach` samples to each side of where a stripe of about
// `width` is expected. An edge under it changes the laser's channel `edge_ratio` times as much as
// the other.
INLINE RoughRidge rough_ridge(Profile* profile, int reach, float width, float whiteness,
                              LineFloats edge_ratio) {
  const int count = 2 * reach + 1;
  for (int i = 0; i < count; ++i) {
    const LineFloats laser = profile->laser[i];
    const LineFloats other = profile->other[i];
    // On the dark side of an edge, a faint stripe is a ridge only in the mix that cancels the edge.
    profile->mixed[i] =
        max((1 - fabs(whiteness)) * laser + whiteness * other, (laser - edge_ratio * other) / 2);
  }
  const float own = width > speckled_px ? (speckled_px + 1) / (width + 4) : 1;
  if (own < 1) blur(profile->mixed, count, own);
  const int leeway = min((int)(width / 2 + 1), reach - 1);
  const Top top = top_between(profile, reach - leeway, reach + leeway);
  const LineFloats level = max(top.height, top.smoothed) / 2;
  const LineFloats first = level_crossing(profile->mixed, top.place, 0, 1, reach + leeway, level);
  const LineFloats last =
      level_crossing(profile->mixed, top.place, count - 1, -1, reach - leeway, level);
  // The squared width of a Gaussian is 5.55 times its variance, to which the blur has added.
  const float widening = 5.55f * 2 * (1 - own) / (own * own);
  const LineFloats squared = (last - first) * (last - first);
  return (RoughRidge){top, (first + last) / 2, sqrt(max(squared - widening, squared / 2))};
}

// Where in a levelled profile the laser's own colour is. White light beside the stripe, such as a
// band of sunlight, moves the rough centre but not this.
typedef struct {
  LineFloats centre;  // In samples.
  LineFloats height;
} TintRidge;

// The centroid of the squared tint. Without any tint it is `otherwise`.
INLINE TintRidge tint_ridge(const Profile* profile, int count, LineFloats otherwise) {
  LineFloats moment = 0;
  LineFloats mass = 1;
  LineFloats height = 0;
  for (int i = 0; i < count; ++i) {
    const LineFloats tint = max(profile->laser[i] - profile->other[i], 0.0f);
    moment += tint * tint * ((float)i - otherwise);
    mass += tint * tint;
    height = max(tint, height);
  }
  return (TintRidge){otherwise + moment / mass, height};
}

// A levelled profile's projections onto Chebyshev polynomials, from degree 0. They describe a
// stripe of any width by the same few numbers. Those of odd degree are zero for a symmetric stripe.
typedef struct {
  LinePairs by_degree[PROFILE_MOMENTS];  // Of the laser's channel and of the other one.
} Moments;

// A distance d from `centre` is mapped to x = d / sqrt(d² + scale²). So the polynomials in x
// resolve a third of `scale` at the stripe's core, and less on its flanks.
INLINE Moments moments_of(const Profile* profile, int count, LineFloats centre, float scale) {
  Moments moments = {0};
  for (int i = 0; i < count; ++i) {
    const LineFloats away = ((float)i - centre) * (1 / scale);
    const LineFloats shrink = rsqrt(1 + away * away);
    const LineFloats x = away * shrink;
    // Each sample is weighted by the length in x that it stands for.
    LinePairs terms[PROFILE_MOMENTS];
    terms[0].even = profile->laser[i];
    terms[0].odd = profile->other[i];
    terms[0] *= TWICE(shrink * shrink * shrink * (1 / scale));
    terms[1] = TWICE(x) * terms[0];
    // The recurrence goes two degrees at a time, so that even and odd ones do not wait for each
    // other.
    const LinePairs factor = TWICE(4 * x * x - 2);
    terms[2] = factor / 2 * terms[0];
    terms[3] = factor * terms[1] - terms[1];
#pragma unroll
    for (int degree = 4; degree < PROFILE_MOMENTS; ++degree)
      terms[degree] = factor * terms[degree - 2] - terms[degree - 4];
#pragma unroll
    for (int degree = 0; degree < PROFILE_MOMENTS; ++degree)
      moments.by_degree[degree] += terms[degree];
  }
  return moments;
}
