#include "app/cli/board_options.hpp"

#include "core/base/text.hpp"

namespace rangeline {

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

}  // namespace rangeline
