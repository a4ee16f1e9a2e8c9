#pragma once

#include "app/ui/model/session.hpp"
#include "app/ui/panels/range_ink.hpp"
#include "app/ui/panels/tab.hpp"
#include "app/ui/toolkit/texture.hpp"

namespace rangeline::ui {

/// The frame with all that is drawn over it, and what the mouse does there.
class PicturePanel {
 public:
  void draw(Session& session, const Box& whole, const RangeInk& ink, Tab& tab);

 private:
  void draw_focus(const Session& session, const Box& box);
  void follow_mouse(Session& session, const Box& area);

  Texture picture_;
  Texture spectrum_;
  double best_sharpness_ = 0;  ///< Since the focus aid was opened or moved.
  Region best_patch_;
  ImVec2 pressed_at_;
};

}  // namespace rangeline::ui
