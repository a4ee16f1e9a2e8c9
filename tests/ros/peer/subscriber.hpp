#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace rangeline::testing {

/// A subscriber and publisher for tests, on Fast DDS, which is ROS 2's default middleware. It
/// stores the raw bytes of every message that it receives.
class Peer {
 public:
  /// The quality of service: ROS's default, its best-effort one for sensors, or transient-local.
  enum class Profile { reliable, sensor_data, latched };
  enum class Reach { subnet, localhost };
  struct Message {
    std::string cdr;
    std::chrono::steady_clock::time_point arrival;
  };

  /// Throws unless the process runs within isolated.sh.
  explicit Peer(unsigned domain = 0, Reach reach = Reach::subnet);
  ~Peer();

  /// Takes the names that DDS uses, such as "rt/scan" and "sensor_msgs::msg::dds_::LaserScan_".
  void subscribe(const std::string& topic, const std::string& type, Profile profile);
  /// Sends a message that is in CDR already. It may be called for as long as the peer exists.
  using Publish = std::function<void(std::string cdr)>;
  Publish advertise(const std::string& topic, const std::string& type, Profile profile);
  [[nodiscard]] std::vector<Message> messages(const std::string& topic) const;
  [[nodiscard]] std::size_t count(const std::string& topic) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline const std::string laser_scan_type = "sensor_msgs::msg::dds_::LaserScan_";
inline const std::string point_cloud_type = "sensor_msgs::msg::dds_::PointCloud2_";

}  // namespace rangeline::testing
