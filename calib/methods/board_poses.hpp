#pragma once

#include <utility>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/bundle.hpp"

/// The first steps of the methods that use views of a board: from the views to the lens and the
/// boards' poses. Each step notes in the report what it leaves out, and may throw a Refusal.
namespace rangeline::calib {

/// Starts the report with a row for each view. Returns the board's grid and the commonest size.
std::pair<Grid, Size> begin_report(const std::vector<BoardView>& views, const Board& board,
                                   Report& report);

/// Returns the views that have the common picture size and show at least a third of the board.
std::vector<Surface> usable_boards(const std::vector<BoardView>& views, Grid grid, Size size,
                                   Report& report);

/// Fits the poses without outliers, and the lens too unless the options have a camera file. It
/// refuses a fit whose reprojection error is large.
Bundle fit_boards(const std::vector<Surface>& boards, Size size, const CalibrationOptions& options,
                  Report& report);

}  // namespace rangeline::calib
