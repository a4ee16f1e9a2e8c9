#include "calib/fit/angular_fit.hpp"

#include <fmt/core.h>

#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The angular model, from the fit's four parameters. The two scales are fitted as logarithms,
/// which keeps them positive.
struct AngularCurve {
  explicit AngularCurve(const Eigen::VectorXd& values)
      : rad_per_px(std::exp(values[0])),
        offset_rad(values[1]),
        baseline_m(std::exp(values[2])),
        offset_m(values[3]) {}

  [[nodiscard]] double angle_at(double z_m) const { return std::atan2(baseline_m, z_m - offset_m); }
  [[nodiscard]] double p_at(double z_m) const { return (angle_at(z_m) - offset_rad) / rad_per_px; }
  [[nodiscard]] double z_at(double p_px) const {
    return baseline_m / std::tan(rad_per_px * p_px + offset_rad) + offset_m;
  }

  double rad_per_px;
  double offset_rad;
  double baseline_m;
  double offset_m;
};

/// The distance that the model should give for a reading: from the lens, if the tape's offset is
/// known.
double target_m(const DistanceReading& reading, const AngularPrior& prior) {
  return reading.distance_m + prior.tape_offset_m.value_or(0);
}

/// The slope of p against 1 / z, by the Theil-Sen estimator: the median of the slopes of all pairs,
/// which an outlier hardly moves.
double slope_px_m(const std::vector<DistanceReading>& readings) {
  std::vector<double> slopes;
  for (const DistanceReading& a : readings) {
    for (const DistanceReading& b : readings) {
      if (a.distance_m >= b.distance_m) continue;
      slopes.push_back((a.p_px - b.p_px) / (1 / a.distance_m - 1 / b.distance_m));
    }
  }
  return median(slopes);
}

/// Fits the model by least squares. The readings determine baseline / rad_per_px well, but separate
/// the two only through a slight bend of the curve. So a prior on the focal length, and on the
/// baseline if that was measured, holds them apart.
Solution fit_curve(const std::vector<DistanceReading>& readings, const AngularPrior& prior,
                   bool robust) {
  const double slope = std::max(slope_px_m(readings), 1e-3);
  const double baseline_m = prior.baseline_m.value_or(slope / prior.focal_px);
  std::vector<double> offsets_rad;
  std::vector<double> sigmas_px;
  for (const DistanceReading& reading : readings) {
    const double z_m = target_m(reading, prior);
    offsets_rad.push_back(std::atan2(baseline_m, z_m) - reading.p_px * baseline_m / slope);
    sigmas_px.push_back(std::hypot(prior.reading_sigma_px, tape_sigma_m(z_m) * slope / z_m / z_m));
  }

  double scatter = 1;
  const auto reading_residuals = [&](const Eigen::VectorXd& values) {
    const AngularCurve curve(values);
    std::vector<double> residuals;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const double error_px = readings[i].p_px - curve.p_at(target_m(readings[i], prior));
      residuals.push_back(error_px / (sigmas_px[i] * scatter));
    }
    return residuals;
  };
  const auto prior_residuals = [&](const Eigen::VectorXd& values) {
    // The first three are relative, since the parameters are logarithms.
    constexpr double guessed_focal_sigma = 0.25;
    constexpr double known_focal_sigma = 0.1;
    constexpr double baseline_sigma = 0.03;
    // Two readings cannot determine the offset, so then it is held near 0.
    const double offset_sigma_m = readings.size() > 2 ? 0.05 : 0.005;
    return std::vector<double>{
        (values[0] + std::log(prior.focal_px)) /
            (prior.focal_is_guess ? guessed_focal_sigma : known_focal_sigma),
        prior.baseline_m ? (values[2] - std::log(baseline_m)) / baseline_sigma : 0,
        values[3] / offset_sigma_m};
  };
  std::vector<int> unknowns{0, 1, 2};
  if (!prior.tape_offset_m) unknowns.push_back(3);
  const std::vector<ResidualBlock> terms{{unknowns, reading_residuals, robust},
                                         {unknowns, prior_residuals}};

  Solution solution = minimise(
      terms,
      Eigen::Vector4d(std::log(baseline_m / slope), median(offsets_rad), std::log(baseline_m), 0));
  if (robust || readings.size() <= 3) return solution;
  // If the readings scatter more than was assumed, fit again with their sigmas scaled up. That
  // gives the priors more weight, and widens the covariance.
  const auto count = static_cast<double>(readings.size());
  scatter = std::max(1.0, rms(reading_residuals(solution.values)) * std::sqrt(count / (count - 3)));
  return minimise(terms, solution.values);
}

