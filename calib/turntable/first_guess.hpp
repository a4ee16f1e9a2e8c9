#pragma once

#include <array>
#include <vector>

#include "calib/turntable/turn_pictures.hpp"
#include "calib/turntable/unit_axis.hpp"

/// Guesses a turntable's axis and step from corners that are matched across three pictures.
namespace rangeline::calib {

/// Says how to match corners.
struct GuessSearch {
  std::size_t stride = 1;  ///< How far apart in the list the three pictures are.
  int extra_levels = 0;    ///< How many levels above the search level to work, for large marks.
  bool sheared = false;    ///< Whether to try sheared windows, for large steps seen at a low angle.
  bool uneven = false;     ///< Whether the angles before and after a picture may differ.
};

/// A rough axis, and the table's angles in three pictures.
struct FirstGuess {
  UnitAxis axis;
  std::array<std::size_t, 3> pictures{};
  std::array<double, 3> angles_rad{};  ///< The middle one is 0.
};

/// Returns up to three different guesses, the best first. It returns none if too few corners move
/// far enough, or if they do not move as on a turntable.
std::vector<FirstGuess> first_guesses(const TurnPictures& pictures, const GuessSearch& search);

}  // namespace rangeline::calib
