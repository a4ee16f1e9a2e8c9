// From a place in the frame to the ray through it.

typedef __constant struct Geometry* restrict Rig;

typedef struct {
  LineFloats x;
  LineFloats y;
} Pair;

// atan() to within 1e-6 rad. PoCL's own takes half as long as all the rest of triangulation.
INLINE LineFloats arc_tangent(LineFloats x) {
  const LineFloats size = fabs(x);
  const Mask steep = size > 1 + M_SQRT2_F;
  const Mask middling = size > M_SQRT2_F - 1;
  // What is left of the angle after 0, 45 or 90 degrees is at most 22.5 degrees.
  const LineFloats t = (steep      ? -1.0f
                        : middling ? size - 1
                                   : size) /
                       (steep      ? size
                        : middling ? size + 1
                                   : 1.0f);
  const LineFloats s = t * t;
  const LineFloats rest =
      t * (1 - s * (1.0f / 3 -
                    s * (1.0f / 5 -
                         s * (1.0f / 7 - s * (1.0f / 9 - s * (1.0f / 11 - s * (1.0f / 13)))))));
  const LineFloats angle = (one_where(steep) + one_where(middling)) * M_PI_4_F + rest;
  return x < 0 ? -angle : angle;
}

// The radial factor of the distortion at a squared radius, and its derivative by that.
INLINE Pair radial_distortion(Rig rig, LineFloats r2) {
  __constant float* k = rig->distortion;
  if (rig->fisheye) {
    const LineFloats r = sqrt(r2);
    const LineFloats theta = atan(r);
    const LineFloats t2 = theta * theta;
    const LineFloats factor = theta / r * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
    const LineFloats by_theta =
        1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * 9 * k[3])));
    const Mask central = r2 < 1e-4f;
    return (Pair){central ? 1 + (k[0] - 1.0f / 3) * r2 : factor,
                  central ? k[0] - 1.0f / 3 : (by_theta / (1 + r2) - factor) / (2 * r2)};
  }
  const LineFloats below = 1 / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const LineFloats factor = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) * below;
  const LineFloats above_slope = k[0] + r2 * (2 * k[1] + r2 * 3 * k[4]);
  const LineFloats below_slope = k[5] + r2 * (2 * k[6] + r2 * 3 * k[7]);
  return (Pair){factor, (above_slope - factor * below_slope) * below};
}

// The ray (x, y, 1) through a pixel, and how it turns for each pixel moved in a given direction.
// All is NaN where there is none.
typedef struct {
  Pair ray;
  Pair per_px;
} Sight;

// Newton's method: the usual fixed-point iteration diverges in the corners of wide lenses.
INLINE Sight undistort(Rig rig, Pair place, float2 direction, Mask open) {
  const float2 per_px = 1 / (float2)(rig->fx, rig->fy);
  const float2 moved = direction * per_px;
  const Pair seen = {(place.x - rig->cx) * per_px.x, (place.y - rig->cy) * per_px.y};
  const float p1 = rig->fisheye ? 0 : rig->distortion[2];
  const float p2 = rig->fisheye ? 0 : rig->distortion[3];
  const Pair none = {(LineFloats)NAN, (LineFloats)NAN};
  Sight sight = {none, none};
  LineFloats x = seen.x;
  LineFloats y = seen.y;
  for (int round = 0; round < 20 && ANY_LANE(open); ++round) {
    const LineFloats r2 = x * x + y * y;
    const Pair radial = radial_distortion(rig, r2);
    const Pair miss = {x * radial.x - seen.x + (2 * p1 * x * y + p2 * (r2 + 2 * x * x)),
                       y * radial.x - seen.y + (2 * p2 * x * y + p1 * (r2 + 2 * y * y))};
    const LineFloats xx = radial.x + 2 * x * x * radial.y + 2 * p1 * y + 6 * p2 * x;
    const LineFloats yy = radial.x + 2 * y * y * radial.y + 2 * p2 * x + 6 * p1 * y;
    const LineFloats xy = 2 * (x * y * radial.y + p1 * x + p2 * y);
    const LineFloats determinant = xx * yy - xy * xy;
    // Past the radius at which the polynomial folds back, a solution would be a false one.
    open = open && determinant > 0 && xx > 0;
    const LineFloats inverse = 1 / determinant;
    const Pair correction = {(yy * miss.x - xy * miss.y) * inverse,
                             (xx * miss.y - xy * miss.x) * inverse};
    x -= correction.x;
    y -= correction.y;
    // Each round squares the error, so after a correction this small there is none to speak of.
    const Mask done = fabs(correction.x) + fabs(correction.y) < 3e-4f;
    const Sight solved = {
        {x, y}, {(yy * moved.x - xy * moved.y) * inverse, (xx * moved.y - xy * moved.x) * inverse}};
    TAKE_WHERE(open && done, &sight, &solved);
    open = open && !done;
  }
  return sight;
}
