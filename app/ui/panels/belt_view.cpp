#include <fmt/format.h>

#include "app/model/sweep_text.hpp"
#include "app/ui/panels/belt_panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/sweep_files/height_colours.hpp"

namespace rangeline::ui {
namespace {

/// The widths of the labels at the map's left and of the colour scale at its right, in design
/// pixels.
constexpr float map_gutter = 62;
constexpr float height_scale_width = 78;

/// Says in the middle of `area` why there is no map, with a button for the way out.
void draw_obstacle(Session& session, const BeltObstacle& obstacle, const Box& area) {
  const std::string lines = wrapped(obstacle.text, std::min(px(420), area.width() - px(32)));
  const ImVec2 size = text_size(lines);
  const float left =
      area.centre_x() - std::max(size.x, text_size(obstacle.title, Font::medium).x) / 2;
  const float top = area.centre_y() - size.y / 2 - px(28);
  paint_text({left, top}, {0, 0}, obstacle.title, colour::text, Font::medium);
  const Box text = paint_text({left, top + px(32)}, {0, 0}, lines, colour::muted, Font::body);
  if (!obstacle.remedy) return;
  ImGui::SetCursorScreenPos({text.left, text.bottom + px(12)});
  if (button(obstacle.remedy_label, "", 0, Look::primary)) obstacle.remedy(session);
}

/// Draws the colour scale as an upright bar, with a key to the pixels that were not seen below it.
void draw_height_scale(const Session& session, const Box& box) {
  const Interval heights_m = session.belt.heights_m();
  const Unit unit = unit_for_object(session.view.unit, largest_of(heights_m));
  paint_text(top_left(box), {0, 0}, "Height", colour::muted);
  const Box bar{box.left, box.top + px(26), box.left + px(12), box.bottom - px(30)};
  const auto y_of = [&](double height_m) {
    return bar.bottom -
           bar.height() * static_cast<float>((height_m - heights_m.min) / length_of(heights_m));
  };
  const auto colour_of = [&](double height_m) {
    const auto [red, green, blue] = height_colour(height_m, heights_m);
    return IM_COL32(red, green, blue, 255);
  };
  constexpr int bands = 16;
  for (int band = 0; band < bands; ++band) {
    const double low_m = std::lerp(heights_m.min, heights_m.max, 1.0 * band / bands);
    const double high_m = low_m + length_of(heights_m) / bands;
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
        {bar.left, y_of(high_m)}, {bar.right, y_of(low_m)}, colour_of(high_m), colour_of(high_m),
        colour_of(low_m), colour_of(low_m));
  }
  const double most_labels = std::max(2.0F, bar.height() / px(30));
  const double step_m =
      round_step(in_unit(length_of(heights_m), unit) / most_labels) / in_unit(1, unit);
  constexpr double slack = 1e-6;
  for (auto label = std::lround(std::ceil(heights_m.min / step_m - slack));
       static_cast<double>(label) <= heights_m.max / step_m + slack; ++label) {
    const double height_m = static_cast<double>(label) * step_m;
    paint_text({bar.right + px(6), y_of(height_m)}, {0, 0.5F}, length_text(height_m, unit, step_m),
               colour::muted);
  }
  const Box key{bar.left, box.bottom - px(12), bar.right, box.bottom};
  paint_box(key, colour::inset);
  ImGui::GetWindowDrawList()->AddRect(top_left(key), bottom_right(key), colour::control_hovered);
  paint_text({key.right + px(6), key.centre_y()}, {0, 0.5F}, "not seen", colour::muted);
}

/// Outlines and labels the parts. The labels of rejects are placed first, and stand out.
void draw_map_parts(const Session& session, const MapCanvas& canvas) {
  std::vector<std::pair<const Part*, Box>> visible;
  LabelPlacer placer(canvas.area, px(2));
  for (const SharedPart& inspected : session.belt.parts()) {
    const Box bounds =
        paint_part(canvas, inspected->part, inspected == session.view.belt.selected_part);
    if (bounds.overlaps(canvas.area)) visible.emplace_back(&inspected->part, bounds);
  }
  std::ranges::stable_partition(visible, [](const auto& entry) { return !entry.first->passed; });
  for (const auto& [part, bounds] : visible) {
    const std::string label = shortened(part_label(*part), px(150), Font::small);
    const ImVec2 size = chip_size(label);
    const float x = bounds.within(canvas.area).centre_x();
    auto box = placer.place(x, bounds.top + px(2), size.x, size.y, false);
    if (!box) box = placer.place(x, bounds.within(canvas.area).centre_y(), size.x, size.y, false);
    if (!box) continue;
    const ImU32 ink = part_colour(*part);
    paint_chip(top_left(*box), {0, 0}, label, part->passed ? ink : colour::backdrop,
               part->passed ? colour::shade : ink);
  }
}

}  // namespace

