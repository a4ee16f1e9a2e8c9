#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The outcome on one scan line.
enum class Status : std::uint8_t {
  ok,
  no_laser,       ///< No stripe was found. Nothing is known, so this does not mean free space.
  ambiguous,      ///< Two candidates were equally convincing, or the stripe may be another laser's.
  too_near,       ///< Nearer than Settings::range_m. It has all values, and is an obstacle.
  too_far,        ///< Beyond Settings::range_m, or at the horizon. It has only pixel values.
  out_of_height,  ///< Outside Settings::height_m. It has all values, but is not an obstacle.
  drop,           ///< At least Settings::drop_m below the ground. It has all values.
};

/// Returns the word for a status that the output files use.
std::string_view name_of(Status status);

/// The measurement on one scan line. A value that is not known is NaN. Without a calibrated rig,
/// that applies to every value in metres or radians.
///
/// x, y and z are in the camera's optical frame: right, down and forward. With Coordinates::robot,
/// x is forward, y is left and z is up from the ground, and range and bearing are measured along
/// the ground from the robot's origin. That needs Rig::mounting. With Coordinates::fixed, x, y
/// and z are moved by the scan's Pose, and are unknown if it has none. Range and bearing are then
/// as with `robot` if the rig has a mounting, and otherwise as with `camera`.
struct Point {
  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

  Status status = Status::no_laser;
  bool clipped = false;    ///< The stripe's core saturates the sensor.
  std::uint8_t laser = 0;  ///< The index of the point's laser in Rig::lasers and in Scan::parts.
  float u_px = unknown;    ///< The stripe's centre. (0, 0) is the middle of the top left pixel.
  float v_px = unknown;
  float x_m = unknown;
  float y_m = unknown;
  float z_m = unknown;
  float range_m = unknown;
  float bearing_rad = unknown;  ///< Positive to the left: atan2(−x, z) in the optical frame.
  float sigma_m = unknown;      ///< One standard deviation of `range_m`.
  float intensity = unknown;    ///< The stripe's brightness above its background, from 0 to 1.
  float width_px = unknown;     ///< The stripe's full width at half maximum, along the scan line.
  float sigma_px = unknown;     ///< One standard deviation of the centre, along the scan line.
  /// The trained model's probability that the point lies on the laser's light. It is NaN for points
  /// that did not come from the model, such as those of Detector::classic.
  float probability = unknown;
};

/// Whether a robot may drive on. Only `clear` allows it.
enum class Guard : std::uint8_t {
  clear,
  stop,   ///< There is an obstacle within Settings::guard_m, or a drop.
  blind,  ///< Too little of the stripe is seen, or the frame is stale or missing.
};

/// Returns the word for a verdict that the output files use.
std::string_view name_of(Guard verdict);

/// The part of a scan that belongs to one laser of Rig::lasers.
struct ScanPart {
  std::string laser;      ///< The laser's name.
  std::size_t first = 0;  ///< The index of its first point in Scan::points.
  /// Its scan lines. It has a point for each.
  std::shared_ptr<const std::vector<Segment>> lines;
  Stamp stamp;                 ///< Of the frame in which this laser was on.
  std::optional<Guard> guard;  ///< The verdict on this laser's points alone.
  /// How many of its lines are `ambiguous` because their stripe may be another laser's.
  int contested_lines = 0;
};

/// The result for one shot: a point for every scan line, or a single point for a laser pointer.
/// With several lasers, it has all the points of the first, then all those of the second, and so
/// on.
struct Scan {
  Stamp stamp;
  std::vector<Point> points;
  /// `lines->at(i)` is the scan line of `points[i]`. Consecutive scans share this list until the
  /// scan lines change.
  std::shared_ptr<const std::vector<Segment>> lines;
  /// False if the scene has changed since the background was taken, so that the background was not
  /// subtracted.
  bool background_fits = true;
  /// The guard's verdict, if Settings::guard_m is set. It is `clear` only if every laser's is.
  std::optional<Guard> guard;
  /// An entry for each laser of Rig::lasers. It is empty if the rig has no such list.
  std::vector<ScanPart> parts;

  /// Returns one laser's points, as the scan of a rig that has only that laser. Without `parts`,
  /// laser 0 is the whole scan. Throws Error if there is no such laser.
  [[nodiscard]] Scan of_laser(std::size_t index) const;

  /// Returns the `ok` or `too_near` point with the shortest range, or nothing if there is none.
  [[nodiscard]] std::optional<Point> nearest() const;
  /// Returns the `ok` or `too_near` point of the middle scan line. If that line has none, the
  /// nearest line that has one is used, up to 1% of the number of lines away. With several
  /// lasers, it returns the nearest of their middle points.
  [[nodiscard]] std::optional<Point> centre() const;
};

}  // namespace rangeline
