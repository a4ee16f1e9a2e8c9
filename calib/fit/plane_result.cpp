// Turns a joint fit into a rig and a report for each laser: the views' errors, and the plane with
// its covariance.
#include <fmt/core.h>

#include <iterator>
#include <numbers>

#include "calib/fit/fit_report.hpp"
#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

struct StripeError {
  double distance_m = 0;
  double rms_px = 0;
  double rms_m = 0;
  double mean_m = 0;
  double lift_m = 0;  ///< How far the stripe's points lie in front of the surface, on average.
};

/// Compares the ranges that the laser's plane gives for a surface's stripe with those that the
/// surface's marks or tape give.
StripeError stripe_error(const Surface& fitted, const Optics& optics, std::size_t laser) {
  const Surface surface = posed_without_stripe(fitted, optics);
  std::vector<double> depths_m;
  std::vector<double> errors_m;
  std::vector<double> lifts_m;
  const Vector3d plane = surface.pose.plane();
  for (const Pixel& pixel : surface.stripes.at(laser)) {
    const auto ray = unproject(optics.lens, pixel);
    if (!ray) continue;
    const double ranged_m = 1 / optics.lasers.at(laser).inverse_depth_on(*ray);
    depths_m.push_back(1 / plane.dot(*ray));
    errors_m.push_back((ranged_m - depths_m.back()) * ray->norm());
    lifts_m.push_back((1 - ranged_m / depths_m.back()) / plane.norm());
  }
  return {surface.tape_m ? surface.pose.origin_m.z() : mean(depths_m),
          rms(stripe_residuals_px(surface, optics, laser)), rms(errors_m), mean(errors_m),
          mean(lifts_m)};
}

void report_residuals(const Bundle& bundle, std::size_t laser, Report& report) {
  for (const Surface& surface : bundle.surfaces) {
    if (!surface.has_stripe(laser)) continue;
    ViewReport& view = report.views[surface.view];
    const StripeError error = stripe_error(surface, bundle.optics, laser);
    view.used = true;
    view.distance_m = error.distance_m;
    view.laser_px = error.rms_px;
    view.residual_m = error.rms_m;
    view.pixel = middle_pixel(bundle.optics.lasers.at(laser).plane, bundle.optics.lens,
                              error.distance_m + error.mean_m);
  }
}

/// Puts each view's held-out error into the report, and returns the optics of the folds that test
/// this laser.
std::vector<Optics> report_held_out(const std::vector<Fold>& folds, std::size_t laser,
                                    Report& report) {
  std::vector<Optics> refits;
  for (const Fold& fold : folds) {
    if (!fold.tests.at(laser)) continue;
    refits.push_back(fold.optics);
    for (const Surface& surface : fold.held_out) {
      if (surface.has_stripe(laser))
        report.views[surface.view].held_out_m = stripe_error(surface, fold.optics, laser).rms_m;
    }
  }
  return refits;
}

/// The pixels at which the uncertainty is evaluated: the middle of each view's stripe, and points
/// across the picture at depths from the nearest view to three times the farthest.
Pixels probe_pixels(const Bundle& bundle, std::size_t index, Interval span_m) {
  const Lens& lens = bundle.optics.lens;
  const Vector3d& laser = bundle.optics.lasers.at(index).plane;
  const Eigen::AlignedBox2d picture(Pixel::Zero(),
                                    Pixel(bundle.image_size.width, bundle.image_size.height));
  const Vector3d along = Vector3d(-laser.y(), laser.x(), 0).normalized();
  const double half_view = picture.sizes().dot(along.head<2>().cwiseAbs()) / 2 / lens.fx_px;
  Pixels probes;
  for (const Surface& surface : bundle.surfaces) {
    const Pixels& stripe = surface.stripes.at(index);
    if (!stripe.empty()) probes.push_back(stripe[stripe.size() / 2]);
  }
  for (const double z_m : {span_m.min, (span_m.min + span_m.max) / 2, span_m.max, 3 * span_m.max}) {
    for (int step = -4; step <= 4; ++step) {
      const Pixel pixel = project(lens, middle_ray(laser, z_m) + along * half_view * step / 5);
      if (picture.contains(pixel)) probes.push_back(pixel);
    }
  }
  return probes;
}

