#include <filesystem>

#include "app/cli/board_options.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "calib/board/printable.hpp"
#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"

namespace rangeline {
namespace {

struct PrintRequest {
  std::filesystem::path out;
  calib::Paper paper = calib::Paper::automatic;
};

bool is_pdf_name(const std::filesystem::path& path) {
  const std::string ending = to_lower(path.extension().string());
  if (ending != ".pdf" && ending != ".svg") {
    throw Error(concat("'", path.string(), "' must end in .pdf or .svg"));
  }
  return ending == ".pdf";
}

int write_board(const calib::Board& board, const PrintRequest& request) {
  const calib::Paper paper = calib::paper_for(board, request.paper);
  write_file(request.out,
             is_pdf_name(request.out) ? board_pdf(board, paper) : board_svg(board, paper));
  tell(concat("wrote ", request.out.string(), ", a ", describe(board), " on ",
              calib::paper_names[static_cast<std::size_t>(paper)],
              " paper.\nPrint it at 100%, check its ruler, and glue it to something flat. Then:\n",
              "  rangeline calibrate board SOURCE ", board_options_text(board), " --out rig.yaml"));
  return 0;
}

}  // namespace

std::vector<Option> board_options(const std::shared_ptr<calib::Board>& into, bool square_required) {
  return {
      {.name = "--board",
       .value = "COLUMNSxROWS",
       .help = "The count of inner corners, where four squares meet, or of circles. Default: 9x6.",
       .take = [into](const std::string& text) { into->grid = calib::parse_grid(text); }},
      {.name = "--square",
       .value = "LENGTH",
       .help = concat("A square's side, or the step from one row of circles to the next, such "
                      "as 25mm. ",
                      square_required ? "Measure it on the print." : "Default: 25mm."),
       .take = [into](const std::string& text) { into->square_m = calib::parse_square_m(text); },
       .required = square_required},
      {.name = "--pattern",
       .value = "chessboard|circles|acircles",
       .help = "acircles is OpenCV's asymmetric grid. Default: chessboard.",
       .take = [into](const std::string& text) {
         into->pattern = static_cast<calib::Pattern>(parse_choice(text, calib::pattern_names));
       }}};
}

Command board_command() {
  const auto board = std::make_shared<calib::Board>();
  const auto request = std::make_shared<PrintRequest>();
  Command command{
      .name = "board",
      .summary = "Writes a calibration board to print, true to scale.",
      .examples = {"rangeline board --out board.pdf",
                   "rangeline board --pattern circles --board 7x5 --square 40mm --out board.svg"},
      .options = {{.name = "--out",
                   .value = "FILE",
                   .help = "A .pdf or .svg file.",
                   .take =
                       [request](const std::string& path) {
                         is_pdf_name(path);
                         request->out = path;
                       },
                   .required = true},
                  {.name = "--paper",
                   .value = "NAME",
                   .help = "a4, letter, a3, tabloid, a2, a1 or a0. Default: the smallest A size "
                           "that the board fits.",
                   .take =
                       [request](const std::string& text) {
                         request->paper =
                             static_cast<calib::Paper>(parse_choice(text, calib::paper_names));
                       }}},
      .run = [board, request] { return write_board(*board, *request); }};
  add_options(command, board_options(board, false));
  return command;
}

}  // namespace rangeline
