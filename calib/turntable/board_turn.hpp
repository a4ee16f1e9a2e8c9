#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/turntable/measured_turn.hpp"

/// Finds a turntable's axis from a board that turns with it.
namespace rangeline::calib {

/// A board in one frame of a turn. Its marks are centred on the grid that was seen.
struct TurningBoard {
  std::int64_t number = 0;
  std::string name;
  Grid grid;  ///< With the larger count first.
  Surface surface;
};

/// Finds the pose of a board that was seen. Returns nothing if its marks fit no flat board.
std::optional<TurningBoard> turning_board(const BoardObservation& seen, const Board& board,
                                          const Lens& lens, Size size);

/// The usual turn of the board from frame to frame, without a sign. It is 0 for a single view.
double rough_board_step_deg(const std::vector<TurningBoard>& views);

/// Fits one axis, one pose of the board on the table, and an angle for each view to all the marks.
/// Adds the board's facts to the report. Throws a Refusal if the board does not turn about one
/// axis.
MeasuredTurn measure_board_turn(const std::vector<TurningBoard>& views, const Board& board,
                                const Lens& lens, Report& report);

}  // namespace rangeline::calib
