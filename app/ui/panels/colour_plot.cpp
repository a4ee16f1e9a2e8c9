#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/model/axes.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "core/base/text.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline::ui {

void ColourPlot::draw(Session& session) {
  const Settings settings = session.laser_rig().settings;
  const ColourOf judged = colour_judged_by(settings.detector);
  const Box box = plot_title(
      judged == ColourOf::pixel ? "Pixels" : "Added light", "saturation by hue",
      fmt::format("The saturation against the hue of the {}, for the candidates of all scan lines. "
                  "Chosen candidates are white, and rejected ones have their own colour. The box "
                  "is the colour gate. Drag it, or one of its sides.",
                  name_of(judged)));
  const HueBand band = HueBand::around(settings.laser_hue_deg.value_or(0));
  const Plot plot("colours", box, {{band.start_deg, band.start_deg + 360}, "°", 1, 120, 360},
                  {{-0.04, 1.04}, "%", 100, 50}, 38);
  if (is_mono(session)) {
    plot.show_empty_message("Mono: no colour gate");
    return;
  }
  const auto unwrapped = [&](double hue_deg) {
    return band.start_deg + 360 * band.fraction_of(hue_deg);
  };

  const Interval window = hue_window_deg(settings);
  const Interval& saturation = settings.gate().saturation;
  // Draw the gate twice, a full turn apart, so that a part beyond the right edge shows at the left.
  for (const double turn_deg : {0.0, -360.0}) {
    const double from_deg = unwrapped(window.min) + turn_deg;
    const ImVec2 min = plot.at(from_deg, saturation.max);
    const ImVec2 max = plot.at(from_deg + span_deg(window), saturation.min);
    paint_box({min.x, min.y, max.x, max.y}, faded(colour::accent, 0.12F));
    ImGui::GetWindowDrawList()->AddRect(min, max, colour::accent, 0, 0, px(1));
    if (turn_deg == 0) follow_mouse(session, plot, {min.x, min.y, max.x, max.y});
  }

  if (session.shown() == nullptr || !session.shown()->candidates) return;
  const std::vector<Candidate>& candidates = *session.shown()->candidates;
  constexpr std::size_t max_dots = 3000;  // More would take time to draw and show nothing new.
  const std::size_t stride = candidates.size() / max_dots + 1;
  for (const bool taken : {false, true}) {
    for (std::size_t i = 0; i < candidates.size(); i += stride) {
      const Hls& hls = candidates[i].colour;
      if ((candidates[i].verdict == Verdict::chosen) != taken || candidates[i].washed_out) continue;
      const ImU32 ink = taken ? colour::text : hls_colour(hls.hue_deg, 0.55F, hls.saturation);
      paint_dot(plot.at(unwrapped(hls.hue_deg), hls.saturation),
                px(candidates.size() < 100 ? 2 : 1), faded(ink, 0.65F));
    }
  }
}

/// Pressing near a side of the gate drags that side, and pressing inside the gate drags all four.
void ColourPlot::follow_mouse(Session& session, const Plot& plot, const Box& gate) {
  const ImVec2 mouse = ImGui::GetMousePos();
  const Settings settings = session.laser_rig().settings;
  const float reach = px(6);
  if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) {
    if (ImGui::IsItemHovered() && gate.grown(reach).contains(mouse.x, mouse.y))
      ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    return;
  }
  if (ImGui::IsItemActivated()) {
    held_ = {mouse.x<gate.left + reach, mouse.x> gate.right - reach, mouse.y > gate.bottom - reach,
             mouse.y < gate.top + reach};
    if (held_ == std::array<bool, 4>{}) held_.fill(true);
    if (!gate.grown(reach).contains(mouse.x, mouse.y)) held_.fill(false);
    const Interval hue = hue_window_deg(settings);
    at_press_ = {hue.min, hue.min + span_deg(hue), settings.gate().saturation.min,
                 settings.gate().saturation.max};
  }
  const ImVec2 start = ImGui::GetIO().MouseClickedPos[ImGuiMouseButton_Left];
  const double by_deg = std::round(plot.x_at(mouse.x) - plot.x_at(start.x));
  const double by_saturation = plot.y_at(mouse.y) - plot.y_at(start.y);
  if ((held_[0] || held_[1]) && by_deg != 0) {
    const double min_deg = held_[0] ? at_press_[0] + by_deg : at_press_[0];
    const double max_deg = held_[1] ? at_press_[1] + by_deg : at_press_[1];
    if (max_deg > min_deg && max_deg - min_deg < 360)
      set_setting(session, "hue",
                  to_text(wrapped_deg(min_deg)) + ":" + to_text(wrapped_deg(max_deg)));
  }
  if ((held_[2] || held_[3]) && by_saturation != 0) {
    const auto side = [&](std::size_t i) {
      return std::clamp(
          std::round(100 * (at_press_.at(i) + (held_.at(i) ? by_saturation : 0))) / 100, 0.0, 1.0);
    };
    if (side(2) < side(3))
      set_setting(session, "saturation", to_text(side(2)) + ":" + to_text(side(3)));
  }
}

}  // namespace rangeline::ui
