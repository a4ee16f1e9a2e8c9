#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Splits the lines of a table into cells, and reads the words and numbers in the cells.
namespace rangeline::calib {

/// Splits a line of a table into trimmed cells without their quotes. A `separator` of ' ' stands
/// for any run of blanks, and then a unit stays in the cell of the word or number before it.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Splits a cell into lower-case words. "Distance (cm)" and "distanceCm" both give "distance" and
/// "cm".
std::vector<std::string> words_of(std::string_view cell);

/// The length in metres of the unit that a lower-case word names. Returns nothing for other words.
std::optional<double> metres_per_word(std::string_view word);

/// A number from a table's cell, and its unit.
struct Quantity {
  double value = 0;
  std::string unit;  ///< In lower case; empty if there is none.
  /// Whether the mark could also separate thousands, as in "1,200". `value` takes it as a decimal
  /// mark.
  bool maybe_thousands = false;
  char mark = 0;  ///< The point or comma that was taken as the decimal mark, or 0.
};

/// Parses cells such as "12.5", "12,5 cm", "1 200", "1,200.5" and "11 3/4". Returns nothing if the
/// cell does not begin with a number.
std::optional<Quantity> parse_quantity(std::string_view cell);

}  // namespace rangeline::calib
