#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

/// Describes the pixel under the mouse, and the reading on the scan line nearest to it.
std::string hover_text(const Session& session, const PixelReading& pixel) {
  std::string text = fmt::format("column {}, row {}    {}", pixel.x, pixel.y,
                                 hls_text(pixel.hls, ColourOf::pixel));
  const Scan& scan = session.shown()->laser_result().scan;
  const int line = line_near(scan, static_cast<float>(pixel.x), static_cast<float>(pixel.y));
  if (line >= std::ssize(scan.points)) return text;
  if (session.has_several_lasers()) text += "    " + selected_laser_name(session);
  if (scan.points.size() > 1) text += fmt::format("    line {}:", line);
  return text + " " + point_text(scan, line, session.view.unit);
}

/// Returns the rectangle for banners, labels and the legend. It is the visible part of the picture,
/// or the whole panel if the picture is too small to hold them.
Box annotation_area(const Box& picture, const Box& area) {
  const Box visible = picture.within(area);
  return visible.width() >= px(660) && visible.height() >= px(300) ? visible : area;
}

PictureCanvas canvas_of(const Session& session) {
  const Viewport& viewport = session.view.viewport;
  const auto origin = viewport.to_screen(Viewport::Position{});
  return {*ImGui::GetWindowDrawList(),
          session.shown()->result().shot.lit.size(),
          {origin.x, origin.y},
          viewport.zoom()};
}

/// Outlines the focus patch, and shows the zoom and the description of the pixel under the mouse.
void draw_readings(const Session& session, const Box& inner, LabelPlacer& placer) {
  const Inspection& shown = *session.shown();
  const Viewport& viewport = session.view.viewport;
  if (shown.focus) {
    const Box patch = viewport.to_screen(shown.focus->patch);
    ImGui::GetWindowDrawList()->AddRect(top_left(patch), bottom_right(patch), colour::warning, 0, 0,
                                        px(1));
  }
  if (shown.pixel) {
    // The text can be as wide as the picture, so it goes above the legend.
    placer.reserve(
        paint_chip({inner.left, inner.bottom - px(28)}, {0, 1}, hover_text(session, *shown.pixel)));
  }
  if (!viewport.fitted()) {
    placer.reserve(paint_chip({inner.left, inner.bottom - px(2)}, {0, 1},
                              fmt::format("zoom {:.0f}%", 100 * viewport.zoom())));
  }
}

PixelAt pixel_under(const Viewport& viewport, ImVec2 screen, Size frame) {
  const auto [u, v] = viewport.to_frame({screen.x, screen.y});
  return {std::clamp(static_cast<int>(std::lround(u)), 0, frame.width - 1),
          std::clamp(static_cast<int>(std::lround(v)), 0, frame.height - 1)};
}

void set_region(Session& session, PixelAt a, PixelAt b) {
  set_setting(session, "roi",
              fmt::format("{},{},{},{}", std::min(a.x, b.x), std::min(a.y, b.y),
                          std::abs(a.x - b.x) + 1, std::abs(a.y - b.y) + 1));
}

}  // namespace

void PicturePanel::draw(Session& session, const Box& whole, const RangeColours& range_colours,
                        Tab& tab) {
  Box area = whole;
  if (session.view.mode == PictureMode::focus) {
    area.right -= std::min(whole.height() - px(84), whole.width() / 3) + px(24);
    draw_focus(session, {area.right, whole.top, whole.right, whole.bottom});
  } else {
    best_sharpness_ = 0;
  }
  Viewport& viewport = session.view.viewport;
  viewport.set_area(area);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.PushClipRect(top_left(area), bottom_right(area), true);
  paint_box(area, colour::inset, px(4));

  const Inspection* shown = session.shown();
  if (shown != nullptr) viewport.set_frame(shown->result().shot.lit.size());
  const Box annotated = shown != nullptr ? annotation_area(viewport.frame_on_screen(), area) : area;
  const Box inner = annotated.grown(-px(8));
  LabelPlacer placer(annotated, px(4));
  if (shown != nullptr) {
    picture_.paint(shown->picture, viewport.to_screen(shown->request.framing.region));
  } else if (!session.ranging_problem()) {
    paint_text({area.centre_x(), area.centre_y()}, {0.5F, 0.5F}, "Waiting for the first frame…",
               colour::muted, Font::body);
  }
  const bool marked = shown != nullptr && session.view.overlay && !session.ranging_problem();
  if (marked) {
    draw_marks(session, canvas_of(session), range_colours, placer);
    FanHandles::draw(session, canvas_of(session));
    tab.draw_over_picture(canvas_of(session));
    placer.reserve(draw_legend(session, inner, range_colours));
  }
  if (shown != nullptr && !session.ranging_problem()) draw_readings(session, inner, placer);
  draw_ranging_problem(session, area);
  draw_banners(session, inner, placer);
  draw_notices(session, {inner.left, inner.top, inner.right, inner.bottom - px(52)}, placer);
  if (marked) draw_range_labels(session, canvas_of(session), range_colours, placer);
  follow_mouse(session, area);  // Last, so that banners and notices get their clicks first.
  draw.PopClipRect();
}

