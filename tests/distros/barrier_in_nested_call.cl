// llvmpipe of Mesa 25.0 and 26.2 crashes while it compiles this. The result is right if
// `sum_after_barrier` is always_inline, or if it calls barrier() itself.
static void wait_for_group(void) { barrier(CLK_LOCAL_MEM_FENCE); }

static float sum_after_barrier(__global const float* values, int count) {
  wait_for_group();
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}

__kernel void test(__global float* values) {
  values[0] = sum_after_barrier(values, values[5]);
  values[1] = 10;
}
