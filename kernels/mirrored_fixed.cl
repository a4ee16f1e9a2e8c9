// The layers of mirrored.cl in 16-bit fixed point (fixed_point.cl), for x86 processors with AVX2.
// Each lane is a line, so a pair of weights is broadcast to all lanes. Other processors use
// mirrored_float.cl.
#if USES_AVX2

typedef int8 LineActivations;  // Two values for each line, as a pair.
enum { PER_ACTIVATIONS = 2 };

// Values that are limited to plus or minus `limit`, a power of two, are stored times this.
INLINE int fixed_scale(int limit) { return -SHRT_MIN / limit; }

INLINE void to_activations(const LineFloats* values, int count, int limit, LineActivations* out) {
#pragma unroll
  for (int i = 0; i < count; i += 2)
    out[i / 2] = to_pairs(values[i], values[i + 1], fixed_scale(limit));
}

enum { UNITS_AT_ONCE = 12 };  // This many sums fit into the registers.
// These loops have constant bounds, because a compiler would otherwise keep the sums in memory.
#define FOR_SUMS(n, count) \
  _Pragma("unroll") for (int n = 0; n < UNITS_AT_ONCE; ++n) if (n < (count))

INLINE void dense_layer(Weights weights, const LineActivations* in, int inputs, LineFloats* out,
                        int units, bool biased) {
  const float sum_unit = 1.0f / (fixed_scale(HIDDEN_LIMIT) * WEIGHT_SCALE);
  const int count = units > UNITS_AT_ONCE ? units / 2 : units;
#pragma unroll
  for (int first = 0; first < units; first += count) {
    int8 sums[UNITS_AT_ONCE] = {0};
#pragma nounroll
    for (int i = 0; i < inputs / 2; ++i)
      FOR_SUMS(n, count) sums[n] += dot_pairs8(in[i], packed_layer(weights)[i * units + first + n]);
    FOR_SUMS(n, count)
    out[first + n] =
        convert_float8(sums[n]) * sum_unit + (biased ? weights[inputs * units + first + n] : 0);
  }
}

// Computes the sums of UNITS_AT_ONCE adjacent units from the pairs of inputs before `end`, without
// those from `gap_first` to before `gap_end`. If it were inlined, the compiler would spill some of
// the sums.
OUTLINED void sum_units(PackedWeights packed, const LineActivations* in, int end, int gap_first,
                        int gap_end, int units, const int* starts, int8* restrict out) {
  int8 sums[UNITS_AT_ONCE];
  FOR_SUMS(n, UNITS_AT_ONCE) sums[n] = starts[n];
#pragma nounroll
  for (long i = 0; i < end; i = i + 1 == gap_first ? gap_end : i + 1)
    FOR_SUMS(n, UNITS_AT_ONCE) sums[n] += dot_pairs8(in[i], packed[i * units + n]);
  FOR_SUMS(n, UNITS_AT_ONCE) out[n] = sums[n];
}

INLINE ushort16 rectified_pairs(int8 first, int8 second) {
  return as_ushort16(max(saturated_pairs(first, second), (short16)0));
}

INLINE void mirrored_layer(Weights weights, MirroredLayer layer, const LineActivations* in,
                           LineActivations* out) {
  PackedWeights even_weights = packed_layer(weights);
  PackedWeights odd_weights = packed_layer(weights + (layer.evens + 1) * layer.units);
  // This takes a sum to the scale of the outputs.
  const int shift = 31 - clz(WEIGHT_SCALE * HIDDEN_LIMIT / layer.input_limit);
  const int first_shared = layer.first_shared / 2;
  const int end_shared = layer.end_shared / 2;

  // The biases and the shared inputs are summed once for all lines, with a unit in each lane.
  // Adding a half makes the shift round to the nearest.
  int starts[MAX_MIRRORED_UNITS];
  const int zeros[UNITS_AT_ONCE] = {0};
#pragma unroll
  for (int n = 0; n < layer.units; n += 8) {
    int8 start = UNALIGNED(__global, int8, even_weights + layer.evens / 2 * layer.units + n) *
                     fixed_scale(layer.input_limit) +
                 (1 << shift) / 2;
#pragma unroll
    for (int i = first_shared; i < end_shared; ++i)
      start += dot_pairs8(in[i], UNALIGNED(__global, int8, even_weights + i * layer.units + n));
    UNALIGNED(__private, int8, starts + n) = start;
  }

  int8 even[MAX_MIRRORED_UNITS];
  int8 odd[MAX_MIRRORED_UNITS];
#pragma unroll
  for (int n = 0; n < layer.units; n += UNITS_AT_ONCE) {
    sum_units(even_weights + n, in, layer.evens / 2, first_shared, end_shared, layer.units,
              starts + n, even + n);
    sum_units(odd_weights + n, in + layer.evens / 2, layer.odds / 2, 0, 0, layer.units, zeros,
              odd + n);
  }
#pragma unroll 2
  for (int n = 0; n < layer.units; n += 2) {
    const ushort16 straight =
        rectified_pairs((even[n] + odd[n]) >> shift, (even[n + 1] + odd[n + 1]) >> shift);
    const ushort16 mirrored =
        rectified_pairs((even[n] - odd[n]) >> shift, (even[n + 1] - odd[n + 1]) >> shift);
    out[n / 2] = as_int8(min(straight + mirrored, (ushort16)SHRT_MAX));
    out[(layer.units + n) / 2] = as_int8(straight - mirrored);
  }
}
#undef FOR_SUMS

#endif
