// The layers of mirrored.cl in floating point, for GPUs and for CPUs without AVX2.
#if !USES_AVX2

typedef LineFloats LineActivations;  // One value for each line.
enum { PER_ACTIVATIONS = 1 };

INLINE void to_activations(const LineFloats* values, int count, int limit, LineActivations* out) {
#pragma unroll
  for (int i = 0; i < count; ++i) out[i] = limited(values[i], limit);
}

#if WIDE
// Units are computed in pairs, and this many pairs of sums fit into the registers.
#ifndef __AVX512F__
enum { PAIRS_AT_ONCE = 4 };
#else
enum { PAIRS_AT_ONCE = 12 };
#endif

INLINE void dense_layer(Weights weights, const LineActivations* in, int inputs, LineFloats* out,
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
#else
INLINE void dense_layer(Weights weights, const float* in, int inputs, float* out, int units,
                        bool biased) {
  // A GPU loads four weights as fast as one, if they are aligned.
  const int at_once = units % 4 == 0 ? 4 : 2;
#define WEIGHTS_AT(i)                                      \
  (at_once == 4 ? *(__global const float4*)(weights + (i)) \
                : (float4)(*(__global const float2*)(weights + (i)), 0, 0))
#define FOR_SUMS(n) \
  _Pragma("unroll") for (int n = 0; n < MAX_MIRRORED_UNITS / 4; ++n) if (n * at_once < units)
  float4 sums[MAX_MIRRORED_UNITS / 4];
  FOR_SUMS(n) sums[n] = biased ? WEIGHTS_AT(inputs * units + n * at_once) : 0;
  // Unrolled further, this would wait for its own instructions to be fetched.
#pragma unroll 4
  for (int i = 0; i < inputs; ++i) {
    FOR_SUMS(n) sums[n] += in[i] * WEIGHTS_AT(i * units + n * at_once);
  }
  FOR_SUMS(n) {
    vstore2(sums[n].lo, 0, out + n * at_once);
    if (at_once == 4) vstore2(sums[n].hi, 1, out + n * at_once);
  }
#undef FOR_SUMS
#undef WEIGHTS_AT
}
#endif

INLINE void mirrored_layer(Weights weights, MirroredLayer layer, const LineActivations* in,
                           LineActivations* out) {
  const int units = layer.units;
  dense_layer(weights, in, layer.evens, out, units, true);
  dense_layer(weights + (layer.evens + 1) * units, in + layer.evens, layer.odds, out + units, units,
              false);
#pragma unroll
  for (int n = 0; n < units; ++n) {
    const LineFloats straight = max(out[n] + out[units + n], 0.0f);
    const LineFloats mirrored = max(out[n] - out[units + n], 0.0f);
    out[n] = straight + mirrored;
    out[units + n] = straight - mirrored;
  }
}

#endif
