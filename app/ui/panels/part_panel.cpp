#include <fmt/format.h>

#include "app/model/part_box.hpp"
#include "app/model/tool_edits.hpp"
#include "app/ui/panels/belt_panels.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

ImVec2 on_part(const MapCanvas& canvas, const PartBox& box, const Eigen::Vector2d& place_m) {
  const Eigen::Vector2d on_belt_m = box.belt_from_part * place_m;
  return canvas.at({on_belt_m.x(), on_belt_m.y()});
}

/// Draws a tool's region, or the windows of its section, and the directions that they count in.
void draw_tool_place(const Tool& tool, const MapCanvas& canvas, const PartBox& box) {
  const double axis_m = px(22) * canvas.m_per_px;
  const std::array axes{on_part(canvas, box, {axis_m, 0}), on_part(canvas, box, {0, 0}),
                        on_part(canvas, box, {0, axis_m})};
  paint_edged_line(axes, false, colour::text, px(1));
  paint_chip(on_part(canvas, box, {1.4 * axis_m, 0}), {0.5F, 0.5F}, "x");
  paint_chip(on_part(canvas, box, {0, 1.4 * axis_m}), {0.5F, 0.5F}, "y");
  for (const std::vector<Eigen::Vector2d>& shape : shapes_of(tool)) {
    std::vector<ImVec2> points;
    points.reserve(shape.size());
    for (const Eigen::Vector2d& place_m : shape) points.push_back(on_part(canvas, box, place_m));
    paint_edged_line(points, points.size() > 2, colour::accent, px(2));
    for (const ImVec2 point : points) {
      paint_dot(point, px(4), colour::backdrop);
      paint_dot(point, px(3), colour::accent);
    }
  }
}

/// Draws the selected tool, and places it by a drag. The part's map must be the widget added last.
void drag_selected_tool(Session& session, const SharedPart& inspected, const MapCanvas& canvas) {
  const Tool* const selected = selected_part_tool(session);
  if (selected == nullptr || !needs_parts(*selected)) return;
  // Only a part that tools have measured has the axes that they count along.
  if (inspected->part.cut_off != CutOff::none || inspected->part.values.empty()) return;
  const PartBox box = box_of(inspected->part);
  Tool tool = *selected;
  const bool has_place = spec_of(tool.kind).max_windows > 0;
  // The part must not be replaced by the next one during the drag.
  if (has_place && ImGui::IsItemActivated()) select_part(session, inspected);
  const ImVec2 from = ImGui::GetIO().MouseClickedPos[ImGuiMouseButton_Left];
  const ImVec2 to = ImGui::GetMousePos();
  const bool dragged = (ImGui::IsItemActive() || ImGui::IsItemDeactivated()) &&
                       ImGui::IsMousePosValid() && std::hypot(to.x - from.x, to.y - from.y) > px(4);
  const auto in_part = [&](ImVec2 screen) {
    return Eigen::Vector2d(box.belt_from_part.inverse() *
                           Eigen::Vector2d(canvas.place_at(screen).data()));
  };
  BeltViewState& view = session.view.belt;
  if (view.window >= tool.windows.size() || !tool.anchor) view.window = 0;
  if (dragged) place_tool(tool, view.window, in_part(from), in_part(to));
  draw_tool_place(tool, canvas, box);
  if (dragged && ImGui::IsItemDeactivated()) {
    edit_tool(session, view.tool.value(), [&](Tool& edited) { edited = tool; });
    ++view.window;
  } else if (has_place && !dragged) {
    paint_chip({canvas.area.centre_x(), canvas.area.bottom - px(4)}, {0.5F, 1},
               !tool.anchor              ? "Drag out a region"
               : tool.windows.size() > 1 ? fmt::format("Drag out window {}", view.window + 1)
                                         : "Drag out the window");
  }
}

/// Draws the choice of the part that is shown, at the right end of `box`. Returns its left edge.
float draw_part_choice(Session& session, const Box& box) {
  BeltViewState& view = session.view.belt;
  constexpr std::array<std::string_view, 2> choices{"Latest", "Last reject"};
  const float width = px(164);
  const std::optional<std::size_t> current =
      view.selected_part ? std::nullopt : std::optional<std::size_t>(view.follows_rejects ? 1 : 0);
  ImGui::SetCursorScreenPos({box.right - width, box.top});
  if (const auto chosen = segmented("part", choices, current, width)) {
    view.follows_rejects = chosen == 1;
    select_part(session, nullptr);
  }
  tooltip(
      "Show each new part, or the last one that did not pass. Click a part on the map to keep it "
      "here.");
  return box.right - width;
}

