#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "calib/board/board.hpp"
#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"

namespace rangeline {
namespace {

struct PrintRequest {
  std::filesystem::path out;
  calib::Paper paper = calib::Paper::automatic;
};

bool has_ending(const std::filesystem::path& path, std::string_view ending) {
  return to_lower(path.extension().string()) == ending;
}

std::filesystem::path parse_print_name(const std::string& name) {
  if (has_ending(name, ".pdf") || has_ending(name, ".svg")) return name;
  throw Error(fmt::format("'{}' must end in .pdf or .svg", name));
}

int write_board(const calib::Board& board, const PrintRequest& request) {
  const calib::Paper paper = calib::paper_for(board, request.paper);
  write_file(request.out,
             has_ending(request.out, ".pdf") ? board_pdf(board, paper) : board_svg(board, paper));
  print_message(
      fmt::format("wrote {}, a {} on {} paper.\nPrint it at 100%, check its ruler, and glue it to "
                  "something flat. Then:\n  rangeline calibrate board SOURCE {} --out rig.yaml",
                  request.out.string(), describe(board),
                  calib::paper_names[static_cast<std::size_t>(paper)], board_options_text(board)));
  return 0;
}

}  // namespace

std::vector<Option> board_options(const std::shared_ptr<calib::Board>& into,
                                  std::string_view square_hint, Arity square_arity) {
  return {
      {"--board", "COLUMNSxROWS",
       "The number of inner corners, where four squares meet, or of circles. Default: 9x6.",
       store(into->grid, calib::parse_grid)},
      {"--square", "LENGTH",
       fmt::format(
           "The side of a square, or the distance between rows of circles, such as 25mm. {}",
           square_hint),
       store(into->square_m, calib::parse_square_m), square_arity},
      {"--pattern", "chessboard|circles|acircles",
       "The board's pattern. acircles is OpenCV's asymmetric grid of circles. Default: chessboard.",
       store(into->pattern, one_of<calib::Pattern>(calib::pattern_names))}};
}

Command board_command() {
  const auto board = std::make_shared<calib::Board>();
  const auto request = std::make_shared<PrintRequest>();
  Command command{
      .name = "board",
      .summary = "Writes a calibration board to print, true to scale.",
      .examples = {"rangeline board --out board.pdf",
                   "rangeline board --pattern circles --board 7x5 --square 40mm --out board.svg"},
      .options =
          {{"--out", "FILE", "The .pdf or .svg file to write.",
            store(request->out, parse_print_name), Arity::one},
           {"--paper", "NAME",
            "The paper size: a4, letter, a3, tabloid, a2, a1 or a0. Default: the smallest A size "
            "that the board fits.",
            store(request->paper, one_of<calib::Paper>(calib::paper_names))}},
      .run = [board, request] { return write_board(*board, *request); }};
  command.add(board_options(board, "Default: 25mm."));
  return command;
}

}  // namespace rangeline
