#pragma once

#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/job.hpp"
#include "calib/report.hpp"

namespace rangeline::calib {

/// Lens and laser plane from views of a board. With the job's camera file, the plane alone.
Report calibrate_board(std::vector<BoardView> views, const Board& board, Job job);

}  // namespace rangeline::calib
