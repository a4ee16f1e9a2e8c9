#pragma once

#include "app/ui/model/labels.hpp"
#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// What the user must know before trusting the picture, along the top of `area`.
void draw_banners(Session& session, const Box& area, LabelPlacer& placer);

/// Why nothing is being measured, in the middle of `area`.
void draw_trouble(Session& session, const Box& area);

/// Messages, upwards from the bottom of `area`. A click dismisses one.
void draw_notices(Session& session, const Box& area, LabelPlacer& placer);

}  // namespace rangeline::ui
