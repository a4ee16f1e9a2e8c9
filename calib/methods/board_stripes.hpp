#pragma once

#include <map>
#include <optional>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/bundle.hpp"

/// The laser's part of a board calibration. The bundle must already have its lens and its poses.
namespace rangeline::calib {

/// Returns the plane that most of the stripes on the boards agree on, as normal / distance. Throws
/// a Refusal if the stripes are too few, lie at a single distance, or are not made by a laser.
Eigen::Vector3d initial_laser_plane(const Bundle& bundle, const std::vector<BoardView>& views,
                                    const Settings& settings);

/// Gives each board the part of its view's stripe that agrees with the bundle's first plane, and
/// adjusts the bundle. Returns the typical scatter of one stripe point, in pixels.
double add_stripes(Bundle& bundle, const std::vector<BoardView>& views,
                   std::optional<double> hue_deg);

/// Removes those of a laser's stripes that disagree with its fitted plane. Returns how far off each
/// was, in pixels, by the index of its view.
std::map<std::size_t, double> drop_outlier_stripes(Bundle& bundle, std::size_t laser);

}  // namespace rangeline::calib
