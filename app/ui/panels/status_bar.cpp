#include "app/model/status_line.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {

void StatusBar::draw(const Session& session, const Box& box) {
  if (session.player() == nullptr) return;
  if (const auto now = std::chrono::steady_clock::now(); now >= next_reading_) {
    statistics_ = session.player()->pipeline().statistics();
    statistics_.source.dropped = session.player()->dropped();
    next_reading_ = now + std::chrono::milliseconds(statistics_.frames > 1 ? 400 : 0);
  }
  const StatusLine status = status_line_of(session, statistics_);

  const auto add_tooltip = [](const Box& text, std::string_view help) {
    ImGui::SetCursorScreenPos(top_left(text));
    ImGui::Dummy({text.width(), text.height()});
    tooltip(help);
  };
  // The figures are laid out from the right, and the source gets the room that is left.
  float right = box.right - px(4);
  for (auto item = status.figures.rbegin(); item != status.figures.rend(); ++item) {
    const Box text = paint_text({right, box.centre_y()}, {1, 0.5F}, item->text,
                                item->warns ? colour::warning : colour::text);
    add_tooltip(text, item->help);
    right = text.left - px(22);
  }
  const float left = box.left + px(4);
  add_tooltip(paint_text({left, box.centre_y()}, {0, 0.5F},
                         shortened(status.source.text, right - left, Font::small), colour::muted),
              status.source.help);
}

}  // namespace rangeline::ui