/// A rig stores a covariance for the plane, but none for the lens. This returns the covariance of
/// the plane that would, with an exact lens, give the same range errors at the probes as the
/// perturbed lenses and planes do together.
Eigen::Matrix3d plane_covariance(const Optics& optics, const std::vector<Optics>& perturbed,
                                 std::size_t laser, const Pixels& probes) {
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(std::ssize(probes), 3);
  Eigen::MatrixXd errors = Eigen::MatrixXd::Zero(std::ssize(probes), std::ssize(perturbed));
  for (int i = 0; i < slopes.rows(); ++i) {
    const auto ray = unproject(optics.lens, probes[i]);
    if (!ray) continue;
    slopes.row(i) = *ray;
    for (int j = 0; j < errors.cols(); ++j) {
      const Vector3d other = unproject(perturbed[j].lens, probes[i]).value_or(*ray);
      errors(i, j) =
          perturbed[j].lasers.at(laser).inverse_depth_on(other) * ray->norm() / other.norm() -
          optics.lasers.at(laser).inverse_depth_on(*ray);
    }
  }
  return equivalent_covariance(slopes, errors);
}

void describe_laser(const JointFit& fit, std::size_t laser, Report& report) {
  const Sheet& sheet = fit.bundle.optics.lasers.at(laser);
  const double tilt_deg = std::asin(sheet.plane.normalized().z()) * 180 / std::numbers::pi;
  report.facts.push_back({"Laser", fmt::format("{} (check that with a ruler), turned {:.1f}° {}",
                                               place_text(sheet.plane), std::abs(tilt_deg),
                                               tilt_deg > 0 ? "inwards" : "outwards")});
  if (!fit.bundle.free_parameters.bows.at(laser)) return;
  const Size size = fit.bundle.image_size;
  const double half_side_px = (is_upright(sheet.plane) ? size.height : size.width) / 2.0;
  const double px_per_bow =
      half_side_px * half_side_px / fit.bundle.optics.lens.fx_px / sheet.plane.head<2>().norm();
  report.facts.push_back({"Bow", fmt::format("the line is an arc: its ends lie {:.1f} ± {:.1f} px "
                                             "off a straight one. Ranges allow for that.",
                                             std::abs(sheet.bow_per_m) * px_per_bow,
                                             fit.bow_sigmas_per_m.at(laser) * px_per_bow)});
}

/// The plane in the form that a rig stores. It is the inverse of sheet_of() and bow_per_m_of().
LaserPlane laser_plane_of(const Sheet& sheet, const Eigen::Matrix3d& covariance) {
  LaserPlane plane{.distance_m = 1 / sheet.plane.norm(),
                   .bow = -sheet.bow_per_m / sheet.plane.norm()};
  Vector3d::Map(plane.normal.data()) = sheet.plane.normalized();
  Eigen::Matrix3d::Map(plane.covariance.data()) = covariance;
  return plane;
}

}  // namespace

std::string place_text(const Vector3d& laser) {
  const char* sideways = laser.x() > 0 ? "right of" : "left of";
  const char* vertically = laser.y() > 0 ? "below" : "above";
  return fmt::format("{} {} the lens", length_text(1 / laser.head<2>().norm()),
                     is_upright(laser) ? sideways : vertically);
}

void report_lens(const Bundle& bundle, Report& report) {
  const Lens& lens = bundle.optics.lens;
  for (const Surface& surface : bundle.surfaces) {
    if (!surface.marks.empty())
      report.views[surface.view].marks_px =
          std::numbers::sqrt2 * rms(mark_residuals_px(surface, lens));
  }
  report.facts.push_back(
      {"Lens", fmt::format("focal length {:.1f} px, centre ({:.1f}, {:.1f}), {}k1 {:.3f}{}",
                           lens.fx_px, lens.cx_px, lens.cy_px,
                           lens.model == DistortionModel::equidistant ? "fisheye, " : "",
                           lens.distortion[0],
                           bundle.free_parameters.distortion_terms ? "" : ", as given")});
}

