#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

void paint_readout(const Readout& readout, const Box& box, ImU32 ink) {
  const bool known = readout.digits != "—";
  paint_text(top_left(box), {0, 0}, readout.name, colour::muted);
  const float room = box.width() - text_size(readout.unit).x - px(6);
  const Font face = text_size(readout.digits, Font::large).x <= room ? Font::large : Font::medium;
  const float baseline = box.top + px(51);
  const Box digits = paint_text({box.left, baseline - font_ascent(face)}, {0, 0}, readout.digits,
                                known ? ink : colour::muted, face);
  paint_text({digits.right + px(5), baseline - font_ascent(Font::body)}, {0, 0}, readout.unit,
             colour::muted, Font::body);
  paint_text({box.left, box.bottom}, {0, 1}, readout.note, colour::muted);
  ImGui::SetCursorScreenPos(top_left(box));
  ImGui::Dummy({box.width(), box.height()});
  tooltip(readout.help);
}

}  // namespace

void draw_readouts(Session& session, const Box& box) {
  const ImU32 ink = laser_ink_or(session, colour::text);
  const std::vector<Readout> readouts = readouts_of(session, session.reading());
  if (readouts.size() == 1) return paint_readout(readouts[0], box, ink);
  paint_readout(readouts[0], {box.left, box.top, box.centre_x(), box.bottom}, ink);
  paint_readout(readouts[1], {box.centre_x() + px(4), box.top, box.right + px(6), box.bottom}, ink);
}

}  // namespace rangeline::ui
