// Evaluates the layers of the line network and the smoothing network, with a line in each lane. The
// layers are equivariant to mirroring the stripe's profile: `even` values stay the same, and `odd`
// values change their sign. So a mirrored stripe gets the mirrored centre, and a symmetric stripe's
// centre is not moved at all.

// Units are computed in pairs, and this many pairs of sums fit into the registers.
#if WIDE && !defined(__AVX512F__)
enum { PAIRS_AT_ONCE = 4 };
#else
enum { PAIRS_AT_ONCE = 12 };
#endif

// Computes a fully connected layer without an activation. `weights` has a row of `units` values for
// each input, followed by a row of biases if the layer is `biased`. `units` must be a multiple
// of 2.
INLINE void dense_layer(Weights weights, const LineFloats* in, int inputs, LineFloats* out,
                        int units, bool biased) {
  __global const float2* pairs = (__global const float2*)weights;
  const int pair_count = units / 2;
  // These loops have constant bounds, because a compiler would otherwise keep the sums in memory.
#define FOR_PAIRS(n) \
  _Pragma("unroll") for (int n = 0; n < PAIRS_AT_ONCE; ++n) if (first + n < pair_count)
  for (int first = 0; first < pair_count; first += PAIRS_AT_ONCE) {
    LinePairs sums[PAIRS_AT_ONCE];
    FOR_PAIRS(n) sums[n] = biased ? BROADCAST_PAIR(pairs[inputs * pair_count + first + n]) : 0;
    for (int i = 0; i < inputs; ++i) {
      const LinePairs input = DUPLICATE_LANES(in[i]);
      FOR_PAIRS(n) sums[n] += input * BROADCAST_PAIR(pairs[i * pair_count + first + n]);
    }
    FOR_PAIRS(n) {
      out[2 * (first + n)] = sums[n].even;
      out[2 * (first + n) + 1] = sums[n].odd;
    }
  }
#undef FOR_PAIRS
}

// Computes even units from the even inputs, and odd units from the odd inputs. Both `in` and `out`
// hold the even values first. Odd units have no bias, since a bias would not change its sign.
INLINE void linear_layer(Weights weights, const LineFloats* in, int evens, int odds,
                         LineFloats* out, int even_units, int odd_units) {
  dense_layer(weights, in, evens, out, even_units, true);
  dense_layer(weights + (evens + 1) * even_units, in + evens, odds, out + even_units, odd_units,
              false);
}

// Computes a layer of rectified linear units that keeps the symmetry. Each unit is evaluated for
// the profile and for its mirror image. The sum of the two results is an even output, and their
// difference is an odd output, so `out` gets 2 * `units` values.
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

// These two have the shapes of the logistic and the exponential function, but cost less. They are
// not approximations that could be swapped for those: the networks are trained with them.
INLINE LineFloats fast_sigmoid(LineFloats value) {
  return 0.5f + 0.5f * value * rsqrt(value * value + 1);
}
INLINE LineFloats fast_exp(LineFloats value) {
  const LineFloats grown = 1 + fabs(value) + value * value / 2;
  return value > 0 ? grown : 1 / grown;
}
