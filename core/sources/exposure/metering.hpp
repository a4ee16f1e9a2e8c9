#pragma once

#include <optional>

#include "rangeline/scan.hpp"

namespace rangeline {

/// The brightness of a frame and of its stripe, in levels from 0 to 255.
struct Metering {
  /// The 90th percentile of the stripe's peak level, in the brightest colour channel. Of several
  /// stripes, the brightest counts. It is empty if too little of a stripe was found.
  std::optional<double> stripe_level;
  double share_clipped = 0;  ///< The fraction of the stripe's points that are saturated.
  double mean_level = 0;     ///< The mean level of the whole picture.
};

/// Measures a shot, using the points of its scan to locate the stripes. If the lasers take turns,
/// each stripe is read from its own frame.
Metering measure_exposure(const Shot& shot, const Scan& scan);

/// A feedback controller that makes the stripe bright without saturating it. It controls the *total
/// exposure*, which is the exposure time multiplied by the gain, in any unit.
class ExposureLoop {
 public:
  ExposureLoop(double total_exposure, Interval allowed)
      : total_exposure_(total_exposure), allowed_(allowed) {}

  /// Takes the metering of the frame with this number. Returns a new total exposure, or nothing to
  /// keep the current one. After a change it makes no other until the frames show the effect.
  /// `later_frames` is how many frames the shot has after that one.
  std::optional<double> next(std::int64_t frame, const Metering& metering,
                             std::int64_t later_frames = 0);

 private:
  /// A change of exposure that may not have reached the frames yet.
  struct Change {
    std::int64_t frame = 0;
    Metering before;
    double factor = 1;
  };
  [[nodiscard]] bool is_change_pending(std::int64_t frame, const Metering& metering) const;
  double search_factor(const Metering& metering);

  double total_exposure_;
  Interval allowed_;
  std::optional<Change> change_;
  int scans_without_stripe_ = 0;
  bool searching_up_ = false;
};

}  // namespace rangeline
