#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The cells of a line of a spreadsheet, and what is written in them.
namespace rangeline::calib {

/// The trimmed cells, without their quotes. A `separator` of ' ' stands for any run of blanks, and
/// keeps a unit with the word or number before it.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// The runs of letters, in lower case: "Distance (cm)" and "distanceCm" give distance and cm.
std::vector<std::string> words_of(std::string_view cell);

/// Nothing if the word, in lower case, names no unit of length.
std::optional<double> metres_per_word(std::string_view word);

struct Quantity {
  double value = 0;
  std::string unit;  ///< In lower case; empty if there is none.
  /// It may as well be a thousand times as much, as in "1,200".
  bool maybe_thousands = false;
};

/// "12.5", "12,5 cm", "1 200", "1,200.5". Nothing if the cell does not begin with a number.
std::optional<Quantity> parse_quantity(std::string_view cell);

}  // namespace rangeline::calib
