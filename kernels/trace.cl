// Walking a scan line with Bresenham's algorithm, in any octant.

typedef __global const struct Box* restrict Segments;

typedef struct {
  int2 at;
  int2 sign;
  int2 extent;
  int error;
  int remaining;  // Pixels, this one included.
} Walk;

static Walk start_walk(struct Box segment) {
  const int2 from = (int2)(segment.x0, segment.y0);
  const int2 delta = (int2)(segment.x1, segment.y1) - from;
  const int2 extent = max(delta, -delta);
  const int2 sign = (int2)(delta.x < 0 ? -1 : 1, delta.y < 0 ? -1 : 1);
  return (Walk){from, sign, extent, extent.x - extent.y, max(extent.x, extent.y) + 1};
}

static void advance(Walk* walk) {
  const int twice = 2 * walk->error;
  if (twice >= -walk->extent.y) {
    walk->error -= walk->extent.y;
    walk->at.x += walk->sign.x;
  }
  if (twice <= walk->extent.x) {
    walk->error += walk->extent.x;
    walk->at.y += walk->sign.y;
  }
  --walk->remaining;
}

static bool in_roi(Setup p, int2 at) {
  return at.x >= p->roi.x0 && at.x <= p->roi.x1 && at.y >= p->roi.y0 && at.y <= p->roi.y1;
}

// A pixel as (line, step).
static int2 line_and_step(Setup p, int2 at) { return p->by_rows ? at.yx : at; }

static float2 direction_of(struct Box segment) {
  const float2 delta = (float2)(segment.x1 - segment.x0, segment.y1 - segment.y0);
  return delta / max(sqrt(delta.x * delta.x + delta.y * delta.y), 1.0f);
}
