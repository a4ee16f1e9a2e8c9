// Loads and stores of vectors at any address. OpenCL has vload and vstore for that, but PoCL builds
// those from pieces of different sizes. The compiler often fails to join the pieces again, and a
// load then has to wait for the stores that it overlaps.

#define DEFINE_UNALIGNED(Type)             \
  typedef struct __attribute__((packed)) { \
    Type value;                            \
  } Unaligned_##Type
DEFINE_UNALIGNED(int);
DEFINE_UNALIGNED(uchar8);
DEFINE_UNALIGNED(uchar16);
DEFINE_UNALIGNED(int8);
DEFINE_UNALIGNED(uint16);
DEFINE_UNALIGNED(ulong2);
DEFINE_UNALIGNED(float4);
DEFINE_UNALIGNED(float8);
DEFINE_UNALIGNED(float16);
#undef DEFINE_UNALIGNED

// The value of this type that starts at the pointer `at`, whose address space is `space`. It can be
// read or assigned to.
#define UNALIGNED(space, Type, at) (((space Unaligned_##Type*)(at))->value)

// LOAD_BLOCK and STORE_BLOCK take block `n` of an array of floats, as vload16() and vstore16() do.
// LOAD_LINES and STORE_LINES take a float for each lane.
#if WIDE
#define LOAD_BLOCK(space, n, from) (float16)(UNALIGNED(space, float16, (from) + (n)*BLOCK))
#define STORE_BLOCK(space, value, n, to) UNALIGNED(space, float16, (to) + (n)*BLOCK) = (value)
#define LOAD_LINES(space, from) (float8)(UNALIGNED(space, float8, from))
#define STORE_LINES(space, value, to) UNALIGNED(space, float8, to) = (value)
#else
#define LOAD_BLOCK(space, n, from) vload16(n, from)
#define STORE_BLOCK(space, value, n, to) vstore16(value, n, to)
#define LOAD_LINES(space, from) (*(from))
#define STORE_LINES(space, value, to) *(to) = (value)
#endif
