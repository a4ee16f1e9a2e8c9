// Small arithmetic helpers: rounding, and reductions over a block of 16 values.

// Block `n` of an array of floats, as vload16() and vstore16() see it. PoCL splits those two into
// pieces of different sizes, and a load then has to wait for the stores that it overlaps. `space`
// is the array's address space.
#if WIDE
typedef float16 UnalignedBlock __attribute__((aligned(4)));
#define LOAD_BLOCK(space, n, from) (float16)(((space const UnalignedBlock*)(from))[n])
#define STORE_BLOCK(space, value, n, to) ((space UnalignedBlock*)(to))[n] = (value)
typedef float8 UnalignedHalfBlock __attribute__((aligned(4)));
#define LOAD_HALF_BLOCK(at) (float8)(*(const UnalignedHalfBlock*)(at))
#define STORE_HALF_BLOCK(value, at) *(UnalignedHalfBlock*)(at) = (value)
#else
#define LOAD_BLOCK(space, n, from) vload16(n, from)
#define STORE_BLOCK(space, value, n, to) vstore16(value, n, to)
#endif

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
