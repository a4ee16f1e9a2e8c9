// Turns an adjusted bundle into a rig with a laser plane: decides whether the stripe is bowed,
// cross-validates the fit, and estimates the plane's covariance.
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
};

/// Compares the ranges that the laser's plane gives for a surface's stripe with those that the
/// surface's marks or tape give.
StripeError stripe_error(const Surface& fitted, const Optics& optics) {
  const Surface surface = posed_without_stripe(fitted, optics);
  std::vector<double> depths_m;
  std::vector<double> errors_m;
  for (const Pixel& pixel : surface.stripe) {
    const auto ray = unproject(optics.lens, pixel);
    if (!ray) continue;
    depths_m.push_back(1 / surface.pose.plane().dot(*ray));
    errors_m.push_back((1 / optics.inverse_depth_on(*ray) - depths_m.back()) * ray->norm());
  }
  return {surface.tape_m ? surface.pose.origin_m.z() : mean(depths_m),
          rms(stripe_residuals_px(surface, optics)), rms(errors_m), mean(errors_m)};
}

void report_residuals(const Bundle& bundle, Report& report) {
  for (const Surface& surface : bundle.surfaces) {
    ViewReport& view = report.views[surface.view];
    view.used = true;
    if (!surface.marks.empty()) {
      view.marks_px = std::numbers::sqrt2 * rms(mark_residuals_px(surface, bundle.optics.lens));
    }
    if (surface.stripe.empty()) continue;
    const StripeError error = stripe_error(surface, bundle.optics);
    view.distance_m = error.distance_m;
    view.laser_px = error.rms_px;
    view.residual_m = error.rms_m;
    view.pixel =
        middle_pixel(bundle.optics.laser, bundle.optics.lens, error.distance_m + error.mean_m);
  }
}

/// K-fold cross-validation over the views that have a stripe. Puts each view's held-out error into
/// the report, and returns the optics of each fold's fit. There are no folds with fewer than three
/// such views.
std::vector<Optics> cross_validate(const Bundle& bundle, Report& report) {
  constexpr std::size_t most_folds = 12;
  std::vector<std::size_t> lit;
  for (const Surface& surface : bundle.surfaces) {
    if (!surface.stripe.empty()) lit.push_back(surface.view);
  }
  const std::size_t folds = lit.size() < 3 ? 0 : std::min(lit.size(), most_folds);
  std::vector<Optics> refits;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const auto held_out = [&](const Surface& surface) {
      const auto place = std::ranges::find(lit, surface.view);
      return place != lit.end() && static_cast<std::size_t>(place - lit.begin()) % folds == fold;
    };
    Bundle rest = bundle;
    std::erase_if(rest.surfaces, held_out);
    adjust(rest);
    refits.push_back(rest.optics);
    for (const Surface& surface : bundle.surfaces) {
      if (!held_out(surface)) continue;
      report.views[surface.view].held_out_m = stripe_error(surface, rest.optics).rms_m;
    }
  }
  return refits;
}

/// A camera file does not state its uncertainty. This fits the bundle again with the lens
/// perturbed, one parameter at a time, by the errors of an ordinary calibration.
std::vector<Optics> fits_with_other_lenses(const Bundle& bundle) {
  // As a share of the focal length for that and the principal point, and absolute for k1.
  constexpr double lens_error = 0.002;
  const Lens& given = bundle.optics.lens;
  std::vector<Lens> lenses(4, given);
  lenses[0].fx_px *= 1 + lens_error;
  lenses[0].fy_px *= 1 + lens_error;
  lenses[1].cx_px += lens_error * given.fx_px;
  lenses[2].cy_px += lens_error * given.fy_px;
  lenses[3].distortion[0] += lens_error;
  std::vector<Optics> fits;
  for (const Lens& lens : lenses) {
    Bundle other = bundle;
    other.optics.lens = lens;
    adjust(other);
    fits.push_back(other.optics);
  }
  return fits;
}