/// Draws the focus aid: the patch's spectrum, and its sharpness relative to the best so far.
void PicturePanel::draw_focus(const Session& session, const Box& box) {
  if (session.shown() == nullptr || !session.shown()->focus) return;
  const auto& focus = session.shown()->focus;
  if (std::exchange(best_patch_, focus->patch) != focus->patch) best_sharpness_ = 0;
  best_sharpness_ = std::max(best_sharpness_, focus->sharpness);

  const float left = box.left + px(12);
  const float right = box.right - px(12);
  const float top = std::round(box.centre_y() - (right - left + px(72)) / 2);
  const Box square{left, top, right, top + right - left};
  spectrum_.paint({focus, &focus->spectrum}, square);
  const float y = square.bottom + px(20);
  paint_text({left, y}, {0, 0.5F}, "Sharpness", colour::muted, Font::body);
  paint_text({right, y}, {1, 0.5F}, fmt::format("{:.1f}%", focus->sharpness), colour::text,
             Font::medium);
  const Box bar{left, y + px(17), right, y + px(23)};
  const auto fraction = static_cast<float>(focus->sharpness / std::max(best_sharpness_, 0.001));
  paint_box(bar, colour::control, px(3));
  paint_box({left, bar.top, left + fraction * bar.width(), bar.bottom}, colour::accent, px(3));
  paint_text({left, bar.bottom + px(6)}, {0, 0}, "Turn the lens to raise it", colour::muted);
  paint_text({right, bar.bottom + px(6)}, {1, 0}, fmt::format("best {:.1f}%", best_sharpness_),
             colour::muted);
}

/// The wheel zooms and a drag pans. What a click does depends on the mouse mode.
void PicturePanel::follow_mouse(Session& session, const Box& area) {
  ViewState& view = session.view;
  view.hovered.reset();
  ImGui::SetCursorScreenPos(top_left(area));
  ImGui::InvisibleButton("picture", {std::max(1.0F, area.width()), std::max(1.0F, area.height())});
  if (session.shown() == nullptr || !ImGui::IsMousePosValid()) return;
  const Size frame = session.shown()->result().shot.lit.size();
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 mouse = io.MousePos;
  const PixelAt pixel = pixel_under(view.viewport, mouse, frame);

  if (ImGui::IsItemHovered()) {
    if (view.viewport.frame_on_screen().contains(mouse.x, mouse.y)) view.hovered = pixel;
    if (io.MouseWheel != 0) {
      view.viewport.zoom_by(std::pow(1.25F, io.MouseWheel), {mouse.x, mouse.y});
    }
    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) view.viewport.fit();
    if (view.mouse_mode != MouseMode::select_line) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  }

  if (view.overlay && fan_.follow_mouse(session, canvas_of(session))) return;
  if (ImGui::IsItemActivated()) pressed_at_ = mouse;
  const bool released = ImGui::IsItemDeactivated();
  if (ImGui::IsItemActivated() || (!ImGui::IsItemActive() && !released)) return;
  const bool dragged = std::hypot(mouse.x - pressed_at_.x, mouse.y - pressed_at_.y) > px(4);
  if (view.mouse_mode == MouseMode::draw_region) {
    if (dragged) set_region(session, pixel_under(view.viewport, pressed_at_, frame), pixel);
    if (dragged && released) view.mouse_mode = MouseMode::select_line;
  } else if (dragged) {
    view.viewport.pan_by({io.MouseDelta.x, io.MouseDelta.y});
  } else if (released && view.mouse_mode == MouseMode::take_colour) {
    take_colour(session, pixel);
    view.mouse_mode = MouseMode::select_line;
  } else if (released) {
    select_at(session, pixel, px(10) / view.viewport.zoom());
  }
}

}  // namespace rangeline::ui
