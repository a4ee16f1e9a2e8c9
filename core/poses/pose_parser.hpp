#pragma once

#include "core/poses/pose_header.hpp"

namespace rangeline {

/// Reads the lines of a file of poses, one after another. docs/poses.md describes the formats.
class PoseParser {
 public:
  /// `name` is the file's, for messages.
  explicit PoseParser(std::string name) : name_(std::move(name)) {}

  /// Returns the row on the next line, or nothing for a header, a title, a comment or an empty
  /// line. Throws an Error that gives the file and the line.
  std::optional<PoseRow> parse(std::string_view line);
  /// Call this after the last line. It throws Error if there was no row.
  void finish() const;

  /// This is known once there has been a row.
  [[nodiscard]] const PoseKind& kind() const { return header_.value().kind; }
  /// Names the latest line, as in "poses.csv, line 12".
  [[nodiscard]] std::string place() const;

 private:
  void read_comment(std::string_view text);
  /// Takes a line that comes before the header is known, and returns whether it is the first row.
  bool seek_header(std::string_view line);
  [[noreturn]] void fail_without_header() const;
  /// Throws Error if the TUM format is assumed although a comment rules it out.
  void check_assumed_order() const;
  [[nodiscard]] PoseRow row_of(std::vector<std::string>& cells);
  double number_in(std::string& cell);

  std::string name_;
  std::int64_t line_number_ = 0;
  std::optional<PoseHeader> header_;
  std::string header_line_;
  /// A header that stood in a comment, where NumPy and the TUM format put it.
  std::optional<PoseHeader> commented_header_;
  /// The place of a comment that rules out the TUM format's order of columns.
  std::optional<std::string> contradicting_comment_;
  bool assumes_tum_ = false;  ///< The file has no header, so its columns are taken to be TUM's.
  /// The number of lines of free text before the header, not counting comments.
  int title_lines_ = 0;
  std::optional<std::string> header_fault_;  ///< Why the last title was not a header.
  char decimal_mark_ = 0;                    ///< The one that the numbers so far have used.
  bool has_rows_ = false;
};

}  // namespace rangeline
