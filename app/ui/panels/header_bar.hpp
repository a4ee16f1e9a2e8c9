#pragma once

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// Above the picture: the source, and the choice of view.
void draw_source_header(Session& session, const Box& box);

/// Above the column: snapshot, record, save and help.
void draw_command_header(Session& session, const Box& box);

}  // namespace rangeline::ui
