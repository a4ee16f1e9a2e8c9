// Small arithmetic helpers: rounding, bit sets, and reductions over a block of 16 values.

// These two round positions above -ROUNDING_BIAS to the nearest integer, as nearest_lanes() does.
static int nearest_int(float position) {
  return (int)(position + (ROUNDING_BIAS + 0.5f)) - ROUNDING_BIAS;
}

static int16 nearest_ints(float16 positions) {
  return convert_int16(positions + (ROUNDING_BIAS + 0.5f)) - ROUNDING_BIAS;
}

// This stands in for clamp(), since Oclgrind misreads a scalar argument beside an integer vector.
INLINE int16 clamp16(int16 values, int low, int high) {
  return min(max(values, (int16)low), (int16)high);
}

// Returns the index of the lowest bit that is set. On x86 this form becomes one instruction.
INLINE uint lowest_bit(uint bits) { return popcount(~bits & (bits - 1)); }

#if WIDE
// Returns a bit for each lane of a mask, with the first lane lowest.
INLINE uint lane_bits(int8 mask) {
#if USES_AVX2
  return __builtin_ia32_movmskps256(as_float8(mask));
#else
  const int8 eight = mask & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
  const int4 four = eight.lo | eight.hi;
  const int2 two = four.lo | four.hi;
  return two.x | two.y;
#endif
}

INLINE uint strip_bits(int16 mask) { return lane_bits(mask.lo) | lane_bits(mask.hi) << 8; }
#endif

INLINE float sum4(float4 v) {
  const float2 two = v.lo + v.hi;
  return two.x + two.y;
}

INLINE float sum16(float16 v) {
  const float8 eight = v.lo + v.hi;
  return sum4(eight.lo + eight.hi);
}

INLINE float max16(float16 v) {
  const float8 eight = max(v.lo, v.hi);
  const float4 four = max(eight.lo, eight.hi);
  const float2 two = max(four.lo, four.hi);
  return max(two.x, two.y);
}

// Returns the index of the first of `values` that equals `value`, or the last index if none does.
INLINE int index_of_value(float16 values, float value) {
  const float16 indices = convert_float16(BLOCK_INDICES);
  return (int)-max16(values == value ? -indices : -(BLOCK - 1));
}
