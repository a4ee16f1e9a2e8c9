#include "core/sinks/ros/topics.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/rig/geometry.hpp"
#include "core/sinks/ros/costmap_clouds.hpp"

namespace rangeline::ros {
namespace {

/// The frame of reference of the poses, by the name that REP 105 gives to that of odometry.
constexpr std::string_view fixed_frame = "odom";

Topic laser_scan_topic(std::string name) {
  return {std::move(name), "sensor_msgs/msg/LaserScan",
          "64c191398013af96509d518dac71d5164f9382553fce5c1f8cca5be7924bd828",
          laser_scan_definition()};
}

Topic cloud_topic(std::string name) {
  return {std::move(name), "sensor_msgs/msg/PointCloud2",
          "9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5",
          point_cloud_definition()};
}

Topic transforms_topic(std::string name, bool latched) {
  return {std::move(name), "tf2_msgs/msg/TFMessage",
          "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
          transforms_definition(), latched};
}

/// Returns the time of a laser's frame, on the clock on which the scan's is `scan_time_ns`.
std::uint64_t laser_time_ns(const Stamp& laser, const Stamp& scan, std::uint64_t scan_time_ns) {
  const std::chrono::nanoseconds later = laser.time - scan.time;
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(scan_time_ns) + later.count());
}

void append_moved(std::vector<CloudPoint>& cloud, std::span<const CloudPoint> points,
                  const Eigen::Isometry3d& transform) {
  for (CloudPoint point : points) {
    point.position_m = (transform * point.position_m.cast<double>()).cast<float>();
    cloud.push_back(point);
  }
}

}  // namespace

struct ScanTopics::SplitResult {
  const Result& whole;
  std::uint64_t time_ns;
  std::vector<Result> lasers;

  [[nodiscard]] const Rig& rig() const { return whole.setup->rig; }
  [[nodiscard]] bool has_names() const { return !rig().lasers.empty(); }
  /// Returns the name of a laser's own topic or frame, such as "scan_left".
  [[nodiscard]] std::string own(const std::string& name, std::size_t laser) const {
    return name + "_" + rig().lasers.at(laser).name;
  }
  [[nodiscard]] bool is_faulty(std::size_t laser) const {
    return lasers[laser].scan.stamp.fault != FrameFault::none;
  }
  [[nodiscard]] std::uint64_t time_ns_of(std::size_t laser) const {
    return laser_time_ns(lasers[laser].scan.stamp, whole.scan.stamp, time_ns);
  }
  /// Returns the transform from where the rig was in a laser's frame to where it was at the scan's
  /// stamp, in the frame that a Pose describes. Lasers that take turns on a moving rig need it.
  [[nodiscard]] Eigen::Isometry3d motion_to_scan(std::size_t laser) const {
    const std::optional<Pose>& from = lasers[laser].scan.stamp.pose;
    const std::optional<Pose>& to = whole.scan.stamp.pose;
    return from && to && from != to ? to_isometry(*to).inverse() * to_isometry(*from)
                                    : Eigen::Isometry3d::Identity();
  }
};

ScanTopics::ScanTopics(Names names) : names_(std::move(names)) {
  add(laser_scan_topic(names_.topic("scan")));
  for (const char* name : {"points", "obstacles", "clearing", "drops"})
    add(cloud_topic(names_.topic(name)));
  add({names_.topic("camera_info"), "sensor_msgs/msg/CameraInfo",
       "b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275",
       camera_info_definition()});
  add({names_.topic("guard"), "std_msgs/msg/String",
       "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
       std::string(string_definition)});
  for (const std::string& name : transform_topics("tf_static")) add(transforms_topic(name, true));
}

std::size_t ScanTopics::add(Topic topic) {
  topics_.push_back(std::move(topic));
  return topics_.size() - 1;
}

void ScanTopics::add_topics_of_lasers(const Rig& rig) {
  for (const Laser& laser : rig.lasers) {
    if (has_topic(names_.topic("scan_" + laser.name))) continue;
    add(laser_scan_topic(names_.topic("scan_" + laser.name)));
    for (const char* cloud : {"obstacles_", "clearing_", "drops_"})
      add(cloud_topic(names_.topic(cloud + laser.name)));
  }
}

