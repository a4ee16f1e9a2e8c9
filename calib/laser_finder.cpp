#include "calib/laser_finder.hpp"

#include <algorithm>
#include <map>

#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"

namespace rangeline::calib {

Settings with_hue(Settings settings, std::optional<double> hue_deg) {
  settings.laser_hue_deg = hue_deg;
  settings.gate().hue_deg.reset();
  return settings;
}

LaserFinder::LaserFinder(const Settings& settings, std::string_view device)
    : settings_(settings), ranger_({}, device) {
  // These rest on the geometry that is about to be replaced.
  settings_.range_m.reset();
  settings_.height_m.reset();
  settings_.peak = Peak::best;
}

LaserSighting LaserFinder::find(const Frame& frame, const std::optional<Frame>& laser_off) {
  ranger_.set_background(laser_off);
  LaserSighting best = look(frame, settings_);
  if (best.found() || !settings_.laser_hue_deg || is_grey(frame.layout().format)) return best;
  for (const double hue_deg : {0.0, 120.0, 240.0}) {
    if (hue_deg == *settings_.laser_hue_deg) continue;
    LaserSighting other = look(frame, with_hue(settings_, hue_deg));
    if (other.strength > best.strength) best = std::move(other);
  }
  return best;
}

LaserSighting LaserFinder::look(const Frame& frame, const Settings& settings) {
  using Kind = ScanLines::Kind;
  const bool dot = settings.shape == Shape::dot;
  const std::size_t least_points = dot ? 1 : 20;
  LaserSighting best{.hue_deg = settings.laser_hue_deg};
  for (const auto& [kind, crosswise] :
       {std::pair(Kind::columns, Kind::rows), std::pair(Kind::rows, Kind::columns)}) {
    if (dot ? kind == Kind::rows : settings.lines.kind == crosswise) continue;
    Rig rig{.settings = settings};
    rig.settings.lines = {.kind = kind};
    ranger_.configure(rig);
    LaserSighting seen{.upright = kind == Kind::rows, .hue_deg = settings.laser_hue_deg};
    const Scan scan = ranger_.measure(frame);
    for (const Point& point : scan.points) {
      if (point.status != Status::ok) continue;
      seen.points.emplace_back(point.u_px, point.v_px);
      seen.widths_px.push_back(point.width_px);
      seen.strength += point.intensity;
    }
    if (seen.points.size() >= least_points && seen.strength > best.strength) best = std::move(seen);
  }
  return best;
}

void settle_colour(const std::vector<LaserSighting*>& sightings, Settings& settings,
                   Report& report) {
  std::map<std::optional<double>, double> strengths{{settings.laser_hue_deg, 0}};
  for (const LaserSighting* sighting : sightings) {
    if (sighting->found()) strengths[sighting->hue_deg] += sighting->strength;
  }
  const std::optional<double> hue_deg =
      std::ranges::max_element(strengths, {}, [](const auto& entry) {
        return entry.second;
      })->first;
  for (LaserSighting* sighting : sightings) {
    if (sighting->hue_deg != hue_deg) *sighting = {};
  }
  if (hue_deg == settings.laser_hue_deg) return;
  const std::string expected = settings.get("laser");
  settings = with_hue(settings, hue_deg);
  report.corrections.push_back(
      concat("The laser is ", settings.get("laser"), ", not ", expected, ". The rig will say so."));
}

}  // namespace rangeline::calib
