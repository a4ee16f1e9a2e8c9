#include "core/engine/tune.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/base/text.hpp"
#include "core/engine/inspector.hpp"
#include "core/engine/planner.hpp"
#include "core/image/pixel_format.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "core/settings/scan_lines.hpp"
#include "core/settings/setting_table.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

constexpr double rad_per_deg = std::numbers::pi / 180;
constexpr std::array<std::optional<double>, 6> trial_hues_deg{0.0,  120.0, 240.0,
                                                              60.0, 180.0, 300.0};

/// The points that one guess at colour and direction finds.
struct Trial {
  Settings settings;
  std::vector<Candidate> points;
  std::vector<Candidate> coloured;  ///< Those that are not washed out.
  double merit = 0;
};

/// The rig with its thresholds at their defaults, so that bad ones do not hide the laser.
Rig open_minded(Rig rig, std::optional<double> hue_deg) {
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

Trial try_out(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
              const std::optional<Frame>& background) {
  Trial trial{rig.settings};
  for (const Shot& shot : shots) {
    inspector.look_at(shot, rig, background);
    for (const Candidate& candidate : inspector.candidates()) {
      if (candidate.verdict != Verdict::chosen) continue;
      trial.points.push_back(candidate);
      if (!candidate.washed_out) trial.coloured.push_back(candidate);
      // A white core would pass for a laser of any colour.
      trial.merit += candidate.probability * candidate.intensity * (candidate.washed_out ? 0.5 : 1);
    }
  }
  return trial;
}

/// Whether a scan that was made with a guess at the laser's colour bears the guess out. Its points
/// must form a stripe, as colour fringes do not, and its light must have that colour, or for mono
/// none.
bool confirms(const Scan& scan, const Frame& frame, std::optional<double> guessed_hue_deg) {
  constexpr double hue_reach_deg = 60;
  if (!runs_like_a_stripe(scan)) return false;
  const std::optional<double> hue_deg = hue_of_stripe(scan, frame);
  if (!hue_deg || !guessed_hue_deg) return !hue_deg && !guessed_hue_deg;
  return std::abs(std::remainder(*hue_deg - *guessed_hue_deg, 360)) <= hue_reach_deg;
}

/// The rig's scan lines if it decides them; else those that cross a stripe in one of the frames.
/// If the laser's colour `is_guess`, the stripe must confirm it.
std::optional<ScanLines> trial_lines(Inspector& inspector, std::span<const Shot> shots, Rig rig,
                                     const std::optional<Frame>& background, bool is_guess) {
  using Kind = ScanLines::Kind;
  ScanLines& lines = rig.settings.lines;
  if (lines.kind == Kind::fan || lines.kind == Kind::segments || rig.settings.shape == Shape::dot)
    return lines;
  if (rig.calibrated()) return ScanLines{};
  std::optional<Crossing> best;
  for (const Shot& shot : shots) {
    const auto measure = [&](const ScanLines& direction) {
      lines = direction;
      inspector.look_at(shot, rig, background);
      return inspector.scan();
    };
    auto crossing = best_crossing(measure, {});
    if (crossing && is_guess && !confirms(crossing->scan, shot.lit, rig.settings.laser_hue_deg))
      continue;
    if (crossing && (!best || crossing->strength > best->strength)) best = std::move(crossing);
  }
  return best ? std::optional(best->lines) : std::nullopt;
}

double mean_hue_deg(const std::vector<Candidate>& points) {
  std::complex<double> sum;
  for (const Candidate& point : points)
    sum += std::polar<double>(std::abs(point.intensity), point.colour.hue_deg * rad_per_deg);
  return std::fmod(std::round(std::arg(sum) / rad_per_deg) + 360, 360);
}

/// From the 2nd to the 98th percentile.
template <typename Value>
Interval usual(const std::vector<Candidate>& points, const Value& value_of) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), value_of);
  std::ranges::sort(values);
  return {values[values.size() / 50], values[values.size() - 1 - values.size() / 50]};
}

/// Thresholds around what was seen, with room for other surfaces and ranges.
void fit_thresholds(const Trial& trial, Settings& settings) {
  constexpr double hue_room_deg = 25;
  const Interval width = usual(trial.points, [](const Candidate& c) { return c.width_px; });
  settings.width_px = {std::floor(width.min * 3) / 10,
                       std::min(std::ceil(2 * width.max + 4), setting_spec("width").bounds.max)};
  const std::vector<Candidate>& points = trial.coloured;
  if (!settings.laser_hue_deg || points.empty()) return;

  const double hue_deg = mean_hue_deg(points);
  const Interval spread = usual(
      points, [&](const Candidate& c) { return std::remainder(c.colour.hue_deg - hue_deg, 360); });
  const Interval saturation = usual(points, [](const Candidate& c) { return c.colour.saturation; });
  const auto wrapped = [](double degrees) { return std::fmod(std::round(degrees) + 360, 360); };
  settings.stripe_gate.hue_deg = Interval{wrapped(hue_deg + spread.min - hue_room_deg),
                                          wrapped(hue_deg + spread.max + hue_room_deg)};
  settings.stripe_gate.saturation.min = std::floor(saturation.min * 50) / 100;
}

