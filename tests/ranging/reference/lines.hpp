#pragma once

#include <span>
#include <vector>

#include "tests/ranging/reference/strips.hpp"

/// The stages that work on lines.
namespace rangeline::reference {

struct Crossing {
  double step = 0;
  kernel::Hit hit{};
};

/// A line's crossings, best first.
std::vector<Crossing> locate(const kernel::Params& p, const Frame& frame,
                             std::span<const kernel::Seed> seeds,
                             std::span<const kernel::Chain> chains, int line);

/// The step of a crossing once its neighbours have had their say, if they vouch for it.
std::optional<double> settle(const kernel::Params& p,
                             const std::vector<std::vector<Crossing>>& crossings, int line,
                             const Crossing& own);

/// The pixels of a segment, from the closed form of Bresenham's line.
std::vector<std::array<int, 2>> trace(const Segment& segment);

/// The classic detector's point on a segment, without a rig.
std::optional<std::array<double, 2>> classic(const kernel::Params& p, const Frame& frame,
                                             const Segment& segment);

}  // namespace rangeline::reference
