#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// The angles at which a source stops a turntable that it turns by itself.
struct TableSteps {
  Turntable table;  ///< Its `step_deg` is the turn from one scan to the next, and is not 0.
  /// The motor can stop only at whole microsteps. This is empty if their size is not known.
  std::optional<double> microsteps_per_deg;

  /// Returns the angle at the scan with this number, by the right-hand rule about `table.axis`.
  [[nodiscard]] double angle_deg(std::int64_t scan) const {
    const double wanted_deg = static_cast<double>(scan) * table.step_deg;
    return microsteps_per_deg ? std::round(wanted_deg * *microsteps_per_deg) / *microsteps_per_deg
                              : wanted_deg;
  }
};

/// Whether a shot was taken at one of a table's stops. All its frames then have the scan's number
/// in place of the camera's, in a recording too.
inline bool is_from_table_stop(const Shot& shot) {
  return shot.dark && shot.dark->stamp.sequence == shot.lit.stamp.sequence &&
         shot.dark->stamp.time > shot.lit.stamp.time;
}

}  // namespace rangeline