std::vector<DistanceReading> all_but(std::vector<DistanceReading> readings, std::size_t index) {
  readings.erase(readings.begin() + static_cast<std::ptrdiff_t>(index));
  return readings;
}

/// A robust fit to all readings but one.
struct LeaveOneOutFit {
  std::size_t left_out;
  AngularCurve curve;
  double rest_px;  ///< The mean absolute residual of the readings that were fitted.
};

LeaveOneOutFit fit_without(const std::vector<DistanceReading>& readings, std::size_t index,
                           const AngularPrior& prior) {
  const std::vector<DistanceReading> rest = all_but(readings, index);
  const AngularCurve curve(fit_curve(rest, prior, true).values);
  std::vector<double> errors_px;
  for (const DistanceReading& reading : rest) {
    errors_px.push_back(std::abs(reading.p_px - curve.p_at(target_m(reading, prior))));
  }
  return {index, curve, mean(errors_px)};
}

/// The uncertainty of the distance `z_m` under the covariance of all four parameters, expressed as
/// a variance of the laser's angle.
double angle_variance_at(const Solution& solution, double z_m) {
  // The parameters are strongly correlated and the model is not linear in them, so each error is
  // applied as a small step and its effect scaled up.
  constexpr double step = 1e-5;
  const AngularCurve curve(solution.values);
  const Eigen::MatrixXd changes = principal_errors(solution.covariance);
  double variance = 0;
  for (const auto& change : changes.colwise()) {
    const AngularCurve other(solution.values + step * change);
    variance +=
        std::pow((curve.angle_at(other.z_at(curve.p_at(z_m))) - curve.angle_at(z_m)) / step, 2);
  }
  return variance;
}

/// A rig stores the covariance of rad_per_px and offset_rad alone, which makes the angle's variance
/// a parabola in p. This returns the parabola that equals the full fit's variance where that is
/// least, and is no less than it at both ends of the readings' span and one span beyond.
Eigen::Matrix2d line_covariance(const Solution& solution, Interval span_m) {
  const AngularCurve curve(solution.values);
  const auto variance_at = [&](double z_m) { return angle_variance_at(solution, z_m); };
  std::vector<double> inner_m;
  for (int i = 1; i < 8; ++i)
    inner_m.push_back(1 / std::lerp(1 / span_m.min, 1 / span_m.max, i / 8.0));
  const double best_m = std::ranges::min(inner_m, {}, variance_at);
  const double least = variance_at(best_m);
  const double best_px = curve.p_at(best_m);
  double growth = 0;
  for (const double z_m : {span_m.min, span_m.max, 2 * span_m.max - span_m.min})
    growth = std::max(growth, (variance_at(z_m) - least) / std::pow(curve.p_at(z_m) - best_px, 2));
  Eigen::Matrix2d covariance;
  covariance << growth, -growth * best_px, -growth * best_px, least + growth * best_px * best_px;
  return covariance;
}

}  // namespace

AngularPrior prepare_angular(Rig& rig, std::optional<Size> size, const CalibrationOptions& options,
                             double reading_sigma_px) {
  if (options.camera) {
    rig.lens = size ? options.camera->lens_for(*size) : options.camera->lens;
  } else if (rig.image_size != size) {
    rig.lens.reset();
  }
  rig.image_size = size;
  rig.laser_plane.reset();
  rig.angular.emplace();
  const Lens lens = rig.lens.value_or(nominal_lens(size.value_or(Size{1280, 720})));
  return {lens.fy_px, !rig.lens, reading_sigma_px, options.baseline_m, options.tape_offset_m};
}

void require_two_distances(const std::vector<DistanceReading>& readings) {
  if (readings.empty())
    throw Refusal("there are no readings. Give the laser's position at five distances.");
  const auto [nearest, farthest] = std::ranges::minmax(readings, {}, &DistanceReading::distance_m);
  constexpr double least_distance_ratio = 1.02;
  constexpr double least_movement_px = 3;
  if (farthest.distance_m < least_distance_ratio * nearest.distance_m) {
    throw Refusal(fmt::format(
        "a single distance ({}) cannot show how the laser moves with range. Take five, from the "
        "nearest that you need to the farthest.",
        length_text(nearest.distance_m)));
  }
  const auto [least, most] = std::ranges::minmax(readings, {}, &DistanceReading::p_px);
  if (most.p_px - least.p_px < least_movement_px) {
    throw Refusal(fmt::format(
        "the laser moves only {:.1f} px between {} and {}. Mount it farther from the camera (a "
        "level stripe above or below it, an upright one beside it), or add nearer distances.",
        most.p_px - least.p_px, length_text(nearest.distance_m), length_text(farthest.distance_m)));
  }
}

