#include <algorithm>

#include "core/sinks/ros/mcap_writer.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

/// Returns a result's time in the bag: its capture time since 1970 if that is known, and otherwise
/// its time since the first frame.
std::uint64_t bag_time_ns(const Stamp& stamp) {
  std::chrono::nanoseconds time = stamp.unix_time.count() != 0 ? stamp.unix_time : stamp.time;
  // A missing frame carries the time of the last frame that came, but its verdict was given later.
  if (stamp.fault == FrameFault::missing && stamp.age) time += *stamp.age;
  return std::max<std::int64_t>(0, time.count());
}

class McapSink : public Sink {
 public:
  McapSink(const std::filesystem::path& path, bool grows_in_place, const ros::Names& names)
      : name_(path), topics_(names), writer_(path, topics_.list(), grows_in_place) {}

  void write(const Result& result) override {
    require_calibrated(result.setup->rig, name_);
    const Stamp& stamp = result.scan.stamp;
    const std::uint64_t time_ns = bag_time_ns(stamp);
    topics_.add_topics_of_lasers(result.setup->rig);
    // A bag is played without the robot's odometry, so it holds the poses itself.
    if (stamp.pose) topics_.add_pose_topics();
    writer_.extend_topics(topics_.list());
    const auto to_bag = [&](std::size_t topic, const auto& message) {
      writer_.write(topic, time_ns, message());
    };
    if (stamp.pose) topics_.send_poses(result, time_ns, to_bag);
    topics_.send(result, time_ns, to_bag);
    // A crash or a full disk loses the open chunk, so chunks are kept short and small.
    constexpr std::chrono::milliseconds max_chunk_duration(250);
    constexpr std::uint64_t max_chunk_bytes = 1 << 20;
    if (!written_until_ || stamp.time - *written_until_ >= max_chunk_duration ||
        writer_.unwritten_bytes() > max_chunk_bytes) {
      writer_.close_chunk();
      written_until_ = stamp.time;
    }
  }

  [[nodiscard]] bool reader_is_behind() const override { return writer_.file().has_unread_bytes(); }

  void finish() override { writer_.finish(); }

 private:
  std::string name_;
  ros::ScanTopics topics_;
  McapWriter writer_;
  std::optional<std::chrono::microseconds> written_until_;
};

}  // namespace

std::unique_ptr<Sink> open_mcap_sink(const std::filesystem::path& path, bool grows_in_place,
                                     const ros::Names& names) {
  return std::make_unique<McapSink>(path, grows_in_place, names);
}

}  // namespace rangeline
