#pragma once

#include <span>

#include "calib/model/laser_finder.hpp"
#include "core/gauge/line_fit.hpp"

namespace rangeline::calib {

/// A block of known height on the bed, or at a height of 0 the bare bed.
struct BlockView {
  std::string name;
  Size size;
  double height_m = 0;
  std::vector<LaserSighting> frames;
};

/// What a view's frames agree on, in pixels of a picture without distortion: x runs along the
/// stripe and y across it, both from the optical axis.
struct BlockSighting {
  std::optional<FittedLine> bed;
  std::optional<double> shift_px;                  ///< Of the block's stripe from the bed's.
  Eigen::Vector2d foot = Eigen::Vector2d::Zero();  ///< Of the block's middle, on this view's bed.
  std::optional<double> width_px;                  ///< If both of its edges are in view.
};

/// The bed is the straight part that the views share, and a block one that runs beside it.
std::vector<BlockSighting> sight_blocks(std::span<const BlockView> views, const Lens& lens,
                                        bool upright);

}  // namespace rangeline::calib
