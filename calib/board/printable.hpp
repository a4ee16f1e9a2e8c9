#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "calib/board/board.hpp"

/// A board to print, true to scale, with a ruler and the options that describe it.
namespace rangeline::calib {

/// `automatic` is the smallest of ISO's sizes that the board fits.
enum class Paper : std::uint8_t { automatic, a4, letter, a3, tabloid, a2, a1, a0 };
inline constexpr std::array<std::string_view, 8> paper_names{"auto",    "a4", "letter", "a3",
                                                             "tabloid", "a2", "a1",     "a0"};

/// The paper that will be used. Throws an Error with a square that would fit, if the board does
/// not.
Paper paper_for(const Board& board, Paper asked);

std::string board_pdf(const Board& board, Paper paper);
std::string board_svg(const Board& board, Paper paper);

/// "--board 9x6 --square 25mm", as `calibrate board` takes them.
std::string board_options_text(const Board& board);

}  // namespace rangeline::calib
