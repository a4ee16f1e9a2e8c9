#pragma once

#include <Eigen/Core>
#include <vector>

namespace rangeline::calib {

/// A place in a picture; (0, 0) is the centre of the top left pixel.
using Pixel = Eigen::Vector2d;
using Pixels = std::vector<Pixel>;

/// A corner or a circle's centre: where it is printed, and where it was seen.
struct Mark {
  Eigen::Vector2d on_board_m;
  Pixel pixel;
};

}  // namespace rangeline::calib
