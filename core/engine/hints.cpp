// Finds the setting that hides a stripe by trial: the frame is ranged again with settings relaxed.
#include "core/engine/hints.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/scan/stripe_direction.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline {
namespace {

/// Above these shares of lines with a point, a scan is too complete for a setting to be blamed.
constexpr double max_share_to_blame_gate = 0.8;
constexpr double max_share_to_blame_lines = 0.25;

/// One limit of the colour gate: its description for the user, and a function that removes it.
struct GateLimit {
  std::string name;
  std::function<void(ColourGate&)> remove;
};

/// Returns the gate's limits that exclude some colours. The default hue window does not count.
std::vector<GateLimit> active_gate_limits(const Settings& settings) {
  std::vector<GateLimit> gate_limits;
  const ColourGate& gate = settings.gate();
  if (gate.hue_deg)
    gate_limits.push_back({"the hue window of " + settings.get("hue"),
                           [](ColourGate& changed) { changed.hue_deg.reset(); }});
  for (const auto member : {&ColourGate::saturation, &ColourGate::lightness}) {
    const std::string quantity =
        member == &ColourGate::saturation ? " saturation of " : " lightness of ";
    const auto [min, max] = gate.*member;
    if (min > 0)
      gate_limits.push_back({"the least" + quantity + to_text(min),
                             [=](ColourGate& changed) { (changed.*member).min = 0; }});
    if (max < 1)
      gate_limits.push_back({"the greatest" + quantity + to_text(max),
                             [=](ColourGate& changed) { (changed.*member).max = 1; }});
  }
  return gate_limits;
}

/// Blames the gate if removing all its limits finds the stripe on many more lines than `share`. A
/// single limit is named if removing it alone recovers more than half of those lines.
std::optional<std::string> blame_colour_gate(double share, const Rig& rig,
                                             const MeasureWithRig& measure) {
  const std::vector<GateLimit> gate_limits = active_gate_limits(rig.settings);
  const auto share_without = [&](std::span<const GateLimit> removed, bool use_stripe_detector) {
    Rig other = rig;
    if (use_stripe_detector) other.settings.detector = Detector::stripe;
    for (const GateLimit& limit : removed) limit.remove(other.settings.gate());
    return share_seen(measure(other));
  };
  // Without a gate `classic` takes anything for a stripe, so `stripe` tests whether there is one.
  constexpr double min_share_gained = 0.2;
  const double share_gained = gate_limits.empty() ? 0 : share_without(gate_limits, true) - share;
  if (share_gained < min_share_gained) return std::nullopt;
  for (const GateLimit& limit : gate_limits) {
    if (share_without({&limit, 1}, false) - share > share_gained / 2)
      return limit.name + " shuts out a clear stripe";
  }
  std::string names;
  for (const GateLimit& limit : gate_limits) names += (names.empty() ? "" : " and ") + limit.name;
  return share_without(gate_limits, false) - share > share_gained / 2
             ? std::optional(names + " shut out a clear stripe")
             : std::nullopt;
}

/// Returns true if the point lies in the sector that a fan sweeps. `fan` holds its scan lines.
bool lies_in_fan(const Point& point, const std::vector<Segment>& fan) {
  for (std::size_t i = 1; i < fan.size(); ++i) {
    // Neighbouring lines span a triangle, which holds the points on one side of all its edges.
    const auto side = [&](double x0, double y0, double x1, double y1) {
      return (x1 - x0) * (point.v_px - y0) > (y1 - y0) * (point.u_px - x0);
    };
    const Segment& a = fan[i - 1];
    const Segment& b = fan[i];
    const bool first = side(a.x0, a.y0, a.x1, a.y1);
    if (first == side(a.x1, a.y1, b.x1, b.y1) && first == side(b.x1, b.y1, a.x0, a.y0)) return true;
  }
  return false;
}

/// Blames the region, or a fan or list of segments, if ranging without it finds a stripe elsewhere.
/// The trials keep all the user's other detection settings, since one of those may be the cause.
std::optional<std::string> blame_scan_lines(const Scan& scan, const Rig& rig,
                                            const MeasureWithRig& measure) {
  constexpr std::size_t fewest_points = 24;
  constexpr double smallest_share = 0.1;
  const Settings& settings = rig.settings;
  const bool fan = settings.lines.kind == ScanLines::Kind::fan;
  const bool drawn = fan || settings.lines.kind == ScanLines::Kind::segments;
  if (!drawn && !settings.roi) return std::nullopt;

  const auto search_frame = [&](Rig trial) {
    const auto with_lines = [&](const ScanLines& lines) {
      trial.settings.lines = lines;
      return measure(trial);
    };
    return best_scan_direction(with_lines,
                               {.min_points = fewest_points, .min_share = smallest_share});
  };
  // With loose settings `classic` takes anything for a stripe, so the defaults must see one too.
  if (!search_frame({.settings = {.laser_hue_deg = settings.laser_hue_deg}})) return std::nullopt;
  Rig unrestricted{.settings = without_metric_settings(settings)};
  unrestricted.settings.roi.reset();
  unrestricted.settings.range_m.reset();
  const auto crossing = search_frame(unrestricted);
  if (!crossing) return std::nullopt;

  const bool rows = crossing->lines.kind == ScanLines::Kind::rows;
  const auto outside_region = [&](const Point& point) {
    const auto& roi = settings.roi;
    const auto x = std::lround(point.u_px);
    const auto y = std::lround(point.v_px);
    return roi &&
           (x < roi->x || x >= roi->x + roi->width || y < roi->y || y >= roi->y + roi->height);
  };
  // The lines are cleared of blame if they find the stripe once the region is gone.
  const bool lines_miss = drawn && share_seen(measure(unrestricted)) < max_share_to_blame_lines;
  const auto outside_lines = [&](const Point& point) {
    return lines_miss && !(fan && scan.lines && lies_in_fan(point, *scan.lines));
  };
  // Only a limit that most of the stripe lies outside is named.
  std::vector<Point> stripe;
  std::ranges::copy_if(crossing->scan.points, std::back_inserter(stripe),
                       [](const Point& point) { return point.status == Status::ok; });
  std::string blamed;
  if (2 * std::ranges::count_if(stripe, outside_lines) > std::ssize(stripe))
    blamed = fan ? "the fan" : "the scan lines";
  if (2 * std::ranges::count_if(stripe, outside_region) > std::ssize(stripe))
    blamed += blamed.empty() ? "the region" : " and the region";
  if (blamed.empty()) return std::nullopt;

  const auto place_px = rows ? &Point::u_px : &Point::v_px;
  std::ranges::sort(stripe, {}, place_px);
  return "a stripe lies outside " + blamed + (rows ? ", around column " : ", around row ") +
         std::to_string(std::lround(stripe[stripe.size() / 2].*place_px));
}

}  // namespace

