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
  std::vector<Optics> perturbed;  ///< As from adjust().
  std::vector<Fold> folds;        ///< None if fewer than three surfaces have a stripe.
  /// If the lens was given, the fits with the errors that such a lens is assumed to have.
  std::vector<Optics> with_other_lenses;
  std::array<double, Laser::most> bow_sigmas_per_m{};
};

/// Adjusts a bundle whose surfaces have their stripes, with a bow for each laser that clearly has
/// one, and cross-validates the result.
JointFit fit_jointly(Bundle bundle);

}  // namespace rangeline::calib
