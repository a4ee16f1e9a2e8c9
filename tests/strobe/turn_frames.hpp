#pragma once

#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <random>
#include <string>

#include "core/sources/sources.hpp"
#include "tests/support/live_support.hpp"

/// Painted frames of two lasers, "left" and "right", whose stripes are upright.
namespace rangeline::testing {

inline constexpr Size turn_size{160, 120};

/// What is on in one row: 'L' or 'R' for one laser, 'B' for both, and anything else for none.
struct RowsLit {
  char top = 'o';
  char bottom = 'o';  ///< From the middle row on.
};

/// The left laser's stripe is at x = 50 and the right one's at x = 110, both moved by `shift_px`.
inline Frame turn_frame(RowsLit lit, std::int64_t number, double shift_px = 0,
                        bool right_is_green = false) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::rgb, turn_size);
  constexpr std::uint8_t wall_level = 40;
  const auto bytes = std::make_shared<Bytes>(layout.size_bytes(), wall_level);
  std::minstd_rand noise(number + 1);
  const auto paint = [&](int y, double centre_px, int channel) {
    const double peak = 160 + static_cast<double>(noise() % 20);
    for (int x = static_cast<int>(centre_px) - 6; x <= centre_px + 6 && x < turn_size.width; ++x) {
      bytes->at(3 * (y * turn_size.width + x) + channel) +=
          static_cast<std::uint8_t>(peak * std::exp(-std::pow(x - centre_px, 2) / 5));
    }
  };
  for (int y = 0; y < turn_size.height; ++y) {
    const char on = y < turn_size.height / 2 ? lit.top : lit.bottom;
    if (on == 'L' || on == 'B') paint(y, 50 + shift_px, 0);
    if (on == 'R' || on == 'B') paint(y, 110 + shift_px, right_is_green ? 1 : 0);
  }
  Frame frame(layout, *bytes, bytes);
  frame.stamp = {.sequence = number, .time = std::chrono::milliseconds(33 * number)};
  return frame;
}

/// A rig whose lasers nothing but their order tells apart.
inline Rig rig_of_twins() { return {.lasers = {{.name = "left"}, {.name = "right"}}}; }

inline std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace rangeline::testing
