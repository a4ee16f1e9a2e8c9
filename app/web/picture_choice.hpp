#pragma once

#include "app/model/viewport.hpp"
#include "app/web/http/message.hpp"
#include "core/base/limits.hpp"

namespace rangeline::web {

/// The widest picture of the live preview. Viewers zoom in order to see more detail.
inline constexpr int preview_width_px = 960;

/// The part of the frame that a client wants to see, and the width at which it wants it.
struct PictureChoice {
  Region region{0, 0, limits::side_px, limits::side_px};  ///< It may reach beyond the frame.
  int width_px = preview_width_px;
  friend bool operator==(const PictureChoice&, const PictureChoice&) = default;
};

/// Reads a request's parameters `width` and `region`. Throws Error.
PictureChoice parse_picture_choice(const Request& request);

/// Returns the smallest choice that serves both.
PictureChoice join_choices(const PictureChoice& a, const PictureChoice& b);

/// Zooms and pans a viewport so that it shows the choice on a frame of this size.
void show_choice(ui::Viewport& viewport, const PictureChoice& choice, Size frame);

}  // namespace rangeline::web