void draw_value_table(const InspectedPart& inspected, Unit unit) {
  const std::vector<PartRow> rows = part_rows(inspected, unit);
  if (inspected.part.cut_off != CutOff::none)
    return callout(verdict_reason(inspected) + " It gets no values, and does not pass.",
                   colour::warning);
  if (rows.empty())
    return paragraph("There were no tools when this part passed. Add them under Tools.",
                     colour::muted);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(2)});
  for (const PartRow& row : rows) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(22)});
    const Box box = item_box();
    const auto at = [&](float share) {
      return ImVec2{box.left + share * box.width(), box.centre_y()};
    };
    const bool failed = row.passed == false;
    const ImU32 ink = row.passed ? verdict_colour(row.passed) : colour::text;
    paint_box(box, failed ? faded(ink, 0.16F) : colour::inset, px(4));
    const Box value = paint_text(at(0.34F), {1, 0.5F}, row.value.joined(),
                                 failed ? ink : colour::text, Font::strong);
    paint_text({box.left + px(8), box.centre_y()}, {0, 0.5F},
               shortened(row.name, value.left - box.left - px(14)), colour::text, Font::body);
    paint_text(at(0.355F), {0, 0.5F}, row.value.sigma, colour::muted);
    const Box verdict =
        paint_text({box.right - px(8), box.centre_y()}, {1, 0.5F}, row.verdict, ink, Font::strong);
    paint_text(at(0.56F), {0, 0.5F},
               shortened(row.limits, verdict.left - at(0.56F).x - px(4), Font::small),
               colour::muted);
  }
  ImGui::PopStyleVar();
}

}  // namespace

void PartPanel::draw(Session& session) {
  const SharedPart inspected = shown_part(session);
  const Box whole = free_box();
  const float split =
      whole.left + std::round(std::min(1.25F * whole.height(), 0.3F * whole.width()));
  card("part map", {whole.left, whole.top, split, whole.bottom},
       [&] { draw_map(session, inspected); });
  card("part values", {split + px(8), whole.top, whole.right, whole.bottom}, [&] {
    const Box box = free_box();
    const float right = draw_part_choice(session, box);
    const float y = item_box().centre_y();
    const Box table{box.left, item_box().bottom + px(6), box.right, box.bottom};
    ImGui::SetCursorScreenPos(top_left(table));
    if (!inspected) {
      paint_text({box.left, y}, {0, 0.5F}, "No part", colour::text, Font::strong);
      return paragraph(session.view.belt.follows_rejects ? "No part has been rejected."
                                                         : present_verdict(session).note,
                       colour::muted);
    }
    const Part& part = inspected->part;
    const Box name =
        paint_text({box.left, y}, {0, 0.5F}, part_name(part), colour::text, Font::strong);
    const Box chip = paint_chip({name.right + px(8), y}, {0, 0.5F}, verdict_word(part),
                                colour::backdrop, part_colour(part));
    paint_text(
        {chip.right + px(8), y}, {0, 0.5F},
        shortened(fmt::format("frame {}", part.frame), right - chip.right - px(16), Font::small),
        colour::muted);
    ImGui::BeginChild("values", {table.width(), std::max(1.0F, table.height())});
    draw_value_table(*inspected, session.view.unit);
    ImGui::EndChild();
  });
}

void PartPanel::draw_map(Session& session, const SharedPart& inspected) {
  const Box area = free_box();
  paint_box(area, colour::inset, px(4));
  if (!inspected || inspected->part.map.heights_m.empty() || area.width() < 1 || area.height() < 1)
    return;
  const HeightMap& map = inspected->part.map;
  const Interval heights_m = session.belt.heights_m();
  if (pictured_.lock() != inspected || pictured_heights_m_ != heights_m) {
    pictured_ = inspected;
    pictured_heights_m_ = heights_m;
    picture_ = std::make_shared<const Picture>(picture_of_map(map, heights_m));
  }
  const auto columns = static_cast<double>(map.columns);
  const auto rows = static_cast<double>(map.rows);
  const MapCanvas canvas{area,
                         {map.x_m((columns - 1) / 2), map.y_m((rows - 1) / 2)},
                         map.pixel_m * std::max(rows / area.width(), columns / area.height())};
  ImGui::InvisibleButton("part", {area.width(), area.height()});
  ImGui::GetWindowDrawList()->PushClipRect(top_left(area), bottom_right(area), true);
  map_.paint(picture_, canvas.box_of(map));
  paint_part(canvas, inspected->part, false);
  drag_selected_tool(session, inspected, canvas);
  if (const auto reading = ImGui::IsItemHovered()
                               ? reading_at(map, canvas.place_at(ImGui::GetMousePos()))
                               : std::nullopt)
    paint_chip({area.left + px(4), area.top + px(4)}, {0, 0},
               height_reading_text(*reading, session.view.unit));
  ImGui::GetWindowDrawList()->PopClipRect();
}

}  // namespace rangeline::ui
