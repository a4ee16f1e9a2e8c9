#pragma once

#include <optional>
#include <vector>

#include "calib/model/calibration_options.hpp"
#include "calib/model/report.hpp"

/// Fits the angular model, z = baseline / tan(rad_per_px · p + offset_rad) + offset, to readings of
/// the laser's pixel position p at known distances.
namespace rangeline::calib {

/// Where the laser was seen, at a measured distance.
struct DistanceReading {
  std::size_t view = 0;  ///< The index in Report::views.
  double p_px = 0;       ///< Counts from the model's zero, and grows as the target comes nearer.
  double distance_m = 0;
};

/// What is known about the rig before the fit.
struct AngularPrior {
  double focal_px = 0;
  bool focal_is_guess = true;
  double reading_sigma_px = 0;
  std::optional<double> baseline_m;
  /// How far the lens lies behind the tape's zero. If it is unknown, it is fitted, and the model's
  /// distances count from the tape's zero.
  std::optional<double> tape_offset_m;
};

/// Replaces the rig's geometry with an empty angular model. The rig gets the lens of the camera
/// file, or keeps its own if that is for pictures of this size. Returns the prior for the fit.
AngularPrior prepare_angular(Rig& rig, std::optional<Size> size, const CalibrationOptions& options,
                             double reading_sigma_px);

/// Throws a Refusal unless there are two distances that differ enough to fit anything.
void require_two_distances(const std::vector<DistanceReading>& readings);

/// Takes readings whose pixels are columns (if `sideways`) or rows, and negates them if necessary
/// so that they grow as the target comes nearer. Returns the direction in which the laser then
/// moves in the picture.
Direction count_towards_nearer(std::vector<DistanceReading>& readings, bool sideways);

/// Returns the readings without those that the others contradict, such as a mistyped distance. The
/// report says which were left out.
std::vector<DistanceReading> without_outliers(std::vector<DistanceReading> readings,
                                              const AngularPrior& prior, Report& report);

/// Fits the model and fills in the report: the rig, each reading's residual and held-out error, and
/// the expected errors. `base.angular` must already have its zero and its direction.
void report_angular(const std::vector<DistanceReading>& readings, const AngularPrior& prior,
                    const Rig& base, Report& report);

/// Adds advice to the report if the distances are too few or too close together.
void advise_on_distances(Report& report);

}  // namespace rangeline::calib