void BeltView::draw(Session& session, const Box& area) {
  ImGui::GetWindowDrawList()->PushClipRect(top_left(area), bottom_right(area), true);
  session.view.hovered.reset();
  const Box inner = area.grown(-px(4));
  const auto obstacle = belt_obstacle(session);
  const bool has_map = !obstacle && session.belt.picture();
  if (has_map) {
    draw_map(session, {inner.left, inner.top + px(28), inner.right, inner.bottom});
  } else {
    paint_box(area, colour::inset, px(4));
  }
  const bool is_blind = session.belt.status().state == BeltState::blind;
  if (session.ranging_problem()) {
    draw_ranging_problem(session, area);
  } else if (obstacle) {
    draw_obstacle(session, *obstacle, area);
  } else if (is_belt_stale(session)) {
    paint_box(area, faded(colour::backdrop, 0.8F));
    draw_obstacle(session,
                  {is_blind ? "The belt is not seen" : "Paused",
                   present_verdict(session).note + " Parts that pass now are not inspected.",
                   "Show the picture", [](Session& clicked) { clicked.view.page = Page::ranges; }},
                  area);
  } else if (!has_map) {
    draw_obstacle(
        session, {"Waiting for the belt to move", "The map grows as the frames are played."}, area);
  }
  LabelPlacer placer(area, px(4));
  draw_banners(session, inner, placer);
  draw_notices(session, {inner.left, inner.top, inner.right, inner.bottom - px(24)}, placer);
  ImGui::GetWindowDrawList()->PopClipRect();
}

void BeltView::draw_map(Session& session, const Box& box) {
  const HeightMap& map = session.belt.map();
  const Box plot_box{box.left, box.top, box.right - px(height_scale_width + 10), box.bottom};
  const Box area = Plot::area_within(plot_box, map_gutter);
  if (area.width() < 1 || area.height() < 1) return;
  const double width_m = static_cast<double>(map.columns) * map.pixel_m;
  const double m_per_px = width_m / area.height() / zoom_;
  const double shown_width_m = area.height() * m_per_px;
  const double shown_length_m = area.width() * m_per_px;
  const double spare_width_m = std::max(0.0, width_m - shown_width_m) / 2;
  const double spare_length_m =
      std::max(0.0, session.rig().measuring.parts.max_length_m - shown_length_m);
  pan_m_ = {std::clamp(pan_m_[0], -spare_width_m, spare_width_m),
            std::clamp(pan_m_[1], -spare_length_m, 0.0)};
  const MapCanvas canvas{
      area,
      {map.x_m(-0.5) + width_m / 2 + pan_m_[0], map.y_m(-0.5) + pan_m_[1] - shown_length_m / 2},
      m_per_px};
  session.view.belt.length_m = shown_length_m - pan_m_[1];

  draw_height_scale(session,
                    {box.right - px(height_scale_width), area.top, box.right, area.bottom});
  paint_text({area.right, area.top - px(6)}, {1, 1}, "← travel since the stripe", colour::muted);
  const ValueFormat format = ValueFormat(true, session.view.unit).for_size(width_m / 4);
  const Plot plot(
      "map", plot_box, axis_of(format, {session.view.belt.length_m, -pan_m_[1]}, {}),
      axis_of(format,
              {canvas.centre_m[0] + shown_width_m / 2, canvas.centre_m[0] - shown_width_m / 2}, {}),
      map_gutter);
  ImGui::SetItemAllowOverlap();
  map_.paint(session.belt.picture(), canvas.box_of(map));
  draw_map_parts(session, canvas);
  if (!is_belt_stale(session)) follow_mouse(session, canvas);
}

/// The wheel zooms, a drag pans, and a click selects the part under the mouse.
void BeltView::follow_mouse(Session& session, const MapCanvas& canvas) {
  constexpr float least_zoom = 0.25F;
  constexpr float most_zoom = 16;
  if (!ImGui::IsMousePosValid()) return;
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 pressed_at = io.MouseClickedPos[ImGuiMouseButton_Left];
  const bool dragged =
      std::hypot(io.MousePos.x - pressed_at.x, io.MousePos.y - pressed_at.y) > px(4);
  const BeltPlace place_m = canvas.place_at(io.MousePos);
  const SharedPart part = session.belt.part_at(place_m);
  if (ImGui::IsItemActivated()) pressed_part_ = part;
  if (ImGui::IsItemActive() && dragged) {
    pan_m_[0] -= io.MouseDelta.y * canvas.m_per_px;
    pan_m_[1] -= io.MouseDelta.x * canvas.m_per_px;
  }
  if (ImGui::IsItemDeactivated() && !dragged) select_part(session, pressed_part_);
  if (!ImGui::IsItemHovered()) return;

  if (io.MouseWheel != 0) {
    const float before = std::exchange(
        zoom_, std::clamp(zoom_ * std::pow(1.25F, io.MouseWheel), least_zoom, most_zoom));
    const double shrink_m_per_px = canvas.m_per_px * (1 - before / zoom_);
    pan_m_[0] += (io.MousePos.y - canvas.area.centre_y()) * shrink_m_per_px;
    pan_m_[1] += (io.MousePos.x - canvas.area.right) * shrink_m_per_px;
  }
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    zoom_ = 1;
    pan_m_ = {};
  }
  if (const auto reading = reading_at(session.belt.map(), place_m))
    paint_chip({canvas.area.left + px(6), canvas.area.bottom - px(6)}, {0, 1},
               height_reading_text(*reading, session.view.unit));
  if (part) {
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    tooltip(part_summary(*part, session.view.unit));
  }
}

void draw_present_verdict(const Session& session, const Box& box) {
  const PresentVerdict verdict = present_verdict(session);
  const ImU32 ink = verdict.part       ? part_colour(verdict.part->part)
                    : verdict.is_fault ? colour::warning
                                       : colour::muted;
  paint_box(box, faded(ink, 0.14F), px(5));
  const float left = box.left + px(14);
  const float width = box.right - px(14) - left;
  paint_text({left, box.centre_y() - px(11)}, {0, 0.5F},
             shortened(verdict.title, width, Font::medium), ink, Font::medium);
  paint_text({left, box.centre_y() + px(14)}, {0, 0.5F},
             shortened(verdict.note, width, Font::small), colour::text);
}

}  // namespace rangeline::ui
