#pragma once

#include <array>
#include <string>
#include <vector>

#include "calib/fit/bundle.hpp"

namespace rangeline::calib {

/// What a set of board views has, of what a good calibration needs.
struct Coverage {
  static constexpr int columns = 4;
  static constexpr int rows = 3;
  static constexpr std::size_t cells = columns * rows;

  /// One need, how far it is met from 0 to 1, and what would meet it.
  struct Need {
    std::string label;
    double share = 0;
    std::string hint;
  };

  /// The parts of the picture that marks have been in, by rows.
  std::array<bool, cells> covered{};
  std::vector<Need> needs;

  /// The hints of the needs that are not yet met, the most pressing first.
  [[nodiscard]] std::vector<std::string> hints() const;
};

/// With a lens that is known, only the stripe matters.
Coverage coverage_of(const std::vector<Surface>& boards, Size size, bool lens_known);

}  // namespace rangeline::calib
