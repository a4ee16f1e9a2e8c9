// Triangulation: a stripe's centre in pixels goes in, and a point in metres comes out, with its
// range, bearing, uncertainty and status. The depth comes from intersecting the pixel's ray with
// the laser's plane, or from the angular model. The errors of the centre and of the calibration are
// propagated to first order.

// A stripe's centre in the frame for each lane. The fields are as in Hit.
typedef struct {
  Pair pixel;
  LineFloats sigma_px;
  LineFloats score;  // 0 in a lane that has no centre.
  LineFloats height;
  LineFloats width;
  LineFloats clipped;
  LineFloats crowded;
  LineFloats probability;  // 0 if no network has judged the centre.
} ImagePointLanes;

// An OutputPoint for each lane, with every field as a float so that one mask selects them all. The
// fields that a status leaves unknown may hold anything, until store_points() writes NaN for them.
typedef struct {
  LineFloats status;
  Pair pixel;
  Pair xy_m;
  LineFloats z_m;
  LineFloats range_m;
  LineFloats bearing_rad;
  LineFloats sigma_m;
  LineFloats intensity;
  LineFloats width_px;
  LineFloats sigma_px;
  LineFloats probability;
  LineFloats clipped;
} OutputLanes;

INLINE void copy_points_where(Mask mask, OutputLanes* to, const OutputLanes* from) {
  COPY_FIELD_WHERE(status);
  to->pixel = pair_where(mask, from->pixel, to->pixel);
  to->xy_m = pair_where(mask, from->xy_m, to->xy_m);
  COPY_FIELD_WHERE(z_m);
  COPY_FIELD_WHERE(range_m);
  COPY_FIELD_WHERE(bearing_rad);
  COPY_FIELD_WHERE(sigma_m);
  COPY_FIELD_WHERE(intensity);
  COPY_FIELD_WHERE(width_px);
  COPY_FIELD_WHERE(sigma_px);
  COPY_FIELD_WHERE(probability);
  COPY_FIELD_WHERE(clipped);
}

// Returns points that have only a status, and NaN for every measurement.
INLINE OutputLanes empty_points(int status) {
  const LineFloats none = NAN;
  return (OutputLanes){(LineFloats)status,
                       {none, none},
                       {none, none},
                       none,
                       none,
                       none,
                       none,
                       none,
                       none,
                       none,
                       none,
                       (LineFloats)0};
}

// Writes the points of the first `count` lanes. A point has NaN for whatever its status leaves
// unknown. The bits of `marks` are set in each point's status_and_clipped.
OUTLINED void store_points(const OutputLanes* points, LineInts marks, int count,
                           __global struct OutputPoint* restrict out) {
  const Mask is_located =
      points->status != (float)STATUS_NO_LASER && points->status != (float)STATUS_AMBIGUOUS;
  const Mask is_ranged = is_located && points->status != (float)STATUS_TOO_FAR;
  const EachLineInt statuses = {TO_LINE_INTS(points->status) |
                                TO_LINE_INTS(is_located ? points->clipped : 0.0f) << 8 | marks};
#define LANES(name, field, is_known) const EachLineFloat name = {is_known ? points->field : NAN}
  LANES(u_px, pixel.x, is_located);
  LANES(v_px, pixel.y, is_located);
  LANES(x_m, xy_m.x, is_ranged);
  LANES(y_m, xy_m.y, is_ranged);
  LANES(z_m, z_m, is_ranged);
  LANES(range_m, range_m, is_ranged);
  LANES(bearing_rad, bearing_rad, is_ranged);
  LANES(sigma_m, sigma_m, is_ranged);
  LANES(intensity, intensity, is_located);
  LANES(width_px, width_px, is_located);
  LANES(sigma_px, sigma_px, is_located);
  LANES(probability, probability, is_located);
#undef LANES
  ROLLED_ON_CPU
  for (int i = 0; i < count; ++i) {
    out[i] = (struct OutputPoint){
        statuses.each[i], u_px.each[i],     v_px.each[i],        x_m.each[i],     y_m.each[i],
        z_m.each[i],      range_m.each[i],  bearing_rad.each[i], sigma_m.each[i], intensity.each[i],
        width_px.each[i], sigma_px.each[i], probability.each[i]};
  }
}

// The distance of a point along the optical axis.
typedef struct {
  Mask is_finite;  // False for a point within 2 px of infinity, or beyond it.
  LineFloats z_m;
  LineFloats per_px;    // The change in z_m for each pixel that the centre moves.
  LineFloats variance;  // The variance of z_m that is due to the calibration.
} Depth;

