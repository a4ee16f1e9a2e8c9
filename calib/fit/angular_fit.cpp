#include "calib/fit/angular_fit.hpp"

#include <fmt/core.h>

#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The angular model as the fit's unknowns. Logarithms keep the two scales positive.
struct Curve {
  explicit Curve(const Eigen::VectorXd& values)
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

/// The distance as the model is to give it.
double target_m(const Reading& reading, const AngularPrior& prior) {
  return reading.distance_m + prior.tape_offset_m.value_or(0);
}

/// Of the line through p against 1 / z. The median over all pairs shrugs off a slip.
double slope_px_m(const std::vector<Reading>& readings) {
  std::vector<double> slopes;
  for (const Reading& a : readings) {
    for (const Reading& b : readings) {
      if (a.distance_m >= b.distance_m) continue;
      slopes.push_back((a.p_px - b.p_px) / (1 / a.distance_m - 1 / b.distance_m));
    }
  }
  return median(slopes);
}

/// The readings fix baseline / rad_per_px well, but each of the two only through a slight bend of
/// the curve. So the prior's focal length holds them, as loosely as it deserves.
Solution fit_curve(const std::vector<Reading>& readings, const AngularPrior& prior, bool robust) {
  const double slope = std::max(slope_px_m(readings), 1e-3);
  const double baseline_m = prior.baseline_m.value_or(slope / prior.focal_px);
  std::vector<double> offsets_rad;
  std::vector<double> sigmas_px;
  for (const Reading& reading : readings) {
    const double z_m = target_m(reading, prior);
    offsets_rad.push_back(std::atan2(baseline_m, z_m) - reading.p_px * baseline_m / slope);
    sigmas_px.push_back(std::hypot(prior.reading_sigma_px, tape_sigma_m(z_m) * slope / z_m / z_m));
  }

  double scatter = 1;
  const auto misses = [&](const Eigen::VectorXd& values) {
    const Curve curve(values);
    std::vector<double> residuals;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const double miss_px = readings[i].p_px - curve.p_at(target_m(readings[i], prior));
      residuals.push_back(miss_px / (sigmas_px[i] * scatter));
    }
    return residuals;
  };
  const auto oddness = [&](const Eigen::VectorXd& values) {
    const double offset_sigma_m = readings.size() > 2 ? 0.05 : 0.005;
    return std::vector<double>{
        (values[0] + std::log(prior.focal_px)) / (prior.focal_is_guess ? 0.25 : 0.1),
        prior.baseline_m ? (values[2] - std::log(baseline_m)) / 0.03 : 0,
        values[3] / offset_sigma_m};
  };
  std::vector<int> unknowns{0, 1, 2};
  if (!prior.tape_offset_m) unknowns.push_back(3);
  const std::vector<Term> terms{{unknowns, misses, robust}, {unknowns, oddness}};

  Solution solution = minimise(
      terms,
      Eigen::Vector4d(std::log(baseline_m / slope), median(offsets_rad), std::log(baseline_m), 0));
  if (robust || readings.size() <= 3) return solution;
  // Readings that scatter more than was assumed deserve less trust, and leave more doubt.
  const auto count = static_cast<double>(readings.size());
  scatter = std::max(1.0, rms(misses(solution.values)) * std::sqrt(count / (count - 3)));
  return minimise(terms, solution.values);
}

std::vector<Reading> all_but(std::vector<Reading> readings, std::size_t index) {
  readings.erase(readings.begin() + static_cast<std::ptrdiff_t>(index));
  return readings;
}

/// What the other readings say when one is left out.
struct Dissent {
  std::size_t left_out;
  Curve curve;
  double rest_px;  ///< How far they lie from their own curve.
};

Dissent dissent_of(const std::vector<Reading>& readings, std::size_t index,
                   const AngularPrior& prior) {
  const std::vector<Reading> rest = all_but(readings, index);
  const Curve curve(fit_curve(rest, prior, true).values);
  std::vector<double> misses_px;
  for (const Reading& reading : rest) {
    misses_px.push_back(std::abs(reading.p_px - curve.p_at(target_m(reading, prior))));
  }
  return {index, curve, mean(misses_px)};
}

/// What all four unknowns leave open of a distance, as the variance of the laser's angle.
double angle_variance_at(const Solution& solution, double z_m) {
  // Along a curved valley only a small step stays linear, so take one and scale it up.
  constexpr double step = 1e-5;
  const Curve curve(solution.values);
  const Eigen::MatrixXd changes = principal_errors(solution.covariance);
  double variance = 0;
  for (const auto& change : changes.colwise()) {
    const Curve other(solution.values + step * change);
    variance +=
        std::pow((curve.angle_at(other.z_at(curve.p_at(z_m))) - curve.angle_at(z_m)) / step, 2);
  }
  return variance;
}

