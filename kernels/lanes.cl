// Types and macros with which each stage is written once, for both CPUs and GPUs. On a CPU (WIDE is
// 1) a value is a SIMD vector: the Strip types have a lane for each of a tile's 16 strips, and the
// Line types a lane for each of a strip's 8 lines. On a GPU (WIDE is 0) the same types are scalars,
// and each work-item stands for one lane.
//
// A true comparison is -1 in a vector and 1 in a scalar, so masks are combined only with &&, ||, !
// and ?:, which treat both alike.
//
// All kernels must avoid three bugs in compilers, and tests/distros has a program for each:
// - Mesa 25 drops the stores to a struct that is copied whole and then written again with no branch
//   in between. That happens to the temporary in `array[i] = (Struct){...}` or `array[i] = f(...)`
//   once the loop is unrolled, so such a loop writes the element's fields instead.
// - llvmpipe crashes on a function that reaches a barrier only through another function, unless it
//   is INLINE.
// - Intel's CPU runtime keeps the wrong value in a loop that counts down and assigns under a
//   condition, so such a loop counts up.

// Code for x86's own instructions stands beside a form in plain OpenCL C, which tests can choose by
// defining PORTABLE.
#if WIDE && defined(__AVX2__) && !defined(PORTABLE)
#define USES_AVX2 1
#else
#define USES_AVX2 0
#endif

// OpenCL C 1.2 has no static assertion, but an array of negative size fails to compile.
#define STATIC_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1]

// Loads from[i] for each of the 16 indices in the vector i.
#define GATHER16(from, i)                                                                     \
  (int16)(from[i.s0], from[i.s1], from[i.s2], from[i.s3], from[i.s4], from[i.s5], from[i.s6], \
          from[i.s7], from[i.s8], from[i.s9], from[i.sa], from[i.sb], from[i.sc], from[i.sd], \
          from[i.se], from[i.sf])
#define BLOCK_INDICES (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

#if WIDE
// The address space of memory that cooperating work-items share. On a CPU one work-item does all
// the work, so the memory is private.
#define SHARED

typedef short16 StripShorts;
typedef int16 StripInts;
typedef float16 StripFloats;
// These use a pointer cast because PoCL compiles vstore16() of shorts to sixteen separate stores.
#define STORE_STRIPS(value, at) *(__global StripShorts*)(at) = (value)
#define LOAD_STRIPS(at) (*(__global const StripShorts*)(at))
#define TO_STRIP_SHORTS convert_short16
#define TO_STRIP_INTS convert_int16
#define TO_STRIP_FLOATS convert_float16
#define ANY_STRIP(mask) ANY_LANE((mask).lo | (mask).hi)

// How many float16 sums fit into the registers, with room left for their operands.
#ifdef __AVX512F__
enum { REGISTER_BLOCKS = 12 };
#else
enum { REGISTER_BLOCKS = 6 };
#endif

enum { LINE_LANES = STRIP_LINES };
typedef int8 LineInts;
typedef float8 LineFloats;
// Two values for each line, interleaved, so that eight lines fill a 16-lane register.
typedef float16 LinePairs;
#define DUPLICATE_LANES(lines) (lines).s0011223344556677
#define BROADCAST_PAIR(pair) (pair).s0101010101010101
#define LANE_INDICES (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define TO_LINE_INTS convert_int8
#define TO_LINE_FLOATS convert_float8
#define FIRST_LANE(value) (value).s0
#define LAST_LANE(value) (value).s7
#if USES_AVX2
#define ANY_LANE(mask) (__builtin_ia32_movmskps256(as_float8(mask)) != 0)
#else
#define ANY_LANE(mask) (as_long(convert_char8(mask)) != 0)
#endif
// Applies the macro `read` to each lane of i. Cast the result to make a vector of it.
#define EACH_LANE(read, i) \
  (read(i.s0), read(i.s1), read(i.s2), read(i.s3), read(i.s4), read(i.s5), read(i.s6), read(i.s7))

#else
#define SHARED __local

typedef short StripShorts;
typedef int StripInts;
typedef float StripFloats;
#define STORE_STRIPS(value, at) *(at) = (value)
#define LOAD_STRIPS(at) (*(at))
#define TO_STRIP_SHORTS convert_short
#define TO_STRIP_INTS convert_int
#define TO_STRIP_FLOATS convert_float
#define ANY_STRIP(mask) ((mask) != 0)

enum { LINE_LANES = 1 };
typedef int LineInts;
typedef float LineFloats;
typedef float2 LinePairs;
#define DUPLICATE_LANES(lines) (float2)(lines)
#define BROADCAST_PAIR(pair) (pair)
#define LANE_INDICES 0
#define TO_LINE_INTS convert_int
#define TO_LINE_FLOATS convert_float
#define FIRST_LANE(value) (value)
#define LAST_LANE(value) (value)
#define ANY_LANE(mask) ((mask) != 0)
#define EACH_LANE(read, i) (read(i))
#endif

typedef LineInts Mask;

// Lists one field of LINE_LANES structs, one for each lane. Cast the result to make a vector of it.
#if WIDE
#define FIELD_LANES(items, field)                                                                  \
  (items[0].field, items[1].field, items[2].field, items[3].field, items[4].field, items[5].field, \
   items[6].field, items[7].field)
#else
#define FIELD_LANES(items, field) (items[0].field)
#endif

// OpenCL C has no variable index into a vector, so these unions give access to single lanes.
#define DEFINE_LANES(Name, Vector, Scalar)        \
  typedef union {                                 \
    Vector all;                                   \
    Scalar each[sizeof(Vector) / sizeof(Scalar)]; \
  } Name
DEFINE_LANES(EachLineInt, LineInts, int);
DEFINE_LANES(EachLineFloat, LineFloats, float);
DEFINE_LANES(EachStripInt, StripInts, int);
DEFINE_LANES(EachStripFloat, StripFloats, float);
#undef DEFINE_LANES

INLINE int int_lane(LineInts values, int lane) { return (EachLineInt){values}.each[lane]; }
INLINE float line_lane(LineFloats values, int lane) { return (EachLineFloat){values}.each[lane]; }
INLINE float strip_lane(StripFloats values, int lane) {
  return (EachStripFloat){values}.each[lane];
}

// Copies one field of a struct from `from` to `to`, in the lanes where `mask` is true. The function
// that uses it must have parameters of those three names.
#define COPY_FIELD_WHERE(field) to->field = mask ? from->field : to->field

// This stands in for minus infinity, for which OpenCL C leaves min() and max() undefined. Up to 16
// of these may be added up without overflow.
#define VERY_LOW -1.0e30f

INLINE LineFloats one_where(Mask mask) { return mask ? (LineFloats)1 : (LineFloats)0; }

// This stands in for clamp(), since Oclgrind misreads a scalar argument beside an integer vector.
INLINE LineInts clamp_lanes(LineInts values, int low, int high) {
  return min(max(values, (LineInts)low), (LineInts)high);
}

// A conversion to int truncates towards 0. Adding this bias and a half first, and taking the bias
// off afterwards, rounds any value above -ROUNDING_BIAS to the nearest integer.
enum { ROUNDING_BIAS = 1024 };

INLINE LineInts nearest_lanes(LineFloats positions) {
  return TO_LINE_INTS(positions + (ROUNDING_BIAS + 0.5f)) - ROUNDING_BIAS;
}
