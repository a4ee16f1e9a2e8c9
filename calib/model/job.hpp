#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// A place in a picture; (0, 0) is the centre of the top left pixel.
using Pixel = Eigen::Vector2d;
using Pixels = std::vector<Pixel>;

/// A corner or a circle's centre: where it is printed, and where it was seen.
struct Mark {
  Eigen::Vector2d on_board_m;
  Pixel pixel;
};

/// A lens that another program, or an earlier calibration, has measured.
struct CameraFile {
  std::string origin;
  Lens lens;
  std::optional<Size> size;

  /// The lens, or a Refusal if it was not measured on pictures of this size.
  [[nodiscard]] const Lens& lens_for(Size picture) const;
};

/// What a calibration starts from, whichever way it goes.
struct Job {
  /// Its settings say how to find the laser. Only its geometry is replaced.
  Rig rig;
  std::optional<CameraFile> camera;
  std::string device = "auto";
  std::optional<double> baseline_m;     ///< From the lens to the laser, if it was measured.
  std::optional<double> tape_offset_m;  ///< How far the lens lies behind the tape's zero, if known.
  std::optional<double>
      block_width_m;  ///< Along the stripe, if the blocks share one that is known.
};

/// Notes in a rig that is about to be calibrated on this source what its geometry will depend on:
/// the camera's focus, which is held from now on, or that it is only the simulator.
void note_source(SourceHandle& source, Rig& rig, const Warn& warn);

/// Lengths that a calibration is told. Each throws an Error for one that cannot be meant.
double parse_distance_m(std::string_view text);
double parse_baseline_m(std::string_view text);
double parse_tape_offset_m(std::string_view text);
double parse_lens_height_m(std::string_view text);
double parse_block_height_m(std::string_view text);
double parse_block_width_m(std::string_view text);

}  // namespace rangeline::calib
