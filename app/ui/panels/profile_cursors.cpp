#include <fmt/format.h>

#include "app/ui/panels/profile_plot.hpp"
#include "core/base/averages.hpp"

namespace rangeline::ui {
namespace {

/// The profile's level at a cursor, and the standard deviation of a single point there.
struct CursorLevel {
  double value = Point::unknown;
  double sigma = Point::unknown;
};

/// Takes the median over the points nearest to `across`. Both values are NaN if no point lies
/// within 2% of the shown interval.
CursorLevel level_at(const Profile& profile, double across, const Interval& shown) {
  constexpr std::size_t most_points = 15;
  const auto distance = [&](const SectionPoint& point) { return std::abs(point.at.x() - across); };
  std::vector<SectionPoint> close;
  std::ranges::copy_if(profile.points, std::back_inserter(close), [&](const SectionPoint& point) {
    return distance(point) <= length_of(shown) / 50;
  });
  if (close.empty()) return {};
  std::ranges::sort(close, {}, distance);
  close.resize(std::min(close.size(), most_points));
  std::vector<double> levels;
  std::vector<double> sigmas;
  for (const SectionPoint& point : close) {
    levels.push_back(point.at.y());
    sigmas.push_back(point.level_per_px * point.sigma_px);
  }
  return {median(levels), median(sigmas)};
}

}  // namespace

/// Returns where the cursors were dragged to, or default places if neither of them is in view.
std::array<double, 2> ProfileCursors::places(const Interval& shown) const {
  if (dragged_ && (lies_in(shown, (*dragged_)[0]) || lies_in(shown, (*dragged_)[1])))
    return *dragged_;
  return {shown.min + 0.25 * length_of(shown), middle_of(shown)};
}

std::string ProfileCursors::figures(const Session& session, const Profile& profile,
                                    const ProfilePlot& plot) {
  if (profile.points.empty()) return "";
  const auto [a, b] = places(plot.across());
  const ValueFormat format = value_format_of(session).for_size(plot.largest());
  const CursorLevel at_a = level_at(profile, a, plot.across());
  const CursorLevel at_b = level_at(profile, b, plot.across());
  const ValueText step = format.parts(std::abs(at_b.value - at_a.value),
                                      std::hypot(at_a.sigma, at_b.sigma), {}, &step_rounding_);
  // The width is only as precise as the mouse: about one screen pixel of the plot.
  const double width_sigma = length_of(plot.across()) / 500;
  return fmt::format("step {}    width {}", step.joined(),
                     format.text(std::abs(b - a), width_sigma));
}

void ProfileCursors::draw(const Plot& plot, const Profile& profile, const Interval& shown) {
  if (profile.points.empty()) return;
  std::array<double, 2> cursors = places(shown);
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    const double level = level_at(profile, cursors.at(i), shown).value;
    const ImVec2 at = plot.at(cursors.at(i), level);
    plot.vertical(cursors.at(i), faded(colour::text, 0.7F));
    if (std::isfinite(level)) {
      plot.horizontal(level, faded(colour::text, 0.2F));
      ImGui::GetWindowDrawList()->AddCircle(at, px(4), colour::text, 0, px(1));
    }
    paint_chip({at.x, plot.area().bottom}, {0.5F, 1}, i == 0 ? "A" : "B", colour::text,
               colour::control_hovered);
  }
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) return;
  const double at = plot.x_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActivated())
    held_ = std::abs(at - cursors[0]) < std::abs(at - cursors[1]) ? 0 : 1;
  cursors.at(held_) = at;
  dragged_ = cursors;
}

}  // namespace rangeline::ui
