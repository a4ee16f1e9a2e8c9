#include <fmt/format.h>

#include "app/ui/panels/profile_plot.hpp"
#include "core/base/averages.hpp"

namespace rangeline::ui {
namespace {

/// The median of the closest few points, or NaN if there are none near.
double level_at(const Profile& profile, double across, const Interval& shown) {
  constexpr std::size_t most_points = 15;
  std::vector<std::pair<double, double>> close;
  for (const ProfilePoint& point : profile.points) {
    if (const double away = std::abs(point.at.x() - across); away <= length_of(shown) / 50)
      close.emplace_back(away, point.at.y());
  }
  std::ranges::sort(close);
  std::vector<double> levels;
  for (std::size_t i = 0; i < std::min(close.size(), most_points); ++i)
    levels.push_back(close[i].second);
  return levels.empty() ? Point::unknown : median(levels);
}

}  // namespace

std::array<double, 2> ProfileCursors::places(const Interval& shown) const {
  if (dragged_ && (lies_in(shown, (*dragged_)[0]) || lies_in(shown, (*dragged_)[1])))
    return *dragged_;
  return {shown.min + 0.25 * length_of(shown), middle_of(shown)};
}

std::string ProfileCursors::figures(const Session& session, const Profile& profile,
                                    const ProfilePlot& plot) const {
  if (profile.points.empty()) return "";
  const auto [a, b] = places(plot.across());
  const double grain = profile.points[profile.points.size() / 2].per_px / 5;
  const auto text = [&](double value, double sigma) {
    return ValueScale(session).text(std::abs(value), sigma, plot.largest());
  };
  return fmt::format(
      "step {}    width {}",
      text(level_at(profile, b, plot.across()) - level_at(profile, a, plot.across()), grain / 3),
      text(b - a, length_of(plot.across()) / 500));
}

void ProfileCursors::draw(const Plot& plot, const Profile& profile, const Interval& shown) {
  if (profile.points.empty()) return;
  std::array<double, 2> cursors = places(shown);
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    const double level = level_at(profile, cursors.at(i), shown);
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
