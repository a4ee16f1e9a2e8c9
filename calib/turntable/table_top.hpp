#pragma once

#include <optional>
#include <string>

#include "calib/turntable/turn_stripes.hpp"
#include "calib/turntable/turntable_options.hpp"

/// Decides which way is up on a turntable's axis, and at which height the table's top lies.
namespace rangeline::calib {

/// Reverses the axis if it points down.
void point_axis_up(MeasuredTurn& turn, const std::vector<TurnStripe>& stripes, const Rig& rig);

/// The height of the lowest level surface that several of the points lie on, unless other points
/// lie below it. The axis must point up.
std::optional<double> height_of_level_marks(const MeasuredTurn& turn);

struct TableTop {
  double height_m = 0;
  std::string origin;      ///< Where the height is from, for the report.
  std::string assumption;  ///< What the user should check, if anything.
  bool is_measured = true;
  bool is_board_face = false;  ///< The height is that of a flat board of unknown thickness.
};

/// Finds the table's top from the stripes, a flat board, level marks or the board's stated height.
/// Returns nothing if none of these gives it. The axis must point up.
std::optional<TableTop> measured_table_top(const MeasuredTurn& turn,
                                           const std::vector<TurnStripe>& stripes,
                                           const TurntableOptions& given);

/// Returns the table's top if it shows beside a flat board, as level marks that turn clearly below
/// the board's face. `marks` are all that were tracked, on the board and off it.
std::optional<TableTop> top_beside_board(const MeasuredTurn& board_turn, double face_height_m,
                                         const std::vector<TurningPoint>& marks);

/// Returns the height of the rig's earlier table if that fits the turn. Otherwise it returns a
/// height well below everything that turns, since a table that is too high would cut off a part's
/// foot.
TableTop assumed_table_top(const MeasuredTurn& turn, const Rig& rig);

}  // namespace rangeline::calib
