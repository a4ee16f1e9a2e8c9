#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "rangeline/scan.hpp"

namespace rangeline {

/// Red, green and blue for a share from 0 (near: yellow) to 1 (far: blue). Lightness falls all the
/// way, so the order survives any colour blindness, and no part looks like a red laser.
std::array<std::uint8_t, 3> range_colour(double share);

/// Round bounds in metres around the ranges of the `ok` points, for a legend.
std::optional<Interval> legend_range(std::span<const Point> points);

}  // namespace rangeline
