#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// A position in a picture. (0, 0) is the centre of the top left pixel.
using Pixel = Eigen::Vector2d;
using Pixels = std::vector<Pixel>;

/// A feature point of a calibration board, which is a chessboard's corner or a circle's centre. It
/// has the position at which it is printed, and the pixel at which it was detected.
struct Mark {
  Eigen::Vector2d on_board_m;
  Pixel pixel;
};

/// A camera's intrinsics and distortion, as read from the file of another program or of an earlier
/// calibration.
struct CameraFile {
  std::string origin;  ///< The file's name, for messages.
  Lens lens;
  std::optional<Size> size;  ///< The size of the pictures that the lens was measured on.

  /// Returns the lens. Throws a Refusal if it was not measured on pictures of this size.
  [[nodiscard]] const Lens& lens_for(Size picture) const;
};

/// What the user gives to any calibration method besides its pictures.
struct CalibrationOptions {
  /// The rig to start from. Its settings say how to find the laser, and the calibration replaces
  /// only its geometry.
  Rig rig;
  std::optional<CameraFile> camera;
  std::string device = "auto";       ///< The OpenCL device that finds the laser.
  std::optional<double> baseline_m;  ///< From the lens to the laser, if it was measured.
  /// How far the lens lies behind the zero of the tape measure that gave the distances, if known.
  std::optional<double> tape_offset_m;
  /// For a calibration on blocks of known height: their common width along the stripe, if known.
  std::optional<double> block_width_m;
  /// For a board: how many lasers to fit. The default is the number that are on.
  std::optional<std::size_t> lasers;
  /// The lasers of the rig's list that are on. The others keep their calibration. Empty means all.
  std::vector<std::string> only;
};

/// Returns the options with the rig's lens as their camera file, unless they have one. Throws an
/// Error if the camera file would replace the lens that the rig's lasers were calibrated with.
CalibrationOptions with_known_lens(CalibrationOptions options);

/// Prepares `rig` for a calibration on `source`. A camera's focus is locked and stored in the rig,
/// because the geometry holds only at that focus. If the source is the simulator, the rig is marked
/// as a practice rig.
void prepare_source_for_calibration(SourceHandle& source, Rig& rig, const Warn& warn);

/// These parse the lengths that a user types, such as "60mm". Each throws an Error if the length is
/// outside the plausible range for its purpose, which usually means that the unit is missing.
double parse_distance_m(std::string_view text);
double parse_baseline_m(std::string_view text);
double parse_tape_offset_m(std::string_view text);
double parse_lens_height_m(std::string_view text);
double parse_board_height_m(std::string_view text);
double parse_block_height_m(std::string_view text);
double parse_block_width_m(std::string_view text);

}  // namespace rangeline::calib
