#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calib/model/calibration_options.hpp"
#include "rangeline/error.hpp"

/// Reads the files that a calibration can be given: camera files and tables.
namespace rangeline::calib {

/// Reads a lens from a camera file of ROS, OpenCV, Kalibr, MATLAB or Horus, or from a rig file.
/// `text` must have been through decode_text(). Errors name `origin` and the key.
CameraFile parse_camera_file(const std::string& text, std::string_view origin, const Warn& warn);

CameraFile load_camera_file(const std::filesystem::path& path, const Warn& warn);

inline constexpr std::size_t most_table_rows = 200;

struct TableRow {
  double pixel = 0;
  double distance_m = 0;
  friend bool operator==(const TableRow&, const TableRow&) = default;
};

/// A table of the laser's pixel position against the distance, and what its header says about the
/// pixels.
struct Table {
  std::vector<TableRow> rows;
  bool from_centre = false;      ///< Whether the pixels count from the picture's centre.
  std::optional<bool> sideways;  ///< Whether the pixels are columns or rows, if the header says.
  std::string columns;           ///< Names the table's two columns that were read, for the report.
};

/// The columns that the user chose, each by its name or by its number from 1. An empty string
/// leaves the choice to the header's names.
struct TableColumns {
  std::string pixels;
  std::string distances;
};

/// Reads a table that was typed by hand or saved from a spreadsheet. `text` must have been through
/// decode_text(). Errors name `origin` and the line.
Table parse_table(std::string_view text, std::string_view origin, const TableColumns& chosen = {});

}  // namespace rangeline::calib
