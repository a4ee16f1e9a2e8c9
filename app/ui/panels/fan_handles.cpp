#include <Eigen/Core>
#include <numbers>

#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "core/settings/scan_lines.hpp"

namespace rangeline::ui {
namespace {

/// The apex is where the fan's lines start, the reach is the end of its middle line, and the spread
/// handle lies on an outermost line and sets the fan's angle.
enum Handle : std::size_t { apex, reach, spread };

/// Returns the handles' positions in the frame's pixels, in the order of Handle. They are clamped
/// to the frame so that the mouse can reach them. The list is empty if the scan lines are not a
/// fan.
std::vector<Eigen::Vector2d> handles_of(const Settings& settings, Size size) {
  if (settings.lines.kind != ScanLines::Kind::fan || settings.shape != Shape::line) return {};
  const Segment axis = fan_axis(settings.lines, size);
  ScanLines edges = settings.lines;
  edges.count = 2;
  const Segment edge = segments_of(edges, size).back();
  std::vector<Eigen::Vector2d> handles{
      {axis.x0, axis.y0},
      {axis.x1, axis.y1},
      {std::lerp(edge.x0, edge.x1, 0.7), std::lerp(edge.y0, edge.y1, 0.7)}};
  for (Eigen::Vector2d& handle : handles)
    handle = handle.cwiseMax(0).cwiseMin(Eigen::Vector2d(size.width - 1, size.height - 1));
  return handles;
}

/// Returns the fan that results from dragging a handle to `pixel`.
ScanLines with_handle_at(ScanLines lines, std::size_t handle, const Eigen::Vector2d& pixel,
                         Size size) {
  Segment axis = fan_axis(lines, size);
  const int x = std::clamp(static_cast<int>(std::lround(pixel.x())), 0, size.width - 1);
  const int y = std::clamp(static_cast<int>(std::lround(pixel.y())), 0, size.height - 1);
  if (handle == apex) axis = {x, y, axis.x1, axis.y1};
  if (handle == reach) axis = {axis.x0, axis.y0, x, y};
  if (handle == spread) {
    const double turn_rad =
        std::atan2(y - axis.y0, x - axis.x0) - std::atan2(axis.y1 - axis.y0, axis.x1 - axis.x0);
    lines.fan_deg =
        std::clamp(std::round(2 * std::abs(std::remainder(turn_rad * 180 / std::numbers::pi, 360))),
                   1.0, 179.0);
  }
  if (axis.x0 != axis.x1 || axis.y0 != axis.y1) lines.fan_axis = axis;
  return lines;
}

}  // namespace

void FanHandles::draw(const Session& session, const PictureCanvas& canvas) {
  constexpr std::array<std::string_view, 3> names{"apex", "reach", "spread"};
  for (std::size_t i = 0; const Eigen::Vector2d& handle :
                          handles_of(session.laser_rig().settings, canvas.frame_size)) {
    const ImVec2 at = canvas.at(handle.x(), handle.y());
    canvas.draw.AddCircleFilled(at, px(9), colour::backdrop);
    canvas.draw.AddCircleFilled(at, px(7), colour::accent);
    paint_chip({at.x + px(12), at.y}, {0, 2 * handle.y() < canvas.frame_size.height ? 0.0F : 1.0F},
               names.at(i++));
  }
}

bool FanHandles::follow_mouse(Session& session, const PictureCanvas& canvas) {
  const ImVec2 mouse = ImGui::GetMousePos();
  const Eigen::Vector2d pixel((mouse.x - canvas.origin.x) / canvas.zoom,
                              (mouse.y - canvas.origin.y) / canvas.zoom);
  const std::vector<Eigen::Vector2d> handles =
      handles_of(session.laser_rig().settings, canvas.frame_size);
  const auto close = std::ranges::find_if(handles, [&](const Eigen::Vector2d& handle) {
    return (handle - pixel).norm() * canvas.zoom < px(12);
  });
  if (ImGui::IsItemHovered() && close != handles.end())
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (ImGui::IsItemActivated() && close != handles.end()) held_ = close - handles.begin();
  if (!held_) return false;
  if (!ImGui::IsItemActivated() && !handles.empty())
    set_setting(session, "lines",
                to_text(with_handle_at(session.laser_rig().settings.lines, *held_, pixel,
                                       canvas.frame_size)));
  if (!ImGui::IsItemActive()) held_.reset();
  return true;
}

}  // namespace rangeline::ui
