#include <fmt/format.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

/// Makes a window between two positions, rounded to a pixel or to 10 µm to keep the rig file tidy.
Tool::Window window_between(double a, double b, const Session& session) {
  const bool in_pixels = !session.rig().calibrated();
  const auto rounded = [&](double place) {
    return in_pixels ? std::round(place) : std::round(place * 1e5) / 1e5;
  };
  return {{rounded(std::min(a, b)), rounded(std::max(a, b))}, in_pixels};
}

void draw_band(const Plot& plot, const Interval& across, ImU32 ink, bool selected) {
  paint_box(
      {plot.at(across.min, 0).x, plot.area().top, plot.at(across.max, 0).x, plot.area().bottom},
      faded(ink, selected ? 0.2F : 0.08F));
  for (const double end : {across.min, across.max})
    plot.vertical(end, faded(ink, selected ? 0.9F : 0.35F));
}

}  // namespace

ImU32 verdict_colour(std::optional<bool> passed) {
  return !passed ? colour::accent : *passed ? colour::good : colour::danger;
}

void ProfileTools::draw(Session& session, const Plot& plot, const Profile& profile,
                        std::span<const ToolOutcome> outcomes) {
  const std::vector<Tool>& tools = session.rig().measuring.tools;
  LabelPlacer placer(plot.area(), px(3));
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!is_on_profile(session, tools[i])) continue;
    const ImU32 ink = verdict_colour(outcomes[i].passed);
    for (const Tool::Window& window : tools[i].windows)
      draw_band(plot, across_of(window, profile), ink, selected == i);
    std::vector<ImVec2> sketch;
    for (const Eigen::Vector2d& place : outcomes[i].measurement.value_or(Measurement{}).sketch)
      sketch.push_back(plot.at(place.x(), place.y()));
    Plot::curve(sketch, ink);

    const std::string label = tools[i].name + "  " + outcomes[i].text.joined();
    const ImVec2 size = chip_size(label);
    const float middle =
        plot.at(middle_of(across_of(tools[i].windows.at(tools[i].windows.size() / 2), profile)), 0)
            .x;
    // Try up to three rows along the top of the plot for the label.
    for (int level = 0; level < 3; ++level) {
      const auto box =
          placer.place(middle, plot.area().top + static_cast<float>(level) * (size.y + px(4)),
                       size.x, size.y, false);
      if (!box) continue;
      paint_chip(top_left(*box), {0, 0}, label, colour::backdrop, ink);
      break;
    }
  }
  follow_mouse(session, plot, profile);
}

std::optional<ProfileTools::Grip> ProfileTools::grip_under_mouse(const Session& session,
                                                                 const Plot& plot,
                                                                 const Profile& profile) const {
  const std::vector<Tool>& tools = session.rig().measuring.tools;
  const float mouse_x = ImGui::GetMousePos().x;
  std::optional<Grip> best;
  for (std::size_t tool = 0; tool < tools.size(); ++tool) {
    if (!is_on_profile(session, tools[tool])) continue;
    for (std::size_t window = 0; window < tools[tool].windows.size(); ++window) {
      const Interval across = across_of(tools[tool].windows[window], profile);
      const float past_left = mouse_x - plot.at(across.min, 0).x;
      const float before_right = plot.at(across.max, 0).x - mouse_x;
      if (std::min(past_left, before_right) < -px(4)) continue;
      // Where windows overlap, prefer the selected tool's, and otherwise the narrowest.
      if (best && (selected == best->tool ||
                   (selected != tool && length_of(across) > length_of(best->at_press))))
        continue;
      const bool at_end = std::min(past_left, before_right) < px(5);
      best = {tool,
              window,
              {!at_end || past_left < before_right, !at_end || past_left >= before_right},
              across};
    }
  }
  return best;
}

/// A drag creates a window while a new tool is pending. Otherwise it moves a window or its end.
void ProfileTools::follow_mouse(Session& session, const Plot& plot, const Profile& profile) {
  const bool dragging = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
  const float start_x = ImGui::GetIO().MouseClickedPos[ImGuiMouseButton_Left].x;
  const bool moved = dragging && std::abs(ImGui::GetMousePos().x - start_x) > px(3);
  const double from = plot.x_at(start_x);
  const double to = plot.x_at(ImGui::GetMousePos().x);

  if (const auto& tool = session.view.new_tool) {
    for (const Tool::Window& window : tool->windows)
      draw_band(plot, window.span, colour::text, true);
    paint_chip({plot.area().centre_x(), plot.area().bottom - px(6)}, {0.5F, 1},
               fmt::format("Drag out the {}window of {}. Esc cancels.",
                           tool->windows.empty() ? "" : "second ", tool->name),
               colour::backdrop, colour::text, Font::strong);
    if (moved) draw_band(plot, {std::min(from, to), std::max(from, to)}, colour::text, true);
    if (moved && ImGui::IsItemDeactivated())
      add_tool_window(session, window_between(from, to, session));
    if (!session.view.new_tool) selected = session.rig().measuring.tools.size() - 1;
    return;
  }

  const auto hovered =
      ImGui::IsItemHovered() ? grip_under_mouse(session, plot, profile) : std::nullopt;
  if (hovered)
    ImGui::SetMouseCursor(hovered->ends[0] == hovered->ends[1] ? ImGuiMouseCursor_Hand
                                                               : ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActivated()) {
    grip_ = hovered;
    selected = hovered ? std::optional(hovered->tool) : std::nullopt;
  }
  Rig rig = session.rig();
  if (!grip_ || !moved || grip_->tool >= rig.measuring.tools.size()) return;
  const auto& [tool, index, ends, at_press] = *grip_;
  const Tool::Window window = window_between(at_press.min + (ends[0] ? to - from : 0),
                                             at_press.max + (ends[1] ? to - from : 0), session);
  rig.measuring.tools[tool].windows.at(index) = window;
  if (length_of(window.span) > 0) session.adjust(rig);
}

}  // namespace rangeline::ui
