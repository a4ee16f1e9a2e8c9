#pragma once

#include <span>

#include "calib/files/cells.hpp"
#include "calib/files/files.hpp"

/// Finds a table's header, its separator, and the columns that hold the pixels and the distances.
namespace rangeline::calib {

inline constexpr std::string_view header_example = "a header such as image_row,distance_cm";

struct TextLine {
  std::size_t number = 0;
  std::string_view text;
};

using Words = std::vector<std::string>;

bool has_any(const Words& words, std::initializer_list<std::string_view> wanted);
/// The length in metres of the unit that the words name. Returns nothing if they name no unit.
std::optional<double> unit_among(const Words& words);

struct TableHeader {
  char separator = ',';
  std::vector<std::string> names;
  std::size_t pixel_at = 0;  ///< This and `distance_at` are indices into `names`.
  std::size_t distance_at = 0;
};

/// Whether the line is a comment, which begins with # or //.
bool is_remark(const TextLine& line);
/// The cells of a row, up to any comment. Empty cells are added to match the header's count.
std::vector<std::string> cells_under(const TableHeader& header, const TextLine& line);

/// Returns the table's header and the lines below it. Throws an Error if there is no header, or if
/// it is ambiguous which columns are meant.
std::pair<TableHeader, std::span<const TextLine>> split_at_header(
    const std::vector<TextLine>& lines, std::string_view origin, const TableColumns& chosen);

}  // namespace rangeline::calib
