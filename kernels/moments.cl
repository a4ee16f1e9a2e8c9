// Sums up the shape of a profile for the line network. The two channels go in, less their
// baselines, and their projections onto the Chebyshev polynomials come out. These moments describe
// a stripe of any width by the same few numbers, and those of odd degree are zero for a symmetric
// stripe.
//
// A distance d from the rough centre is mapped to x = d / sqrt(d² + scale²), which lies between -1
// and 1. The polynomials in x then resolve about a third of `scale` at the stripe's core, and are
// coarser on its flanks.

// The projections of one channel of a profile onto ten polynomials, from degree 0.
typedef struct {
  LineFloats by_degree[PROFILE_MOMENTS];
} Moments;
STATIC_ASSERT(ten_degrees_are_written_out, PROFILE_MOMENTS == 10);

// Adds `value` times each power of x. Splitting the powers into two factors makes it one
// multiplication for each.
INLINE void add_to_powers(Moments* sums, LineFloats value, LineFloats x) {
  LineFloats* m = sums->by_degree;
  const LineFloats x2 = x * x;
  const LineFloats x3 = x2 * x;
  const LineFloats by_x3 = value * x3;
  const LineFloats by_x6 = by_x3 * x3;
  m[0] += value;
  m[1] += value * x;
  m[2] += value * x2;
  m[3] += by_x3;
  m[4] += by_x3 * x;
  m[5] += by_x3 * x2;
  m[6] += by_x6;
  m[7] += by_x6 * x;
  m[8] += by_x6 * x2;
  m[9] += by_x6 * x3;
}

// Turns the projections onto the powers of x into those onto the Chebyshev polynomials.
INLINE Moments to_chebyshev(const Moments* powers) {
  const LineFloats* m = powers->by_degree;
  return (Moments){{m[0], m[1], 2 * m[2] - m[0], 4 * m[3] - 3 * m[1], 8 * (m[4] - m[2]) + m[0],
                    16 * m[5] - 20 * m[3] + 5 * m[1], 32 * m[6] - 48 * m[4] + 18 * m[2] - m[0],
                    64 * m[7] - 112 * m[5] + 56 * m[3] - 7 * m[1],
                    128 * m[8] - 256 * m[6] + 160 * m[4] - 32 * m[2] + m[0],
                    256 * m[9] - 576 * m[7] + 432 * m[5] - 120 * m[3] + 9 * m[1]}};
}

// Returns the x of a sample that is `away` from the centre, and weights the sample by dx/dd, the
// length in x that it covers.
INLINE LineFloats weight_sample(ProfileSample* sample, LineFloats away, float scale) {
  const LineFloats shrink = estimated_rsqrt(away * away + scale * scale);
  const LineFloats x = away * shrink;
  const LineFloats weight = shrink - shrink * (x * x);
  sample->laser *= weight;
  sample->other *= weight;
  return x;
}

#if WIDE
// Sums one channel of a profile whose samples have been weighted, and whose mixed channel holds x.
// If this were inlined, the compiler would spill some of the sums.
OUTLINED void sum_moments(const ProfileSample* profile, int count, bool of_laser,
                          Moments* restrict moments) {
  Moments sums = {0};
  ROLLED_ON_CPU
  for (int i = 0; i < count; ++i)
    add_to_powers(&sums, *(of_laser ? &profile[i].laser : &profile[i].other), profile[i].mixed);
  *moments = to_chebyshev(&sums);
}
#endif

// Computes the moments of both channels, which are the same in `mono`. It may overwrite the
// profile.
INLINE void moments_of(ProfileSample* profile, int count, LineFloats centre, float scale, bool mono,
                       Moments* laser, Moments* other) {
  LineFloats away = -centre;
#if WIDE
  // A CPU has registers for the sums of only one channel, so it takes a pass for each.
  ROLLED_ON_CPU
  for (int i = 0; i < count; ++i, away += 1)
    profile[i].mixed = weight_sample(profile + i, away, scale);
  sum_moments(profile, count, true, laser);
  if (mono) {
    *other = *laser;
  } else {
    sum_moments(profile, count, false, other);
  }
#else
  Moments laser_sums = {0};
  Moments other_sums = {0};
  for (int i = 0; i < count; ++i, away += 1) {
    ProfileSample sample = profile[i];
    const LineFloats x = weight_sample(&sample, away, scale);
    add_to_powers(&laser_sums, sample.laser, x);
    add_to_powers(&other_sums, sample.other, x);
  }
  *laser = to_chebyshev(&laser_sums);
  *other = to_chebyshev(&other_sums);
#endif
}
