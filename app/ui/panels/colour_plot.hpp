#pragma once

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// Every line's candidates by hue and saturation, with the colour gate around those that pass.
void draw_colour_plot(const Session& session);

}  // namespace rangeline::ui
