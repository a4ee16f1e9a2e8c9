// 16-bit fixed-point arithmetic for the networks' layers on a CPU. A `pair` is two signed 16-bit
// values in one int, the first in its low half. One x86 instruction multiplies two pairs and adds
// the products, which is twice the work of a floating-point multiply-add, on half the bytes.
//
// The weights are exact, since they are trained as integers over WEIGHT_SCALE. An input is
// multiplied by a `scale` that each layer chooses and is rounded, so a sum is in units of
// 1 / (scale * WEIGHT_SCALE). The host checks MAX_UNIT_WEIGHT (model.h), so no sum can overflow,
// whatever the inputs are.
#if WIDE

typedef __global const int* restrict PackedWeights;

// Returns the packed copy of the layer whose float weights start at `layer`. model.h has its form.
INLINE PackedWeights packed_layer(__global const float* layer) {
  return (__global const int*)(layer + PACKED_WEIGHTS);
}

// Without AVX2, pairs take about three times as many instructions as the same products in floating
// point. So each layer has a form in floating point, which all other processors use.
#if USES_AVX2
// These return a.first * b.first + a.second * b.second for the pairs in each lane.
INLINE int8 dot_pairs8(int8 a, int8 b) {
  return __builtin_ia32_pmaddwd256(as_short16(a), as_short16(b));
}

INLINE int16 dot_pairs16(int16 a, int16 b) {
#ifdef __AVX512BW__
  typedef short Shorts32 __attribute__((vector_size(64)));
  return __builtin_ia32_pmaddwd512(__builtin_astype(a, Shorts32), __builtin_astype(b, Shorts32));
#else
  return (int16)(dot_pairs8(a.lo, b.lo), dot_pairs8(a.hi, b.hi));
#endif
}

// Saturates two vectors to 16 bits, and makes a pair of them in each lane.
INLINE short16 saturated_pairs(int8 first, int8 second) {
  const short16 packed = __builtin_ia32_packssdw256(first, second);
  return packed.s041526378c9daebf;
}

// Does the same with two vectors of floats, which it first multiplies by `scale` and rounds. The
// products must stay below 2³¹.
INLINE int8 to_pairs(float8 first, float8 second, float scale) {
  return as_int8(saturated_pairs(__builtin_ia32_cvtps2dq256(first * scale),
                                 __builtin_ia32_cvtps2dq256(second * scale)));
}
#endif

#endif
