// Tells the compiler which functions to inline and which loops to unroll. A GPU (WIDE is 0) needs
// both to keep its values in registers. On a CPU (WIDE is 1) they often only lengthen the
// compilation and fill the instruction cache.

// Forces inlining, for hot functions that a compiler would find too large to inline.
#define INLINE static __attribute__((always_inline))

// OUTLINED marks a large function that a CPU calls and a GPU inlines. PoCL compiles three copies of
// each kernel, but only one of a function that is not inlined, and it optimises inlined code again
// in each caller.
#if WIDE
#define OUTLINED static __attribute__((noinline))
#else
#define OUTLINED INLINE
#endif

// These go before a loop that both shapes run.
#if WIDE
#define UNROLL_ON_CPU _Pragma("unroll")
#define UNROLL_ON_GPU _Pragma("nounroll")
#define ROLLED_ON_CPU _Pragma("nounroll")
#else
#define UNROLL_ON_CPU
#define UNROLL_ON_GPU _Pragma("unroll")
#define ROLLED_ON_CPU
#endif
