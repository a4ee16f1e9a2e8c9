#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>

#include "core/media/convert.hpp"
#include "core/media/libav.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {

using Rgb = std::array<int, 3>;
using Painter = std::function<Rgb(int x, int y)>;

/// Paints a picture, and returns it as the bytes of a PPM file.
inline std::string ppm_of(Size size, const Painter& paint) {
  std::string file = fmt::format("P6\n{} {}\n255\n", size.width, size.height);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (const int level : paint(x, y)) file += static_cast<char>(level);
    }
  }
  return file;
}

/// Paints a red stripe on a dim grey wall, along a row or, if `upright`, along a column.
inline Painter red_stripe(double centre_px, bool upright = false) {
  return [=](int x, int y) {
    const double glow = std::exp(-std::pow((upright ? x : y) - centre_px, 2) / 6);
    const auto lit = [&](double height) {
      return static_cast<int>(std::lround(40 + height * glow));
    };
    return Rgb{lit(190), lit(12), lit(18)};
  };
}

inline Rgb rgb_at(const Frame& frame, int x, int y) {
  const Frame bgr = to_bgr(frame);
  const auto [offset, stride] = bgr.layout().planes[0];
  const std::uint8_t* const pixel = &bgr.bytes()[offset + y * stride + 3 * x];
  return {pixel[2], pixel[1], pixel[0]};
}

/// Returns the largest difference from the expected picture in any channel of any pixel.
inline int worst_difference(const Frame& frame, const Painter& expected) {
  const Frame bgr = to_bgr(frame);
  int worst = 0;
  for (int y = 0; y < frame.size().height; ++y) {
    for (int x = 0; x < frame.size().width; ++x) {
      const Rgb got = rgb_at(bgr, x, y);
      const Rgb wanted = expected(x, y);
      for (int c = 0; c < 3; ++c) worst = std::max(worst, std::abs(got[c] - wanted[c]));
    }
  }
  return worst;
}

/// The ffmpeg option that keeps every frame and its timestamp. Its name depends on the version.
inline const std::string keep_times =
    LIBAVCODEC_VERSION_MAJOR < 60 ? " -vsync passthrough " : " -fps_mode passthrough ";

/// Runs ffmpeg in a folder, so that test files come from an independent program.
inline void ffmpeg(const TempFolder& folder, const std::string& arguments) {
  const Outcome outcome =
      Process({"sh", "-c", "cd \"$0\" && exec ffmpeg -v error -y " + arguments, folder.path()})
          .wait();
  if (outcome.status != 0) throw std::runtime_error("ffmpeg failed: " + outcome.err);
}

}  // namespace rangeline::testing
