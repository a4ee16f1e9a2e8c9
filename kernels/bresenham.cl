// Visits the pixels of a segment in order, with Bresenham's algorithm for all octants. The classic
// detector and the inspector walk their scan lines with it:
//
//   for (Bresenham walk = start_bresenham(segment); walk.remaining > 0; advance(&walk)) ...

typedef __global const struct Box* restrict Segments;

typedef struct {
  int2 at;      // The current pixel.
  int2 sign;    // The direction of travel along x and y, as 1 or -1.
  int2 extent;  // The distance between the segment's ends along x and y.
  int error;
  int remaining;  // The pixels that are left, including the current one.
} Bresenham;

static Bresenham start_bresenham(struct Box segment) {
  const int2 from = (int2)(segment.x0, segment.y0);
  const int2 delta = (int2)(segment.x1, segment.y1) - from;
  const int2 extent = max(delta, -delta);
  const int2 sign = (int2)(delta.x < 0 ? -1 : 1, delta.y < 0 ? -1 : 1);
  return (Bresenham){from, sign, extent, extent.x - extent.y, max(extent.x, extent.y) + 1};
}

static void advance(Bresenham* walk) {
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

static bool in_roi(ParamsPtr p, int2 at) {
  return at.x >= p->roi.x0 && at.x <= p->roi.x1 && at.y >= p->roi.y0 && at.y <= p->roi.y1;
}

// Converts (x, y) to (line, step).
static int2 line_and_step(ParamsPtr p, int2 at) { return p->by_rows ? at.yx : at; }

// Returns the unit vector along a segment, or 0 for a segment of one pixel.
static float2 direction_of(struct Box segment) {
  const float2 delta = (float2)(segment.x1 - segment.x0, segment.y1 - segment.y0);
  return delta / max(sqrt(delta.x * delta.x + delta.y * delta.y), 1.0f);
}
