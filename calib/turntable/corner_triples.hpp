#pragma once

#include "calib/turntable/first_guess.hpp"

namespace rangeline::calib {

/// Where a corner may lie in the picture before and in the picture after, as (x / z, y / z).
using MatchPair = std::array<Eigen::Vector2d, 2>;

/// A corner that moves. In a repeating pattern it has several candidates, and all are kept.
struct MovingCorner {
  Eigen::Vector3d ray;
  std::vector<MatchPair> candidates;
};

/// Three pictures, and the moving corners of the middle one.
struct PictureTriple {
  std::array<std::size_t, 3> pictures{};
  /// The numbers of the first and the last frame less that of the middle one.
  std::array<double, 2> frames{};
  std::vector<MovingCorner> corners;
};

/// Matches corners in several triples that are spread over the turn. Returns nothing if most
/// corners move too little to show the curvature of their paths.
std::vector<PictureTriple> match_triples(const TurnPictures& pictures, const GuessSearch& search);

}  // namespace rangeline::calib
