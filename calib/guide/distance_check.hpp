#pragma once

#include <deque>
#include <optional>

#include "rangeline/scan.hpp"

namespace rangeline::calib {

/// Compares what a rig measures in the middle of the picture with a distance that is known.
class DistanceCheck {
 public:
  struct Outcome {
    double measured_m = 0;  ///< Along the optical axis, as a tape to a wall runs.
    double error_m = 0;
    bool agrees = false;  ///< Within what the rig's uncertainty and a tape allow.
  };

  void see(const Scan& scan);
  /// Nothing while the middle of the picture has no range.
  [[nodiscard]] std::optional<Outcome> against(double known_m) const;

 private:
  std::deque<Point> recent_;
};

}  // namespace rangeline::calib
