#pragma once

#include <map>
#include <vector>

#include "calib/turntable/patch.hpp"

/// Bundle adjustment for a turntable: a joint fit of the axis, the angle in each picture and the
/// tracked points. Lengths are in the unit of UnitAxis.
namespace rangeline::calib {

/// A mark that turns with the table.
struct MarkTrack {
  Patch patch;
  std::size_t own_picture = 0;                ///< The picture that the patch is from.
  Eigen::Vector3d point;                      ///< In the table's coordinates.
  std::map<std::size_t, PatchMatch> matches;  ///< By the picture's index.
};

struct MarkBundle {
  UnitAxis axis;
  std::map<std::size_t, double> angles_rad;  ///< By the picture's index.
  std::vector<MarkTrack> tracks;

  /// The tracks that have a match in a picture.
  [[nodiscard]] std::vector<const MarkTrack*> tracks_in(std::size_t picture) const;
  /// The measured less the projected position, as (x / z, y / z).
  [[nodiscard]] Eigen::Vector2d residual(const MarkTrack& track, std::size_t picture) const;
  /// The angle through which the table turned while the mark was followed.
  [[nodiscard]] double arc_rad(const MarkTrack& track) const;
  /// The angle between the table's two most different positions.
  [[nodiscard]] double span_rad() const;
};

/// Fits the track's point to its matches, with the axis and the angles as they are.
void triangulate(const MarkBundle& bundle, MarkTrack& track);

/// Refines the axis, the angles and the points under Cauchy's loss, and returns the mean loss.
double adjust_marks(MarkBundle& bundle, int most_steps);

/// Removes the matches that fit badly, and the tracks that do so throughout, such as those of
/// shadows, highlights and the outlines of round objects.
void remove_misfits(MarkBundle& bundle);

/// A turn that is seen from afar looks nearly the same with its depths reversed and the table
/// turning the other way. This fits that solution too, and keeps the better of the two.
void resolve_depth_reversal(MarkBundle& bundle);

}  // namespace rangeline::calib