// Intersects each ray with the laser's plane. The model is linear in 1 / z, and an error in 1 / z
// is z² times as large in z.
INLINE Depth depth_by_plane(GeometryPtr geometry, ViewRay view) {
  const LineFloats ray[3] = {view.ray.x, view.ray.y, (LineFloats)1};
  const LineFloats lateral = geometry->plane[1] * ray[0] - geometry->plane[0] * ray[1];
  const LineFloats inverse = geometry->plane[0] * ray[0] + geometry->plane[1] * ray[1] +
                             geometry->plane[2] + geometry->bow * lateral * lateral;
  const LineFloats z = 1 / inverse;
  LineFloats variance = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) variance += ray[i / 3] * geometry->plane_covariance[i] * ray[i % 3];
  const LineFloats inverse_per_px =
      geometry->plane[0] * view.per_px.x + geometry->plane[1] * view.per_px.y;
  return (Depth){inverse > geometry->horizon, z, -z * z * inverse_per_px,
                 z * z * z * z * fmax(variance, 0.0f)};
}

// Applies the angular model, z = baseline / tan(angle) + offset, in which the angle is linear in
// the stripe's displacement. AngularModel in rangeline/rig.hpp has the formulae.
INLINE Depth depth_by_angle(GeometryPtr geometry, Pair pixel, float2 direction) {
  const LineFloats raw_px =
      geometry->nearer[0] * pixel.x + geometry->nearer[1] * pixel.y - geometry->zero_px;
  // `side` runs from -1 to 1 along the stripe. A polynomial in it corrects for slant and bend.
  enum { SIDE_TERMS = 4 };
  const LineFloats side =
      (geometry->nearer[0] == 0 ? pixel.x - geometry->cx : pixel.y - geometry->cy) /
      geometry->half_side_px;
  LineFloats shift_px = 0;
  for (int i = SIDE_TERMS - 1; i >= 0; --i)
    shift_px = side * (shift_px + geometry->sides_px[i] +
                       geometry->sides_px[SIDE_TERMS + i] * raw_px / geometry->half_side_px);
  const LineFloats px = raw_px + shift_px;
#define FITTED(table, i) \
  (px < geometry->switch_px ? (LineFloats)geometry->table[1][i] : (LineFloats)geometry->table[0][i])
  const LineFloats rad_per_px = FITTED(fit, 0);
  const LineFloats angle = rad_per_px * px + FITTED(fit, 1);
  // The depth is used only for an angle between 0 and π.
  const LineFloats sine = small_sine(angle < M_PI_2_F ? angle : M_PI_F - angle);
  const LineFloats cosine = small_sine(M_PI_2_F - angle);
  const LineFloats per_rad = -geometry->baseline_m / (sine * sine);
  const LineFloats side_rad = side * geometry->sides_error_px * rad_per_px;
  const LineFloats variance = px * px * FITTED(fit_covariance, 0) +
                              px * (FITTED(fit_covariance, 1) + FITTED(fit_covariance, 2)) +
                              FITTED(fit_covariance, 3) + side_rad * side_rad;
#undef FITTED
  const LineFloats z =
      angle < M_PI_F ? geometry->baseline_m * cosine / sine + geometry->offset_m : 0.0f;
  const float px_moved = geometry->nearer[0] * direction.x + geometry->nearer[1] * direction.y;
  return (Depth){angle > geometry->horizon, z, per_rad * rad_per_px * px_moved,
                 per_rad * per_rad * fmax(variance, 0.0f)};
}

// Returns the component of the camera's direction (x, y, z) along one of the robot's axes: 0 is
// forward, 1 is left, and 2 is up.
INLINE LineFloats rotate_to_robot(GeometryPtr geometry, int axis, Pair xy, float z) {
  __constant float* row = geometry->to_robot[axis];
  return row[0] * xy.x + row[1] * xy.y + row[2] * z;
}

INLINE LineFloats robot_coordinate(GeometryPtr geometry, int axis, ViewRay view, Depth depth) {
  return rotate_to_robot(geometry, axis, view.ray, 1) * depth.z_m + geometry->to_robot[axis][3];
}

// A point in the coordinates that the user asked for, in metres and radians.
typedef struct {
  Pair xy_m;
  LineFloats z;
  LineFloats range;
  LineFloats bearing;
  // The derivatives of the range by the depth, by the centre's position in pixels, and by a
  // relative error in the focal length.
  LineFloats per_depth;
  LineFloats per_px;
  LineFloats per_focal;
} RangedPoint;

