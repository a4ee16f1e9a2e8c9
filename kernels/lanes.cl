// A stage is written once, for lanes. On a CPU a value is a vector, with a lane for each strip of a
// tile or for each line of a strip. On a GPU it is a scalar, and each work-item is a lane.
//
// True is -1 in a vector and 1 in a scalar, so masks meet only in &&, ||, ! and ?:.

// For the few functions that are hot and that a compiler finds too large to inline.
#define INLINE static __attribute__((always_inline))

#define GATHER16(from, i)                                                                     \
  (int16)(from[i.s0], from[i.s1], from[i.s2], from[i.s3], from[i.s4], from[i.s5], from[i.s6], \
          from[i.s7], from[i.s8], from[i.s9], from[i.sa], from[i.sb], from[i.sc], from[i.sd], \
          from[i.se], from[i.sf])
#define ROW_PLACES (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

#if WIDE
#define SHARED

typedef short16 Lanes;
typedef int16 CellLanes;
typedef float16 Floats;
#define LOAD_CELLS(at) as_int16(vload16(0, at))
// PoCL takes vstore16() of shorts apart into sixteen stores.
#define STORE_LANES(value, at) *(__global Lanes*)(at) = (value)
#define LOAD_LANES(at) (*(__global const Lanes*)(at))
#define TO_LANES convert_short16
#define TO_CELL_LANES convert_int16
#define TO_FLOATS convert_float16

// How many rows of sums fit into the registers, beside what is added to them.
#ifdef __AVX512F__
enum { REGISTER_ROWS = 12 };
#else
enum { REGISTER_ROWS = 6 };
#endif

enum { LINE_LANES = STRIP_LINES };
typedef int8 LineInts;
typedef float8 LineFloats;
// Two values for each line, side by side, which fill the widest vectors.
typedef float16 LinePairs;
#define TWICE(lines) (lines).s0011223344556677
#define ON_ALL_LINES(pair) (pair).s0101010101010101
#define LINE_PLACES (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define STORE_LINES(value, at) vstore8(value, 0, at)
#define LOAD_LINES(at) vload8(0, at)
#define TO_LINE_INTS convert_int8
#define TO_LINE_FLOATS convert_float8
#define FIRST_LANE(value) (value).s0
#define LAST_LANE(value) (value).s7
#define ANY_LANE(mask) (as_long(convert_char8(mask)) != 0)
#define EACH_LANE(read, i) \
  (read(i.s0), read(i.s1), read(i.s2), read(i.s3), read(i.s4), read(i.s5), read(i.s6), read(i.s7))

#else
#define SHARED __local

typedef short Lanes;
typedef int CellLanes;
typedef float Floats;
#define LOAD_CELLS(at) (int)*(at)
#define STORE_LANES(value, at) *(at) = (value)
#define LOAD_LANES(at) (*(at))
#define TO_LANES convert_short
#define TO_CELL_LANES convert_int
#define TO_FLOATS convert_float

enum { LINE_LANES = 1 };
typedef int LineInts;
typedef float LineFloats;
typedef float2 LinePairs;
#define TWICE(lines) (float2)(lines)
#define ON_ALL_LINES(pair) (pair)
#define LINE_PLACES 0
#define STORE_LINES STORE_LANES
#define LOAD_LINES LOAD_LANES
#define TO_LINE_INTS convert_int
#define TO_LINE_FLOATS convert_float
#define FIRST_LANE(value) (value)
#define LAST_LANE(value) (value)
#define ANY_LANE(mask) ((mask) != 0)
#define EACH_LANE(read, i) (read(i))
#endif

typedef LineInts Mask;

// For structs that hold nothing but LineFloats.
#define FIELDS_OF(Struct) (int)(sizeof(Struct) / sizeof(LineFloats))
#define TAKE_WHERE(mask, to, from) \
  take_where(mask, (LineFloats*)(to), (const LineFloats*)(from), FIELDS_OF(*(to)))

INLINE void take_where(Mask mask, LineFloats* to, const LineFloats* from, int fields) {
#pragma unroll
  for (int i = 0; i < fields; ++i) to[i] = mask ? from[i] : to[i];
}

INLINE LineFloats one_where(Mask mask) { return mask ? (LineFloats)1 : (LineFloats)0; }

// Oclgrind misreads a scalar that is passed beside a vector of integers.
INLINE LineInts clamped_lanes(LineInts values, int least, int most) {
  return min(max(values, (LineInts)least), (LineInts)most);
}

// The nearest whole numbers to positions that are not far below 0.
INLINE LineInts nearest_lanes(LineFloats positions) {
  return TO_LINE_INTS(positions + 1024.5f) - 1024;
}
