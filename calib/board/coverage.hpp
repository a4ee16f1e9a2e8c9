#pragma once

#include <array>
#include <string>
#include <vector>

#include "calib/fit/bundle.hpp"

namespace rangeline::calib {

/// How well a set of board views covers what a good calibration needs: stripes, distances, tilts
/// and the area of the picture.
struct Coverage {
  static constexpr int columns = 4;
  static constexpr int rows = 3;
  static constexpr std::size_t cells = columns * rows;

  /// One requirement, the share of it that is met from 0 to 1, and what the user can do to meet it.
  struct Need {
    std::string label;
    double share = 0;
    std::string hint;
  };

  /// For each tile of the picture, row by row, whether a mark has been seen there.
  std::array<bool, cells> covered{};
  std::vector<Need> needs;

  /// The hints of the needs that are not yet met, the most pressing first.
  [[nodiscard]] std::vector<std::string> hints() const;
};

/// If the lens is known, only the requirements on the stripe and its distances apply.
Coverage coverage_of(const std::vector<Surface>& boards, Size size, bool lens_known);

/// The requirements of a hand-eye calibration. `flanges` are the arm's poses in the boards' views.
Coverage coverage_for_arm(const std::vector<Surface>& boards,
                          const std::vector<Eigen::Isometry3d>& flanges, Size size,
                          bool lens_known);

}  // namespace rangeline::calib
