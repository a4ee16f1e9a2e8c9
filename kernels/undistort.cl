// Removes the lens's distortion: a pixel goes in, and the ray through it comes out, with the ray's
// derivative along the scan line. It inverts OpenCV's rational model or its fisheye model by
// Newton's method.

typedef __constant struct Geometry* restrict GeometryPtr;

typedef struct {
  LineFloats x;
  LineFloats y;
} Pair;

INLINE Pair pair_where(Mask mask, Pair chosen, Pair otherwise) {
  return (Pair){mask ? chosen.x : otherwise.x, mask ? chosen.y : otherwise.y};
}

// Returns atan(x) to within 1e-6 rad. PoCL's own atan() takes half as long as all the rest of the
// triangulation.
INLINE LineFloats arc_tangent(LineFloats x) {
  const LineFloats size = fabs(x);
  const Mask steep = size > 1 + M_SQRT2_F;
  const Mask medium = size > M_SQRT2_F - 1;
  // Taking 0°, 45° or 90° off the angle leaves at most 22.5°. Its tangent t is small enough for a
  // short Taylor series.
  const LineFloats t = (steep    ? -1.0f
                        : medium ? size - 1
                                 : size) /
                       (steep    ? size
                        : medium ? size + 1
                                 : 1.0f);
  const LineFloats s = t * t;
  const LineFloats rest =
      t * (1 - s * (1.0f / 3 -
                    s * (1.0f / 5 -
                         s * (1.0f / 7 - s * (1.0f / 9 - s * (1.0f / 11 - s * (1.0f / 13)))))));
  const LineFloats angle = (one_where(steep) + one_where(medium)) * M_PI_4_F + rest;
  return x < 0 ? -angle : angle;
}

// Returns sin(x) to within 2e-7, for an x from -π/2 to π/2. PoCL's own sin() and cos() take any
// angle, and cost a tenth of a second to compile for each kernel that uses them.
INLINE LineFloats small_sine(LineFloats x) {
  // This is the Taylor series up to the 11th power.
  LineFloats sum = 1;
#pragma unroll
  for (int n = 11; n > 1; n -= 2) sum = 1 - sum * (x * x * (1.0f / (n * (n - 1))));
  return x * sum;
}

// Returns the radial distortion factor at the squared radius `r2` in x, and its derivative with
// respect to `r2` in y.
INLINE Pair radial_distortion(GeometryPtr geometry, LineFloats r2) {
  __constant float* k = geometry->distortion;
  if (geometry->fisheye) {
    const LineFloats r = sqrt(r2);
    const LineFloats theta = atan(r);
    const LineFloats t2 = theta * theta;
    const LineFloats factor = theta / r * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
    const LineFloats by_theta =
        1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * 9 * k[3])));
    // Near the axis, theta / r tends to 0 / 0, so the first terms of its series are used.
    const float series_below_r2 = 1e-4f;
    const Mask central = r2 < series_below_r2;
    return (Pair){central ? 1 + (k[0] - 1.0f / 3) * r2 : factor,
                  central ? k[0] - 1.0f / 3 : (by_theta / (1 + r2) - factor) / (2 * r2)};
  }
  const LineFloats numerator = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
  const LineFloats numerator_slope = k[0] + r2 * (2 * k[1] + r2 * (3 * k[4]));
  // Most lenses are calibrated without a denominator, which saves a division in every iteration.
  if (k[5] == 0 & k[6] == 0 & k[7] == 0) return (Pair){numerator, numerator_slope};
  const LineFloats inverse_denominator = 1 / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const LineFloats factor = numerator * inverse_denominator;
  const LineFloats denominator_slope = k[5] + r2 * (2 * k[6] + r2 * 3 * k[7]);
  return (Pair){factor, (numerator_slope - factor * denominator_slope) * inverse_denominator};
}

// The ray (x, y, 1) through a pixel, and the change in x and y for each pixel moved in a given
// direction. All values are NaN if the pixel has no ray.
typedef struct {
  Pair ray;
  Pair per_px;
} ViewRay;

// Finds the rays through the pixels of the `active` lanes. It uses Newton's method, because the
// usual fixed-point iteration diverges in the corners of wide lenses.
INLINE ViewRay undistort(GeometryPtr geometry, Pair pixel, float2 direction, Mask active) {
  enum { MAX_ITERATIONS = 20 };  // A lane that has not converged by then gets no ray.
  // Each iteration squares the error, so after a correction this small the error is negligible.
  const float converged_correction = 3e-4f;  // In focal lengths.
  const float2 per_px = 1 / (float2)(geometry->fx, geometry->fy);
  const float2 moved = direction * per_px;
  const Pair distorted = {(pixel.x - geometry->cx) * per_px.x, (pixel.y - geometry->cy) * per_px.y};
  const float p1 = geometry->fisheye ? 0 : geometry->distortion[2];
  const float p2 = geometry->fisheye ? 0 : geometry->distortion[3];
  const Pair none = {(LineFloats)NAN, (LineFloats)NAN};
  ViewRay view = {none, none};
  LineFloats x = distorted.x;
  LineFloats y = distorted.y;
  for (int round = 0; round < MAX_ITERATIONS && ANY_LANE(active); ++round) {
    const LineFloats r2 = x * x + y * y;
    const Pair radial = radial_distortion(geometry, r2);
    const Pair residual = {x * radial.x - distorted.x + (2 * p1 * x * y + p2 * (r2 + 2 * x * x)),
                           y * radial.x - distorted.y + (2 * p2 * x * y + p1 * (r2 + 2 * y * y))};
    // These are the entries of the distortion's Jacobian, which is symmetric.
    const LineFloats xx = radial.x + 2 * x * x * radial.y + 2 * p1 * y + 6 * p2 * x;
    const LineFloats yy = radial.x + 2 * y * y * radial.y + 2 * p2 * x + 6 * p1 * y;
    const LineFloats xy = 2 * (x * y * radial.y + p1 * x + p2 * y);
    const LineFloats determinant = xx * yy - xy * xy;
    // Beyond the radius at which the distortion folds back on itself, any solution would be false.
    active = active && determinant > 0 && xx > 0;
    const LineFloats inverse = 1 / determinant;
    const Pair correction = {(yy * residual.x - xy * residual.y) * inverse,
                             (xx * residual.y - xy * residual.x) * inverse};
    x -= correction.x;
    y -= correction.y;
    const Mask done = fabs(correction.x) + fabs(correction.y) < converged_correction;
    const Pair change = {(yy * moved.x - xy * moved.y) * inverse,
                         (xx * moved.y - xy * moved.x) * inverse};
    view.ray = pair_where(active && done, (Pair){x, y}, view.ray);
    view.per_px = pair_where(active && done, change, view.per_px);
    active = active && !done;
  }
  return view;
}
