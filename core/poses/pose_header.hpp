#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/poses/pose_track.hpp"

namespace rangeline {

/// Where the rows of a file of poses have their values.
struct PoseHeader {
  PoseKind kind;
  char separator = ',';            ///< A space stands for any run of spaces and tabs.
  std::vector<std::string> names;  ///< Of all the columns, in lower case.
  /// The indices of the columns that are read: the frame or the time, and then the values.
  std::vector<std::size_t> columns;
};

/// The characters that may separate cells.
inline constexpr std::string_view pose_separators = ",;\t| ";

/// Returns the columns of the TUM trajectory format, which has no header.
PoseHeader tum_header();

/// Returns the header that the line is, or nothing if it names none of the known columns. Throws
/// Error if it names some, but not all that a pose needs.
std::optional<PoseHeader> parse_pose_header(std::string_view line);

/// Whether free text names the four parts of a quaternion, and not in the place and the order that
/// they have in the TUM format. It knows spellings such as "qw", "orientation.w", "q0" and "wxyz".
bool contradicts_tum_order(std::string_view text);

/// Splits a line into trimmed cells, without any empty ones at its end.
std::vector<std::string> split_pose_cells(std::string_view line, char separator);

/// A sentence that says which columns a file needs.
inline constexpr std::string_view pose_columns_hint =
    "The header must name frame or time_s, and then x_m,y_m,z_m,qx,qy,qz,qw, or angle_deg, or "
    "travel_m. A file in the TUM format needs no header.";

}  // namespace rangeline
