// Mesa 25.0 gives an undefined value instead of 20. Its pass nir_opt_dead_write_vars does not count
// the copy as a read of `original`, and so removes the first store to `original.x`. That pass is
// common to all of rusticl's drivers. Mesa 26.2 gets this right.
typedef struct {
  float x;
  float y;
} Point;

__kernel void test(__global float* values) {
  Point original = {values[20], values[21]};
  const Point copy = original;
  original.x = values[30];
  values[0] = copy.x;
  values[1] = 20;
  values[2] = original.x;
}