/// The pixels at which the uncertainty is evaluated: the middle of each view's stripe, and points
/// across the picture at depths from the nearest view to three times the farthest.
Pixels probe_pixels(const Bundle& bundle, Interval span_m) {
  const Lens& lens = bundle.optics.lens;
  const Vector3d& laser = bundle.optics.laser;
  const Eigen::AlignedBox2d picture(Pixel::Zero(),
                                    Pixel(bundle.image_size.width, bundle.image_size.height));
  const Vector3d along = Vector3d(-laser.y(), laser.x(), 0).normalized();
  const double half_view = picture.sizes().dot(along.head<2>().cwiseAbs()) / 2 / lens.fx_px;
  Pixels probes;
  for (const Surface& surface : bundle.surfaces) {
    if (!surface.stripe.empty()) probes.push_back(surface.stripe[surface.stripe.size() / 2]);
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
                                 const Pixels& probes) {
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(std::ssize(probes), 3);
  Eigen::MatrixXd errors = Eigen::MatrixXd::Zero(std::ssize(probes), std::ssize(perturbed));
  for (int i = 0; i < slopes.rows(); ++i) {
    const auto ray = unproject(optics.lens, probes[i]);
    if (!ray) continue;
    slopes.row(i) = *ray;
    for (int j = 0; j < errors.cols(); ++j) {
      const Vector3d other = unproject(perturbed[j].lens, probes[i]).value_or(*ray);
      errors(i, j) = perturbed[j].inverse_depth_on(other) * ray->norm() / other.norm() -
                     optics.inverse_depth_on(*ray);
    }
  }
  return equivalent_covariance(slopes, errors);
}

void describe_optics(const Optics& optics, bool lens_fitted, Report& report) {
  const Lens& lens = optics.lens;
  report.facts.push_back(
      {"Lens", fmt::format("focal length {:.1f} px, centre ({:.1f}, {:.1f}), {}k1 {:.3f}{}",
                           lens.fx_px, lens.cx_px, lens.cy_px,
                           lens.model == DistortionModel::equidistant ? "fisheye, " : "",
                           lens.distortion[0], lens_fitted ? "" : ", as given")});
  const Vector3d& laser = optics.laser;
  const char* sideways = laser.x() > 0 ? "right of" : "left of";
  const char* upright = laser.y() > 0 ? "below" : "above";
  const double tilt_deg = std::asin(laser.normalized().z()) * 180 / std::numbers::pi;
  report.facts.push_back(
      {"Laser", fmt::format("{} {} the lens (check that with a ruler), turned {:.1f}° {}",
                            length_text(1 / laser.head<2>().norm()),
                            std::abs(laser.x()) > std::abs(laser.y()) ? sideways : upright,
                            std::abs(tilt_deg), tilt_deg > 0 ? "inwards" : "outwards")});
}

double stripe_scatter_px(const Bundle& bundle) {
  std::vector<double> all;
  for (const Surface& surface : bundle.surfaces)
    std::ranges::copy(
        stripe_residuals_px(posed_without_stripe(surface, bundle.optics), bundle.optics),
        std::back_inserter(all));
  return robust_sigma(all);
}

/// Returns the bundle with a fitted bow if the views clearly show one, and otherwise without. A
/// cheap line laser draws an arc, but the further parameter costs accuracy where no view was taken.
/// So the bow must be statistically significant and must also reduce the stripes' scatter clearly.
/// Bent boards can bend single stripes, but not all stripes in the same way.
Bundle with_bow_if_shown(Bundle flat, Report& report) {
  constexpr double least_sigmas = 4;
  constexpr double most_scatter_share = 0.75;
  adjust(flat);
  Bundle bowed = flat;
  bowed.free_parameters.bow = true;
  const double sigma_per_m = adjust_and_get_sigma(bowed, &Optics::bow_per_m);
  const Optics& optics = bowed.optics;
  const bool is_significant =
      std::abs(optics.bow_per_m) > least_sigmas * sigma_per_m &&
      stripe_scatter_px(bowed) < most_scatter_share * stripe_scatter_px(flat);
  if (!is_significant) return flat;
  const bool upright = std::abs(optics.laser.x()) > std::abs(optics.laser.y());
  const double half_side_px = (upright ? flat.image_size.height : flat.image_size.width) / 2.0;
  const double px_per_bow =
      half_side_px * half_side_px / optics.lens.fx_px / optics.laser.head<2>().norm();
  report.facts.push_back(
      {"Bow", fmt::format("the line is an arc: its ends lie {:.1f} ± {:.1f} px "
                          "off a straight one. Ranges allow for that.",
                          std::abs(optics.bow_per_m) * px_per_bow, sigma_per_m * px_per_bow)});
  return bowed;
}

/// The plane in the form that a rig stores. It is the inverse of sheet_of() and bow_per_m_of().
LaserPlane laser_plane_of(const Optics& optics, const Eigen::Matrix3d& covariance) {
  LaserPlane plane{.distance_m = 1 / optics.laser.norm(),
                   .bow = -optics.bow_per_m / optics.laser.norm()};
  Vector3d::Map(plane.normal.data()) = optics.laser.normalized();
  Eigen::Matrix3d::Map(plane.covariance.data()) = covariance;
  return plane;
}

}  // namespace

void report_plane(Bundle bundle, const Rig& base, double noise_px, Report& report) {
  bundle = with_bow_if_shown(std::move(bundle), report);
  // This adjustment weights the residuals by their final scatter, which the covariance depends on.
  const std::vector<Optics> formal = adjust(bundle);
  const Optics& optics = bundle.optics;
  const bool lens_fitted = bundle.free_parameters.distortion_terms.has_value();
  report_residuals(bundle, report);
  describe_optics(optics, lens_fitted, report);

  const Pixels probes = probe_pixels(bundle, calibrated_span_m(report));
  Eigen::Matrix3d covariance = plane_covariance(optics, formal, probes);
  constexpr std::size_t least_jackknife_folds = 5;
  // The formal covariance assumes independent errors. The jackknife also sees errors that a whole
  // view shares, as from a bent board, but needs several folds. The covariance that gives the
  // larger error at the farthest view is kept.
  if (const std::vector<Optics> refits = cross_validate(bundle, report);
      refits.size() >= least_jackknife_folds) {
    const Eigen::Matrix3d jackknife =
        plane_covariance(optics, refits, probes) * (1 - 1 / static_cast<double>(refits.size()));
    const Vector3d ray = middle_ray(optics.laser, calibrated_span_m(report).max);
    if (ray.dot(jackknife * ray) > ray.dot(covariance * ray)) covariance = jackknife;
  }
  if (!lens_fitted) covariance += plane_covariance(optics, fits_with_other_lenses(bundle), probes);

  Rig& rig = report.rig.emplace(base);
  rig.image_size = bundle.image_size;
  rig.lens = optics.lens;
  rig.laser_plane = laser_plane_of(optics, covariance);
  rig.angular.reset();
  add_expected_errors(report, noise_px);
}

}  // namespace rangeline::calib