void ScanTopics::add_pose_topics() {
  if (has_topic("/tf")) return;
  for (const std::string& name : transform_topics("tf")) add(transforms_topic(name, false));
}

bool ScanTopics::has_topic(const std::string& name) const {
  return index_of(name) < topics_.size();
}

std::size_t ScanTopics::index_of(const std::string& name) const {
  return std::ranges::find(topics_, name, &Topic::name) - topics_.begin();
}

std::vector<std::string> ScanTopics::transform_topics(const std::string& name) const {
  if (names_.node_namespace.empty()) return {"/" + name};
  // A Nav2 that is launched in a namespace reads the transforms there, while tools such as RViz
  // read the global topic.
  return {"/" + name, names_.topic(name)};
}

void ScanTopics::send_verdict(Guard verdict, const Send& send) const {
  send(index_of(names_.topic("guard")), [&] { return string_message(name_of(verdict)); });
}

void ScanTopics::send(const Result& result, std::uint64_t time_ns, const Send& send) {
  const Rig& rig = result.setup->rig;
  if (result.scan.guard) send_verdict(*result.scan.guard, send);
  // Nothing else is sent for a faulty frame, since subscribers detect a failed sensor by its
  // silence.
  if (result.scan.stamp.fault != FrameFault::none) return;
  const SplitResult split{result, time_ns, splitter_.split(result)};
  if (result.setup != setup_ || result.shot.lit.size() != size_) update_geometry(split, send);

  send(index_of(names_.topic("camera_info")), [&] {
    return camera_info(time_ns, names_.frame("camera_optical_frame"),
                       effective_lens(rig, size_).value(), size_);
  });
  send_laser_scans(split, send);
  send_points(split, send);
  if (rig.mounting) send_costmap_clouds(split, send);
}

void ScanTopics::send_laser_scans(const SplitResult& split, const Send& send) {
  const std::chrono::microseconds time = split.whole.scan.stamp.time;
  const std::chrono::duration<float> since_last = time - last_time_.value_or(time);
  last_time_ = time;
  const auto send_scan = [&](std::size_t laser, const std::string& topic,
                             const std::string& frame) {
    if (split.is_faulty(laser)) return;
    send(index_of(names_.topic(topic)), [&] {
      return laser_scan(split.time_ns_of(laser), names_.frame(frame),
                        lidars_[laser].resample(split.lasers[laser].scan),
                        std::max(since_last.count(), 0.0F));
    });
  };
  send_scan(0, "scan", "laser");
  for (std::size_t i = 0; i < split.rig().lasers.size(); ++i)
    send_scan(i, split.own("scan", i), split.own("laser", i));
}

void ScanTopics::send_points(const SplitResult& split, const Send& send) const {
  send(index_of(names_.topic("points")), [&] {
    const Rig& rig = split.rig();
    const Eigen::Isometry3d posed_from_scan = posed_from_optical(rig) * optical_from_scan(rig);
    std::vector<CloudPoint> cloud;
    for (std::uint32_t i = 0; i < split.lasers.size(); ++i) {
      std::vector<CloudPoint> own;
      for (const Point& point : split.lasers[i].scan.points) {
        if (point.status == Status::ok)
          own.push_back({{point.x_m, point.y_m, point.z_m}, point.intensity, point.sigma_m, i});
      }
      append_moved(cloud, own,
                   posed_from_scan.inverse() * split.motion_to_scan(i) * posed_from_scan);
    }
    return point_cloud(split.time_ns,
                       moving_coordinates(rig) == Coordinates::robot
                           ? names_.base_frame
                           : names_.frame("camera_optical_frame"),
                       cloud, split.has_names());
  });
}

