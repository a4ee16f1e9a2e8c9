#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "app/model/trail.hpp"
#include "core/gauge/gauge.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

/// Whether points that were ranged with one rig lie in the same fixed frame as the other's.
bool same_fixed_frame(const Rig& a, const Rig& b);

/// A result without its pictures, which take too much memory to be queued.
struct RangedScan {
  Scan scan;
  SharedSetup setup;
  Size frame_size;
  std::int64_t number = 0;  ///< Counts a player's results from 1.
  std::int64_t seeks = 0;   ///< How often the player had jumped to another position by then.
};

/// What a session derives from the sequence of scans: a Gauge for each laser, and the Trail. Both
/// get every scan, including those that are never drawn.
///
/// A picture reaches the screen some time after its scan has been ranged. The gauges are held back
/// until then, so that the readouts and plots show the same frame as the picture.
class Readings {
 public:
  /// Adds a scan to the trail, and queues it for the gauges.
  void add(RangedScan ranged);
  /// Gives the gauges the scans up to the one that is now on the screen, which is passed in because
  /// a long queue may have dropped it.
  void advance_to(const RangedScan& shown);
  void clear() { *this = {}; }

  /// A gauge's scans and rig are those of one laser, and are never in the fixed frame.
  [[nodiscard]] const Gauge& gauge(std::size_t laser) const { return gauges_.at(laser); }
  [[nodiscard]] const Trail& trail() const { return trail_; }

 private:
  const std::vector<Rig>& laser_rigs_of(const SharedSetup& setup);
  void add_to_gauges(const RangedScan& ranged);

  std::array<Gauge, Laser::most> gauges_;
  std::size_t gauges_in_use_ = 0;
  std::int64_t gauged_number_ = 0;  ///< The number of the gauges' latest scan.
  std::deque<RangedScan> queued_;

  Trail trail_;
  // The setup, the seek count and the time of the trail's latest scan.
  SharedSetup trail_setup_;
  std::int64_t trail_seeks_ = 0;
  std::chrono::microseconds trail_time_{0};

  SharedSetup split_setup_;      ///< The latest argument of laser_rigs_of().
  std::vector<Rig> laser_rigs_;  ///< Its latest result.
};

}  // namespace rangeline::ui
