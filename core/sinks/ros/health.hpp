#pragma once

#include <deque>

#include "core/interfaces/sink.hpp"
#include "core/sinks/ros/messages.hpp"

namespace rangeline::ros {

/// What /diagnostics says, from the last second's results.
class Health {
 public:
  explicit Health(std::string node, Clock::time_point now = Clock::now())
      : node_(std::move(node)), last_scan_(now), last_laser_(now) {}

  void see(const Result& result, Clock::time_point now = Clock::now());
  [[nodiscard]] std::vector<Diagnosis> diagnose(const SourceHealth& source,
                                                Clock::time_point now = Clock::now()) const;

 private:
  std::string node_;
  std::deque<Clock::time_point> recent_;
  Clock::time_point last_scan_;
  Clock::time_point last_laser_;
  std::chrono::microseconds age_{0};
  double share_seen_ = 0;
  bool mounted_ = false;
  std::optional<std::string> floor_warning_;
};

}  // namespace rangeline::ros
