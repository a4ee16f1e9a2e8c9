#include "core/poses/pose_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/base/text.hpp"
#include "core/files/csv_line.hpp"

namespace rangeline {
namespace {

using ColumnNames = std::vector<std::string>;

const ColumnNames& rigid_pose_names() {
  static const ColumnNames names{"x_m", "y_m", "z_m", "qx", "qy", "qz", "qw"};
  return names;
}

/// Gives "time_s" for "Time (s)". The TUM format's names are known too. That format is always in
/// seconds and metres, so with its separator the names need no unit.
std::string column_name(std::string_view cell, char separator) {
  std::string name;
  for (const char c : to_lower(cell)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  const bool needs_no_unit = separator == ' ';
  if (name == "timestamp" || (needs_no_unit && (name == "time" || name == "t"))) return "tum_time";
  for (const std::string axis : {"x", "y", "z"}) {
    if (name == "t" + axis || (needs_no_unit && name == axis)) return axis + "_m";
    if (name == "q_" + axis) return "q" + axis;
  }
  return name == "q_w" ? "qw" : name;
}

bool has_column(const ColumnNames& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::ptrdiff_t count_known_columns(const ColumnNames& names) {
  const ColumnNames others{"frame", "time_s", "angle_deg", "travel_m"};
  return std::ranges::count_if(names, [&](const std::string& name) {
    return has_column(others, name) || has_column(rigid_pose_names(), name);
  });
}

ColumnNames column_names(std::string_view line, char separator) {
  ColumnNames names = split_pose_cells(line, separator);
  for (std::string& name : names) name = column_name(name, separator);
  // Beside time_s, a column named timestamp is one of the user's own.
  if (!has_column(names, "time_s"))
    std::ranges::replace(names, std::string("tum_time"), std::string("time_s"));
  return names;
}

PoseHeader header_of(ColumnNames names, char separator) {
  PoseHeader header{{.is_by_frame = has_column(names, "frame")}, separator};
  ColumnNames wanted = rigid_pose_names();
  const auto is_missing = [&](const std::string& name) { return !has_column(names, name); };
  if (std::ranges::any_of(wanted, is_missing)) {
    if (has_column(names, "angle_deg") && has_column(names, "travel_m"))
      throw Error("there are both angle_deg and travel_m. Keep one, or give whole poses.");
    if (has_column(names, "angle_deg")) {
      header.kind.values = PoseKind::Values::angle_deg;
      wanted = {"angle_deg"};
    } else if (has_column(names, "travel_m")) {
      header.kind.values = PoseKind::Values::travel_m;
      wanted = {"travel_m"};
    }
  }
  wanted.insert(wanted.begin(), header.kind.is_by_frame ? "frame" : "time_s");
  ColumnNames missing;
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 1)
      throw Error(fmt::format("two columns are named {}. Rename or remove one.", name));
    if (is_missing(name)) missing.push_back(name);
    header.columns.push_back(std::ranges::find(names, name) - names.begin());
  }
  if (!missing.empty()) {
    throw Error(
        fmt::format("there is no column {}. {}", fmt::join(missing, ", "), pose_columns_hint));
  }
  header.names = std::move(names);
  return header;
}

/// Gives "w" for "qw", "quatw" and "q0", "xyz" for "xyz", and nothing for a word that names no
/// axis.
std::string_view axes_named_by(std::string_view word) {
  constexpr std::string_view axes = "wxyz";
  if (word.size() == 2 && word[0] == 'q' && word[1] >= '0' && word[1] <= '3')
    return axes.substr(word[1] - '0', 1);
  const std::size_t start = word.find_last_not_of(axes) + 1;
  const std::string_view prefix = word.substr(0, start);
  for (const std::string_view name :
       {"quaternion", "rotation", "orientation", "position", "translation"}) {
    if (name.starts_with(prefix)) return word.substr(start);
  }
  return {};
}

}  // namespace

bool contradicts_tum_order(std::string_view text) {
  std::string axes;
  std::string word;
  for (const char c : to_lower(text) + ' ') {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      word += c;
    } else {
      axes += axes_named_by(word);
      word.clear();
    }
  }
  const bool names_all = std::ranges::all_of(
      std::string_view("wxyz"), [&](char axis) { return axes.find(axis) != std::string::npos; });
  return names_all && !axes.ends_with("xyzw") && axes.find("xyzxyzw") == std::string::npos;
}

std::vector<std::string> split_pose_cells(std::string_view line, char separator) {
  std::string plain = with_ascii_signs(line);
  if (separator == ' ') std::ranges::replace(plain, '\t', ' ');
  std::vector<std::string> cells = split_csv_line(plain, separator);
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

PoseHeader tum_header() {
  ColumnNames names = rigid_pose_names();
  names.insert(names.begin(), "time_s");
  return header_of(names, ' ');
}

std::optional<PoseHeader> parse_pose_header(std::string_view line) {
  // The separator is the first that gives the most known names.
  ColumnNames best;
  char best_separator = 0;
  for (const char separator : pose_separators) {
    if (separator == ' ' && line.find_first_of(",;|") != std::string_view::npos) continue;
    ColumnNames names = column_names(line, separator);
    if (count_known_columns(names) <= count_known_columns(best)) continue;
    best = std::move(names);
    best_separator = separator;
  }
  if (best.empty()) return std::nullopt;
  return header_of(std::move(best), best_separator);
}

}  // namespace rangeline
