#include "core/gauge/tools.hpp"

#include <numbers>

#include "core/base/averages.hpp"
#include "core/gauge/features.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;
using Stretches = std::vector<Stretch>;
using Outcome = std::optional<Measurement>;

constexpr double deg_per_rad = 180 / std::numbers::pi;

/// The indices of a window's points. None if they do not cover it: all over, or for a tool that
/// looks into a gap, at both ends.
std::vector<std::size_t> points_in(const Tool::Window& window, const Profile& profile,
                                   bool only_ends) {
  const auto place = [&](std::size_t i) {
    return window.in_pixels ? profile.points[i].pixel : profile.points[i].at.x();
  };
  const auto [from, to] = window.span;
  std::vector<std::size_t> inside;
  std::vector<double> steps;
  for (std::size_t i = 0; i < profile.points.size(); ++i) {
    if (place(i) < from || place(i) > to) continue;
    if (!inside.empty() &&
        std::abs(profile.points[i].line - profile.points[inside.back()].line) == 1)
      steps.push_back(std::abs(place(i) - place(inside.back())));
    inside.push_back(i);
  }
  if (inside.size() < Stretch::least_points) return {};
  const double pitch = median(steps);
  const double margin = 0.2 * (to - from) + pitch;
  const bool covered =
      only_ends ? place(inside.front()) < from + margin && place(inside.back()) > to - margin
                : static_cast<double>(inside.size()) * pitch >= 0.6 * (to - from);
  return covered ? inside : std::vector<std::size_t>();
}

Outcome above(const Surface& base, const Landmark& landmark, int side) {
  return Measurement{side * base.line.offset_of(landmark.at),
                     std::hypot(base.sigma_at(landmark.at), landmark.sigma),
                     {base.line.centre, base.line.foot_of(landmark.at), landmark.at}};
}

Outcome step(const Stretches& windows) {
  Stretches bases = windows;
  bases.erase(bases.begin() + 1);
  const auto found = step_of(windows[1], bases);
  return found ? above(found->base, found->top, 1) : std::nullopt;
}

Outcome height(const Stretch& window) {
  const FittedLine bed{Vector2d::Zero(), Vector2d::UnitX()};
  const auto top = extreme_of(window, bed, 1);
  if (!top) return std::nullopt;
  return Measurement{top->at.y(), top->sigma, {bed.foot_of(top->at), top->at}};
}

Outcome width(const Stretch& window) {
  const auto chord = chord_of(window);
  const auto edges = chord ? edges_of(window, *chord) : std::nullopt;
  if (!edges) return std::nullopt;
  const auto& [left, right] = *edges;
  return Measurement{std::abs(chord->direction.dot(right.at - left.at)),
                     std::hypot(left.sigma, right.sigma),
                     {left.at, right.at}};
}

Outcome angle(const Stretches& windows) {
  const auto first = windows.front().surface();
  const auto second = windows.back().surface();
  if (!first || !second) return std::nullopt;
  const auto slope_deg = [](const Surface& surface) {
    return deg_per_rad * std::atan2(surface.line.direction.y(), surface.line.direction.x());
  };
  if (windows.size() == 1)
    return Measurement{slope_deg(*first),
                       deg_per_rad * first->sigma_rad,
                       {first->line.points.front(), first->line.points.back()}};
  return Measurement{180 - std::abs(slope_deg(*first) - slope_deg(*second)),
                     deg_per_rad * std::hypot(first->sigma_rad, second->sigma_rad),
                     {first->line.points.front(), first->line.points.back(),
                      second->line.points.front(), second->line.points.back()}};
}

Outcome radius(const Stretch& window) {
  const auto arc = window.arc();
  // A flat surface fits any radius that is large enough.
  if (!arc || !(arc->sigma_radius < 0.1 * arc->radius)) return std::nullopt;
  const auto on_arc = [&](const ProfilePoint& point) -> Vector2d {
    return arc->centre + arc->radius * (point.at - arc->centre).normalized();
  };
  return Measurement{
      arc->radius,
      arc->sigma_radius,
      {on_arc(window.points().front()), arc->centre, on_arc(window.points().back())}};
}

