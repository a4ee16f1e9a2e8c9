#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/image/pixel_format.hpp"
#include "core/media/picture.hpp"
#include "core/scan/guard.hpp"
#include "core/sinks/ros/health.hpp"
#include "core/sinks/ros/node.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

using namespace std::chrono_literals;

std::uint64_t unix_now_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

ros::Topic live_picture_topic(const ros::Names& names) {
  return {names.topic("image_raw/compressed"), "sensor_msgs/msg/CompressedImage",
          "15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a"};
}

ros::Topic live_diagnostics_topic() {
  return {"/diagnostics", "diagnostic_msgs/msg/DiagnosticArray",
          "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"};
}

/// Publishes each result's topics from write(). A second thread publishes the pictures and the
/// diagnostics.
class LiveRosSink final : public Sink {
 public:
  LiveRosSink(const ros::Names& names, bool with_picture, const SourceInfo& source,
              HealthQuery query_health)
      : names_(names),
        is_live_(source.live),
        source_name_(source.name),
        query_health_(std::move(query_health)),
        topics_(names),
        picture_topic_(with_picture ? std::optional(topics_.add(live_picture_topic(names)))
                                    : std::nullopt),
        diagnostics_topic_(topics_.add(live_diagnostics_topic())),
        node_(names, topics_.list()) {
    // Allow time for discovery, or a short file would end before any subscriber found the node.
    if (!source.live) std::this_thread::sleep_for(1s);
    health_.emplace(names.qualified("rangeline"));
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void write(const Result& result) override {
    require_calibrated(result.setup->rig, "to ROS 2");
    add_topics_of_lasers(result.setup->rig);
    const std::chrono::nanoseconds captured = result.scan.stamp.unix_time;
    const std::uint64_t time_ns = captured > 0ns ? captured.count() : unix_now_ns();
    const std::scoped_lock lock(mutex_);
    topics_.send(result, time_ns, publisher());
    // Nor may a subscriber be left with `clear` when the guard is switched off.
    if (last_verdict_ && !result.scan.guard) topics_.send_verdict(Guard::blind, publisher());
    last_verdict_ = result.scan.guard ? std::optional(Clock::now()) : std::nullopt;
    health_->observe(result);
    if (!picture_topic_ || result.scan.stamp.fault == FrameFault::missing ||
        !node_.has_subscriber(*picture_topic_))
      return;
    picture_.emplace(result.shot.lit, time_ns);
    changed_.notify_one();
  }

  void finish() override {
    thread_ = {};
    constexpr std::chrono::milliseconds acknowledgement_timeout(500);
    node_.flush(acknowledgement_timeout);
  }

 private:
  /// The rig may get new lasers at any frame, from an edit or from a recording.
  void add_topics_of_lasers(const Rig& rig) {
    std::unique_lock lock(mutex_);
    const std::size_t known = topics_.list().size();
    topics_.add_topics_of_lasers(rig);
    if (topics_.list().size() == known) return;
    node_.add_topics(std::span(topics_.list()).subspan(known));
    lock.unlock();
    // Subscribers know the node by now, and need only a moment to match its new topics.
    constexpr std::chrono::milliseconds matching_time(250);
    if (!is_live_) std::this_thread::sleep_for(matching_time);
  }

  /// Returns a callback that builds and publishes a message only if some subscriber may get it.
  [[nodiscard]] ros::ScanTopics::Send publisher() const {
    return [this](std::size_t topic, const auto& message) {
      if (topics_.list()[topic].latched || node_.has_subscriber(topic))
        node_.publish(topic, message());
    };
  }

  /// The body of the second thread. Compressing pictures in write() would delay the scans, and a
  /// lost camera has to be reported although it causes no call of write().
  void run(const std::stop_token& stop) {
    std::vector<ros::Diagnosis> last_published;
    Clock::time_point next_due;
    for (bool last = false; !last;) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, 100ms, [&] { return picture_.has_value(); });
      last = stop.stop_requested();
      // A subscriber must not be left with `clear` when ranging pauses or ends.
      if (last_verdict_ && (last || Clock::now() - *last_verdict_ > guard_timeout))
        topics_.send_verdict(Guard::blind, publisher());
      const auto picture = std::exchange(picture_, std::nullopt);
      const std::vector<ros::Diagnosis> diagnoses =
          health_->diagnose(query_health_ ? query_health_() : SourceHealth{});
      lock.unlock();
      // Diagnostics go out once a second, and at once when the level of any status changes.
      if (Clock::now() >= next_due ||
          !std::ranges::equal(diagnoses, last_published, {}, &ros::Diagnosis::level,
                              &ros::Diagnosis::level)) {
        node_.publish(diagnostics_topic_, ros::diagnostics(unix_now_ns(), source_name_, diagnoses));
        last_published = diagnoses;
        next_due = Clock::now() + 1s;
      }
      if (picture) publish_picture(picture->first, picture->second);
    }
  }

  void publish_picture(const Frame& frame, std::uint64_t time_ns) const {
    constexpr int quality = 80;
    try {
      const std::string jpeg = frame.jpeg ? std::string(frame.jpeg->begin(), frame.jpeg->end())
                                          : encode_jpeg(frame, quality);
      // A camera's own JPEG may have one component, while encode_jpeg() always gives three.
      const bool is_grey_jpeg = frame.jpeg && is_grey(frame.layout().format);
      node_.publish(
          picture_topic_.value(),
          ros::compressed_image(time_ns, names_.frame("camera_optical_frame"), jpeg, is_grey_jpeg));
    } catch (const Error&) {
      // A picture that cannot be compressed is no reason to stop the scans.
    }
  }

  const ros::Names names_;
  const bool is_live_;
  const std::string source_name_;
  const HealthQuery query_health_;
  ros::ScanTopics topics_;
  const std::optional<std::size_t> picture_topic_;
  const std::size_t diagnostics_topic_;
  ros::Node node_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<ros::Health> health_;
  std::optional<Clock::time_point> last_verdict_;  ///< When the guard's last verdict was sent.
  /// The newest picture that has yet to be published, with its time in nanoseconds.
  std::optional<std::pair<Frame, std::uint64_t>> picture_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Sink> open_ros_sink(const ros::Names& names, bool with_picture,
                                    const SourceInfo& source, HealthQuery query_health) {
  return std::make_unique<LiveRosSink>(names, with_picture, source, std::move(query_health));
}

}  // namespace rangeline
