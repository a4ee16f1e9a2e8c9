#pragma once

#include <Eigen/Core>
#include <cstdlib>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// A profile is the cross-section of the scene under the stripe, drawn to scale in two dimensions.
/// Its x is the position *across*, which runs along the stripe, and its y is the *level*, which is
/// a height if the rig knows its bed. The unit is the metre, or the pixel without a calibration.
/// Scans and rigs are those of one laser, as from LaserSplitter.
namespace rangeline {

/// The direction in which a profile's levels are measured.
enum class LevelReference {
  bed,    ///< Perpendicular to the ground of the rig's mounting, so that levels are true heights.
  light,  ///< Within the laser plane, towards the rig.
  pixels  ///< Up the picture, or to its right if the stripe is upright.
};

/// Returns the best level reference that the rig's calibration and mounting allow.
LevelReference level_reference_of(const Rig& rig);
/// Returns the relative standard deviation of lengths along the stripe. It is 0 unless the
/// calibration had to guess their scale.
double width_error_of(const Rig& rig);

struct SectionPoint {
  int line = 0;      ///< The index of the point's scan line.
  double pixel = 0;  ///< The point's column, or its row if the stripe is upright.
  /// The position across, and the level. Across counts from the lens, and grows with `pixel`.
  Eigen::Vector2d at;
  /// The change in level when the stripe moves by one pixel along the scan line.
  double level_per_px = 0;
  /// The change across that comes with each unit of that change in level. It is the slant of the
  /// camera's view of this point.
  double across_per_level = 0;
  // The remaining members are copied from the scan's Point.
  double sigma_px = 0;
  double width_px = 0;
  double intensity = 0;
};

/// Returns how many scan lines apart two points are: 1 for adjacent lines.
inline int lines_between(const SectionPoint& a, const SectionPoint& b) {
  return std::abs(a.line - b.line);
}

struct Profile {
  std::vector<SectionPoint> points;  ///< Sorted by `pixel`.
  double line_pitch_px = 1;          ///< The mean distance between adjacent scan lines.
  /// How many adjacent points have about the same error, and so count as one independent sample.
  double correlated_lines = 1;
  /// Copies of `points`, each recomputed with one independent error of the calibration set to one
  /// sigma. Measuring these too shows how much the calibration's uncertainty affects a result.
  std::vector<std::vector<SectionPoint>> perturbed_points;
};

/// Builds the profile from the points of a scan that lie within the rig's range. If the rig has a
/// zero, levels are relative to it.
Profile profile_of(const Scan& scan, const Rig& rig);

/// Returns the zero (the tare) with which this scan would measure 0. Returns nothing if the scan
/// has no points.
std::optional<Zero> zero_at(const Scan& scan, Rig rig);

}  // namespace rangeline
