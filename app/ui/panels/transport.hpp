#pragma once

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// The row below the picture: play, step, timeline, speed and loop.
void draw_transport(Session& session);

}  // namespace rangeline::ui
