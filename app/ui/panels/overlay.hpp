#pragma once

#include "app/ui/model/labels.hpp"
#include "app/ui/model/session.hpp"
#include "app/ui/panels/range_ink.hpp"
#include "app/ui/panels/tab.hpp"

namespace rangeline::ui {

/// The scan lines, the region, the points and the crosshair of the frame on the screen.
void draw_marks(const Session& session, const PictureCanvas& canvas, const RangeInk& ink,
                LabelPlacer& placer);

/// The colours of the points, in the bottom right corner of `area`. Gives the room that it took.
Box draw_legend(const Session& session, const Box& area, const RangeInk& ink);

/// The nearest range, the one at the centre, and as many others as there is room for.
void draw_range_labels(const Session& session, const PictureCanvas& canvas, const RangeInk& ink,
                       LabelPlacer& placer);

}  // namespace rangeline::ui
