#pragma once

#include "app/ui/model/session.hpp"
#include "app/ui/model/steady_axis.hpp"

namespace rangeline::ui {

/// The selected line over the last few seconds, with its mean and deviation.
class HistoryPlot {
 public:
  void draw(const Session& session);

 private:
  SteadyAxis values_;
};

}  // namespace rangeline::ui
