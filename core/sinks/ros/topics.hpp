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
  std::string_view type;       ///< Such as "sensor_msgs/msg/LaserScan".
  std::string_view type_hash;  ///< The type's RIHS01 hash (REP 2011), in hexadecimal.
  std::string definition;      ///< The type's definition in the ros2msg format, for a bag.
  bool latched = false;        ///< Whether a late subscriber gets the last message.
};

/// Turns each result into ROS 2 messages, for a bag and for live publishing alike. docs/robots.md
/// lists the topics.
class ScanTopics {
 public:
  /// Delivers one message. `topic` is an index into list(). Calling `message` serialises the
  /// message, so the callback can skip that work for a topic without subscribers.
  using Send = std::function<void(std::size_t topic, const std::function<std::string()>& message)>;

  explicit ScanTopics(Names names) : names_(std::move(names)) {}

  [[nodiscard]] std::vector<Topic> list() const;
  /// Sends all the messages for one result, whose rig must be calibrated. The static transforms are
  /// sent with the first result, and again only if they change.
  void send(const Result& result, std::uint64_t time_ns, const Send& send);
  /// Sends only a guard's verdict.
  static void send_verdict(Guard verdict, const Send& send);

 private:
  /// Adapts to a new set-up or frame size, and sends the static transforms if they have changed.
  void update_geometry(const Result& result, std::uint64_t time_ns, const Send& send);

  Names names_;
  SharedSetup setup_;
  Size size_;
  std::optional<VirtualLidar> lidar_;
  std::optional<std::chrono::microseconds> last_time_;
};

}  // namespace rangeline::ros
