// Transposing on a CPU, which turns vectors along one axis of a picture into vectors along the
// other.
#if WIDE

// Transposes the four-by-four matrix in the low halves of `rows`, and that in their high halves.
// Each shuffle stays within the halves, which makes it one cheap instruction on most CPUs.
INLINE void transpose_quads(float8* rows) {
  const float16 first = (float16)(rows[0], rows[1]);
  const float16 second = (float16)(rows[2], rows[3]);
  const float16 left = (float16)(first.s08194c5d, second.s08194c5d);
  const float16 right = (float16)(first.s2a3b6e7f, second.s2a3b6e7f);
  rows[0] = left.s018945cd;
  rows[1] = left.s23ab67ef;
  rows[2] = right.s018945cd;
  rows[3] = right.s23ab67ef;
}

#endif
