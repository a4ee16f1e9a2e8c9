#pragma once

#include <array>
#include <vector>

#include "tests/engine/reference/pixels.hpp"

/// The reference for the condense and search stages, which work on strips.
namespace rangeline::reference {

/// A strip's cells, starting at `first_step`. Beyond either end, at() repeats the outermost cell.
struct Profile {
  int first_step = 0;
  std::vector<Rgb> cells;

  [[nodiscard]] Rgb at(int step) const;
};

/// What the search keeps of BAND_STEPS consecutive steps of a strip.
struct Band {
  /// The strongest ridge response at the two finer scales, and at the two broader scales.
  std::array<int, 2> responses{};
  int roughness = 0;  ///< The sum of the tint's absolute second differences at the finest scale.
};

/// Averages a strip's lines at each step.
Profile condense(const kernel::Params& p, const Frame& frame, int strip);
/// Runs the ridge filter along a strip at each scale, in the kernel's integer arithmetic.
std::vector<Band> search(const kernel::Params& p, const Profile& profile);

}  // namespace rangeline::reference
