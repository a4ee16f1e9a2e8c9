// Tunes by trial. The shots are ranged with default thresholds for each plausible colour and
// direction, and the thresholds are then fitted around the points of the best trial.
#include "core/engine/tune.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/base/text.hpp"
#include "core/engine/inspector.hpp"
#include "core/engine/planner.hpp"
#include "core/image/pixel_format.hpp"
#include "core/scan/stripe_direction.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "core/settings/scan_lines.hpp"
#include "core/settings/setting_table.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

constexpr double rad_per_deg = std::numbers::pi / 180;
/// The primary colours, which most lasers have, and then the secondary colours.
constexpr std::array<std::optional<double>, 6> trial_hues_deg{0.0,  120.0, 240.0,
                                                              60.0, 180.0, 300.0};

/// The points that the detector finds with one guess at the laser's colour and direction.
struct Trial {
  Settings settings;
  std::vector<Candidate> points;
  std::vector<Candidate> coloured;  ///< The points that are not too bright to show a colour.
  double score = 0;                 ///< The sum of probability times intensity over the points.
};

/// Returns the rig with this laser hue and default thresholds, so that bad thresholds cannot hide
/// the laser.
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

Trial run_trial(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
                const std::optional<Frame>& background) {
  Trial trial{rig.settings};
  for (const Shot& shot : shots) {
    inspector.look_at(shot, rig, background);
    for (const Candidate& candidate : inspector.candidates()) {
      if (candidate.verdict != Verdict::chosen) continue;
      trial.points.push_back(candidate);
      if (!candidate.washed_out) trial.coloured.push_back(candidate);
      // A point with a white core would pass for a laser of any colour, so it counts half.
      trial.score += candidate.probability * candidate.intensity * (candidate.washed_out ? 0.5 : 1);
    }
  }
  return trial;
}

/// Whether a scan that was made with a guessed laser colour confirms the guess. Its points must
/// form a stripe, which colour fringes do not. The stripe's light must have the guessed hue or, if
/// the guess was mono, no hue.
bool confirms_guess(const Scan& scan, const Frame& frame, std::optional<double> guessed_hue_deg) {
  constexpr double hue_tolerance_deg = 60;
  if (!runs_like_a_stripe(scan)) return false;
  const std::optional<double> hue_deg = hue_of_stripe(scan, frame);
  if (!hue_deg || !guessed_hue_deg) return !hue_deg && !guessed_hue_deg;
  return std::abs(std::remainder(*hue_deg - *guessed_hue_deg, 360)) <= hue_tolerance_deg;
}

/// Chooses the scan lines for a trial. If the rig does not decide them, they are the columns or
/// rows that best cross a stripe in any shot. Returns nothing if no stripe is found. If `is_guess`
/// is set, a stripe counts only if it confirms the rig's laser colour.
std::optional<ScanLines> trial_lines(Inspector& inspector, std::span<const Shot> shots, Rig rig,
                                     const std::optional<Frame>& background, bool is_guess) {
  using Kind = ScanLines::Kind;
  ScanLines& lines = rig.settings.lines;
  if (lines.kind == Kind::fan || lines.kind == Kind::segments || rig.settings.shape == Shape::dot)
    return lines;
  if (rig.calibrated()) return ScanLines{};
  std::optional<DirectionTrial> best;
  for (const Shot& shot : shots) {
    const auto measure = [&](const ScanLines& direction) {
      lines = direction;
      inspector.look_at(shot, rig, background);
      return inspector.scan();
    };
    auto crossing = best_scan_direction(measure, {});
    if (crossing && is_guess &&
        !confirms_guess(crossing->scan, shot.lit, rig.settings.laser_hue_deg))
      continue;
    if (crossing && (!best || crossing->strength > best->strength)) best = std::move(crossing);
  }
  return best ? std::optional(best->lines) : std::nullopt;
}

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

/// Scans every column or row, because runs_like_a_stripe() needs adjacent lines.
Scan scan_on_every_line(Inspector& inspector, const Shot& shot, Rig rig) {
  ScanLines& lines = rig.settings.lines;
  if (lines.kind != ScanLines::Kind::columns && lines.kind != ScanLines::Kind::rows) lines = {};
  lines.count = 0;
  inspector.look_at(shot, rig);
  return inspector.scan();
}

/// Implements other_laser_in(). A stripe is clear if it covers over a quarter of the lines and
/// confirms the guessed colour.
std::optional<std::string> find_other_laser(Inspector& inspector, const Shot& shot,
                                            const Rig& rig) {
  if (is_mono(shot.lit.layout()) || rig.settings.shape == Shape::dot) return std::nullopt;
  for (const char* laser : {"red", "green", "blue", "mono"}) {
    Rig guess = with_default_thresholds(rig, rig.settings.laser_hue_deg);
    guess.settings.set("laser", laser);
    if (guess.settings.laser_hue_deg == rig.settings.laser_hue_deg) continue;
    const Scan scan = scan_on_every_line(inspector, shot, guess);
    if (4 * std::ranges::count(scan.points, Status::ok, &Point::status) > std::ssize(scan.points) &&
        confirms_guess(scan, shot.lit, guess.settings.laser_hue_deg))
      return laser;
  }
  return std::nullopt;
}

/// Whether a colour camera shows a stripe that only mono finds, but that has the violet tint of
/// infrared and so is not just a white line.
bool shows_infrared_stripe(Inspector& inspector, const Shot& shot, const Rig& rig) {
  return find_other_laser(inspector, shot, rig) == "mono" &&
         has_infrared_tint(
             scan_on_every_line(inspector, shot, with_default_thresholds(rig, std::nullopt)),
             shot.lit);
}

