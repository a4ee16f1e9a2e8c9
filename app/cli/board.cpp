#include <filesystem>

#include "app/cli/board_options.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "calib/board/printable.hpp"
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
  throw Error(concat("'", name, "' must end in .pdf or .svg"));
}

int write_board(const calib::Board& board, const PrintRequest& request) {
  const calib::Paper paper = calib::paper_for(board, request.paper);
  write_file(request.out,
             has_ending(request.out, ".pdf") ? board_pdf(board, paper) : board_svg(board, paper));
  tell(concat("wrote ", request.out.string(), ", a ", describe(board), " on ",
              calib::paper_names[static_cast<std::size_t>(paper)],
              " paper.\nPrint it at 100%, check its ruler, and glue it to something flat. Then:\n",
              "  rangeline calibrate board SOURCE ", board_options_text(board), " --out rig.yaml"));
  return 0;
}

}  // namespace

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
                   .take = [request](
                               const std::string& path) { request->out = parse_print_name(path); },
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
  command.add(board_options(board, false));
  return command;
}

}  // namespace rangeline
