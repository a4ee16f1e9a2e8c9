#pragma once

#include <cstdint>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Draws `count` pictures of one bright stripe on empty ground, of random size, width, power, leak,
/// cast and noise, in red, green and mono. There is a row for each, which says whether over a tenth
/// of its stripe is lost.
Table grade_plain_stripes(std::uint64_t seed, int count);

/// Draws 40 speckled stripes with bumps that are 1 px high and 8 lines long. Each row has the share
/// of that height which the middle four lines of its bumps keep.
Table grade_bumps(std::uint64_t seed);

}  // namespace rangeline::accuracy
