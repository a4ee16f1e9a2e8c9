#pragma once

#include <cstdint>

#include "rangeline/frame.hpp"
#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Which renderings the guard is graded on.
struct GuardTrial {
  std::uint64_t first_seed = 1;
  int seeds = 10;
  Size size{1280, 720};
  int frames = 120;  ///< The number of frames for each scene and seed, from frame 0.
};

/// Compares the guard's verdicts with the simulator's truth, for guard lengths from 0.5 to 1.5 m.
/// There is a row for each of the scenes `drive`, `poles` and `clutter`.
Table grade_guard(const GuardTrial& trial);

}  // namespace rangeline::accuracy
