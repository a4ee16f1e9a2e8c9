#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rangeline/frame.hpp"

namespace rangeline::bench {

/// One benchmark: the frames to render, and the scan lines to use.
struct Case {
  enum class Kind : std::uint8_t {
    plain,
    strobed,  ///< Each shot has a dark frame. The baselines see only the lit one.
    jpeg,     ///< Each frame is compressed as a webcam would, and its decoding is timed too.
  };
  std::string_view name;
  Size size{1920, 1080};
  PixelFormat format = PixelFormat::bgr;
  std::string_view lines = "columns";
  /// In the full-frame scenes the laser can appear at every pixel, so the whole frame is searched.
  std::string_view scene = "full-frame";
  Kind kind = Kind::plain;
  bool expects_no_errors = true;  ///< False allows a few wrong or missing points.
};

inline constexpr std::array<Case, 14> cases{{
    {.name = "vga-bgr", .size = {640, 480}},
    {.name = "1080p-bgr"},
    {.name = "1080p-yuyv", .format = PixelFormat::yuyv},
    {.name = "1080p-grey", .format = PixelFormat::grey8},
    {.name = "1080p-bgr-rows", .lines = "rows", .scene = "full-frame-rows"},
    {.name = "1080p-bgr-fan", .lines = "fan:181:90"},
    {.name = "1080p-bgr-clutter", .scene = "full-frame-clutter", .expects_no_errors = false},
    {.name = "1080p-mjpeg", .scene = "room", .kind = Case::Kind::jpeg, .expects_no_errors = false},
    {.name = "1080p-bgr-strobe", .kind = Case::Kind::strobed},
    {.name = "1080p-yuyv-strobe", .format = PixelFormat::yuyv, .kind = Case::Kind::strobed},
    {.name = "4k-bgr", .size = {3840, 2160}},
    {.name = "1080p-bgr-two-lasers", .scene = "full-frame-two-lasers"},
    {.name = "1080p-bgr-two-colours", .scene = "full-frame-two-colours"},
    {.name = "band-grey", .size = {2048, 128}, .format = PixelFormat::grey8},
}};

/// The results of a case. Times are medians, for one frame. With several lasers, each
/// percentage is that of the worst laser.
struct Figures {
  double latency_ms = 0;      ///< From a frame to its scan, with one frame at a time.
  double frames_per_s = 0;    ///< For stacks of frames, or for JPEGs with several in flight.
  double kernel_ms = 0;       ///< The sum of the kernels' times on the device.
  double opencv_ms = 0;       ///< Baseline::in_bands().
  double opencv_umat_ms = 0;  ///< Baseline::on_umat().
  std::optional<double> opencv_frames_per_s;  ///< For JPEGs only, with a frame on each core.
  double floor_ms = 0;                        ///< The time to read the frame once on the device.
  double found_percent = 0;  ///< Lines with a right point, among those that should have one.
  double wrong_percent = 0;  ///< Lines with a wrong point, among all lines.
  std::map<std::string, double> stage_ms;
};

}  // namespace rangeline::bench
