#include "calib/files/table_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {
namespace {

constexpr std::size_t most_lines_above_rows = 50;

bool names_an_error_column(const Words& words) {
  return has_any(
      words, {"error", "err", "diff", "difference", "deviation", "residual", "sigma", "tolerance"});
}

/// How strongly a column's name suggests pixels, from 0 for not at all to 3.
int pixel_score(const Words& words) {
  if (names_an_error_column(words)) return 0;
  if (has_any(words, {"px", "pix", "pixel", "pixels", "pfc"})) return 3;
  if (has_any(words, {"image", "centre", "center"}) && !unit_among(words)) return 2;
  return has_any(words, {"row", "rows", "column", "columns", "col", "x", "y", "u", "v"}) &&
         !unit_among(words);
}

/// How strongly a column's name suggests distances, from 0 for not at all to 3.
int distance_score(const Words& words) {
  if (pixel_score(words) > 0 || names_an_error_column(words)) return 0;
  return (unit_among(words) ? 2 : 0) +
         has_any(words, {"distance", "dist", "range", "depth", "z", "d"});
}

/// The column names in line `index`. If that line has only units, they are joined to the names in
/// the line above.
std::vector<std::string> names_in(const std::vector<TextLine>& lines, std::size_t index,
                                  char separator) {
  const auto cells_in = [&](std::size_t i) {
    const std::string_view text = trim(lines[i].text);
    return split_cells(text.starts_with("# ") ? text.substr(2) : lines[i].text, separator);
  };
  std::vector<std::string> cells = cells_in(index);
  const bool only_units = std::ranges::all_of(cells, [](const std::string& cell) {
    const Words words = words_of(cell);
    return words.empty() || (words.size() == 1 && (unit_among(words) || pixel_score(words) == 3));
  });
  if (!only_units || index == 0) return cells;
  const std::vector<std::string> above = cells_in(index - 1);
  for (std::size_t i = 0; i < cells.size() && above.size() == cells.size(); ++i)
    cells[i] = above[i] + " " + cells[i];
  return cells;
}

std::optional<std::size_t> column_called(const std::vector<std::string>& names,
                                         const std::string& wanted) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted == std::to_string(i + 1) || to_lower(names[i]) == to_lower(wanted)) return i;
  }
  return std::nullopt;
}

/// Takes the cells as a header, with the two columns that the user chose or else those with the
/// best names. Returns nothing if two different columns cannot be found.
std::optional<TableHeader> header_of(std::vector<std::string> cells, char separator,
                                     const TableColumns& chosen) {
  std::vector<Words> names;
  std::ranges::transform(cells, std::back_inserter(names), words_of);
  const auto best = [&](int (*score)(const Words&),
                        const std::string& wanted) -> std::optional<std::size_t> {
    if (!wanted.empty()) return column_called(cells, wanted);
    const auto found = std::ranges::max_element(names, {}, score);
    if (found == names.end() || score(*found) == 0) return std::nullopt;
    return found - names.begin();
  };
  const auto distance = best(distance_score, chosen.distances);
  auto pixel = best(pixel_score, chosen.pixels);
  if (!distance) return std::nullopt;
  const auto is_named = [](const Words& name) { return !name.empty(); };
  if (!pixel && chosen.pixels.empty() && std::ranges::count_if(names, is_named) == 2) {
    // If there are only two columns, the other column holds the pixels, whatever its language.
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (is_named(names[i]) && i != distance) pixel = i;
    }
  }
  if (!pixel || pixel == distance) return std::nullopt;
  return TableHeader{separator, std::move(cells), *pixel, *distance};
}

/// Returns the header and the index of the line after it. The header is a line that names both
/// columns, and has numbers in those columns at most three lines below. If several lines qualify,
/// as when a title also speaks of pixels and distances, the last before the numbers is taken.
std::pair<TableHeader, std::size_t> find_header(const std::vector<TextLine>& lines,
                                                std::string_view origin,
                                                const TableColumns& chosen) {
  const std::size_t end = std::min(lines.size(), most_lines_above_rows + 1);
  for (std::size_t first_row = 1; first_row < end; ++first_row) {
    for (std::size_t i = first_row; i-- > 0 && i + 4 > first_row;) {
      for (const char separator : {'\t', ';', '|', ',', ' '}) {
        const auto header = header_of(names_in(lines, i, separator), separator, chosen);
        if (!header || is_remark(lines[first_row])) continue;
        const auto cells = cells_under(*header, lines[first_row]);
        if (parse_quantity(cells[header->pixel_at]) && parse_quantity(cells[header->distance_at])) {
          return {*header, i + 1};
        }
      }
    }
  }
  if (!chosen.pixels.empty() || !chosen.distances.empty()) {
    throw Error(
        fmt::format("{}: no header has the chosen columns with numbers under them. Give a column's "
                    "whole name, or its number from 1.",
                    origin));
  }
  throw Error(
      fmt::format("{}: no table found. It needs {} in its first {} lines, which gives the unit, "
                  "and a row of numbers for each distance.",
                  origin, header_example, most_lines_above_rows));
}

