#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace rangeline::calib {

inline constexpr std::size_t most_table_rows = 200;

struct TableRow {
  double pixel = 0;
  double distance_m = 0;
  friend bool operator==(const TableRow&, const TableRow&) = default;
};

/// Pixels against distances, and what the header says of the pixels.
struct Table {
  std::vector<TableRow> rows;
  bool from_centre = false;
  std::optional<bool> sideways;  ///< Whether they are columns and not rows.
};

/// Reads a table as typed or saved from a spreadsheet, from text as decode_text() gives it.
/// Errors name `origin` and the line.
Table parse_table(std::string_view text, std::string_view origin);

}  // namespace rangeline::calib