std::optional<std::string> explain_missing_stripe(const Scan& scan, const Rig& rig,
                                                  const MeasureWithRig& measure) {
  const double share = share_seen(scan);
  if (share > max_share_to_blame_gate) return std::nullopt;
  if (auto cause = blame_colour_gate(share, rig, measure)) return cause;
  return share < max_share_to_blame_lines && rig.settings.shape == Shape::line
             ? blame_scan_lines(scan, rig, measure)
             : std::nullopt;
}

MeasureWithRig measure_among_lasers(const Scan& scan, const Rig& rig, std::size_t index,
                                    const MeasureWithRig& measure_all) {
  if (rig.lasers.empty()) return measure_all;
  const auto points_of_others = [index](const Scan& whole) {
    return std::ranges::count_if(whole.points, [&](const Point& point) {
      return point.laser != index && !std::isnan(point.u_px);
    });
  };
  return [=, others_before = points_of_others(scan)](const Rig& single) {
    Rig trial = rig;
    trial.lasers.at(index).settings = own_settings(single.settings, rig.settings);
    const Scan whole = measure_all(trial);
    Scan own = whole.of_laser(index);
    const auto taken = static_cast<double>(others_before - points_of_others(whole));
    if (2 * taken > share_seen(own) * static_cast<double>(own.points.size()))
      std::ranges::fill(own.points, Point{});
    return own;
  };
}

}  // namespace rangeline
