#include "core/engine/tuning_trial.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "core/base/angles.hpp"
#include "core/base/text.hpp"
#include "core/engine/planner.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {
namespace {

/// Returns the circular mean of the points' hues, weighted by intensity, in whole degrees.
double mean_hue_deg(const std::vector<Candidate>& points) {
  std::complex<double> sum;
  for (const Candidate& point : points)
    sum += std::polar<double>(std::abs(point.intensity), point.colour.hue_deg * rad_per_deg);
  return std::fmod(std::round(std::arg(sum) / rad_per_deg) + 360, 360);
}

/// Returns the 2nd and the 98th percentile of `value_of` over the points, which must not be empty.
template <typename Value>
Interval central_range(const std::vector<Candidate>& points, const Value& value_of) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), value_of);
  std::ranges::sort(values);
  return {values[values.size() / 50], values[values.size() - 1 - values.size() / 50]};
}

/// Sets the limits on width, hue and saturation around the trial's points, with wide margins for
/// other surfaces and ranges.
void fit_thresholds(const Trial& trial, Settings& settings) {
  constexpr double hue_margin_deg = 25;
  const Interval width = central_range(trial.points, [](const Candidate& c) { return c.width_px; });
  // From 0.3 times the narrowest width to a little over twice the widest, rounded for display.
  settings.width_px = {std::floor(width.min * 3) / 10,
                       std::min(std::ceil(2 * width.max + 4), setting_spec("width").bounds.max)};
  const std::vector<Candidate>& points = trial.coloured;
  if (!settings.laser_hue_deg || points.empty()) return;

  const double hue_deg = mean_hue_deg(points);
  const Interval spread = central_range(
      points, [&](const Candidate& c) { return std::remainder(c.colour.hue_deg - hue_deg, 360); });
  const Interval saturation =
      central_range(points, [](const Candidate& c) { return c.colour.saturation; });
  const auto wrapped = [](double degrees) { return std::fmod(std::round(degrees) + 360, 360); };
  settings.stripe_gate.hue_deg = Interval{wrapped(hue_deg + spread.min - hue_margin_deg),
                                          wrapped(hue_deg + spread.max + hue_margin_deg)};
  // Half of the lowest saturation, to two decimal places.
  settings.stripe_gate.saturation.min = std::floor(saturation.min * 50) / 100;
}

/// Returns the mean hue of a trial's points. A hue near a primary colour is snapped to that
/// primary, since a sensor's cross-talk shifts the hue of such a laser.
std::optional<double> estimated_laser_hue_deg(const Trial& trial) {
  if (!trial.settings.laser_hue_deg || trial.coloured.empty()) return trial.settings.laser_hue_deg;
  const double hue_deg = mean_hue_deg(trial.coloured);
  constexpr double max_off_primary_deg = 35;
  const double off_primary = std::remainder(hue_deg, 120);
  return std::abs(off_primary) <= max_off_primary_deg ? std::fmod(hue_deg - off_primary, 360)
                                                      : hue_deg;
}

}  // namespace

void Trial::add(const Candidate& point) {
  points.push_back(point);
  if (!point.washed_out) coloured.push_back(point);
  // A point with a white core would pass for a laser of any colour, so it counts half.
  score += point.probability * point.intensity * (point.washed_out ? 0.5 : 1);
}

Rig with_default_thresholds(Rig rig, std::optional<double> hue_deg) {
  const Settings defaults;
  Settings& s = rig.settings;
  s.laser_hue_deg = hue_deg;
  s.detector = Detector::stripe;
  s.peak = Peak::best;
  s.stripe_gate = defaults.stripe_gate;
  s.width_px = defaults.width_px;
  s.sensitivity = defaults.sensitivity;
  return rig;
}

bool confirms_guess(const Scan& scan, const Frame& frame, std::optional<double> guessed_hue_deg) {
  constexpr double hue_tolerance_deg = 60;
  if (!runs_like_a_stripe(scan)) return false;
  const std::optional<double> hue_deg = hue_of_stripe(scan, frame);
  if (!hue_deg || !guessed_hue_deg) return !hue_deg && !guessed_hue_deg;
  return std::abs(std::remainder(*hue_deg - *guessed_hue_deg, 360)) <= hue_tolerance_deg;
}

Settings fitted_settings(const Trial& trial) {
  Settings settings = trial.settings;
  settings.laser_hue_deg = estimated_laser_hue_deg(trial);
  fit_thresholds(trial, settings);
  return settings;
}

Tuning finished_tuning(const Trial& trial, const Rig& tuned, const Settings& original,
                       double share_found) {
  Settings settings = tuned.settings;
  const ScanLines lines = lines_by_rig(tuned);
  settings.detector = original.detector;
  settings.peak = original.peak;
  if (lines.kind == original.lines.kind) settings.lines = original.lines;
  const Interval width = central_range(
      trial.points, [](const Candidate& c) { return std::round(c.width_px * 10.0) / 10; });
  const bool dot = settings.shape == Shape::dot;
  const char* where = dot ? "frames" : lines.kind == ScanLines::Kind::rows ? "rows" : "scan lines";
  return {settings, share_found,
          (dot ? "Pointer " : "Laser ") + settings.get("laser") + ", " + to_text(width.min) +
              " to " + to_text(width.max) + " px wide, found " + (dot ? "in " : "on ") +
              std::to_string(std::lround(100 * share_found)) + "% of the " + where + "."};
}

}  // namespace rangeline
