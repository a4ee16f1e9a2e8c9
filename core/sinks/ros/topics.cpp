#include "core/sinks/ros/topics.hpp"

#include "core/rig/geometry.hpp"
#include "core/sinks/ros/costmap_clouds.hpp"

namespace rangeline::ros {
namespace {

/// The topics in the order of ScanTopics::list().
enum TopicIndex : std::size_t {
  scan_topic,
  points_topic,
  camera_topic,
  transforms_topic,
  obstacles_topic,
  clearing_topic,
  drops_topic,
  guard_topic,
  namespaced_transforms_topic  ///< Exists only if there is a namespace.
};

std::vector<CloudPoint> cloud_of(const Scan& scan) {
  std::vector<CloudPoint> cloud;
  cloud.reserve(scan.points.size());
  for (const Point& point : scan.points) {
    if (point.status == Status::ok)
      cloud.push_back({{point.x_m, point.y_m, point.z_m}, point.intensity, point.sigma_m});
  }
  return cloud;
}

}  // namespace

std::vector<Topic> ScanTopics::list() const {
  const auto cloud = [&](std::string_view name) {
    return Topic{names_.topic(name), "sensor_msgs/msg/PointCloud2",
                 "9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5",
                 point_cloud_definition()};
  };
  const auto static_transforms = [](std::string name) {
    return Topic{std::move(name), "tf2_msgs/msg/TFMessage",
                 "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
                 transforms_definition(), true};
  };
  std::vector<Topic> topics{
      {names_.topic("scan"), "sensor_msgs/msg/LaserScan",
       "64c191398013af96509d518dac71d5164f9382553fce5c1f8cca5be7924bd828", laser_scan_definition()},
      cloud("points"),
      {names_.topic("camera_info"), "sensor_msgs/msg/CameraInfo",
       "b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275",
       camera_info_definition()},
      static_transforms("/tf_static"),
      cloud("obstacles"),
      cloud("clearing"),
      cloud("drops"),
      {names_.topic("guard"), "std_msgs/msg/String",
       "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
       std::string(string_definition)}};
  // A Nav2 that is launched in a namespace reads the transforms there, while tools such as RViz
  // read the global topic. So both are published.
  if (!names_.node_namespace.empty())
    topics.push_back(static_transforms(names_.topic("tf_static")));
  return topics;
}

void ScanTopics::send_verdict(Guard verdict, const Send& send) {
  send(guard_topic, [&] { return string_message(name_of(verdict)); });
}

void ScanTopics::send(const Result& result, std::uint64_t time_ns, const Send& send) {
  const Rig& rig = result.setup->rig;
  const Scan& scan = result.scan;
  if (scan.guard) send_verdict(*scan.guard, send);
  // Nothing else is sent for a faulty frame, since subscribers detect a failed sensor by its
  // silence.
  if (scan.stamp.fault != FrameFault::none) return;
  if (result.setup != setup_ || result.shot.lit.size() != size_)
    update_geometry(result, time_ns, send);
  const std::chrono::duration<float> since_last =
      scan.stamp.time - last_time_.value_or(scan.stamp.time);
  last_time_ = scan.stamp.time;

  const std::string optical = names_.frame("camera_optical_frame");
  send(camera_topic,
       [&] { return camera_info(time_ns, optical, effective_lens(rig, size_).value(), size_); });
  send(scan_topic, [&] {
    return laser_scan(time_ns, names_.frame("laser"), lidar_->resample(scan),
                      std::max(since_last.count(), 0.0F));
  });
  send(points_topic, [&] {
    return point_cloud(time_ns,
                       rig.settings.coordinates == Coordinates::robot ? names_.base_frame : optical,
                       cloud_of(scan));
  });
  if (!rig.mounting) return;
  const CostmapClouds clouds = costmap_clouds(scan, rig, size_);
  const auto send_cloud = [&](TopicIndex topic, const std::vector<CloudPoint>& points) {
    if (clouds.blind && points.empty()) return;
    send(topic, [&] { return point_cloud(time_ns, names_.base_frame, points); });
  };
  send_cloud(obstacles_topic, clouds.obstacles);
  send_cloud(clearing_topic, clouds.clearing);
  send_cloud(drops_topic, clouds.drops);
}

void ScanTopics::update_geometry(const Result& result, std::uint64_t time_ns, const Send& send) {
  const Rig& rig = result.setup->rig;
  const VirtualLidar lidar(rig, result.shot.lit.size());
  if (!lidar_ || rig.mounting != setup_->rig.mounting ||
      lidar.optical_from_laser().matrix() != lidar_->optical_from_laser().matrix()) {
    const std::string camera = names_.frame("camera_link");
    const std::string optical = names_.frame("camera_optical_frame");
    const std::string laser = names_.frame("laser");
    const Eigen::Isometry3d camera_from_optical = robot_from_optical({});
    const std::array<FrameTransform, 3> frame_transforms{
        {{names_.base_frame, camera,
          robot_from_optical(rig.mounting.value_or(Mounting{})) * camera_from_optical.inverse()},
         {camera, optical, camera_from_optical},
         {optical, laser, lidar.optical_from_laser()}}};
    const auto message = [&] {
      // Without a mounting, the transform from the robot's base is unknown and is left out.
      return transforms(time_ns, std::span(frame_transforms).subspan(rig.mounting ? 0 : 1));
    };
    send(transforms_topic, message);
    if (!names_.node_namespace.empty()) send(namespaced_transforms_topic, message);
  }
  lidar_ = lidar;
  setup_ = result.setup;
  size_ = result.shot.lit.size();
}

}  // namespace rangeline::ros
