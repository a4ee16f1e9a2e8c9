#include "core/engine/hints.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/settings/scan_lines.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {
namespace {

using Measure = std::function<Scan(const Rig&)>;

double share_seen(const Scan& scan) {
  const auto seen = std::ranges::count_if(
      scan.points, [](const Point& point) { return !std::isnan(point.u_px); });
  return static_cast<double>(seen) / static_cast<double>(scan.points.size());
}

struct Bound {
  std::string name;
  std::function<void(ColourGate&)> open;
};

std::vector<Bound> closed_bounds(const Settings& settings) {
  std::vector<Bound> bounds;
  const ColourGate& gate = settings.gate();
  if (gate.hue_deg)
    bounds.push_back(
        {"the hue window of " + settings.get("hue"), [](ColourGate& own) { own.hue_deg.reset(); }});
  for (const auto member : {&ColourGate::saturation, &ColourGate::lightness}) {
    const std::string of = member == &ColourGate::saturation ? " saturation of " : " lightness of ";
    const auto [min, max] = gate.*member;
    if (min > 0)
      bounds.push_back(
          {"the least" + of + to_text(min), [=](ColourGate& own) { (own.*member).min = 0; }});
    if (max < 1)
      bounds.push_back(
          {"the greatest" + of + to_text(max), [=](ColourGate& own) { (own.*member).max = 1; }});
  }
  return bounds;
}

std::optional<std::string> by_the_gate(double share, const Rig& rig, const Measure& measure) {
  // To `classic` an open gate makes anything a stripe, so the model says what is one.
  const std::vector<Bound> bounds = closed_bounds(rig.settings);
  const auto share_without = [&](std::span<const Bound> opened, bool by_model) {
    Rig other = rig;
    if (by_model) other.settings.detector = Detector::stripe;
    for (const Bound& bound : opened) bound.open(other.settings.gate());
    return share_seen(measure(other));
  };
  const double gain = bounds.empty() ? 0 : share_without(bounds, true) - share;
  if (gain < 0.2) return std::nullopt;
  for (const Bound& bound : bounds) {
    if (share_without({&bound, 1}, false) - share > gain / 2)
      return bound.name + " shuts out a clear stripe";
  }
  std::string names;
  for (const Bound& bound : bounds) names += (names.empty() ? "" : " and ") + bound.name;
  return share_without(bounds, false) - share > gain / 2
             ? std::optional(names + " shut out a clear stripe")
             : std::nullopt;
}

std::optional<std::string> by_the_lines(const Rig& rig, const Measure& measure) {
  const ScanLines::Kind kind = rig.settings.lines.kind;
  const bool drawn = kind == ScanLines::Kind::fan || kind == ScanLines::Kind::segments;
  if (!drawn && !rig.settings.roi) return std::nullopt;
  const auto everywhere = [&,
                           other = Rig{.settings = {.laser_hue_deg = rig.settings.laser_hue_deg}}](
                              const ScanLines& lines) mutable {
    other.settings.lines = lines;
    return measure(other);
  };
  const auto crossing = best_crossing(everywhere, {.least_points = 24, .least_share = 0.1});
  if (!crossing) return std::nullopt;
  const bool rows = crossing->lines.kind == ScanLines::Kind::rows;
  std::vector<float> places_px;
  for (const Point& point : crossing->scan.points) {
    if (point.status == Status::ok) places_px.push_back(rows ? point.u_px : point.v_px);
  }
  std::ranges::sort(places_px);
  return std::string("a stripe lies outside the ") +
         (kind == ScanLines::Kind::fan ? "fan"
          : drawn                      ? "scan lines"
                                       : "region") +
         (rows ? ", around column " : ", around row ") +
         std::to_string(std::lround(places_px[places_px.size() / 2]));
}

}  // namespace

std::optional<std::string> what_shuts_out_the_stripe(const Scan& scan, const Rig& rig,
                                                     const Measure& measure) {
  const double share = share_seen(scan);
  if (share > 0.8) return std::nullopt;
  if (auto cause = by_the_gate(share, rig, measure)) return cause;
  return share < 0.25 && rig.settings.shape == Shape::line ? by_the_lines(rig, measure)
                                                           : std::nullopt;
}

}  // namespace rangeline
