#pragma once

#include <memory>
#include <vector>

#include "app/cli/command.hpp"
#include "calib/board/board.hpp"

namespace rangeline {

/// --board, --square and --pattern. Calibrating must be told the square's size, since nothing in
/// a picture gives away a wrong one.
std::vector<Option> board_options(const std::shared_ptr<calib::Board>& into, bool square_required);

}  // namespace rangeline
