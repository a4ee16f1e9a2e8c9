// Tunes by trial. The shots are ranged with default thresholds for each plausible colour and
// direction, and the thresholds are then fitted around the points of the best trial.
#include "core/engine/tune.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/engine/planner.hpp"
#include "core/engine/tuning_trial.hpp"
#include "core/image/pixel_format.hpp"
#include "core/scan/stripe_direction.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "core/settings/scan_lines.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// The primary colours, which most lasers have, and then the secondary colours.
constexpr std::array<std::optional<double>, 6> trial_hues_deg{0.0,  120.0, 240.0,
                                                              60.0, 180.0, 300.0};

Trial run_trial(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
                const std::optional<Frame>& background) {
  Trial trial{rig.settings};
  for (const Shot& shot : shots) {
    inspector.look_at(shot, rig, background);
    for (const Candidate& candidate : inspector.candidates()) {
      if (candidate.verdict == Verdict::chosen) trial.add(candidate);
    }
  }
  return trial;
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

MeasureWithRig measure_on(Inspector& inspector, const Shot& shot) {
  return [&](const Rig& rig) {
    inspector.look_at(shot, rig);
    return inspector.scan();
  };
}

/// Scans every column or row, because runs_like_a_stripe() needs adjacent lines.
Scan scan_on_every_line(const MeasureWithRig& measure, Rig rig) {
  ScanLines& lines = rig.settings.lines;
  if (lines.kind != ScanLines::Kind::columns && lines.kind != ScanLines::Kind::rows) lines = {};
  lines.count = 0;
  return measure(rig);
}

/// Whether a colour camera shows a stripe that only mono finds, but that has the violet tint of
/// infrared and so is not just a white line.
bool shows_infrared_stripe(Inspector& inspector, const Shot& shot, const Rig& rig) {
  const MeasureWithRig measure = measure_on(inspector, shot);
  return other_laser_in(shot.lit, rig, measure) == "mono" &&
         has_infrared_tint(scan_on_every_line(measure, with_default_thresholds(rig, std::nullopt)),
                           shot.lit);
}

/// Tries each colour, starting with the rig's own, and returns the trial with the highest score.
/// Mono would find any bright line, so it is tried only if no colour succeeds, and only for a grey
/// frame, a mono rig or an infrared stripe.
std::optional<Trial> best_trial(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
                                const std::optional<Frame>& background, ColourChoice choice) {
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
  if (choice == ColourChoice::rigs_own && !grey && rig.settings.laser_hue_deg) {
    attempt(rig.settings.laser_hue_deg);
    if (best && best->coloured.size() >= min_points) return best;
  }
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
                                          Rig rig, const std::optional<Frame>& background,
                                          ColourChoice choice) {
  std::optional<Trial> best = best_trial(inspector, shots, rig, background, choice);
  if (best || rig.calibrated()) return best;
  rig.settings.shape = rig.settings.shape == Shape::dot ? Shape::line : Shape::dot;
  best = best_trial(inspector, shots, rig, background, choice);
  // The other shape needs points in about half of the shots, since a rare glint could pass for it.
  return best && 2 * best->points.size() >= shots.size() ? best : std::nullopt;
}

/// Returns the trial of the primary colour whose stripe passes nearest to a pixel, or nothing if no
/// primary colour finds a stripe. A secondary colour, such as yellow, would find a red and a green
/// stripe together, and so outscore the one that the pixel is on.
std::optional<Trial> nearest_primary_trial(Inspector& inspector, const Shot& shot, Rig rig,
                                           float u_px, float v_px) {
  std::optional<Trial> nearest;
  float nearest_px = std::numeric_limits<float>::infinity();
  for (const auto hue_deg : std::span(trial_hues_deg).first<3>()) {
    rig = with_default_thresholds(rig, hue_deg);
    rig.settings.lines = {};
    const auto lines = trial_lines(inspector, {&shot, 1}, rig, std::nullopt, true);
    if (!lines) continue;
    rig.settings.lines = *lines;
    const Trial trial = run_trial(inspector, {&shot, 1}, rig, std::nullopt);
    if (trial.coloured.size() < min_stripe_points_per_shot) continue;
    const auto distance_px = [&](const Candidate& point) {
      return std::hypot(point.u_px - u_px, point.v_px - v_px);
    };
    const float least_px = distance_px(std::ranges::min(trial.points, {}, distance_px));
    if (least_px < nearest_px) nearest = trial;
    nearest_px = std::min(nearest_px, least_px);
  }
  return nearest;
}

}  // namespace

Tuning tune(std::span<const Shot> shots, const Rig& rig, const std::optional<Frame>& background,
            std::string_view device, ColourChoice choice) {
  if (shots.empty()) throw Error("there is no frame to tune on");
  Inspector inspector(device);
  std::optional<Trial> best = best_of_either_shape(inspector, shots, rig, background, choice);
  if (!best) {
    throw Error(
        "no laser was found. Check that it is on and in view, lower the exposure, or give a "
        "background frame; for a stripe without colour, set the laser to mono.");
  }
  Rig tuned = rig;
  tuned.settings = fitted_settings(*best);
  const Trial final_trial = run_trial(inspector, shots, tuned, background);
  const ScanLines lines = lines_by_rig(tuned);
  const std::size_t line_count =
      tuned.settings.shape == Shape::dot ? 1 : segments_of(lines, shots.front().lit.size()).size();
  const double share = static_cast<double>(final_trial.points.size()) /
                       static_cast<double>(line_count * shots.size());
  return finished_tuning(*best, tuned, rig.settings, share);
}

std::optional<std::string> other_laser_in(const Frame& frame, const Rig& rig,
                                          const MeasureWithRig& measure) {
  if (is_mono(frame.layout()) || rig.settings.shape == Shape::dot) return std::nullopt;
  for (const char* laser : {"red", "green", "blue", "mono"}) {
    Rig guess = with_default_thresholds(rig, rig.settings.laser_hue_deg);
    guess.settings.set("laser", laser);
    if (guess.settings.laser_hue_deg == rig.settings.laser_hue_deg) continue;
    const Scan scan = scan_on_every_line(measure, guess);
    // A stripe is clear if it covers over a quarter of the lines and confirms the guessed colour.
    if (4 * std::ranges::count(scan.points, Status::ok, &Point::status) > std::ssize(scan.points) &&
        confirms_guess(scan, frame, guess.settings.laser_hue_deg))
      return laser;
  }
  return std::nullopt;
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
  auto best =
      nearest_primary_trial(inspector, shot, rig, static_cast<float>(x), static_cast<float>(y));
  if (!best)
    best = best_of_either_shape(inspector, {&shot, 1}, rig, std::nullopt, ColourChoice::strongest);
  return best && !best->coloured.empty() ? fitted_settings(*best).laser_hue_deg : std::nullopt;
}

}  // namespace rangeline