/// The rig stores the uncertainty of rad_per_px and offset_rad alone. This one is as small as that
/// of all four unknowns where the readings fix the distance best, and grows from there fast enough
/// to cover their span and as much again.
Eigen::Matrix2d line_covariance(const Solution& solution, Interval span_m) {
  const Curve curve(solution.values);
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

AngularPrior prepare_angular(Rig& rig, std::optional<Size> size, const Job& job,
                             double reading_sigma_px) {
  if (job.camera) {
    rig.lens = size ? job.camera->lens_for(*size) : job.camera->lens;
  } else if (rig.image_size != size) {
    rig.lens.reset();
  }
  rig.image_size = size;
  rig.laser_plane.reset();
  rig.angular.emplace();
  const Lens lens = rig.lens.value_or(nominal_lens(size.value_or(Size{1280, 720})));
  return {lens.fy_px, !rig.lens, reading_sigma_px, job.baseline_m, job.tape_offset_m};
}

void require_two_distances(const std::vector<Reading>& readings) {
  if (readings.empty()) throw Refusal("there is no reading to go by.");
  const auto [nearest, farthest] = std::ranges::minmax(readings, {}, &Reading::distance_m);
  if (farthest.distance_m < 1.02 * nearest.distance_m) {
    throw Refusal(fmt::format(
        "a single distance ({}) cannot show how the laser moves with range. Take five, from the "
        "nearest that you need to the farthest.",
        length_text(nearest.distance_m)));
  }
  const auto [least, most] = std::ranges::minmax(readings, {}, &Reading::p_px);
  if (most.p_px - least.p_px < 3) {
    throw Refusal(fmt::format(
        "the laser moves only {:.1f} px between {} and {}. Mount it farther from the camera (a "
        "level stripe above or below it, an upright one beside it), or add nearer distances.",
        most.p_px - least.p_px, length_text(nearest.distance_m), length_text(farthest.distance_m)));
  }
}

Direction count_towards_nearer(std::vector<Reading>& readings, bool sideways) {
  if (slope_px_m(readings) > 0) return sideways ? Direction::right : Direction::down;
  for (Reading& reading : readings) reading.p_px = -reading.p_px;
  return sideways ? Direction::left : Direction::up;
}

std::vector<Reading> without_slips(std::vector<Reading> readings, const AngularPrior& prior,
                                   Report& report) {
  // Three readings fit any curve and a fourth shows that one is wrong; a fifth tells which.
  const std::size_t least = std::max<std::size_t>(4, readings.size() * 3 / 4);
  while (readings.size() > least) {
    std::vector<Dissent> dissents;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      dissents.push_back(dissent_of(readings, i, prior));
    }
    const auto [slip, curve, rest_px] = std::ranges::min(dissents, {}, &Dissent::rest_px);
    const Reading& suspect = readings[slip];
    const double miss_px = std::abs(suspect.p_px - curve.p_at(target_m(suspect, prior)));
    const double miss_share = std::abs(curve.z_at(suspect.p_px) / target_m(suspect, prior) - 1);
    if (miss_px < 8 * std::max(rest_px, prior.reading_sigma_px) || miss_share < 0.04) break;
    const double others_m = curve.z_at(suspect.p_px) - prior.tape_offset_m.value_or(0);
    report.views[suspect.view].leave_out(fmt::format(
        "given as {}, but the others put it {}: a slip?", length_text(suspect.distance_m),
        others_m > 0 ? "at " + length_text(others_m) : "beyond any distance"));
    readings = all_but(readings, slip);
  }
  return readings;
}

void report_angular(const std::vector<Reading>& readings, const AngularPrior& prior,
                    const Rig& base, Report& report) {
  const Solution solution = fit_curve(readings, prior, false);
  const Curve curve(solution.values);
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const double p_px = readings[i].p_px;
    const double z_m = target_m(readings[i], prior);
    ViewReport& view = report.views[readings[i].view];
    view.used = true;
    view.distance_m = z_m;
    view.laser_px = p_px - curve.p_at(z_m);
    view.residual_m = curve.z_at(p_px) - z_m;
    if (readings.size() < 4) continue;
    view.held_out_m = Curve(fit_curve(all_but(readings, i), prior, false).values).z_at(p_px) - z_m;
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
    report.advice.emplace_back("Take five distances or more: then a wrong one gives itself away.");
  }
  if (far_m < 2 * near_m) {
    report.advice.push_back(fmt::format(
        "All distances lie between {} and {}: add the nearest and the farthest that you need.",
        length_text(near_m), length_text(far_m)));
  }
}

}  // namespace rangeline::calib
