#pragma once

#include <chrono>

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// The device and how well it keeps up.
class StatusBar {
 public:
  void draw(const Session& session, const Box& box);

 private:
  Statistics statistics_;  ///< Held for long enough to be read.
  std::chrono::steady_clock::time_point next_reading_;
};

}  // namespace rangeline::ui
