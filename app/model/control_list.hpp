#pragma once

#include <chrono>
#include <vector>

#include "rangeline/controls.hpp"

namespace rangeline::ui {

/// Keeps a camera's list of controls for a while, because querying a driver takes milliseconds.
class ControlList {
 public:
  /// Throws Error if the driver fails. The old list then stays until the next query is due.
  void refresh_if_due(const CameraControls& controls) {
    constexpr std::chrono::seconds period(2);
    const auto now = std::chrono::steady_clock::now();
    if (now < due_) return;
    due_ = now + period;
    list_ = controls.list();
  }
  /// Call this after setting a control, since that can change the others too.
  void expire() { due_ = {}; }

  [[nodiscard]] const std::vector<Control>& list() const { return list_; }

 private:
  std::vector<Control> list_;
  std::chrono::steady_clock::time_point due_;
};

/// A wide control such as exposure gets a logarithmic slider, since a laser needs its low end.
inline bool has_logarithmic_slider(const Control& control) {
  return control.min > 0 && control.max / 500 >= control.min;
}

/// Whether a control has too many values for a slider, so that its value is typed.
inline bool is_too_wide_for_slider(const Control& control) {
  return static_cast<double>(control.max) - static_cast<double>(control.min) > 1e9;
}

}  // namespace rangeline::ui