/// The hue that a trial saw, as a primary colour if it is near one: a sensor's cross-talk shifts
/// it.
std::optional<double> named_hue_deg(const Trial& trial) {
  if (!trial.settings.laser_hue_deg || trial.coloured.empty()) return trial.settings.laser_hue_deg;
  const double hue_deg = mean_hue_deg(trial.coloured);
  const double off_primary = std::remainder(hue_deg, 120);
  return std::abs(off_primary) <= 35 ? std::fmod(hue_deg - off_primary, 360) : hue_deg;
}

/// Scans every column or row, as the check for a stripe's unbroken runs needs.
Scan scan_on_every_line(Inspector& inspector, const Shot& shot, Rig rig) {
  ScanLines& lines = rig.settings.lines;
  if (lines.kind != ScanLines::Kind::columns && lines.kind != ScanLines::Kind::rows) lines = {};
  lines.count = 0;
  inspector.look_at(shot, rig);
  return inspector.scan();
}

std::optional<std::string> other_laser_seen_by(Inspector& inspector, const Shot& shot,
                                               const Rig& rig) {
  if (is_mono(shot.lit.layout()) || rig.settings.shape == Shape::dot) return std::nullopt;
  for (const char* laser : {"red", "green", "blue", "mono"}) {
    Rig guess = open_minded(rig, rig.settings.laser_hue_deg);
    guess.settings.set("laser", laser);
    if (guess.settings.laser_hue_deg == rig.settings.laser_hue_deg) continue;
    const Scan scan = scan_on_every_line(inspector, shot, guess);
    if (4 * std::ranges::count(scan.points, Status::ok, &Point::status) > std::ssize(scan.points) &&
        confirms(scan, shot.lit, guess.settings.laser_hue_deg))
      return laser;
  }
  return std::nullopt;
}

/// Whether a colour camera shows a stripe that is too pale for any colour, but is no white line.
bool shows_infrared_stripe(Inspector& inspector, const Shot& shot, const Rig& rig) {
  return other_laser_seen_by(inspector, shot, rig) == "mono" &&
         has_infrared_tint(scan_on_every_line(inspector, shot, open_minded(rig, std::nullopt)),
                           shot.lit);
}

/// The best of all colours and directions. Mono finds any bright line, so it comes last.
std::optional<Trial> best_trial(Inspector& inspector, std::span<const Shot> shots, const Rig& rig,
                                const std::optional<Frame>& background) {
  const std::size_t fewest_points = rig.settings.shape == Shape::dot ? 1 : 24 * shots.size();
  const bool grey = is_mono(shots.front().lit.layout());
  std::optional<Trial> best;
  const auto attempt = [&](std::optional<double> hue_deg) {
    Rig guess = open_minded(rig, hue_deg);
    const auto lines =
        trial_lines(inspector, shots, guess, background, hue_deg != rig.settings.laser_hue_deg);
    if (!lines) return;
    guess.settings.lines = *lines;
    Trial trial = try_out(inspector, shots, guess, background);
    // A white core speaks neither for a rare colour, nor against one that was tried before.
    const bool rare = hue_deg && std::fmod(*hue_deg, 120) != 0;
    if ((rare ? trial.coloured : trial.points).size() < fewest_points) return;
    if (!best || (!trial.coloured.empty() && trial.merit > best->merit)) best = std::move(trial);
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

/// As a laser of the rig's shape or, failing that, of the other. A calibration holds for one alone.
std::optional<Trial> best_of_either_shape(Inspector& inspector, std::span<const Shot> shots,
                                          Rig rig, const std::optional<Frame>& background) {
  std::optional<Trial> best = best_trial(inspector, shots, rig, background);
  if (best || rig.calibrated()) return best;
  rig.settings.shape = rig.settings.shape == Shape::dot ? Shape::line : Shape::dot;
  best = best_trial(inspector, shots, rig, background);
  // A glint in a frame or two is no reason to change the shape.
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
  settings.laser_hue_deg = named_hue_deg(*best);
  fit_thresholds(*best, settings);
  const Trial check = try_out(inspector, shots, tuned, background);
  const ScanLines lines = lines_by_rig(tuned);
  const std::size_t line_count =
      settings.shape == Shape::dot ? 1 : segments_of(lines, shots.front().lit.size()).size();
  const double share =
      static_cast<double>(check.points.size()) / static_cast<double>(line_count * shots.size());

  // The trials set these aside, but they are the user's to choose.
  settings.detector = rig.settings.detector;
  settings.peak = rig.settings.peak;
  if (lines.kind == rig.settings.lines.kind) settings.lines = rig.settings.lines;
  const Interval width =
      usual(best->points, [](const Candidate& c) { return std::round(c.width_px * 10.0) / 10; });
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
  return other_laser_seen_by(inspector, shot, rig);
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
  return best && !best->coloured.empty() ? named_hue_deg(*best) : std::nullopt;
}

}  // namespace rangeline