/// Tries each colour, starting with the rig's own, and returns the trial with the highest score.
/// Mono would find any bright line, so it is tried only if no colour succeeds, and only for a grey
/// frame, a mono rig or an infrared stripe.
std::optional<Trial> best_trial(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
                                const std::optional<Frame>& background) {
  constexpr std::size_t min_stripe_points_per_shot = 24;
  const std::size_t min_points =
      rig.settings.shape == Shape::dot ? 1 : min_stripe_points_per_shot * shots.size();
  const bool grey = is_mono(shots.front().lit.layout());
  std::optional<Trial> best;
  const auto attempt = [&](std::optional<double> hue_deg) {
    Rig guess = with_default_thresholds(rig, hue_deg);
    const auto lines =
        trial_lines(inspector, shots, guess, background, hue_deg != rig.settings.laser_hue_deg);
    if (!lines) return;
    guess.settings.lines = *lines;
    Trial trial = run_trial(inspector, shots, guess, background);
    // Points with a white core are no evidence for an unusual colour. Nor can they alone displace a
    // colour that was tried earlier.
    const bool is_secondary_colour = hue_deg && std::fmod(*hue_deg, 120) != 0;
    if ((is_secondary_colour ? trial.coloured : trial.points).size() < min_points) return;
    if (!best || (!trial.coloured.empty() && trial.score > best->score)) best = std::move(trial);
  };
  auto hues_deg = trial_hues_deg;
  std::stable_partition(hues_deg.begin(), hues_deg.end(),
                        [&](auto hue) { return hue == rig.settings.laser_hue_deg; });
  if (!grey) std::ranges::for_each(hues_deg, attempt);
  if (best) return best;
  if (grey || !rig.settings.laser_hue_deg || shows_infrared_stripe(inspector, shots.front(), rig))
    attempt(std::nullopt);
  return best;
}

/// Tries the rig's shape of laser, line or dot, and then the other shape if that fails. A
/// calibrated rig keeps its shape, because a calibration is valid for only one.
std::optional<Trial> best_of_either_shape(Inspector& inspector, std::span<const Shot> shots,
                                          Rig rig, const std::optional<Frame>& background) {
  std::optional<Trial> best = best_trial(inspector, shots, rig, background);
  if (best || rig.calibrated()) return best;
  rig.settings.shape = rig.settings.shape == Shape::dot ? Shape::line : Shape::dot;
  best = best_trial(inspector, shots, rig, background);
  // The other shape needs points in about half of the shots, since a rare glint could pass for it.
  return best && 2 * best->points.size() >= shots.size() ? best : std::nullopt;
}

}  // namespace

Tuning tune(std::span<const Shot> shots, const Rig& rig, const std::optional<Frame>& background,
            std::string_view device) {
  if (shots.empty()) throw Error("there is no frame to tune on");
  Inspector inspector(device);
  std::optional<Trial> best = best_of_either_shape(inspector, shots, rig, background);
  if (!best) {
    throw Error(
        "no laser was found. Check that it is on and in view, lower the exposure, or give a "
        "background frame; for a stripe without colour, set the laser to mono.");
  }
  Rig tuned = rig;
  Settings& settings = tuned.settings;
  settings = best->settings;
  settings.laser_hue_deg = estimated_laser_hue_deg(*best);
  fit_thresholds(*best, settings);
  const Trial final_trial = run_trial(inspector, shots, tuned, background);
  const ScanLines lines = lines_by_rig(tuned);
  const std::size_t line_count =
      settings.shape == Shape::dot ? 1 : segments_of(lines, shots.front().lit.size()).size();
  const double share = static_cast<double>(final_trial.points.size()) /
                       static_cast<double>(line_count * shots.size());

  // Restore the user's choices that the trials overrode.
  settings.detector = rig.settings.detector;
  settings.peak = rig.settings.peak;
  if (lines.kind == rig.settings.lines.kind) settings.lines = rig.settings.lines;
  const Interval width = central_range(
      best->points, [](const Candidate& c) { return std::round(c.width_px * 10.0) / 10; });
  const bool dot = settings.shape == Shape::dot;
  const char* where = dot ? "frames" : lines.kind == ScanLines::Kind::rows ? "rows" : "scan lines";
  return {settings, share,
          (dot ? "Pointer " : "Laser ") + settings.get("laser") + ", " + to_text(width.min) +
              " to " + to_text(width.max) + " px wide, found " + (dot ? "in " : "on ") +
              std::to_string(std::lround(100 * share)) + "% of the " + where + "."};
}

std::optional<std::string> other_laser_in(const Shot& shot, const Rig& rig,
                                          std::string_view device) {
  Inspector inspector(device);
  return find_other_laser(inspector, shot, rig);
}

std::optional<double> laser_hue_near(const Shot& shot, int x, int y, std::string_view device) {
  constexpr int reach_px = 32;
  const Size size = shot.lit.size();
  if (is_mono(shot.lit.layout()) || x < 0 || y < 0 || x >= size.width || y >= size.height)
    return std::nullopt;
  Rig rig;
  rig.settings.roi =
      Region{std::max(x - reach_px, 0), std::max(y - reach_px, 0), 2 * reach_px, 2 * reach_px};
  Inspector inspector(device);
  const auto best = best_of_either_shape(inspector, {&shot, 1}, rig, std::nullopt);
  return best && !best->coloured.empty() ? estimated_laser_hue_deg(*best) : std::nullopt;
}

}  // namespace rangeline
