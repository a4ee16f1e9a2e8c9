#pragma once

#include <array>

#include "app/ui/model/session.hpp"
#include "app/ui/model/steady_axis.hpp"
#include "app/ui/panels/range_ink.hpp"
#include "app/ui/toolkit/plot.hpp"

namespace rangeline::ui {

/// The shape under the stripe, with two cursors that measure a step.
class ProfilePlot {
 public:
  void draw(const Session& session, const RangeInk& ink);

 private:
  void follow_mouse(const Plot& plot, const Interval& shown, const Interval& whole);

  SteadyAxis across_;
  SteadyAxis ahead_;
  std::optional<Interval> zoomed_;
  std::optional<std::array<double, 2>> cursors_;  ///< Until one is dragged, they follow the plot.
  std::size_t held_cursor_ = 0;
};

}  // namespace rangeline::ui