void ScanTopics::send_costmap_clouds(const SplitResult& split, const Send& send) const {
  std::vector<CostmapClouds> by_laser;
  for (std::size_t i = 0; i < split.lasers.size(); ++i) {
    by_laser.push_back(costmap_clouds(split.lasers[i].scan, split.lasers[i].setup->rig, size_));
    if (split.is_faulty(i)) by_laser.back() = {.blind = true};
  }
  const auto send_cloud = [&](const std::string& topic, std::uint64_t time_ns,
                              const std::vector<CloudPoint>& points) {
    send(index_of(names_.topic(topic)),
         [&] { return point_cloud(time_ns, names_.base_frame, points); });
  };
  for (const auto& [topic, cloud] : {std::pair{"obstacles", &CostmapClouds::obstacles},
                                     {"clearing", &CostmapClouds::clearing},
                                     {"drops", &CostmapClouds::drops}}) {
    bool is_any_silent = false;
    std::vector<CloudPoint> joined;
    for (std::size_t i = 0; i < by_laser.size(); ++i) {
      const std::vector<CloudPoint>& points = by_laser[i].*cloud;
      const bool is_silent = by_laser[i].blind && points.empty();
      is_any_silent = is_any_silent || is_silent;
      if (split.has_names() && !is_silent)
        send_cloud(split.own(topic, i), split.time_ns_of(i), points);
      // A costmap traces all of a topic's rays from one origin, so only one laser's may share it.
      if (i == 0 || cloud != &CostmapClouds::clearing)
        append_moved(joined, points, split.motion_to_scan(i));
    }
    // A laser that sees must not hide that another has failed.
    if (!is_any_silent) send_cloud(topic, split.time_ns, joined);
  }
}

void ScanTopics::send_poses(const Result& result, std::uint64_t time_ns, const Send& send) const {
  const Scan& scan = result.scan;
  if (scan.stamp.fault == FrameFault::missing) return;
  std::map<std::uint64_t, Pose> poses_by_time_ns;
  if (scan.stamp.pose) poses_by_time_ns.emplace(time_ns, *scan.stamp.pose);
  for (const ScanPart& part : scan.parts) {
    if (part.stamp.pose)
      poses_by_time_ns.emplace(laser_time_ns(part.stamp, scan.stamp, time_ns), *part.stamp.pose);
  }
  for (const auto& [pose_time_ns, pose] : poses_by_time_ns) {
    FrameTransform link{std::string(fixed_frame), names_.base_frame, to_isometry(pose)};
    // Without a mounting the pose is the optical frame's, and the root of the tree is the camera.
    if (!result.setup->rig.mounting) {
      link.child = names_.frame("camera_link");
      link.parent_from_child = link.parent_from_child * robot_from_optical({}).inverse();
    }
    const std::string message = transforms(pose_time_ns, {&link, 1});
    for (const std::string& topic : transform_topics("tf"))
      send(index_of(topic), [&] { return std::string(message); });
  }
}

void ScanTopics::update_geometry(const SplitResult& split, const Send& send) {
  setup_ = split.whole.setup;
  size_ = split.whole.shot.lit.size();
  lidars_.clear();
  for (const Result& laser : split.lasers) lidars_.emplace_back(laser.setup->rig, size_);

  const std::string camera = names_.frame("camera_link");
  const std::string optical = names_.frame("camera_optical_frame");
  const Eigen::Isometry3d camera_from_optical = robot_from_optical({});
  std::vector<FrameTransform> links;
  // Without a mounting, the transform from the robot's base is unknown and is left out.
  if (const auto& mounting = split.rig().mounting) {
    links.push_back(
        {names_.base_frame, camera, robot_from_optical(*mounting) * camera_from_optical.inverse()});
  }
  links.push_back({camera, optical, camera_from_optical});
  links.push_back({optical, names_.frame("laser"), lidars_.front().optical_from_laser()});
  for (std::size_t i = 0; i < split.rig().lasers.size(); ++i)
    links.push_back(
        {optical, names_.frame(split.own("laser", i)), lidars_[i].optical_from_laser()});

  const std::string previous = std::exchange(static_transforms_, transforms(0, links));
  if (static_transforms_ == previous) return;
  for (const std::string& topic : transform_topics("tf_static"))
    send(index_of(topic), [&] { return transforms(split.time_ns, links); });
}

}  // namespace rangeline::ros
