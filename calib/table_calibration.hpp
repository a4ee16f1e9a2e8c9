#pragma once

#include <optional>

#include "calib/files/table_file.hpp"
#include "calib/job.hpp"
#include "calib/report.hpp"

namespace rangeline::calib {

/// What a table does not say about its pixels.
struct TableLayout {
  std::optional<Size> size;       ///< Of the pictures. Without one, the camera file's or the rig's.
  std::optional<double> zero_px;  ///< Without one, the middle of the picture.
  std::optional<Direction> nearer_is;
};

/// The angular model from pixels against distances.
Report calibrate_table(const Table& table, TableLayout layout, const Job& job);

}  // namespace rangeline::calib
