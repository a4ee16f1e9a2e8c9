#pragma once

#include <array>
#include <vector>

#include "calib/fit/bundle.hpp"

namespace rangeline::calib {

/// One fold of a cross-validation.
struct Fold {
  std::vector<Surface> held_out;
  Optics optics;  ///< As fitted to the other surfaces.
  /// For each laser, whether it has a stripe among those held out, and is determined without them.
  std::array<bool, Laser::most> tests{};
};

/// The final fit of the lens and all the lasers, and the refits that show its uncertainty.
struct JointFit {
  Bundle bundle;
  /// Copies of the optics, each moved by one standard deviation of one independent error.
  std::vector<Optics> perturbed;
  std::vector<Fold> folds;  ///< None if fewer than three surfaces have a stripe.
  /// If the lens was given and not fitted, these are refits with one lens parameter changed by its
  /// assumed error.
  std::vector<Optics> with_other_lenses;
  std::array<double, Laser::most> bow_sigmas_per_m{};
};

/// Adjusts a bundle whose surfaces have their stripes, and cross-validates the result. A bow, which
/// is the curvature of a sheet of light, is fitted for each laser that clearly has one.
JointFit fit_jointly(Bundle bundle);

}  // namespace rangeline::calib
