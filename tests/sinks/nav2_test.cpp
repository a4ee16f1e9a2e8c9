// Feeds the costmap clouds of simulated drives to a model of Nav2's obstacle layer, which is set up
// as docs/robots.md recommends.
#include <gtest/gtest.h>

#include <set>

#include "core/sim/scene_parts.hpp"
#include "core/sim/simulator.hpp"
#include "core/sinks/ros/costmap_clouds.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::testing {
namespace {

constexpr Size nav2_size{640, 360};

/// A model of Nav2's obstacle layer, which is a flat grid. An update first clears every cell along
/// each clearing ray, whatever the ray's height, and then marks the obstacles.
class ObstacleLayer {
 public:
  using Cell = std::pair<int, int>;
  static constexpr double cell_m = 0.05;

  void update(const Eigen::Isometry3d& world_from_robot, const std::vector<ros::CloudPoint>& marks,
              const std::vector<ros::CloudPoint>& clears) {
    const auto in_world = [&](const ros::CloudPoint& point) -> Eigen::Vector3d {
      return world_from_robot * point.position_m.cast<double>();
    };
    const Eigen::Vector3d sensor = world_from_robot.translation();
    for (const ros::CloudPoint& point : clears) {
      constexpr int steps = 200;
      for (int i = 0; i <= steps; ++i)
        marked.erase(cell_of(sensor + (in_world(point) - sensor) * i / steps));
    }
    for (const ros::CloudPoint& point : marks) marked.insert(cell_of(in_world(point)));
  }

  std::set<Cell> marked;

 private:
  static Cell cell_of(const Eigen::Vector3d& at_m) {
    return {static_cast<int>(std::floor(at_m.x() / cell_m)),
            static_cast<int>(std::floor(at_m.y() / cell_m))};
  }
};

/// Moves the robot through `poses`, one for each frame, and calls `use` with each pose and the
/// clouds that are seen from it.
template <typename Use>
void drive(sim::Scene scene, const std::vector<Eigen::Isometry3d>& poses, Use use) {
  scene.camera_motion = [&](double time_s) { return poses.at(std::lround(time_s * 30)); };
  sim::Simulator simulator(scene);
  Ranger ranger(scene.rig);
  for (int frame = 0; frame < std::ssize(poses); ++frame) {
    use(poses[frame],
        ros::costmap_clouds(ranger.measure(simulator.render(frame)), scene.rig, nav2_size));
  }
}

TEST(Nav2, AStairsEdgeStaysMarkedWhileTheRobotComesNearAndTurns) {
  std::vector<Eigen::Isometry3d> poses;
  for (int step = 0; step < 25; ++step) poses.push_back(sim::pose_at({-0.5 + 0.03 * step, 0, 0}));
  for (int step = 1; step < 12; ++step) poses.push_back(sim::pose_at({0.22, 0, 0}, 4 * step));
  ObstacleLayer obstacles;
  ObstacleLayer drops;
  std::set<ObstacleLayer::Cell> first_marks;
  drive(sim::make_scene("stairs", nav2_size), poses,
        [&](const Eigen::Isometry3d& pose, const ros::CostmapClouds& clouds) {
          obstacles.update(pose, clouds.obstacles, clouds.clearing);
          drops.update(pose, clouds.drops, {});
          if (first_marks.empty()) first_marks = drops.marked;
          // Until the robot turns, the drop is in view. Its edge then stays marked even in
          // `obstacles`, the layer that the clearing rays act on.
          if (pose.linear().isIdentity()) {
            EXPECT_TRUE(std::ranges::includes(obstacles.marked, first_marks))
                << pose.translation().x();
          }
        });
  // On the right (y < 0), the floor ends at the stairs 80 cm ahead, which is cell x = 16.
  for (int y = -8; y < 0; ++y)
    EXPECT_TRUE(drops.marked.contains({15, y}) || drops.marked.contains({16, y}) ||
                drops.marked.contains({17, y}))
        << y;
  for (const auto& [x, y] : drops.marked)
    EXPECT_TRUE(x >= 15 && y <= 2) << x << ", " << y << " is floor";
}

TEST(Nav2, AnObstacleThatHasGoneIsClearedAndLeavesNoDrop) {
  sim::Scene scene = sim::make_scene("floor", nav2_size);
  ObstacleLayer layer;
  const auto update = [&](const Eigen::Isometry3d& pose, const ros::CostmapClouds& clouds) {
    layer.update(pose, clouds.obstacles, clouds.clearing);
    EXPECT_TRUE(clouds.drops.empty());
    EXPECT_FALSE(clouds.blind);
  };
  drive(scene, {Eigen::Isometry3d::Identity()}, update);
  EXPECT_GT(layer.marked.size(), 4U);
  scene.bodies.resize(scene.bodies.size() - 3);  // Removes the three obstacles on the floor.
  drive(scene, {Eigen::Isometry3d::Identity()}, update);
  EXPECT_EQ(layer.marked.size(), 0U);
}

// `blind` means that too little of the stripe is seen to say that the way is free.
TEST(Nav2, ADeadLaserIsBlind) {
  sim::Scene scene = sim::make_scene("floor", nav2_size);
  scene.lasers[0].power = 0;
  drive(scene, {Eigen::Isometry3d::Identity()},
        [](const Eigen::Isometry3d&, const ros::CostmapClouds& clouds) {
          EXPECT_TRUE(clouds.blind);
          EXPECT_TRUE(clouds.clearing.empty());
        });
}

}  // namespace
}  // namespace rangeline::testing
