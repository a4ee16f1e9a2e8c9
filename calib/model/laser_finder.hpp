#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "calib/model/calibration_options.hpp"
#include "calib/model/report.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::calib {

/// The laser as the detector found it in one picture.
struct LaserObservation {
  Pixels points;                  ///< Empty if no laser was seen. A pointer gives a single point.
  std::vector<double> widths_px;  ///< The stripe's width at each point.
  double strength = 0;            ///< The sum of the points' intensities.
  bool upright = false;           ///< Whether the stripe runs down the picture.
  std::optional<double> hue_deg;  ///< The laser colour that was sought; unset for `mono`.

  /// Each point's standard deviation. It is empty if all points are equally precise.
  std::vector<double> sigmas_px;

  std::string turn;  ///< The name of the only laser that was on, if the source says so.

  /// Appends point `index` of another observation.
  void add_point_of(const LaserObservation& other, std::size_t index);
  [[nodiscard]] bool found() const { return !points.empty(); }
  /// Returns the points whose sigma is close to the smallest in their neighbourhood. On a board
  /// this leaves out the points that the edge of a square has biased.
  [[nodiscard]] Pixels most_precise_points() const;
};

/// Returns a scan's `ok` points.
LaserObservation observation_of(const Scan& scan, bool upright, std::optional<double> hue_deg);

/// Finds the laser with the same detector that will later range, so that the rig is fitted to the
/// same stripe centres. Unless the settings fix its direction, the stripe may run across or down
/// the picture. If the laser is not found in the colour that is set, red, green and blue are tried.
class LaserFinder {
 public:
  LaserFinder(const Settings& settings, std::string_view device);

  [[nodiscard]] LaserObservation find(const Shot& shot);

  /// Finds all the stripes in a shot without turns, also where a scan line crosses several. Returns
  /// an observation for each colour and direction in which there are any. `lasers` are the settings
  /// of the lasers that may be on, and red, green and blue are tried as well.
  [[nodiscard]] std::vector<LaserObservation> find_all(const Shot& shot,
                                                       std::vector<Settings> lasers);

 private:
  LaserObservation find_with(const Shot& shot, const Settings& settings);

  Settings settings_;
  Ranger ranger_;
};

/// Returns the settings without the limits that depend on the geometry which is being calibrated.
Settings for_calibration(const Settings& settings);

/// Removes the limits on range and height, which could hide the floor or a turntable. Several
/// lasers keep their ranges, since those may be what tells their stripes apart.
Rig without_position_limits(Rig rig);

/// Returns the settings for a laser of another colour, without the hue gate of the old colour.
Settings with_hue(Settings settings, std::optional<double> hue_deg);

/// Chooses the laser colour with the greatest total strength over all observations, and clears the
/// observations of any other colour. If the colour is not that of `settings`, it changes the
/// settings and adds a correction to the report.
void choose_laser_colour(const std::vector<LaserObservation*>& observations, Settings& settings,
                         Report& report);

}  // namespace rangeline::calib
