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

std::vector<ros::Topic> with_live_topics(std::vector<ros::Topic> topics, const ros::Names& names,
                                         bool with_picture) {
  if (with_picture)
    topics.push_back({names.topic("image_raw/compressed"), "sensor_msgs/msg/CompressedImage",
                      "15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a"});
  topics.push_back({"/diagnostics", "diagnostic_msgs/msg/DiagnosticArray",
                    "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"});
  return topics;
}

class LiveRosSink final : public Sink {
 public:
  LiveRosSink(const ros::Names& names, bool with_picture, const SourceInfo& source,
              AskHealth ask_health)
      : names_(names),
        with_picture_(with_picture),
        source_name_(source.name),
        ask_health_(std::move(ask_health)),
        scan_topics_(names),
        topics_(with_live_topics(scan_topics_.list(), names, with_picture)),
        node_(names, topics_) {
    // A short file would be over before any subscriber had heard of the node.
    if (!source.live) std::this_thread::sleep_for(1s);
    health_.emplace(names.in_space("rangeline"));
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void write(const Result& result) override {
    require_calibrated(result.setup->rig, "to ROS 2");
    const std::chrono::nanoseconds captured = result.scan.stamp.unix_time;
    const std::uint64_t time_ns = captured > 0ns ? captured.count() : unix_now_ns();
    const std::scoped_lock lock(mutex_);
    scan_topics_.send(result, time_ns, publisher());
    last_verdict_ = result.scan.guard ? std::optional(Clock::now()) : std::nullopt;
    health_->see(result);
    if (!with_picture_ || result.scan.stamp.fault == FrameFault::missing ||
        !node_.has_subscriber(picture_topic()))
      return;
    picture_.emplace(result.shot.lit, time_ns);
    changed_.notify_one();
  }

  void finish() override {
    thread_ = {};
    node_.flush(500ms);
  }

 private:
  [[nodiscard]] std::size_t picture_topic() const { return topics_.size() - 2; }

  [[nodiscard]] ros::ScanTopics::Send publisher() const {
    return [this](std::size_t topic, const auto& message) {
      if (topics_[topic].latched || node_.has_subscriber(topic)) node_.publish(topic, message());
    };
  }

  /// Pictures take long to compress, and a lost camera brings no result to speak of it with.
  void run(const std::stop_token& stop) {
    std::vector<ros::Diagnosis> told;
    Clock::time_point due;
    for (bool last = false; !last;) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, 100ms, [&] { return picture_.has_value(); });
      last = stop.stop_requested();
      // A subscriber must not be left with `clear` when ranging pauses or ends.
      if (last_verdict_ && (last || Clock::now() - *last_verdict_ > guard_timeout))
        ros::ScanTopics::send_verdict(Guard::blind, publisher());
      const auto picture = std::exchange(picture_, std::nullopt);
      const std::vector<ros::Diagnosis> diagnoses =
          health_->diagnose(ask_health_ ? ask_health_() : SourceHealth{});
      lock.unlock();
      if (Clock::now() >= due || !std::ranges::equal(diagnoses, told, {}, &ros::Diagnosis::level,
                                                     &ros::Diagnosis::level)) {
        node_.publish(topics_.size() - 1, ros::diagnostics(unix_now_ns(), source_name_, diagnoses));
        told = diagnoses;
        due = Clock::now() + 1s;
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
          picture_topic(),
          ros::compressed_image(time_ns, names_.frame("camera_optical_frame"), jpeg, is_grey_jpeg));
    } catch (const Error&) {
      // A picture that cannot be compressed is no reason to stop the scans.
    }
  }

  const ros::Names names_;
  const bool with_picture_;
  const std::string source_name_;
  const AskHealth ask_health_;
  ros::ScanTopics scan_topics_;
  const std::vector<ros::Topic> topics_;
  const ros::Node node_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<ros::Health> health_;
  std::optional<Clock::time_point> last_verdict_;  ///< When it was sent, if there is a guard.
  std::optional<std::pair<Frame, std::uint64_t>> picture_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Sink> open_ros_sink(const ros::Names& names, bool with_picture,
                                    const SourceInfo& source, AskHealth ask_health) {
  return std::make_unique<LiveRosSink>(names, with_picture, source, std::move(ask_health));
}

}  // namespace rangeline
