#pragma once

#include "core/engine/inspector.hpp"
#include "core/engine/tune.hpp"

/// The steps that tune() and tune_lasers() share. Each rig here is that of one laser.
namespace rangeline {

/// A trial needs this many points for each shot to count as having found a stripe.
inline constexpr std::size_t min_stripe_points_per_shot = 24;

/// The points that the detector finds with one guess at the laser's colour and direction.
struct Trial {
  Settings settings;
  std::vector<Candidate> points;
  std::vector<Candidate> coloured;  ///< The points that are not too bright to show a colour.
  double score = 0;                 ///< The sum of probability times intensity over the points.

  void add(const Candidate& point);
};

/// Returns the rig with this laser hue and default thresholds, so that bad thresholds cannot hide
/// the laser.
Rig with_default_thresholds(Rig rig, std::optional<double> hue_deg);

/// Whether a scan that was made with a guessed laser colour confirms the guess. Its points must
/// form a stripe, which colour fringes do not. The stripe's light must have the guessed hue or, if
/// the guess was mono, no hue.
bool confirms_guess(const Scan& scan, const Frame& frame, std::optional<double> guessed_hue_deg);

/// Returns the trial's settings, with the laser's hue and the thresholds fitted to its points. It
/// must have some.
Settings fitted_settings(const Trial& trial);

/// Describes what a trial found. `tuned` has the fitted settings, and finds the stripe on
/// `share_found` of the lines. The trials override the user's detector, peak and scan lines, so
/// these are restored from `original`. The scan lines are restored only if their kind is the same.
Tuning finished_tuning(const Trial& trial, const Rig& tuned, const Settings& original,
                       double share_found);

}  // namespace rangeline
