#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "calib/fit/bundle.hpp"
#include "calib/fit/stripe_line.hpp"

/// Tells the stripe on a board, or on the sheet beside it, from what falls on the background.
namespace rangeline::calib {

/// The straight part of a stripe that lies on or nearest to the board. With a `laser`, only points
/// near the line in which it meets the board's plane count.
std::optional<StripeLine> stripe_on_board(const Pixels& stripe, const Surface& board,
                                          const Lens& lens,
                                          const std::optional<Eigen::Vector3d>& laser = {});

/// A straight stripe, and the plane that it is thought to lie in.
struct PlacedLine {
  StripeLine line;
  Eigen::Vector3d surface;
};

/// The plane through both lines, as nearly as there is one.
Eigen::Vector3d plane_through(const PlacedLine& a, const PlacedLine& b);

/// The laser plane that most lines agree on. Nothing if no two of them agree and lie apart.
std::optional<Eigen::Vector3d> agreed_laser(const std::vector<PlacedLine>& lines);

}  // namespace rangeline::calib
