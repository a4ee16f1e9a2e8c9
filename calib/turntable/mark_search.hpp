#pragma once

#include <optional>
#include <span>
#include <vector>

#include "calib/turntable/mark_bundle.hpp"

/// Searches for marks in the pictures of a turn, guided by a bundle's axis and angles.
namespace rangeline::calib {

/// Finds a track's patch in a picture in which the table has this angle.
std::optional<PatchMatch> find_mark(const MarkBundle& bundle, MarkTrack& track,
                                    const TurnPicture& picture, double angle_rad);

/// As Patch::correlation(), for a picture in which the table has this angle.
std::optional<double> mark_correlation(const MarkBundle& bundle, const MarkTrack& track,
                                       const TurnPicture& picture, double angle_rad);

/// Starts tracks at up to `most` corners of each pyramid level of a picture, away from the bundle's
/// tracks. Each corner is sought along its epipolar line in the first of the `others`, and must
/// then show in the second at the same depth. All these pictures must have angles in the bundle.
std::vector<MarkTrack> new_tracks(const TurnPictures& pictures, const MarkBundle& bundle,
                                  std::size_t picture, std::span<const std::size_t> others,
                                  int most);

/// An angle at which marks fit a picture.
struct AnglePeak {
  double angle_rad = 0;
  double marks = 0;  ///< Their number, in which a mark that fits less well counts for less.
};

/// Tries all angles within `reach_rad` of `around_rad` on some of the tracks, and returns the local
/// maxima with at least half of the best one's marks. The best comes first, and of nearly equal
/// ones the nearest.
std::vector<AnglePeak> angles_that_fit(const MarkBundle& bundle,
                                       std::span<const MarkTrack* const> tracks,
                                       const TurnPicture& picture, double around_rad,
                                       double reach_rad);

}  // namespace rangeline::calib
