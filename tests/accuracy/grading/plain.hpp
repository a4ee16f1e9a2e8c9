#pragma once

#include <cstdint>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Draws `count` pictures of one bright stripe on a uniform background, for a red, green or mono
/// laser. The picture's size, the stripe's width and power, the cross-talk, the colour cast and the
/// noise are random. Each row gives the share of the stripe that is found, and whether more than a
/// tenth is lost.
Table grade_plain_stripes(std::uint64_t seed, int count);

/// Measures how much smoothing flattens small features. It draws 40 speckled stripes with bumps
/// that are 1 px high and 8 lines long. Each row gives the height that is measured on the middle
/// four lines of the bumps, in percent of the true height.
Table grade_bumps(std::uint64_t seed);

}  // namespace rangeline::accuracy
