// From a ray to a point in space, and how sure it is.

// Points on the stripe, in the frame.
typedef struct {
  Pair place;
  LineFloats sigma_px;
  LineFloats score;  // 0 where there is none.
  LineFloats height;
  LineFloats width;
  LineFloats clipped;
  LineFloats crowded;
  LineFloats probability;  // 0 if the model did not judge it.
} Sightings;

// A Reading for each lane.
typedef struct {
  LineFloats status;
  Pair place;
  Pair across;  // x and y.
  LineFloats z_m;
  LineFloats range_m;
  LineFloats bearing_rad;
  LineFloats sigma_m;
  LineFloats intensity;
  LineFloats width_px;
  LineFloats sigma_px;
  LineFloats probability;
  LineFloats clipped;
} Readings;

INLINE Readings no_readings(int status) {
  const LineFloats none = NAN;
  return (Readings){(LineFloats)status,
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

INLINE struct Reading reading_in(const Readings* readings, int lane) {
#define OWN(name) ((const float*)&readings->name)[lane]
  return (struct Reading){(int)OWN(status) | (int)OWN(clipped) << 8,
                          OWN(place.x),
                          OWN(place.y),
                          OWN(across.x),
                          OWN(across.y),
                          OWN(z_m),
                          OWN(range_m),
                          OWN(bearing_rad),
                          OWN(sigma_m),
                          OWN(intensity),
                          OWN(width_px),
                          OWN(sigma_px),
                          OWN(probability)};
#undef OWN
}

typedef struct {
  Mask in_sight;  // Not at infinity, nor within 2 px of it.
  LineFloats z_m;
  LineFloats per_px;
  LineFloats variance;  // What calibration leaves.
} Depth;

INLINE Depth depth_by_plane(Rig rig, Sight sight) {
  const LineFloats ray[3] = {sight.ray.x, sight.ray.y, (LineFloats)1};
  const LineFloats aside = rig->plane[1] * ray[0] - rig->plane[0] * ray[1];
  const LineFloats inverse =
      rig->plane[0] * ray[0] + rig->plane[1] * ray[1] + rig->plane[2] + rig->bow * aside * aside;
  const LineFloats z = 1 / inverse;
  LineFloats spread = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) spread += ray[i / 3] * rig->plane_covariance[i] * ray[i % 3];
  const LineFloats inverse_per_px = rig->plane[0] * sight.per_px.x + rig->plane[1] * sight.per_px.y;
  return (Depth){inverse > rig->horizon, z, -z * z * inverse_per_px,
                 z * z * z * z * max(spread, 0.0f)};
}

INLINE Depth depth_by_angle(Rig rig, Pair place, float2 direction) {
  const LineFloats seen_px = rig->nearer[0] * place.x + rig->nearer[1] * place.y - rig->zero_px;
  const LineFloats side =
      (rig->nearer[0] == 0 ? place.x - rig->cx : place.y - rig->cy) / rig->half_side_px;
  LineFloats shift_px = 0;
  for (int i = 3; i >= 0; --i)
    shift_px =
        side * (shift_px + rig->sides_px[i] + rig->sides_px[4 + i] * seen_px / rig->half_side_px);
  const LineFloats px = seen_px + shift_px;
#define FITTED(table, i) \
  (px < rig->switch_px ? (LineFloats)rig->table[1][i] : (LineFloats)rig->table[0][i])
  const LineFloats rad_per_px = FITTED(fit, 0);
  const LineFloats angle = rad_per_px * px + FITTED(fit, 1);
  const LineFloats sine = sin(angle);
  const LineFloats per_rad = -rig->baseline_m / (sine * sine);
  const LineFloats side_rad = side * rig->sides_error_px * rad_per_px;
  const LineFloats spread = px * px * FITTED(fit_covariance, 0) +
                            px * (FITTED(fit_covariance, 1) + FITTED(fit_covariance, 2)) +
                            FITTED(fit_covariance, 3) + side_rad * side_rad;
#undef FITTED
  const LineFloats z = angle < M_PI_F ? rig->baseline_m * cos(angle) / sine + rig->offset_m : 0.0f;
  const float px_moved = rig->nearer[0] * direction.x + rig->nearer[1] * direction.y;
  return (Depth){angle > rig->horizon, z, per_rad * rad_per_px * px_moved,
                 per_rad * per_rad * max(spread, 0.0f)};
}

// The part of the direction (x, y, z) that lies along one of the robot's axes.
INLINE LineFloats turned(Rig rig, int axis, Pair xy, float z) {
  __constant float* row = rig->to_robot[axis];
  return row[0] * xy.x + row[1] * xy.y + row[2] * z;
}

INLINE LineFloats on_robot(Rig rig, int axis, Sight sight, Depth depth) {
  return turned(rig, axis, sight.ray, 1) * depth.z_m + rig->to_robot[axis][3];
}

typedef struct {
  Pair across;
  LineFloats z;
  LineFloats range;
  LineFloats bearing;
  // What the range gains for each metre of depth, each pixel, and each share of the focal length.
  LineFloats per_depth;
  LineFloats per_px;
  LineFloats per_focal;
} Polar;

INLINE Polar from_camera(Setup p, Sight sight, Depth depth) {
  Rig rig = &p->geometry;
  const Pair ray = sight.ray;
  const float2 counts = !rig->within_sheet ? (float2)1
                        : p->dot           ? (float2)0
                                           : fabs((float2)(rig->nearer[1], rig->nearer[0]));
  const Pair aside = {ray.x * counts.x, ray.y * counts.y};
  const LineFloats aside_squared = aside.x * aside.x + aside.y * aside.y;
  const LineFloats stretch = sqrt(1 + aside_squared);
  return (Polar){{ray.x * depth.z_m, ray.y * depth.z_m},
                 depth.z_m,
                 depth.z_m * stretch,
                 arc_tangent(-ray.x),
                 stretch,
                 depth.per_px * stretch +
                     depth.z_m * (aside.x * sight.per_px.x + aside.y * sight.per_px.y) / stretch,
                 depth.z_m * aside_squared / stretch};
}

INLINE LineFloats outwards(Rig rig, Pair outward, Pair xy, float z) {
  return outward.x * turned(rig, 0, xy, z) + outward.y * turned(rig, 1, xy, z);
}

INLINE Polar along_ground(Rig rig, Sight sight, Depth depth) {
  const Pair place = {on_robot(rig, 0, sight, depth), on_robot(rig, 1, sight, depth)};
  const LineFloats range = sqrt(place.x * place.x + place.y * place.y);
  const Pair outward = {place.x / max(range, 1e-9f), place.y / max(range, 1e-9f)};
  const LineFloats ahead = arc_tangent(outward.y / max(fabs(outward.x), 1e-9f));
  const LineFloats per_depth = outwards(rig, outward, sight.ray, 1);
  return (Polar){place,
                 on_robot(rig, 2, sight, depth),
                 range,
                 outward.x >= 0  ? ahead
                 : outward.y < 0 ? -M_PI_F - ahead
                                 : M_PI_F - ahead,
                 per_depth,
                 depth.per_px * per_depth + depth.z_m * outwards(rig, outward, sight.per_px, 0),
                 depth.z_m * outwards(rig, outward, sight.ray, 0)};
}

// `direction` is the unit vector along which the sightings' sigma holds.
INLINE Readings triangulate(Setup p, Sightings sightings, float2 direction) {
  Readings readings = no_readings(STATUS_OK);
  readings.place = sightings.place;
  readings.intensity = min(sightings.height * (1.0f / 255), 1.0f);
  readings.width_px = sightings.width;
  readings.sigma_px = sightings.sigma_px;
  readings.probability = sightings.probability > 0 ? sightings.probability : readings.probability;
  readings.clipped = sightings.clipped;
  Rig rig = &p->geometry;
  if (rig->model == MODEL_NONE) return readings;

  const Sight sight = undistort(rig, sightings.place, direction, sightings.score > 0);
  const Depth depth = rig->model == MODEL_PLANE ? depth_by_plane(rig, sight)
                                                : depth_by_angle(rig, sightings.place, direction);
  const Polar polar =
      rig->robot_coordinates ? along_ground(rig, sight, depth) : from_camera(p, sight, depth);
  const LineFloats from_focal = polar.per_focal * rig->focal_error;
  const LineFloats from_centre = polar.per_px * sightings.sigma_px;
  Readings ranged = readings;
  ranged.across = polar.across;
  ranged.z_m = polar.z;
  ranged.range_m = polar.range;
  ranged.bearing_rad = polar.bearing;
  ranged.sigma_m = sqrt(from_centre * from_centre + from_focal * from_focal +
                        depth.variance * polar.per_depth * polar.per_depth);

  const LineFloats height_m = on_robot(rig, 2, sight, depth);
  // The floor below a stair may lie beyond the range, and the stair is near all the same.
  const Mask drops = depth.in_sight && height_m <= rig->drop_below_m;
  const Mask too_far = !depth.in_sight || polar.range > rig->far_m;
  ranged.status = drops ? (LineFloats)STATUS_DROP
                  : height_m < rig->height_min_m || height_m > rig->height_max_m
                      ? (LineFloats)STATUS_OUT_OF_HEIGHT
                  : polar.range <= rig->near_m ? (LineFloats)STATUS_TOO_NEAR
                                               : (LineFloats)STATUS_OK;
  readings.status = (LineFloats)STATUS_TOO_FAR;
  TAKE_WHERE(drops || !too_far, &readings, &ranged);
  const Readings none = no_readings(STATUS_NO_LASER);
  TAKE_WHERE(isnan(sight.ray.x), &readings, &none);
  return readings;
}
