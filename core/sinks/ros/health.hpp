#pragma once

#include <deque>

#include "core/interfaces/sink.hpp"
#include "core/sinks/ros/messages.hpp"

namespace rangeline::ros {

/// Works out the statuses that /diagnostics reports for the camera, the lasers and the floor, from
/// the results of the last second.
class Health {
 public:
  explicit Health(std::string node, Clock::time_point now = Clock::now())
      : node_(std::move(node)), last_scan_(now), lasers_{{"", now}} {}

  /// Takes note of a result. Call it for every result that is published.
  void observe(const Result& result, Clock::time_point now = Clock::now());
  /// Returns the statuses of the camera and each laser, and of the floor if the rig has a mounting.
  [[nodiscard]] std::vector<Diagnosis> diagnose(const SourceHealth& source,
                                                Clock::time_point now = Clock::now()) const;

 private:
  struct LaserHealth {
    std::string name;             ///< Empty if the rig has no list of lasers.
    Clock::time_point last_seen;  ///< When its stripe was last seen on any scan line.
    double share_seen = 0;        ///< In the last scan.
  };

  std::string node_;
  std::deque<Clock::time_point> recent_;  ///< When the recent scans came, for the frame rate.
  Clock::time_point last_scan_;
  std::vector<LaserHealth> lasers_;
  // The remaining members describe the last scan.
  std::chrono::microseconds age_{0};
  bool mounted_ = false;
  std::optional<std::string> floor_warning_;
};

}  // namespace rangeline::ros
