#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/gauge/running_statistics.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The recent values of one scan line, as value_of() gives them: ranges in metres, or positions in
/// pixels without a calibration.
struct LineHistory {
  struct Sample {
    double time_s = 0;  ///< Relative to the newest sample, so never positive.
    double value = 0;   ///< NaN if the line had no `ok` point.
  };
  std::vector<Sample> samples;  ///< Oldest first.
  RunningStatistics spread;     ///< The statistics of the values that are not NaN.
};

/// Averages scans over time for the window and for `rangeline measure`, and keeps each scan line's
/// history. As on a dial gauge, the *reading* is the measurement that is displayed: here, the
/// average of the last `rig.measuring.average_frames` scans. A Gauge is for one laser, and takes
/// its scans and rigs as from LaserSplitter.
class Gauge {
 public:
  static constexpr std::size_t history_frames = 300;

  /// Adds the newest scan. A second scan of the same frame replaces the first. Earlier scans are
  /// discarded after a jump back in time, or if the scan lines, geometry or coordinates change.
  void add(const Scan& scan, const Rig& rig);
  void clear();

  /// Returns the rig that the newest scan was made with.
  [[nodiscard]] const Rig& rig() const { return rig_; }

  /// Returns the newest scan, with each point averaged over the recent scans in which its line saw
  /// the same surface. A line without a point in the newest scan has none in the reading.
  [[nodiscard]] Scan reading() const;

  /// Returns a scan line's values in the last `history_frames` frames. They are not averaged, and
  /// the line's zero is subtracted from them.
  [[nodiscard]] LineHistory history(int line) const;

 private:
  struct FrameValues {
    std::chrono::microseconds time;
    std::vector<float> by_line;
  };

  Rig rig_;
  std::deque<Scan> recent_;  ///< The scans that the reading averages.
  std::deque<FrameValues> history_;
};

}  // namespace rangeline