/// The numbers in a column, in metres if it has a unit of length.
std::vector<double> values_under(const TableHeader& header, std::size_t column,
                                 std::span<const TextLine> lines) {
  std::vector<double> values;
  const double scale = unit_among(words_of(header.names[column])).value_or(1);
  for (const TextLine& line : lines) {
    const auto quantity =
        is_remark(line) ? std::nullopt : parse_quantity(cells_under(header, line)[column]);
    if (quantity) values.push_back(scale * quantity->value);
  }
  return values;
}

/// Returns the only plausible column among those whose names have a `score`, or `likeliest` if none
/// is plausible. Throws an Error if there are several. A column is not plausible if it only numbers
/// the rows, hardly changes, or repeats another column in other units.
std::size_t unambiguous_column(const TableHeader& header, std::size_t likeliest,
                               int (*score)(const Words&), std::span<const TextLine> lines,
                               std::string_view option, std::string_view origin) {
  std::map<std::size_t, std::vector<double>> candidates;
  const auto spread = [](const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values);
  };
  double widest = 0;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    if (score(words_of(header.names[i])) == 0) continue;
    const std::vector<double> values = values_under(header, i, lines);
    const bool is_row_number =
        !values.empty() && values[0] <= 1 && !unit_among(words_of(header.names[i])) &&
        std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
            values.end();
    const bool repeats = std::ranges::any_of(candidates, [&](const auto& candidate) {
      return std::ranges::equal(values, candidate.second, [](double a, double b) {
        return std::abs(a - b) <= 0.002 * std::abs(a);
      });
    });
    if (values.empty() || is_row_number || repeats) continue;
    widest = std::max(widest, spread(values));
    candidates[i] = values;
  }
  // A pixel column must vary by a twentieth as much as the one that varies most. Distance columns
  // may be in different, unstated units, so their spreads cannot be compared.
  const double least = score == pixel_score ? 0.05 * widest : 0;
  std::erase_if(candidates,
                [&](const auto& candidate) { return spread(candidate.second) <= least; });
  if (candidates.size() <= 1) return candidates.empty() ? likeliest : candidates.begin()->first;
  const auto& [first, second] =
      std::pair(candidates.begin()->first, std::next(candidates.begin())->first);
  throw Error(
      fmt::format("{}: '{}' or '{}' could be meant. Choose one by its name or number, as in {} {}.",
                  origin, header.names[first], header.names[second], option, second + 1));
}

}  // namespace

bool has_any(const Words& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::optional<double> unit_among(const Words& words) {
  // The search runs from the end, because "in" need not mean inches: "distance in cm".
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    if (const auto metres = metres_per_word(*word)) return metres;
  }
  return std::nullopt;
}

bool is_remark(const TextLine& line) {
  const std::string_view text = trim(line.text);
  // A spreadsheet's error values begin with # too, but they stand for a missing number and must be
  // reported.
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}) {
    if (text.starts_with(error)) return false;
  }
  return text.starts_with('#') || text.starts_with("//");
}

std::vector<std::string> cells_under(const TableHeader& header, const TextLine& line) {
  std::vector<std::string> cells =
      split_cells(line.text.substr(0, line.text.find(" #")), header.separator);
  while (cells.size() > header.names.size() && cells.back().empty()) cells.pop_back();
  cells.resize(std::max(cells.size(), header.names.size()));
  return cells;
}

std::pair<TableHeader, std::span<const TextLine>> split_at_header(
    const std::vector<TextLine>& lines, std::string_view origin, const TableColumns& chosen) {
  auto [header, first_row] = find_header(lines, origin, chosen);
  const auto rows = std::span(lines).subspan(first_row);
  if (chosen.pixels.empty())
    header.pixel_at =
        unambiguous_column(header, header.pixel_at, pixel_score, rows, "--pixel-column", origin);
  if (chosen.distances.empty())
    header.distance_at = unambiguous_column(header, header.distance_at, distance_score, rows,
                                            "--distance-column", origin);
  return {std::move(header), rows};
}

}  // namespace rangeline::calib
