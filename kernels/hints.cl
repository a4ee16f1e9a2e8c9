// Hints to a CPU's caches. They change no result, and may point anywhere. A core that writes what
// another has just read must first take it from that one's cache, which can be slower than memory.
// OpenCL's prefetch() does nothing in PoCL, and cannot ask for that.

enum { CACHE_LINE_BYTES = 64 };

#if WIDE && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_LINE(address) __builtin_prefetch((const void*)(address))
#if defined(__x86_64__) && __clang_major__ <= 16
// Every such processor takes it, but a compiler emits it only for those that it knows, and an old
// one knows few. PoCL 6, on LLVM 18, aborts on assembly.
#define CLAIM_LINE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))
#else
#define CLAIM_LINE(address) __builtin_prefetch((const void*)(address), 1)
#endif
#else
#define FETCH_LINE(address)
#define CLAIM_LINE(address)
#endif

INLINE void will_write(__global const void* from, int bytes) {
  for (int i = 0; i < bytes; i += CACHE_LINE_BYTES) CLAIM_LINE((size_t)from + i);
}

// So many pixels rightwards from `at`. Channels that lie among each other are fetched once.
INLINE void will_read_pixels(Setup p, Bytes bytes, int2 at, int pixels) {
  const int planes = p->pixels.packing == PACKING_PLANAR       ? 3
                     : p->pixels.packing == PACKING_SEMIPLANAR ? 2
                                                               : 1;
  for (int i = 0; i < planes; ++i) {
    __constant struct Channel* c = &p->pixels.channel[i];
    const size_t from = (size_t)bytes + address(p, i, at);
    for (int n = 0; n < (pixels >> c->x_shift) * c->pitch; n += CACHE_LINE_BYTES)
      FETCH_LINE(from + n);
  }
}
