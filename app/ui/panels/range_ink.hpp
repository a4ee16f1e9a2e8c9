#pragma once

#include <imgui.h>

#include <optional>

#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// The colours of points by their range. The scale holds still unless the ranges leave it or come
/// to use little of it, so that a colour keeps its meaning from frame to frame.
class RangeInk {
 public:
  void follow(const Scan& scan);

  [[nodiscard]] const std::optional<Interval>& scale_m() const { return scale_m_; }
  [[nodiscard]] ImU32 of(const Point& point) const;
  /// From 0 (near) to 1 (far).
  static ImU32 at_share(double share);

 private:
  std::optional<Interval> scale_m_;
};

}  // namespace rangeline::ui
