#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "calib/model/job.hpp"
#include "calib/model/report.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::calib {

struct LaserSighting {
  Pixels points;                  ///< None if no laser was seen; one for a pointer.
  std::vector<double> widths_px;  ///< Of each point.
  double strength = 0;            ///< The sum of their intensities.
  bool upright = false;           ///< The stripe runs down the picture.
  std::optional<double> hue_deg;

  std::vector<double> sigmas_px;  ///< Of each point, or empty if they are all alike.

  [[nodiscard]] bool found() const { return !points.empty(); }
  /// The points that are about as sure as the surest near them. On a board, that leaves out those
  /// that the edge of a square pulls aside.
  [[nodiscard]] Pixels surest_points() const;
};

/// Asks a Ranger where the laser is, so that a rig is fitted to the centres that it will later
/// range. Unless the settings fix them, the stripe may run either way and have any usual colour.
class LaserFinder {
 public:
  LaserFinder(const Settings& settings, std::string_view device);

  [[nodiscard]] LaserSighting find(const Shot& shot);

 private:
  LaserSighting look(const Shot& shot, const Settings& settings);

  Settings settings_;
  Ranger ranger_;
};

/// The settings for a laser of another colour: a hue window that was set for the old one goes.
Settings with_hue(Settings settings, std::optional<double> hue_deg);

/// Settles on one colour for all sightings and empties those of another. If it is not the one in
/// `settings`, they are changed and the report says so.
void settle_colour(const std::vector<LaserSighting*>& sightings, Settings& settings,
                   Report& report);

}  // namespace rangeline::calib
