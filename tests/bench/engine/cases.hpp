#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rangeline/frame.hpp"

namespace rangeline::bench {

struct Case {
  enum class Kind : std::uint8_t {
    plain,
    strobed,  ///< Each shot has a dark frame. The baselines see only the lit one.
    jpeg,     ///< Each frame is a webcam's JPEG of the rendered one, and its decoding is timed too.
  };
  std::string_view name;
  Size size{1920, 1080};
  PixelFormat format = PixelFormat::bgr;
  std::string_view lines = "columns";
  /// With the rig of a full-frame scene every pixel has a range, so none is spared the search.
  std::string_view scene = "full-frame";
  Kind kind = Kind::plain;
  bool faultless = true;  ///< Nothing in it may mislead the detector.
};

inline constexpr std::array<Case, 11> cases{{
    {.name = "vga-bgr", .size = {640, 480}},
    {.name = "1080p-bgr"},
    {.name = "1080p-yuyv", .format = PixelFormat::yuyv},
    {.name = "1080p-grey", .format = PixelFormat::grey8},
    {.name = "1080p-bgr-rows", .lines = "rows", .scene = "full-frame-rows"},
    {.name = "1080p-bgr-fan", .lines = "fan:181:90"},
    {.name = "1080p-bgr-clutter", .scene = "full-frame-clutter", .faultless = false},
    {.name = "1080p-mjpeg", .scene = "room", .kind = Case::Kind::jpeg, .faultless = false},
    {.name = "1080p-bgr-strobe", .kind = Case::Kind::strobed},
    {.name = "1080p-yuyv-strobe", .format = PixelFormat::yuyv, .kind = Case::Kind::strobed},
    {.name = "4k-bgr", .size = {3840, 2160}},
}};

/// Times are medians.
struct Figures {
  double latency_ms = 0;
  double frames_per_s = 0;
  double kernel_ms = 0;
  double opencv_ms = 0;
  double opencv_umat_ms = 0;
  std::optional<double> opencv_frames_per_s;  ///< From JPEGs, with a frame to each core.
  double floor_ms = 0;
  double found_percent = 0;  ///< Of the lines on which the simulator expects a point.
  double wrong_percent = 0;  ///< Of all lines.
  std::map<std::string, double> stage_ms;
};

}  // namespace rangeline::bench
