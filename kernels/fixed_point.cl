// 16-bit fixed-point arithmetic for the networks' layers on a CPU. A `pair` is two signed 16-bit
// values in one int, the first in its low half. One x86 instruction multiplies two pairs and adds
// the products, which is twice the work of a floating-point multiply-add, on half the bytes.
//
// The weights are exact, since they are trained as integers over WEIGHT_SCALE. An input is
// multiplied by a `scale` that each layer chooses and is rounded, so a sum is in units of
// 1 / (scale * WEIGHT_SCALE). The host checks MAX_UNIT_WEIGHT (model.h), so no sum can overflow,
// whatever the inputs are. Every form of these functions gives the same bits.
#if WIDE

typedef __global const int* restrict PackedWeights;

// Returns the packed copy of the layer whose float weights start at `layer`. model.h has its form.
INLINE PackedWeights packed_layer(__global const float* layer) {
  return (__global const int*)(layer + PACKED_WEIGHTS);
}

// These return a.first * b.first + a.second * b.second for the pairs in each lane. On an Arm the
// plain form takes about three times as many instructions as the same products in floating point.
INLINE int8 dot_pairs8(int8 a, int8 b) {
  const short16 x = as_short16(a);
  const short16 y = as_short16(b);
#if USES_AVX2
  return __builtin_ia32_pmaddwd256(x, y);
#else
  return convert_int8(x.even) * convert_int8(y.even) + convert_int8(x.odd) * convert_int8(y.odd);
#endif
}

INLINE int16 dot_pairs16(int16 a, int16 b) {
#if USES_AVX2 && defined(__AVX512BW__)
  typedef short Shorts32 __attribute__((vector_size(64)));
  return __builtin_ia32_pmaddwd512(__builtin_astype(a, Shorts32), __builtin_astype(b, Shorts32));
#else
  return (int16)(dot_pairs8(a.lo, b.lo), dot_pairs8(a.hi, b.hi));
#endif
}

// Adding this to a float rounds it to the nearest integer, which is left in the sum's low bits.
#define ROUNDING_ADDEND 0x1.8p23f

// For vectors of `n` lanes, fixed_bits() rounds values * scale and saturates it to 16 bits. Only
// the low half of each lane is meaningful. A NaN becomes the lowest value. to_pairs() does that to
// two vectors, and makes a pair in each lane.
#define DEFINE_CONVERSIONS(n)                                                                      \
  INLINE uint##n fixed_bits##n(float##n values, float scale) {                                     \
    const float##n lowest = SHRT_MIN / scale;                                                      \
    const float##n highest = SHRT_MAX / scale;                                                     \
    values = values > lowest ? values : lowest;                                                    \
    values = values < highest ? values : highest;                                                  \
    return as_uint##n(values * scale + ROUNDING_ADDEND);                                           \
  }                                                                                                \
  INLINE int##n to_pairs##n(float##n first, float##n second, float scale) {                        \
    return as_int##n((fixed_bits##n(first, scale) & 0xffff) | fixed_bits##n(second, scale) << 16); \
  }
DEFINE_CONVERSIONS(8)
DEFINE_CONVERSIONS(16)
#undef DEFINE_CONVERSIONS

#endif
