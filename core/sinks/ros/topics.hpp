#pragma once

#include <array>
#include <functional>
#include <string>

#include "core/interfaces/sink.hpp"
#include "core/sinks/ros/laser_scan.hpp"
#include "core/sinks/ros/names.hpp"

namespace rangeline::ros {

struct Topic {
  std::string name;
  std::string_view type;
  std::string_view type_hash;  ///< As REP 2011 has it.
  std::string definition;      ///< In ros2msg.
  bool latched = false;        ///< Late subscribers get the last message.
};

/// The messages that each result gives, for a bag and for live subscribers alike.
class ScanTopics {
 public:
  /// Gets a topic's index in list(), and makes the message only if it is wanted.
  using Send = std::function<void(std::size_t topic, const std::function<std::string()>& message)>;

  explicit ScanTopics(Names names) : names_(std::move(names)) {}

  [[nodiscard]] std::vector<Topic> list() const;
  /// The rig must be calibrated. The transforms go out again only if they have changed.
  void send(const Result& result, std::uint64_t time_ns, const Send& send);
  /// A guard's verdict by itself.
  static void send_verdict(Guard verdict, const Send& send);

 private:
  void take_geometry(const Result& result, std::uint64_t time_ns, const Send& send);

  Names names_;
  SharedSetup setup_;
  Size size_;
  std::optional<LaserFan> fan_;
  std::optional<std::chrono::microseconds> last_time_;
};

}  // namespace rangeline::ros
