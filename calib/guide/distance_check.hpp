#pragma once

#include <chrono>
#include <deque>
#include <optional>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::calib {

/// Compares what a rig measures in the middle of the picture with a distance that is known.
class DistanceCheck {
 public:
  struct Outcome {
    double measured_m = 0;  ///< Along the optical axis, as a tape to a wall would measure.
    double error_m = 0;
    double sigma_m = 0;
    bool agrees = false;  ///< Whether the error is within three sigmas of the rig and the tape.
  };

  /// Adds a scan to those whose median is compared. A jump in time or in distance means that the
  /// scene has changed, and the earlier scans are then forgotten.
  /// The rig must have no list of lasers, as from LaserSplitter.
  void see(const Scan& scan, const Rig& rig);
  /// Returns nothing while the middle of the picture has no range.
  [[nodiscard]] std::optional<Outcome> against(double known_m) const;

 private:
  std::deque<Point> recent_;
  std::chrono::microseconds last_time_{0};
};

}  // namespace rangeline::calib
