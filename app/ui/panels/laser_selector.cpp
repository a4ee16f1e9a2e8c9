// The widgets that show which colour is which laser's, and that choose the laser to work on.

#include <fmt/core.h>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

constexpr std::size_t lasers_per_row = 2;
constexpr float laser_row_height = 30;  ///< In design pixels, with the gap below the row.

}  // namespace

float laser_selector_height(const Session& session) {
  if (!session.has_several_lasers()) return 0;
  const std::size_t rows = (session.rig().laser_count() + lasers_per_row - 1) / lasers_per_row;
  return px(laser_row_height) * static_cast<float>(rows);
}

void draw_laser_selector(Session& session, const Box& box) {
  const float gap = px(6);
  const ImVec2 size{(box.width() - gap) / lasers_per_row, px(laser_row_height) - gap};
  for (std::size_t laser = 0; session.has_several_lasers() && laser < session.rig().laser_count();
       ++laser) {
    const std::string& name = session.rig().lasers[laser].name;
    const std::size_t row_index = laser / lasers_per_row;
    ImGui::SetCursorScreenPos(
        {box.left + (size.x + gap) * static_cast<float>(laser % lasers_per_row),
         box.top + (size.y + gap) * static_cast<float>(row_index)});
    if (ImGui::InvisibleButton(name.c_str(), size)) select_laser(session, laser);
    const Box place = item_box();
    const bool selected = laser == session.laser();
    paint_box(place,
              selected                 ? colour::selected
              : ImGui::IsItemHovered() ? colour::control_hovered
                                       : colour::control,
              px(5));
    tooltip(fmt::format(
        "The laser {}, and {}. Click to select it for the readouts, the plots and tuning (l). A "
        "click on its stripe does the same.",
        name,
        session.rig().calibrated() ? "its nearest range" : "the share of the lines that find it"));
    ImGui::GetWindowDrawList()->AddCircleFilled({place.left + px(12), place.centre_y()}, px(5),
                                                colour::lasers.at(laser % colour::lasers.size()));
    const Box figure = paint_text({place.right - px(7), place.centre_y()}, {1, 0.5F},
                                  laser_summary(session, laser), colour::text);
    const float left = place.left + px(23);
    const Font face = selected ? Font::strong : Font::body;
    paint_text({left, place.centre_y()}, {0, 0.5F},
               shortened(name, figure.left - left - px(4), face), colour::text, face);
  }
}

void draw_edit_scope(Session& session) {
  if (!session.has_several_lasers()) return;
  row("Edit",
      "Whether the settings below change the selected laser or all lasers. A coloured bar marks a "
      "value that is a laser's own.");
  const std::string name = shortened(selected_laser_name(session), px(100));
  const std::array<std::string_view, 2> scopes{name, "all lasers"};
  bool& all = edits_all_lasers(session.view);
  if (const auto scope = segmented("scope", scopes, all ? 1 : 0)) all = scope == 1U;
}

Box draw_laser_legend(const std::vector<std::string>& names, const Box& area) {
  const float swatch_width = px(22);
  float width = px(7);
  for (const std::string& name : names) width += swatch_width + text_size(name, Font::small).x;
  const Box box{area.right - width, area.bottom - px(22), area.right, area.bottom};
  paint_box(box, colour::shade, px(4));
  float left = box.left;
  for (std::size_t laser = 0; laser < names.size(); ++laser) {
    ImGui::GetWindowDrawList()->AddCircleFilled({left + px(13), box.centre_y()}, px(4),
                                                colour::lasers.at(laser));
    left = paint_text({left + swatch_width, box.centre_y()}, {0, 0.5F}, names[laser], colour::text)
               .right;
  }
  return box;
}

}  // namespace rangeline::ui
