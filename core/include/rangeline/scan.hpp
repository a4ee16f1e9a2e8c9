#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The outcome on one scan line.
enum class Status : std::uint8_t {
  ok,
  no_laser,       ///< No stripe was found. Nothing is known, so this does not mean free space.
  ambiguous,      ///< Two candidates were equally convincing.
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
/// the ground from the robot's origin.
struct Point {
  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

  Status status = Status::no_laser;
  bool clipped = false;  ///< The stripe's core saturates the sensor.
  float u_px = unknown;  ///< The stripe's centre. (0, 0) is the middle of the top left pixel.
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

/// The result for one frame: a point for every scan line, or a single point for a laser pointer.
struct Scan {
  Stamp stamp;
  std::vector<Point> points;
  /// `lines->at(i)` is the scan line of `points[i]`. Consecutive scans share this list until the
  /// scan lines change.
  std::shared_ptr<const std::vector<Segment>> lines;
  /// False if the scene has changed since the background was taken, so that the background was not
  /// subtracted.
  bool background_fits = true;
  /// The guard's verdict, if Settings::guard_m is set.
  std::optional<Guard> guard;

  /// Returns the `ok` or `too_near` point with the shortest range, or nothing if there is none.
  [[nodiscard]] std::optional<Point> nearest() const;
  /// Returns the `ok` or `too_near` point of the middle scan line. If that line has none, the
  /// nearest line that has one is used, up to 1% of the number of lines away.
  [[nodiscard]] std::optional<Point> centre() const;
};

}  // namespace rangeline
