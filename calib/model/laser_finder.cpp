#include "calib/model/laser_finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/image/pixel_format.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/scan/stripe_direction.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline::calib {

Settings with_hue(Settings settings, std::optional<double> hue_deg) {
  settings.laser_hue_deg = hue_deg;
  settings.gate().hue_deg.reset();
  return settings;
}

Pixels LaserObservation::most_precise_points() const {
  if (sigmas_px.size() != points.size()) return points;
  constexpr std::size_t neighbours_each_side = 60;
  constexpr double most_sigma_ratio = 1.6;  // To the smallest sigma among the neighbours.
  Pixels precise;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t first = i - std::min(i, neighbours_each_side);
    const auto nearby = std::span(sigmas_px).subspan(
        first, std::min(i + neighbours_each_side + 1, points.size()) - first);
    if (sigmas_px[i] <= most_sigma_ratio * std::ranges::min(nearby)) precise.push_back(points[i]);
  }
  return precise;
}

void LaserObservation::add_point_of(const LaserObservation& other, std::size_t index) {
  points.push_back(other.points[index]);
  if (!other.widths_px.empty()) widths_px.push_back(other.widths_px[index]);
  if (!other.sigmas_px.empty()) sigmas_px.push_back(other.sigmas_px[index]);
}

Settings for_calibration(const Settings& settings) {
  Settings plain = without_metric_settings(settings);
  plain.range_m.reset();
  plain.peak = Peak::best;
  return plain;
}

Rig without_position_limits(Rig rig) {
  const Rig given = rig;
  rig.settings = for_calibration(rig.settings);
  if (rig.lasers.size() > 1) {
    rig.settings.range_m = given.settings.range_m;
    rig.settings.coordinates = moving_coordinates(given);
  }
  for (Laser& laser : rig.lasers) {
    for (const char* name : {"height", "drop", "guard", "peak"}) laser.settings.erase(name);
    if (rig.lasers.size() == 1) laser.settings.erase("range");
  }
  return rig;
}

LaserFinder::LaserFinder(const Settings& settings, std::string_view device)
    : settings_(for_calibration(settings)), ranger_({}, device) {}

LaserObservation LaserFinder::find(const Shot& shot) {
  LaserObservation best = find_with(shot, settings_);
  if (best.found() || !settings_.laser_hue_deg || is_mono(shot.lit.layout())) return best;
  for (const double hue_deg : {0.0, 120.0, 240.0}) {
    if (hue_deg == *settings_.laser_hue_deg) continue;
    LaserObservation other = find_with(shot, with_hue(settings_, hue_deg));
    if (other.strength > best.strength) best = std::move(other);
  }
  return best;
}

LaserObservation LaserFinder::find_with(const Shot& shot, const Settings& settings) {
  using Kind = ScanLines::Kind;
  const Kind asked = settings.lines.kind;
  DirectionSearch search{.min_points = 20};
  if (asked == Kind::columns || asked == Kind::rows) search.directions = {asked};
  if (settings.shape == Shape::dot) search = {.directions = {Kind::columns}};
  auto measure = [&, rig = Rig{.settings = settings}](const ScanLines& lines) mutable {
    rig.settings.lines = lines;
    ranger_.configure(rig);
    return ranger_.measure(shot);
  };
  const DirectionTrial crossing = best_scan_direction(measure, search).value_or(DirectionTrial{});
  // Some object may have a colour that is only being tried, so the points must also form a stripe.
  const bool is_guess = settings.laser_hue_deg != settings_.laser_hue_deg;
  if (is_guess && settings.shape == Shape::line && !runs_like_a_stripe(crossing.scan)) return {};
  return observation_of(crossing.scan, crossing.lines.kind == Kind::rows, settings.laser_hue_deg);
}

LaserObservation observation_of(const Scan& scan, bool upright, std::optional<double> hue_deg) {
  LaserObservation seen{.upright = upright, .hue_deg = hue_deg};
  for (const Point& point : scan.points) {
    if (point.status != Status::ok) continue;
    seen.points.emplace_back(point.u_px, point.v_px);
    seen.widths_px.push_back(point.width_px);
    seen.sigmas_px.push_back(point.sigma_px);
    seen.strength += point.intensity;
  }
  return seen;
}

void choose_laser_colour(const std::vector<LaserObservation*>& observations, Settings& settings,
                         Report& report) {
  std::map<std::optional<double>, double> strengths{{settings.laser_hue_deg, 0}};
  for (const LaserObservation* observation : observations) {
    if (observation->found()) strengths[observation->hue_deg] += observation->strength;
  }
  const std::optional<double> hue_deg =
      std::ranges::max_element(strengths, {}, [](const auto& entry) {
        return entry.second;
      })->first;
  for (LaserObservation* observation : observations) {
    if (observation->hue_deg != hue_deg) *observation = {};
  }
  if (hue_deg == settings.laser_hue_deg) return;
  const std::string expected = settings.get("laser");
  settings = with_hue(settings, hue_deg);
  report.corrections.push_back(fmt::format("The laser is {}, not {}. The rig will say so.",
                                           settings.get("laser"), expected));
}

}  // namespace rangeline::calib
