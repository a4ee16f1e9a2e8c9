#include "core/poses/pose_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/poses/rig_motion.hpp"

namespace rangeline {
namespace {

constexpr int max_title_lines = 50;
/// No plausible frame number, time in seconds, position or angle is larger than this. The limit
/// catches times that are given in milliseconds since 1970.
constexpr double largest_pose_value = 1e11;

bool holds_only_numbers(std::string_view line) {
  return line.find_first_not_of("0123456789+-.eE\",;|\t ") == std::string_view::npos;
}

bool starts_with_number(std::string_view line) { return holds_only_numbers(line.substr(0, 1)); }

/// A spreadsheet's errors, such as #DIV/0! and #N/A, are not comments.
bool is_comment(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of("\",;|\t "));
  const bool is_error =
      word == "#N/A" || word == "#NAME?" || (word.size() > 2 && word.ends_with('!'));
  return line.starts_with('#') && !is_error;
}

}  // namespace

std::string PoseParser::place() const { return fmt::format("{}, line {}", name_, line_number_); }

std::optional<PoseRow> PoseParser::parse(std::string_view line) {
  ++line_number_;
  const std::size_t start = line.find_first_not_of("\",;|\t ");
  if (start == std::string_view::npos) return std::nullopt;
  if (is_comment(line.substr(start))) {
    if (!header_) read_comment(line.substr(start + 1));
    if (contradicts_tum_order(line)) contradicting_comment_ = place();
    check_assumed_order();
    return std::nullopt;
  }
  // Files that were joined repeat their header.
  if (header_ ? line == header_line_ : !seek_header(line)) return std::nullopt;
  try {
    std::vector<std::string> cells = split_pose_cells(line, header_->separator);
    has_rows_ = true;
    return row_of(cells);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}{}", place(), error.what(), encoding_hint(error.what())));
  }
}

void PoseParser::read_comment(std::string_view text) {
  try {
    // The names may follow a label, as in "# format: timestamp tx ...".
    if (auto header = parse_pose_header(text.substr(text.find(':') + 1)))
      commented_header_ = std::move(header);
  } catch (const Error&) {
    // A comment may say anything.
  }
}

bool PoseParser::seek_header(std::string_view line) {
  try {
    header_ = parse_pose_header(line);
  } catch (const Error& error) {
    header_fault_ = fmt::format("{}: {}", place(), error.what());
  }
  if (header_) {
    header_line_ = line;
    return false;
  }
  if (title_lines_ == 0 && starts_with_number(line)) {
    const auto fits = [&](const PoseHeader& header) {
      return split_pose_cells(line, header.separator).size() == header.names.size();
    };
    // A comment may have commas between its names although the rows have none.
    if (commented_header_ && !fits(*commented_header_)) commented_header_->separator = ' ';
    if (commented_header_ && fits(*commented_header_)) {
      header_ = commented_header_;
    } else if (fits(tum_header()) && line.find(", ") == std::string_view::npos) {
      header_ = tum_header();
      assumes_tum_ = true;
      check_assumed_order();
    }
    if (header_) return true;
  }
  if (holds_only_numbers(line) || ++title_lines_ > max_title_lines) fail_without_header();
  return false;
}

void PoseParser::fail_without_header() const {
  throw Error(header_fault_.value_or(fmt::format(
      "{}: there is no header, and this is not the TUM format's 'timestamp tx ty tz qx qy qz qw'. "
      "{}",
      place(), pose_columns_hint)));
}

void PoseParser::check_assumed_order() const {
  if (!assumes_tum_ || !contradicting_comment_) return;
  throw Error(
      *contradicting_comment_ +
      ": this comment does not give the TUM format's order, 'timestamp tx ty tz qx qy qz qw', and "
      "cannot be read as a header. Begin the file with a line of only the columns' names, such as "
      "'time_s x_m y_m z_m qw qx qy qz'.");
}

void PoseParser::finish() const {
  if (!header_ && title_lines_ > 0) fail_without_header();
  if (!has_rows_) throw Error(name_ + " holds no poses");
}

double PoseParser::number_in(std::string& cell) {
  if (cell.empty()) throw Error("the value is missing");
  const std::string::size_type mark = cell.find_first_of(".,");
  if (mark != std::string::npos) {
    // If a file's numbers have both points and commas, one of the two must separate thousands.
    if (decimal_mark_ != 0 && cell[mark] != decimal_mark_) {
      throw Error(fmt::format(
          "'{}' has a '{}', but earlier numbers have '{}' as their decimal mark. Use one of the "
          "two, and no marks between thousands.",
          cell, cell[mark], decimal_mark_));
    }
    decimal_mark_ = cell[mark];
    if (cell.find_first_of(".,", mark + 1) == std::string::npos) cell[mark] = '.';
  }
  const double value = parse_number(cell);
  if (std::abs(value) > largest_pose_value)
    throw Error(in_quotes(cell) + " is too large. Times are in seconds, and lengths in metres.");
  return value;
}

PoseRow PoseParser::row_of(std::vector<std::string>& cells) {
  const PoseHeader& header = *header_;
  if (cells.size() > header.names.size()) {
    throw Error(fmt::format(
        "there are {} values for {} columns.{}", cells.size(), header.names.size(),
        header.separator == ',' ? " With decimal commas, separate the columns by semicolons."
                                : ""));
  }
  cells.resize(header.names.size());
  const auto number = [&](std::size_t i) {
    const std::size_t column = header.columns[i];
    return in_context(header.names[column], [&] { return number_in(cells[column]); });
  };
  const double key = number(0);
  if (header.kind.is_by_frame && (key < 0 || key != std::round(key)))
    throw Error(fmt::format("frame: {} is not a whole number from 0 up", key));
  PoseRow row{.key = std::llround(header.kind.is_by_frame ? key : key * 1e6)};
  if (header.kind.values == PoseKind::Values::pose) {
    row.pose = checked_pose(
        {{number(1), number(2), number(3)}, {number(4), number(5), number(6), number(7)}});
  } else {
    row.amount = number(1);
  }
  return row;
}

}  // namespace rangeline
