#include "core/sinks/ros/odometry.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/text.hpp"
#include "core/poses/pose_table.hpp"
#include "core/poses/rig_motion.hpp"
#include "core/sinks/ros/cdr_reader.hpp"
#include "core/sinks/ros/participant.hpp"
#include "core/sinks/ros/raw_type.hpp"

namespace rangeline::ros {
namespace {

/// A publisher's clock may be ahead by this much, which allows for the delay of a frame's arrival.
constexpr double max_clock_lead_s = 1;

/// The part of a nav_msgs/Odometry message that comes before its covariance.
struct OdometryMessage {
  PoseRow row;
  std::string child_frame;
};

OdometryMessage parse_odometry(std::string_view bytes) {
  CdrReader cdr(bytes);
  OdometryMessage message;
  message.row.key = std::int64_t{cdr.number<std::int32_t>()} * 1'000'000;
  message.row.key += (std::int64_t{cdr.number<std::uint32_t>()} + 500) / 1000;
  cdr.text();  // The name of the fixed frame.
  message.child_frame = cdr.text();
  for (double& value : message.row.pose.position_m) value = cdr.number<double>();
  for (double& value : message.row.pose.quaternion) value = cdr.number<double>();
  message.row.pose = checked_pose(message.row.pose);
  return message;
}

class OdometrySubscription {
 public:
  OdometrySubscription(const std::string& topic, const Names& names, const Warn& warn)
      : topic_(topic.starts_with('/') ? topic : names.topic(topic)),
        base_frame_(names.base_frame),
        warn_(warn),
        table_({.name = topic_,
                .when_full = PoseTable::WhenFull::drop_oldest,
                .waits_briefly = true,
                .warn = warn}),
        participant_(Participant::shared(names)) {
    const std::unique_ptr<dds_listener_t, decltype(&dds_delete_listener)> listener(
        dds_create_listener(this), dds_delete_listener);
    dds_lset_data_available(listener.get(), [](dds_entity_t reader, void* self) {
      for (const std::string& message : take_raw_messages(reader))
        static_cast<OdometrySubscription*>(self)->receive(message);
    });
    reader_ = participant_->add_reader(
        {topic_, "nav_msgs/msg/Odometry",
         "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0"},
        listener.get());
  }
  OdometrySubscription(const OdometrySubscription&) = delete;
  OdometrySubscription& operator=(const OdometrySubscription&) = delete;
  ~OdometrySubscription() { participant_->remove({reader_}); }

  std::optional<Pose> pose_at(Stamp stamp) {
    // A frame from a file has no capture time. The file plays in real time, and rangeline stamps
    // the ROS messages that it publishes for it with the present time. So the pose is looked up at
    // the present time too.
    if (stamp.unix_time.count() == 0) {
      stamp.unix_time = std::chrono::duration_cast<std::chrono::microseconds>(
          std::chrono::system_clock::now().time_since_epoch());
    }
    // A publisher's clock never counts from the source's first frame. If it counts from its own
    // start, the time since that frame would sooner or later match poses that are long past.
    stamp.time = stamp.unix_time;
    PoseAnswer answer = table_.pose_at(stamp, {});
    if (const double lead_s = clock_lead_s(stamp); lead_s > max_clock_lead_s) {
      answer = {.why_not = fmt::format(
                    "The stamps of {} are {:.3f} s ahead of the frames' clock. Synchronise the "
                    "clocks, or add that time to --pose-offset.",
                    topic_, lead_s)};
    }
    explain_if_lasting(answer);
    return answer.pose;
  }

 private:
  /// Returns how far the newest message is ahead of the present on a live frame's clock. Such a
  /// frame would match a pose that is too old by that time.
  [[nodiscard]] double clock_lead_s(const Stamp& stamp) const {
    const std::optional<std::int64_t> newest_us = table_.newest_key();
    if (!stamp.live || !newest_us) return 0;
    const std::chrono::duration<double> age = std::chrono::steady_clock::now() - stamp.arrival;
    return seconds_of_key(*newest_us - stamp.unix_time.count()) - age.count();
  }

  /// Cyclone calls this from one of its threads, for one message at a time.
  void receive(const std::string& bytes) {
    // A stamp that is this much older than the last means that the publisher's clock has restarted.
    constexpr std::int64_t restart_us = 1'000'000;
    try {
      const OdometryMessage message = parse_odometry(bytes);
      check_child_frame(message.child_frame);
      if (newest_us_ && *newest_us_ - message.row.key > restart_us) {
        table_.clear();
        newest_us_.reset();
      }
      if (newest_us_ >= message.row.key) return;
      newest_us_ = message.row.key;
      table_.add({}, message.row);
    } catch (const Error& error) {
      if (is_power_of_ten(++bad_messages_))
        warn_(fmt::format("{}: skipped a message ({} so far): {}", topic_, bad_messages_,
                          error.what()));
    }
  }

  void check_child_frame(std::string_view frame) {
    if (frame.starts_with('/')) frame.remove_prefix(1);
    if (frame == base_frame_ || std::exchange(has_told_of_frame_, true)) return;
    warn_(fmt::format(
        "{} gives the pose of '{}', but the rig's mounting counts from '{}'. If the mounting is "
        "measured from the former, name it with --ros-base-frame.",
        topic_, abridged(frame), base_frame_));
  }

  /// The first frames often come before the first message, so a lack of poses is explained only
  /// once it has lasted for a second.
  void explain_if_lasting(const PoseAnswer& answer) {
    const auto now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(mutex_);
    if (answer.pose) {
      lacking_since_.reset();
      has_explained_ = false;
      return;
    }
    lacking_since_ = lacking_since_.value_or(now);
    if (now - *lacking_since_ < std::chrono::seconds(1) ||
        (has_explained_ && explained_silence_ == table_.is_empty()))
      return;
    has_explained_ = true;
    explained_silence_ = table_.is_empty();
    warn_(explained_silence_
              ? answer.why_not + " Check the topic's name, its type and ROS_DOMAIN_ID."
              : answer.why_not);
  }

  const std::string topic_;
  const std::string base_frame_;
  const Warn warn_;
  PoseTable table_;
  const std::shared_ptr<Participant> participant_;
  dds_entity_t reader_ = 0;

  // Only receive() uses these.
  std::optional<std::int64_t> newest_us_;
  std::int64_t bad_messages_ = 0;
  bool has_told_of_frame_ = false;

  std::mutex mutex_;  ///< Protects the members below.
  std::optional<std::chrono::steady_clock::time_point> lacking_since_;
  bool has_explained_ = false;
  /// Whether the last warning said that no message has come at all.
  bool explained_silence_ = false;
};

}  // namespace

std::string parse_topic_name(std::string_view text) {
  try {
    if (const std::string name = parse_namespace(text); !name.empty())
      return trim(text).starts_with('/') ? "/" + name : name;
  } catch (const Error&) {
    // A topic's name follows the rules of a namespace, but needs a message of its own.
  }
  throw Error(in_quotes(text) +
              " is not a valid ROS topic: use letters, digits, _ and /, as in /odom");
}

std::function<std::optional<Pose>(const Stamp&)> subscribe_to_odometry(const std::string& topic,
                                                                       const Names& names,
                                                                       const Warn& warn) {
  return [subscription = std::make_shared<OdometrySubscription>(topic, names, warn)](
             const Stamp& stamp) { return subscription->pose_at(stamp); };
}

}  // namespace rangeline::ros
