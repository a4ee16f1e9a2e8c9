// Small arithmetic helpers: rounding, and reductions over a block of 16 values.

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

INLINE float sum16(float16 v) {
  const float8 eight = v.lo + v.hi;
  const float4 four = eight.lo + eight.hi;
  const float2 two = four.lo + four.hi;
  return two.x + two.y;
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