// Returns the point in the camera's coordinates. Its range is the distance from the camera, except
// that with `range_in_laser_plane` only the offset along the stripe counts beside the depth.
INLINE RangedPoint in_camera_frame(ParamsPtr p, ViewRay view, Depth depth) {
  GeometryPtr geometry = &p->geometry;
  const Pair ray = view.ray;
  const float2 axis_mask = !geometry->range_in_laser_plane ? (float2)1
                           : p->dot                        ? (float2)0
                                    : fabs((float2)(geometry->nearer[1], geometry->nearer[0]));
  const Pair lateral = {ray.x * axis_mask.x, ray.y * axis_mask.y};
  const LineFloats lateral_squared = lateral.x * lateral.x + lateral.y * lateral.y;
  const LineFloats obliquity = sqrt(1 + lateral_squared);
  return (RangedPoint){
      {ray.x * depth.z_m, ray.y * depth.z_m},
      depth.z_m,
      depth.z_m * obliquity,
      arc_tangent(-ray.x),
      obliquity,
      depth.per_px * obliquity +
          depth.z_m * (lateral.x * view.per_px.x + lateral.y * view.per_px.y) / obliquity,
      depth.z_m * lateral_squared / obliquity};
}

// Returns the component of the camera's direction (x, y, z) along the horizontal unit vector
// `outward` of the robot's frame.
INLINE LineFloats outward_component(GeometryPtr geometry, Pair outward, Pair xy, float z) {
  return outward.x * rotate_to_robot(geometry, 0, xy, z) +
         outward.y * rotate_to_robot(geometry, 1, xy, z);
}

// Returns the point in the robot's coordinates, with its range and bearing measured along the
// ground.
INLINE RangedPoint in_robot_frame(GeometryPtr geometry, ViewRay view, Depth depth) {
  const float tiny = 1e-9f;  // This avoids a division by zero.
  const Pair ground = {robot_coordinate(geometry, 0, view, depth),
                       robot_coordinate(geometry, 1, view, depth)};
  const LineFloats range = sqrt(ground.x * ground.x + ground.y * ground.y);
  const Pair outward = {ground.x / fmax(range, tiny), ground.y / fmax(range, tiny)};
  const LineFloats ahead = arc_tangent(outward.y / fmax(fabs(outward.x), tiny));
  const LineFloats per_depth = outward_component(geometry, outward, view.ray, 1);
  return (RangedPoint){
      ground,
      robot_coordinate(geometry, 2, view, depth),
      range,
      outward.x >= 0  ? ahead
      : outward.y < 0 ? -M_PI_F - ahead
                      : M_PI_F - ahead,
      per_depth,
      depth.per_px * per_depth + depth.z_m * outward_component(geometry, outward, view.per_px, 0),
      depth.z_m * outward_component(geometry, outward, view.ray, 0)};
}

// Turns centres into output points. `direction` is the unit vector in the frame along which their
// sigma_px was measured. Without a calibration the points have only their pixel values, and a point
// that is too far gets no metres either.
OUTLINED OutputLanes triangulate(ParamsPtr p, const ImagePointLanes* centres, float2 direction) {
  OutputLanes points = empty_points(STATUS_OK);
  points.pixel = centres->pixel;
  points.intensity = min(centres->height * (1.0f / MAX_LEVEL), 1.0f);
  points.width_px = centres->width;
  points.sigma_px = centres->sigma_px;
  points.probability = centres->probability > 0 ? centres->probability : points.probability;
  points.clipped = centres->clipped;
  GeometryPtr geometry = &p->geometry;
  if (geometry->model == MODEL_NONE) return points;

  const ViewRay view = undistort(geometry, centres->pixel, direction, centres->score > 0);
  const Depth depth = geometry->model == MODEL_PLANE
                          ? depth_by_plane(geometry, view)
                          : depth_by_angle(geometry, centres->pixel, direction);
  const RangedPoint located = geometry->robot_coordinates ? in_robot_frame(geometry, view, depth)
                                                          : in_camera_frame(p, view, depth);
  const LineFloats from_focal = located.per_focal * geometry->focal_error;
  const LineFloats from_centre = located.per_px * centres->sigma_px;
  points.xy_m = located.xy_m;
  points.z_m = located.z;
  points.range_m = located.range;
  points.bearing_rad = located.bearing;
  points.sigma_m = sqrt(from_centre * from_centre + from_focal * from_focal +
                        depth.variance * located.per_depth * located.per_depth);

  const LineFloats height_m = robot_coordinate(geometry, 2, view, depth);
  // A drop is reported even beyond the range: the floor below a stair may be far away, although the
  // stair's edge is near.
  const Mask drops = depth.is_finite && height_m <= geometry->drop_below_m;
  const Mask too_far = !depth.is_finite || located.range > geometry->far_m;
  points.status = isnan(view.ray.x) ? (LineFloats)STATUS_NO_LASER
                  : drops           ? (LineFloats)STATUS_DROP
                  : too_far         ? (LineFloats)STATUS_TOO_FAR
                  : height_m < geometry->height_min_m || height_m > geometry->height_max_m
                      ? (LineFloats)STATUS_OUT_OF_HEIGHT
                  : located.range <= geometry->near_m ? (LineFloats)STATUS_TOO_NEAR
                                                      : (LineFloats)STATUS_OK;
  return points;
}