void report_laser(const JointFit& fit, std::size_t laser, const Rig& base, double noise_px,
                  Report& report) {
  const Optics& optics = fit.bundle.optics;
  report_residuals(fit.bundle, laser, report);
  describe_laser(fit, laser, report);

  const Pixels probes = probe_pixels(fit.bundle, laser, calibrated_span_m(report));
  Eigen::Matrix3d covariance = plane_covariance(optics, fit.perturbed, laser, probes);
  constexpr std::size_t least_jackknife_folds = 5;
  // The formal covariance assumes independent errors. The jackknife also sees errors that a whole
  // view shares, as from a bent board, but needs several folds. The covariance that gives the
  // larger error at the farthest view is kept.
  if (const std::vector<Optics> refits = report_held_out(fit.folds, laser, report);
      refits.size() >= least_jackknife_folds) {
    const Eigen::Matrix3d jackknife = plane_covariance(optics, refits, laser, probes) *
                                      (1 - 1 / static_cast<double>(refits.size()));
    const Vector3d ray = middle_ray(optics.lasers.at(laser).plane, calibrated_span_m(report).max);
    if (ray.dot(jackknife * ray) > ray.dot(covariance * ray)) covariance = jackknife;
  }
  if (!fit.with_other_lenses.empty())
    covariance += plane_covariance(optics, fit.with_other_lenses, laser, probes);

  Rig& rig = report.rig.emplace(base);
  rig.image_size = fit.bundle.image_size;
  rig.lens = optics.lens;
  rig.laser_plane = laser_plane_of(optics.lasers.at(laser), covariance);
  rig.angular.reset();
  add_expected_errors(report, noise_px);
}

std::optional<Fact> disagreement_of_lasers(const JointFit& fit) {
  std::vector<double> gaps_m;  // Between the two lasers that differ most, on each board.
  std::array<std::vector<double>, Laser::most> lifts_m;
  for (const Fold& fold : fit.folds) {
    for (const Surface& surface : fold.held_out) {
      std::vector<double> here_m;
      for (std::size_t laser = 0; laser < Laser::most; ++laser) {
        if (!fold.tests.at(laser) || !surface.has_stripe(laser)) continue;
        here_m.push_back(stripe_error(surface, fold.optics, laser).lift_m);
        lifts_m.at(laser).push_back(here_m.back());
      }
      if (here_m.size() > 1) gaps_m.push_back(std::ranges::max(here_m) - std::ranges::min(here_m));
    }
  }
  if (!gaps_m.empty()) {
    return Fact{"Together",
                fmt::format("the lasers disagree about one surface by {:.2f} mm (worst {:.2f} mm), "
                            "on {} held-out board{}",
                            1000 * rms(gaps_m), 1000 * std::ranges::max(gaps_m), gaps_m.size(),
                            gaps_m.size() == 1 ? "" : "s")};
  }
  std::vector<double> errors_m;
  for (const std::vector<double>& own_m : lifts_m) {
    if (!own_m.empty()) errors_m.push_back(rms(own_m));
  }
  if (errors_m.size() < 2) return std::nullopt;
  std::ranges::sort(errors_m, std::greater());
  return Fact{"Together",
              fmt::format("the lasers disagree about one surface by about {:.2f} mm, going by each "
                          "one's held-out boards, since no board shows two",
                          1000 * std::hypot(errors_m[0], errors_m[1]))};
}

void report_plane(Bundle bundle, const Rig& base, double noise_px, Report& report) {
  const JointFit fit = fit_jointly(std::move(bundle));
  report_lens(fit.bundle, report);
  report_laser(fit, 0, base, noise_px, report);
}

}  // namespace rangeline::calib
