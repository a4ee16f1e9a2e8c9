// Finds the setting that hides a stripe by trial: the frame is ranged again with settings relaxed.
#include "core/engine/hints.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/scan/stripe_direction.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline {
namespace {

using MeasureWithRig = std::function<Scan(const Rig&)>;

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

/// Blames a fan, segments or a region if a search of the whole frame finds a stripe, and says
/// where.
std::optional<std::string> blame_scan_lines(const Rig& rig, const MeasureWithRig& measure) {
  const ScanLines::Kind kind = rig.settings.lines.kind;
  const bool is_fan_or_segments = kind == ScanLines::Kind::fan || kind == ScanLines::Kind::segments;
  if (!is_fan_or_segments && !rig.settings.roi) return std::nullopt;
  const auto measure_whole_frame =
      [&, other = Rig{.settings = {.laser_hue_deg = rig.settings.laser_hue_deg}}](
          const ScanLines& lines) mutable {
        other.settings.lines = lines;
        return measure(other);
      };
  const CrossingSearch clear_stripe{.least_points = 24, .least_share = 0.1};
  const auto crossing = best_crossing(measure_whole_frame, clear_stripe);
  if (!crossing) return std::nullopt;
  const bool rows = crossing->lines.kind == ScanLines::Kind::rows;
  std::vector<float> positions_px;
  for (const Point& point : crossing->scan.points) {
    if (point.status == Status::ok) positions_px.push_back(rows ? point.u_px : point.v_px);
  }
  std::ranges::sort(positions_px);
  return std::string("a stripe lies outside the ") +
         (kind == ScanLines::Kind::fan ? "fan"
          : is_fan_or_segments         ? "scan lines"
                                       : "region") +
         (rows ? ", around column " : ", around row ") +
         std::to_string(std::lround(positions_px[positions_px.size() / 2]));
}

}  // namespace

std::optional<std::string> what_shuts_out_the_stripe(const Scan& scan, const Rig& rig,
                                                     const MeasureWithRig& measure) {
  // Above these shares of lines with a point, the scan is too complete for either to be blamed.
  constexpr double max_share_to_blame_gate = 0.8;
  constexpr double max_share_to_blame_lines = 0.25;
  const double share = share_seen(scan);
  if (share > max_share_to_blame_gate) return std::nullopt;
  if (auto cause = blame_colour_gate(share, rig, measure)) return cause;
  return share < max_share_to_blame_lines && rig.settings.shape == Shape::line
             ? blame_scan_lines(rig, measure)
             : std::nullopt;
}

}  // namespace rangeline
