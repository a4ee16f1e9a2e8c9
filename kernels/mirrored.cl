// Runs the layers of the two networks that find centres, for a line in each lane.
//
// When a profile is mirrored, its `even` values stay the same and its `odd` values change their
// sign. Each layer keeps that property, so a mirrored stripe gets the mirrored centre, and a
// symmetric stripe is not moved at all.

// So many pairs of sums fit into the registers.
#if WIDE && !defined(__AVX512F__)
enum { PAIRS_AT_ONCE = 4 };
#else
enum { PAIRS_AT_ONCE = 12 };
#endif

// `weights` has a row of `units` for each input, and then a row of biases if it is `biased`. The
// number of units is even.
INLINE void weighted_sums(Weights weights, const LineFloats* in, int inputs, LineFloats* out,
                          int units, bool biased) {
  __global const float2* pairs = (__global const float2*)weights;
  const int row = units / 2;
  // The loops have constant bounds, or a compiler would keep the sums in memory.
#define FOR_PAIRS(n) _Pragma("unroll") for (int n = 0; n < PAIRS_AT_ONCE; ++n) if (first + n < row)
  for (int first = 0; first < row; first += PAIRS_AT_ONCE) {
    LinePairs sums[PAIRS_AT_ONCE];
    FOR_PAIRS(n) sums[n] = biased ? ON_ALL_LINES(pairs[inputs * row + first + n]) : 0;
    for (int i = 0; i < inputs; ++i) {
      const LinePairs input = TWICE(in[i]);
      FOR_PAIRS(n) sums[n] += input * ON_ALL_LINES(pairs[i * row + first + n]);
    }
    FOR_PAIRS(n) {
      out[2 * (first + n)] = sums[n].even;
      out[2 * (first + n) + 1] = sums[n].odd;
    }
  }
#undef FOR_PAIRS
}

// The even outputs and then the odd ones, from the even inputs and then the odd ones.
INLINE void linear_layer(Weights weights, const LineFloats* in, int evens, int odds,
                         LineFloats* out, int even_units, int odd_units) {
  weighted_sums(weights, in, evens, out, even_units, true);
  weighted_sums(weights + (evens + 1) * even_units, in + evens, odds, out + even_units, odd_units,
                false);
}

// Each of `units` rectifiers is applied to the profile and to its mirror image. The sum of the two
// results is even, and their difference is odd.
INLINE void mirrored_layer(Weights weights, const LineFloats* in, int evens, int odds,
                           LineFloats* out, int units) {
  linear_layer(weights, in, evens, odds, out, units, units);
  for (int n = 0; n < units; ++n) {
    const LineFloats straight = max(out[n] + out[units + n], 0.0f);
    const LineFloats mirrored = max(out[n] - out[units + n], 0.0f);
    out[n] = straight + mirrored;
    out[units + n] = straight - mirrored;
  }
}

// These two stand in for the logistic and the exponential function, which cost more.
INLINE LineFloats share_of(LineFloats value) {
  return 0.5f + 0.5f * value * rsqrt(value * value + 1);
}
INLINE LineFloats positive_of(LineFloats value) {
  const LineFloats grown = 1 + fabs(value) + value * value / 2;
  return value > 0 ? grown : 1 / grown;
}
