#include "calib/fit/joint_fit.hpp"

#include <algorithm>
#include <iterator>

#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

std::ptrdiff_t stripe_count(const std::vector<Surface>& surfaces, std::size_t laser) {
  return std::ranges::count_if(surfaces, [&](const Surface& s) { return s.has_stripe(laser); });
}

double stripe_scatter_px(const Bundle& bundle, std::size_t laser) {
  std::vector<double> all;
  for (const Surface& surface : bundle.surfaces)
    std::ranges::copy(
        stripe_residuals_px(posed_without_stripe(surface, bundle.optics), bundle.optics, laser),
        std::back_inserter(all));
  return robust_sigma(all);
}

/// Fits a bow for this laser if the views clearly show one. A cheap line laser draws an arc, but
/// the further parameter costs accuracy where no view was taken. So the bow must be statistically
/// significant and must also reduce the stripes' scatter clearly. Bent boards can bend single
/// stripes, but not all stripes in the same way.
void add_bow_if_shown(JointFit& fit, std::size_t laser) {
  constexpr double least_sigmas = 4;
  constexpr double most_scatter_share = 0.75;
  Bundle bowed = fit.bundle;
  bowed.free_parameters.bows.at(laser) = true;
  const auto bow_per_m = [&](const Optics& optics) { return optics.lasers.at(laser).bow_per_m; };
  const double sigma_per_m = adjust_and_get_sigma(bowed, bow_per_m);
  if (std::abs(bow_per_m(bowed.optics)) > least_sigmas * sigma_per_m &&
      stripe_scatter_px(bowed, laser) < most_scatter_share * stripe_scatter_px(fit.bundle, laser)) {
    fit.bundle = std::move(bowed);
    fit.bow_sigmas_per_m.at(laser) = sigma_per_m;
  }
}

/// K-fold cross-validation over the surfaces that have a stripe. A surface is held out whole, with
/// its marks and the stripes of all lasers.
std::vector<Fold> cross_validate(const Bundle& bundle) {
  constexpr std::size_t most_folds = 12;
  const auto lit =
      static_cast<std::size_t>(std::ranges::count_if(bundle.surfaces, &Surface::has_any_stripe));
  std::vector<Fold> folds(lit < 3 ? 0 : std::min(lit, most_folds));
  for (std::size_t i = 0; i < folds.size(); ++i) {
    Fold& fold = folds[i];
    Bundle rest = bundle;
    rest.surfaces.clear();
    std::size_t place = 0;
    for (const Surface& surface : bundle.surfaces) {
      const bool is_held_out = surface.has_any_stripe() && place++ % folds.size() == i;
      (is_held_out ? fold.held_out : rest.surfaces).push_back(surface);
    }
    adjust(rest);
    fold.optics = rest.optics;
    for (std::size_t laser = 0; laser < Laser::most; ++laser)
      fold.tests.at(laser) =
          stripe_count(fold.held_out, laser) > 0 && stripe_count(rest.surfaces, laser) >= 2;
  }
  return folds;
}

/// A camera file does not state its uncertainty. This fits the bundle again with the lens
/// perturbed, one parameter at a time, by the errors of an ordinary calibration.
std::vector<Optics> fits_with_other_lenses(const Bundle& bundle) {
  // For the focal length and the principal point, the error is this fraction of the focal length.
  // For k1 it is an absolute value.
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

}  // namespace

JointFit fit_jointly(Bundle bundle) {
  adjust(bundle);
  JointFit fit{std::move(bundle)};
  for (std::size_t laser = 0; laser < Laser::most; ++laser) {
    if (stripe_count(fit.bundle.surfaces, laser) > 0) add_bow_if_shown(fit, laser);
  }
  // This adjustment weights the residuals by their final scatter, which the covariance depends on.
  fit.perturbed = adjust(fit.bundle);
  fit.folds = cross_validate(fit.bundle);
  if (!fit.bundle.free_parameters.distortion_terms)
    fit.with_other_lenses = fits_with_other_lenses(fit.bundle);
  return fit;
}

}  // namespace rangeline::calib