Direction count_towards_nearer(std::vector<DistanceReading>& readings, bool sideways) {
  if (slope_px_m(readings) > 0) return sideways ? Direction::right : Direction::down;
  for (DistanceReading& reading : readings) reading.p_px = -reading.p_px;
  return sideways ? Direction::left : Direction::up;
}

std::vector<DistanceReading> without_outliers(std::vector<DistanceReading> readings,
                                              const AngularPrior& prior, Report& report) {
  // The curve fits any three readings. A fourth can show that one is wrong, and a fifth which one.
  // At most a quarter of the readings is left out.
  const std::size_t least = std::max<std::size_t>(4, readings.size() * 3 / 4);
  while (readings.size() > least) {
    std::vector<LeaveOneOutFit> fits;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      fits.push_back(fit_without(readings, i, prior));
    }
    // The suspect is the reading without which the others fit best.
    const auto [outlier, curve, rest_px] = std::ranges::min(fits, {}, &LeaveOneOutFit::rest_px);
    const DistanceReading& suspect = readings[outlier];
    const double error_px = std::abs(suspect.p_px - curve.p_at(target_m(suspect, prior)));
    const double error_share = std::abs(curve.z_at(suspect.p_px) / target_m(suspect, prior) - 1);
    // An outlier must be far off both against the others' residuals and as a share of its distance.
    constexpr double least_outlier_ratio = 8;
    constexpr double least_outlier_share = 0.04;
    if (error_px < least_outlier_ratio * std::max(rest_px, prior.reading_sigma_px) ||
        error_share < least_outlier_share)
      break;
    const double others_m = curve.z_at(suspect.p_px) - prior.tape_offset_m.value_or(0);
    report.views[suspect.view].leave_out(fmt::format(
        "given as {}, but the others put it {}: mistyped?", length_text(suspect.distance_m),
        others_m > 0 ? "at " + length_text(others_m) : "beyond any distance"));
    readings = all_but(readings, outlier);
  }
  return readings;
}

void report_angular(const std::vector<DistanceReading>& readings, const AngularPrior& prior,
                    const Rig& base, Report& report) {
  const Solution solution = fit_curve(readings, prior, false);
  const AngularCurve curve(solution.values);
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const double p_px = readings[i].p_px;
    const double z_m = target_m(readings[i], prior);
    ViewReport& view = report.views[readings[i].view];
    view.used = true;
    view.distance_m = z_m;
    view.laser_px = p_px - curve.p_at(z_m);
    view.residual_m = curve.z_at(p_px) - z_m;
    if (readings.size() < 4) continue;
    view.held_out_m =
        AngularCurve(fit_curve(all_but(readings, i), prior, false).values).z_at(p_px) - z_m;
  }

  AngularModel::Fit fit{curve.rad_per_px, curve.offset_rad};
  Eigen::Matrix2d::Map(fit.covariance.data()) =
      line_covariance(solution, calibrated_span_m(report));
  Rig& rig = report.rig.emplace(base);
  AngularModel& model = rig.angular.value();
  model.baseline_m = curve.baseline_m;
  model.offset_m = curve.offset_m;
  model.fits = {fit};
  add_expected_errors(report, prior.reading_sigma_px);
  for (ExpectedError& error : report.expected) {
    const double m_per_rad =
        curve.baseline_m / std::pow(std::sin(curve.angle_at(error.distance_m)), 2);
    error.calibration_m = std::max(
        error.calibration_m, m_per_rad * std::sqrt(angle_variance_at(solution, error.distance_m)));
  }

  report.facts.push_back(
      {"Model",
       fmt::format("baseline {} ± {:.0f}%, {:.6f} rad a pixel; distances count from {}",
                   length_text(curve.baseline_m), 100 * std::sqrt(solution.covariance(2, 2)),
                   curve.rad_per_px, prior.tape_offset_m ? "the lens" : "the tape's zero")});
  if (prior.focal_is_guess && !prior.baseline_m) {
    model.focal_error = std::sqrt(solution.covariance(0, 0));
    report.advice.emplace_back(
        "z is calibrated, and so is the range straight ahead. But x, y, the bearing and ranges to "
        "the sides rest on a guess at the focal length. For those, give --baseline (from the lens "
        "to the laser) or --camera.");
  }
}

void advise_on_distances(Report& report) {
  const auto [near_m, far_m] = calibrated_span_m(report);
  if (std::ranges::count(report.views, true, &ViewReport::used) < 5) {
    report.advice.emplace_back(
        "Take five distances or more: then a wrong distance can be detected.");
  }
  if (far_m < 2 * near_m) {
    report.advice.push_back(fmt::format(
        "All distances lie between {} and {}: add the nearest and the farthest that you need.",
        length_text(near_m), length_text(far_m)));
  }
}

}  // namespace rangeline::calib
