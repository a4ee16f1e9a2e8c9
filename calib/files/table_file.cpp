// Reads the rows of a table of pixels and distances. table_header.cpp finds the header above them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calib/files/table_header.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {
namespace {

constexpr std::size_t longest_line = 4096;
constexpr std::size_t most_lines = 10 * most_table_rows;

/// Returns the lines that hold more than separators and rules, with their line numbers.
std::vector<TextLine> filled_lines(std::string_view text, std::string_view origin) {
  std::vector<TextLine> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \t,;|\"-:=+") == std::string_view::npos) continue;
    if (line.size() > longest_line || lines.size() == most_lines) {
      throw Error(fmt::format("{}, line {}: a table may have {} rows, of up to {} characters",
                              origin, number, most_table_rows, longest_line));
    }
    lines.push_back({number, line});
  }
  return lines;
}

struct TableCell {
  std::size_t line = 0;
  std::string text;
  Quantity quantity;
};

/// Decides whether the mark in a number such as "1,200" is a decimal mark or separates thousands.
/// Among "800" and "950" the number is 1200, and among "0,8" and "0,95" it is 1.2. The decimal mark
/// of the column's other numbers decides, or else which value lies much nearer to those numbers.
/// Throws an Error if that leaves a doubt.
void resolve_thousands_marks(std::vector<TableCell>& column, std::string_view origin) {
  std::vector<double> unambiguous;
  char decimal_mark = 0;
  for (const TableCell& entry : column) {
    if (entry.quantity.maybe_thousands) continue;
    if (entry.quantity.value != 0) unambiguous.push_back(std::abs(entry.quantity.value));
    if (entry.quantity.mark != 0) decimal_mark = entry.quantity.mark;
  }
  if (unambiguous.empty()) return;
  const Interval span{std::ranges::min(unambiguous), std::ranges::max(unambiguous)};
  const auto ratio_outside_span = [&](double value) {
    return std::max({value / span.max, span.min / value, 1.0});
  };
  for (TableCell& entry : column) {
    Quantity& quantity = entry.quantity;
    if (!quantity.maybe_thousands || quantity.mark == decimal_mark) continue;
    const double odds = ratio_outside_span(std::abs(quantity.value)) /
                        ratio_outside_span(1000 * std::abs(quantity.value));
    constexpr double decisive_odds = 3;
    if (decimal_mark != 0 || odds > decisive_odds) {
      quantity.value = std::round(1000 * quantity.value);
    } else if (odds > 1 / decisive_odds) {
      throw Error(fmt::format(
          "{}, line {}: '{}' may be {:g} or {:g}. Add a 0 to its decimals, or leave out the mark.",
          origin, entry.line, entry.text, quantity.value, 1000 * quantity.value));
    }
  }
}

TableRow row_of(const TableCell& pixel, const TableCell& distance, const TableHeader& header,
                std::string_view origin) {
  const auto fail = [&](const TableCell& entry, std::string_view what) {
    return Error(fmt::format("{}, line {}: '{}' {}", origin, entry.line, entry.text, what));
  };
  const std::string& unit = distance.quantity.unit;
  const auto metres =
      unit.empty() ? unit_among(words_of(header.names[header.distance_at])) : metres_per_word(unit);
  if (!metres)
    throw fail(distance, fmt::format("has no unit of length. Give it in {}", header_example));
  const double distance_m = *metres * distance.quantity.value;
  if (distance_m < 0.005 || distance_m > 1000) {
    throw fail(distance,
               fmt::format("is {:g} m, but a distance must be 5 mm to 1000 m", distance_m));
  }
  if (!has_any({pixel.quantity.unit}, {"", "px", "pixel", "pixels"}) ||
      std::abs(pixel.quantity.value) > limits::side_px) {
    throw fail(pixel, "is not a pixel position");
  }
  return {pixel.quantity.value, distance_m};
}

struct TableCells {
  std::vector<TableCell> pixels;
  std::vector<TableCell> distances;
};

TableCells columns_under(const TableHeader& header, std::span<const TextLine> lines,
                         std::string_view origin) {
  std::vector<TableCell> pixels;
  std::vector<TableCell> distances;
  for (const TextLine& line : lines) {
    if (is_remark(line)) continue;
    const std::vector<std::string> cells = cells_under(header, line);
    const std::string& pixel_text = cells[header.pixel_at];
    const std::string& distance_text = cells[header.distance_at];
    const auto pixel = parse_quantity(pixel_text);
    const auto distance = parse_quantity(distance_text);
    if (!pixel && !distance) continue;  // A note, or a repeated header.
    const std::string where = fmt::format("{}, line {}: ", origin, line.number);
    if (!pixel || !distance) {
      throw Error(fmt::format("{}the {} '{}' is not a number. Correct the row, or put # before it.",
                              where, pixel ? "distance" : "pixel",
                              pixel ? distance_text : pixel_text));
    }
    if (cells.size() > header.names.size() && parse_quantity(cells[header.names.size()])) {
      throw Error(
          fmt::format("{}there are more numbers than the header has names. With decimal commas, "
                      "separate the columns by semicolons.",
                      where));
    }
    if (pixels.size() == most_table_rows) {
      throw Error(fmt::format("{}a table may have {} rows", where, most_table_rows));
    }
    pixels.push_back({line.number, pixel_text, *pixel});
    distances.push_back({line.number, distance_text, *distance});
  }
  resolve_thousands_marks(pixels, origin);
  resolve_thousands_marks(distances, origin);
  return {std::move(pixels), std::move(distances)};
}

/// Returns a table without rows, which has what the name of the pixel column says about how the
/// pixels count.
Table table_for_pixel_name(const Words& name, std::string_view origin) {
  Table table;
  table.from_centre = has_any(name, {"centre", "center", "middle", "zero", "pfc"}) &&
                      has_any(name, {"from", "to", "off", "offset", "pfc"});
  if (has_any(name, {"row", "rows", "y", "v"})) table.sideways = false;
  if (has_any(name, {"column", "columns", "col", "x", "u"})) table.sideways = true;
  if (table.from_centre || table.sideways) return table;

  // A misspelt name would make columns count as rows, and the fit would not show the mistake.
  constexpr std::array<std::string_view, 4> known{"image_row", "image_column", "column",
                                                  "px_from_centre"};
  std::string joined;
  for (const std::string& word : name)
    joined += fmt::format("{}{}", joined.empty() ? "" : "_", word);
  if (nearest_word(joined, known)) {
    throw Error(fmt::format("{}: '{}' is not a known column.{}", origin, joined,
                            did_you_mean(joined, known)));
  }
  return table;
}

}  // namespace

Table parse_table(std::string_view text, std::string_view origin, const TableColumns& chosen) {
  try {
    const std::vector<TextLine> lines = filled_lines(text, origin);
    const auto [header, rows] = split_at_header(lines, origin, chosen);
    const auto [pixels, distances] = columns_under(header, rows, origin);
    Table table = table_for_pixel_name(words_of(header.names[header.pixel_at]), origin);
    table.columns = fmt::format("pixels from '{}', distances from '{}'",
                                header.names[header.pixel_at], header.names[header.distance_at]);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      table.rows.push_back(row_of(pixels[i], distances[i], header, origin));
    }
    return table;
  } catch (const Error& error) {
    throw Error(fmt::format("{}{}", error.what(), encoding_hint(error.what())));
  }
}

}  // namespace rangeline::calib
