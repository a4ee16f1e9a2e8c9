// Prefetch hints for a CPU's caches. They change no result, so their addresses may be out of
// bounds, and on a GPU they compile to nothing. OpenCL's own prefetch() does nothing in PoCL, and
// cannot ask for write access. warm_cache() is the GPU's counterpart. It really loads, so its range
// must be in bounds. WIDE is 1 when the kernels are built for a CPU (see lanes.cl).
//
// Prefetching for a write matters because a core that writes what another core has just read must
// first take the cache line from that core, which can be slower than reading memory.

enum { CACHE_LINE_BYTES = 64 };

#if WIDE && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH_FOR_READ(address) __builtin_prefetch((const void*)(address))
#if defined(__x86_64__) && __clang_major__ <= 16
// Every x86-64 processor accepts prefetchw, but a compiler emits it only for the processors that it
// knows, and an old compiler knows few. Newer compilers get the builtin, because PoCL 6, on LLVM
// 18, aborts on inline assembly.
#define PREFETCH_FOR_WRITE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))
#else
#define PREFETCH_FOR_WRITE(address) __builtin_prefetch((const void*)(address), 1)
#endif
#else
#define PREFETCH_FOR_READ(address)
#define PREFETCH_FOR_WRITE(address)
#endif

INLINE void prefetch_for_read(__global const void* from, int bytes) {
  for (int i = 0; i < bytes; i += CACHE_LINE_BYTES) PREFETCH_FOR_READ((size_t)from + i);
}

INLINE void prefetch_for_write(__global const void* from, int bytes) {
  for (int i = 0; i < bytes; i += CACHE_LINE_BYTES) PREFETCH_FOR_WRITE((size_t)from + i);
}

// Makes a GPU's work-group load some memory into its cache, all at once. A network, for example,
// would otherwise wait for one row of weights after another.
INLINE void warm_cache(__global const void* restrict from, int bytes) {
#if !WIDE
  enum { FETCH_BYTES = 32 };
  uchar bits = 0;
#pragma unroll 12
  for (int i = get_local_id(0) * FETCH_BYTES; i < bytes; i += get_local_size(0) * FETCH_BYTES)
    bits |= ((__global const uchar*)from)[i];
  volatile uchar kept = bits;  // Without this, the compiler would drop the loads.
#endif
}
