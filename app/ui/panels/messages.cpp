// Draws the three kinds of message that lie over the picture: banners, the ranging problem and
// notices. model/banners.cpp decides which banners there are.

#include "app/model/banners.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

/// Makes `box` clickable, with `help` as its tooltip. Returns true when it is clicked.
bool clicked_on(const char* id, const Box& box, std::string_view help) {
  ImGui::SetCursorScreenPos(top_left(box));
  const bool clicked = ImGui::InvisibleButton(id, {box.width(), box.height()});
  tooltip(help);
  return clicked;
}

void paint_plate(const Box& box, ImU32 edge) {
  paint_box(box, faded(colour::card, 0.97F), px(6));
  ImGui::GetWindowDrawList()->AddRect(top_left(box), bottom_right(box), edge, px(6), 0, px(1));
}

}  // namespace

void draw_banners(Session& session, const Box& area, LabelPlacer& placer) {
  // One colour for each Banner::Tone, in the same order.
  constexpr std::array plates{colour::shade,   colour::accent, colour::good,
                              colour::warning, colour::danger, colour::text};
  ImVec2 next = top_left(area);
  for (const Banner& banner : banners_of(session)) {
    const ImVec2 size = chip_size(banner.text, Font::strong);
    if (next.x > area.left && next.x + size.x > area.right) {
      next = {area.left, next.y + size.y + px(6)};
    }
    const ImU32 plate = plates.at(static_cast<std::size_t>(banner.tone));
    const ImU32 ink = plate == colour::shade ? colour::text : colour::backdrop;
    const Box box = paint_chip(next, {0, 0}, banner.text, ink, plate, Font::strong);
    placer.reserve(box);
    next.x = box.right + px(6);
    const std::string help = banner.help + " " + banner.window_hint;
    if (clicked_on(banner.text.c_str(), box, trim(help)) && banner.on_click)
      banner.on_click(session);
  }
}

void draw_ranging_problem(Session& session, const Box& area) {
  const auto& ranging_problem = session.ranging_problem();
  // Having no source is not a problem while the next one is being opened.
  if (!ranging_problem || (session.player() == nullptr && !session.tasks.labels().empty())) return;
  paint_box(area, faded(colour::backdrop, 0.7F));
  const float margin = px(18);
  const float width = std::min(px(480), area.width() - 4 * margin);
  const std::string lines = wrapped(*ranging_problem, width);
  const float height = text_size(lines).y + px(32);
  const Box inner{area.centre_x() - width / 2, area.centre_y() - height / 2,
                  area.centre_x() + width / 2, area.centre_y() + height / 2};
  paint_plate(inner.grown(margin), colour::danger);
  paint_text(top_left(inner), {0, 0}, problem_title(session), colour::danger, Font::medium);
  paint_text({inner.left, inner.top + px(32)}, {0, 0}, lines, colour::text, Font::body);
}

void draw_notices(Session& session, const Box& area, LabelPlacer& placer) {
  constexpr std::array edges{colour::control_hovered, colour::warning, colour::danger};
  const float margin = px(9);
  const float most_width = std::min(px(560), area.width() - 2 * margin);
  std::vector<Notice> notices = session.notices.current();
  std::ranges::reverse(notices);
  float bottom = area.bottom - margin;
  for (const Notice& notice : notices) {
    const std::string lines = wrapped(notice.text, most_width);
    const ImVec2 size = text_size(lines);
    const Box inner{area.centre_x() - size.x / 2, bottom - size.y, area.centre_x() + size.x / 2,
                    bottom};
    const Box box = inner.grown(margin);
    paint_plate(box, edges.at(static_cast<std::size_t>(notice.severity)));
    paint_text(top_left(inner), {0, 0}, lines, colour::text, Font::body);
    placer.reserve(box);
    if (clicked_on(notice.text.c_str(), box, "Click to dismiss.")) {
      session.notices.dismiss(notice.text);
    }
    bottom = box.top - margin - px(6);
  }
}

}  // namespace rangeline::ui