Outcome groove(const Stretch& window) {
  const auto chord = chord_of(window);
  if (!chord) return std::nullopt;
  const std::vector<double> offsets = steady_offsets(window, *chord);
  const double depth = -std::ranges::min(offsets);
  if (depth < 2 * window.tolerance()) return std::nullopt;
  const auto is_sunk = [&](double offset) {
    return offset < -std::max(0.05 * depth, window.tolerance());
  };
  const auto left =
      static_cast<std::size_t>(std::ranges::find_if(offsets, is_sunk) - offsets.begin());
  const auto right = static_cast<std::size_t>(
      std::find_if(offsets.rbegin(), offsets.rend(), is_sunk).base() - offsets.begin());
  if (left < Stretch::least_points || right + Stretch::least_points > offsets.size())
    return std::nullopt;
  // The stripe rounds the corners.
  const auto shoulders =
      surface_through(window.part(0, left - left / 4),
                      window.part(right + (offsets.size() - right) / 4, offsets.size()));
  const auto bottom = shoulders ? extreme_of(window, shoulders->line, -1) : std::nullopt;
  return bottom ? above(*shoulders, *bottom, -1) : std::nullopt;
}

Outcome flatness(const Stretch& window) {
  // Stray points are left out by a running median, since a robust fit would leave out the faults.
  const auto& points = window.points();
  const FittedLine level{Vector2d::Zero(), Vector2d::UnitX()};
  constexpr std::size_t reach = 4;
  if (points.size() < 4 * reach) return std::nullopt;
  const std::vector<double> levels = steady_offsets(window, level, reach);
  std::vector<Vector2d> steady;
  for (std::size_t i = reach; i + reach < points.size(); ++i)
    steady.emplace_back(points[i].at.x(), levels[i]);
  const FittedLine line = line_through(steady);
  const auto [lowest, highest] =
      std::ranges::minmax(steady, {}, [&](const Vector2d& at) { return line.offset_of(at); });
  // Noise can only add to it, and by about its own peaks.
  return Measurement{line.offset_of(highest) - line.offset_of(lowest),
                     3.2 * window.sigma_of_mean(0, 1, 1),
                     {highest, line.foot_of(highest), line.foot_of(lowest), lowest}};
}

Outcome apply_tool(Tool::Kind kind, const Stretches& windows) {
  switch (kind) {
    case Tool::Kind::step: return step(windows);
    case Tool::Kind::height: return height(windows.front());
    case Tool::Kind::width: return width(windows.front());
    case Tool::Kind::angle: return angle(windows);
    case Tool::Kind::radius: return radius(windows.front());
    case Tool::Kind::groove: return groove(windows.front());
    case Tool::Kind::flatness: break;
  }
  return flatness(windows.front());
}

}  // namespace

std::optional<Measurement> measure(const Tool& tool, const Profile& profile) {
  std::vector<std::vector<std::size_t>> chosen;
  for (const Tool::Window& window : tool.windows) {
    chosen.push_back(points_in(window, profile, tool.kind == Tool::Kind::width));
    if (chosen.back().empty()) return std::nullopt;
  }
  const auto apply_to = [&](const std::vector<ProfilePoint>& points) {
    Stretches windows;
    for (const std::vector<std::size_t>& indices : chosen) {
      std::vector<ProfilePoint> inside;
      for (const std::size_t i : indices) inside.push_back(points[i]);
      windows.emplace_back(std::move(inside), profile.correlated_lines);
    }
    return apply_tool(tool.kind, windows);
  };
  Outcome outcome = apply_to(profile.points);
  if (!outcome || !std::isfinite(outcome->value + outcome->sigma)) return std::nullopt;
  for (const std::vector<ProfilePoint>& variant : profile.variants) {
    const Outcome other = apply_to(variant);
    outcome->sigma =
        std::hypot(outcome->sigma, other ? other->value - outcome->value : outcome->value / 4);
  }
  return outcome;
}

std::optional<bool> passes(const Tool& tool, const std::optional<Measurement>& measurement,
                           const Rig& rig) {
  if (!tool.limit) return std::nullopt;
  return measurement && limit_fits(tool, rig) && measurement->value >= tool.limit->min &&
         measurement->value <= tool.limit->max;
}

std::string_view unit_of(const Tool& tool, const Rig& rig) {
  return tool.kind == Tool::Kind::angle ? "deg" : rig.calibrated() ? "m" : "px";
}

}  // namespace rangeline
