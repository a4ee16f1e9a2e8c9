#pragma once

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// The large figures: the range at the centre and the nearest one, or what pixels can tell.
void draw_readout(const Session& session);

}  // namespace rangeline::ui
