#pragma once

#include <span>

#include "calib/model/laser_finder.hpp"
#include "core/gauge/line_fit.hpp"

namespace rangeline::calib {

/// The frames of one block of known height on the bed. A height of 0 stands for the bare bed.
struct BlockView {
  std::string name;
  Size size;
  double height_m = 0;
  std::vector<LaserObservation> frames;
};

/// The bed and the block in one view. The bed is that of the last frame that shows it, and the
/// other values are medians over the view's frames. Coordinates are undistorted pixels from the
/// optical axis, with x along the stripe and y across it.
struct BlockObservation {
  std::optional<FittedLine> bed;
  std::optional<double> shift_px;  ///< How far the block's stripe lies from the bed's.
  /// The block's middle, projected on to the line of this view's bed.
  Eigen::Vector2d foot = Eigen::Vector2d::Zero();
  std::optional<double> width_px;  ///< The block's width, if both edges are in view.
};

/// Returns an observation for each view. The bed is the straight segment of the stripe that the
/// views have in common, and a block is a segment that runs parallel to the bed. `upright` says
/// whether the stripe runs down the picture.
std::vector<BlockObservation> find_blocks(std::span<const BlockView> views, const Lens& lens,
                                          bool upright);

}  // namespace rangeline::calib
