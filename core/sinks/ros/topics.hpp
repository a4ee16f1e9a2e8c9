#pragma once

#include <functional>
#include <string>

#include "core/interfaces/sink.hpp"
#include "core/rig/laser_splitter.hpp"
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
/// lists the topics. Each of a rig's named lasers adds topics of its own, such as /scan_left.
class ScanTopics {
 public:
  /// Delivers one message. `topic` is an index into list(). Calling `message` serialises the
  /// message, so the callback can skip that work for a topic without subscribers.
  using Send = std::function<void(std::size_t topic, const std::function<std::string()>& message)>;

  explicit ScanTopics(Names names);

  /// The topics so far. The list only grows, so an index stays valid if the rig changes.
  [[nodiscard]] const std::vector<Topic>& list() const { return topics_; }
  /// Appends a topic that the caller sends itself, and returns its index.
  std::size_t add(Topic topic);
  /// Appends the topics of those of the rig's lasers that have none yet.
  void add_topics_of_lasers(const Rig& rig);
  /// Appends /tf, unless it is there already.
  void add_pose_topics();

  /// Sends all the messages for one result, whose rig must be calibrated and must have been given
  /// to add_topics_of_lasers(). `time_ns` is the time of the scan's own stamp. The static
  /// transforms are sent with the first result, and again only if they change.
  void send(const Result& result, std::uint64_t time_ns, const Send& send);
  /// Sends the poses of a result's frames on /tf, after add_pose_topics().
  void send_poses(const Result& result, std::uint64_t time_ns, const Send& send) const;
  /// Sends only a guard's verdict.
  void send_verdict(Guard verdict, const Send& send) const;

 private:
  /// A result, and what the messages need of each of its lasers.
  struct SplitResult;

  [[nodiscard]] bool has_topic(const std::string& name) const;
  [[nodiscard]] std::size_t index_of(const std::string& name) const;
  /// Returns the global topic of this name, followed by the one in the namespace if there is one.
  [[nodiscard]] std::vector<std::string> transform_topics(const std::string& name) const;

  /// Adapts to a new set-up or frame size, and sends the static transforms if they have changed.
  void update_geometry(const SplitResult& split, const Send& send);
  void send_laser_scans(const SplitResult& split, const Send& send);
  void send_points(const SplitResult& split, const Send& send) const;
  void send_costmap_clouds(const SplitResult& split, const Send& send) const;

  Names names_;
  std::vector<Topic> topics_;
  LaserSplitter splitter_;
  SharedSetup setup_;
  Size size_;
  std::vector<VirtualLidar> lidars_;  ///< One for each laser of `setup_`.
  std::string static_transforms_;     ///< The last message on /tf_static, with a time of 0.
  std::optional<std::chrono::microseconds> last_time_;
};

}  // namespace rangeline::ros
