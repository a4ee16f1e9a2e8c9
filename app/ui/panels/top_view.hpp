#pragma once

#include "app/ui/model/session.hpp"
#include "app/ui/model/steady_axis.hpp"
#include "app/ui/panels/range_ink.hpp"

namespace rangeline::ui {

/// The points from above, to scale, with the camera among them.
class TopView {
 public:
  void draw(const Session& session, const RangeInk& ink);

 private:
  SteadyAxis across_{{-1, 1}};
  SteadyAxis ahead_{{-0.2, 2}};
};

}  // namespace rangeline::ui
