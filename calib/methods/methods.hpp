#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/files/files.hpp"
#include "calib/fit/block_finder.hpp"
#include "calib/model/calibration_options.hpp"
#include "calib/model/laser_finder.hpp"
#include "calib/model/report.hpp"

/// The calibration methods. Each takes views in which the laser has already been found, and returns
/// a report, which has the new rig unless the calibration was refused. A method throws an Error
/// if it does not suit the rig's list of lasers; see calib/model/laser_list.hpp.
namespace rangeline::calib {

/// Fits the lens and each laser's plane to views of a board. If the options have a camera file, its
/// lens is kept and only the planes are fitted.
Report calibrate_board(const std::vector<BoardView>& views, const Board& board,
                       const CalibrationOptions& options);

/// The laser on a wall that is square to the camera, at a distance read from a tape.
struct WallView {
  std::string name;
  Size size;
  double distance_m = 0;
  LaserObservation laser;
};

/// Fits the laser's plane if the laser is a line and the options have a camera file. Otherwise fits
/// the angular model.
Report calibrate_wall(std::vector<WallView> views, const CalibrationOptions& options);

/// What the user says about a table's pixel values, which the table itself does not say.
struct TableLayout {
  /// The pictures' size. The default is the camera file's, or else the rig's.
  std::optional<Size> size;
  std::optional<double> zero_px;       ///< The model's zero. The default is the picture's middle.
  std::optional<Direction> nearer_is;  ///< How the laser moves as the target comes nearer.
};

/// Fits the angular model to a table of pixels and distances.
Report calibrate_table(const Table& table, TableLayout layout, const CalibrationOptions& options);

/// Fits a laser plane and a mounting that give true heights above a bed, from blocks of known
/// height.
Report calibrate_blocks(std::vector<BlockView> views, const CalibrationOptions& options);

}  // namespace rangeline::calib
