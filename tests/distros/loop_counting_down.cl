// Intel's CPU runtime 2026.2 gives 18 instead of 11. Its loop vectoriser keeps the value of the
// wrong round. The result is right with CL_CONFIG_USE_VECTORIZER=False, or if the loop counts up.
__kernel void test(__global float* values) {
  // These come from the buffer, so that the compiler cannot work the loop out.
  const int start = values[41];
  const int limit = values[10];
  float last = 0;
  for (int i = start; i > 0; --i)
    if (i > limit) last = values[i];
  values[0] = last;
  values[1] = 11;
}
