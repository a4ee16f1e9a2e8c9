#pragma once

#include <cmath>
#include <vector>

#include "core/interfaces/sink.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"
#include "tests/support/live_support.hpp"

/// Synthetic results for testing outputs. Their rig is a 101x61 pinhole camera with a focal length
/// of 100 px, and a level laser plane 10 cm above it.
namespace rangeline::testing {

inline constexpr Size pinhole_size{101, 61};

inline Rig pinhole_rig() {
  return {.image_size = pinhole_size,
          .lens = Lens{.fx_px = 100, .fy_px = 100, .cx_px = 50, .cy_px = 30},
          .laser_plane = LaserPlane{{0, -1, 0}, 0.1}};
}

/// Returns the `ok` point that a column shows on a surface at the depth `z_m`.
inline Point point_at(int column, float z_m) {
  const float x_m = static_cast<float>(column - 50) / 100 * z_m;
  return {.status = Status::ok,
          .u_px = static_cast<float>(column),
          .v_px = 30 - 10 / z_m,
          .x_m = x_m,
          .y_m = -0.1F,
          .z_m = z_m,
          .range_m = std::hypot(x_m, 0.1F, z_m),
          .bearing_rad = std::atan2(-x_m, z_m),
          .sigma_m = 0.001F,
          .intensity = 0.5F,
          .width_px = 2,
          .sigma_px = 0.062F,
          .probability = 0.875F};
}

inline Point point_without_metres(int column, Status status) {
  return {.status = status,
          .u_px = static_cast<float>(column),
          .v_px = 2,
          .intensity = 1,
          .width_px = 4};
}

/// Returns a point for every column, on a wall that faces the camera.
inline std::vector<Point> wall_points(float z_m) {
  std::vector<Point> points;
  points.reserve(pinhole_size.width);
  for (int column = 0; column < pinhole_size.width; ++column)
    points.push_back(point_at(column, z_m));
  return points;
}

/// Wraps points in a result at 30 frames/s. Every pixel of its picture is red 30, green 60, blue
/// 90.
inline Result result_of(std::vector<Point> points, std::int64_t frame = 0,
                        Rig rig = pinhole_rig()) {
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>();
  for (int i = 0; i < pinhole_size.width * pinhole_size.height; ++i)
    pixels->insert(pixels->end(), {30, 60, 90});
  const auto lines = std::make_shared<std::vector<Segment>>();
  for (int x = 0; x < std::ssize(points); ++x) lines->push_back({x, 0, x, pinhole_size.height - 1});
  const Stamp stamp{.sequence = frame, .time = std::chrono::microseconds(33'333 * frame)};
  return {Frame(FrameLayout::packed(PixelFormat::rgb, pinhole_size), *pixels, pixels),
          {stamp, std::move(points), lines},
          std::make_shared<rangeline::Setup>(rangeline::Setup{std::move(rig)})};
}

/// Returns a result of the lasers "upper" and "lower" on a robot. They take turns 10 ms apart. Both
/// have the plane of pinhole_rig(), so that the same points suit both.
inline Result result_of_two(const std::vector<Point>& upper, const std::vector<Point>& lower,
                            std::int64_t frame = 0) {
  Rig rig = pinhole_rig();
  rig.mounting = Mounting{.height_m = 0.2};
  rig.lasers = {{"upper", rig.laser_plane}, {"lower", rig.laser_plane}};
  rig.laser_plane.reset();
  std::vector<Point> points = upper;
  for (const Point& point : lower) points.emplace_back(point).laser = 1;
  Result result = result_of(std::move(points), frame, rig);
  result.scan.parts = {{"upper", 0, result_of(upper).scan.lines, result.scan.stamp},
                       {"lower", upper.size(), result_of(lower).scan.lines, result.scan.stamp}};
  result.scan.parts[1].stamp.time += std::chrono::milliseconds(10);
  ++result.scan.parts[1].stamp.sequence;
  return result;
}

/// Opens outputs, and collects their notices, warnings and failures in one log.
struct LoggedOutputs {
  explicit LoggedOutputs(const OutputOptions& options, const SourceInfo& source = {},
                         const Rig& rig = pinhole_rig()) {
    outputs.open(options, source, rig);
  }

  WarningLog log;
  Outputs outputs{log.warn(), log.warn(), log.warn()};
};

/// Writes the results to the outputs, finishes them, and returns the text of their messages.
inline std::string write_all(const OutputOptions& options, const std::vector<Result>& results) {
  LoggedOutputs logged(options);
  for (const Result& result : results) logged.outputs.write(result);
  logged.outputs.finish();
  return logged.log.text();
}

}  // namespace rangeline::testing
