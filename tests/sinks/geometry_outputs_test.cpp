// Tests the outputs that transform a scan's geometry: the PLY point cloud and ROS's LaserScan.
#include <gtest/gtest.h>

#include <cstring>

#include "core/sinks/ros/laser_scan.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

constexpr std::size_t vertex_bytes = 15;  // Three floats and three bytes of colour.

std::string ply_body(const std::string& file) {
  return file.substr(file.find("end_header\n") + 11);
}

Eigen::Vector3f ply_vertex(const std::string& file, std::size_t index) {
  Eigen::Vector3f position;
  std::memcpy(position.data(), &ply_body(file).at(index * vertex_bytes), 3 * sizeof(float));
  return position;
}

TEST(Ply, HoldsOnlyOkPointsInTheSurfacesColour) {
  const TempFolder folder;
  Point floor = point_at(10, 1);
  floor.status = Status::out_of_height;
  EXPECT_EQ(
      write_all({.files = {folder / "a.ply"}}, {result_of({Point{}, point_at(60, 2), floor})}), "");
  const std::string file = content_of(folder / "a.ply");
  EXPECT_TRUE(mentions(file, {"\nelement vertex 1\n"}));
  EXPECT_EQ(ply_vertex(file, 0), Eigen::Vector3f(0.2F, -0.1F, 2));
  EXPECT_EQ(ply_body(file).substr(12), std::string({30, 60, 90}));
}

TEST(Ply, SweepFollowsFrameNumbersSoThatDroppedFramesLeaveGaps) {
  const TempFolder folder;
  const std::vector<Result> results{result_of({point_at(50, 1)}), result_of({point_at(50, 1)}, 3)};
  write_all({.files = {folder / "step.ply"}, .step = "0,2mm,0"}, results);
  EXPECT_TRUE(
      ply_vertex(content_of(folder / "step.ply"), 1).isApprox(Eigen::Vector3f(0, -0.094F, 1)));
  // By frame 3 the table has made a quarter turn anticlockwise, seen from above. So the point that
  // now faces the camera was on the left at frame 0.
  write_all({.files = {folder / "turn.ply"}, .turntable = "0,0,1.5:0,-1,0:30"}, results);
  EXPECT_TRUE(
      ply_vertex(content_of(folder / "turn.ply"), 1).isApprox(Eigen::Vector3f(-0.5F, -0.1F, 1.5F)));
  EXPECT_TRUE(mentions(write_all({.files = {folder / "heap.ply"}}, results), {"--step"}));
}

/// Writes a sweep of 20 live frames, 1/30 s apart, on a belt that moves 1 mm a frame, and returns
/// the position of the last frame's point. `delay_frames` says how late each frame comes, in
/// intervals.
float belt_travel_m(const std::function<double(int frame)>& delay_frames) {
  const TempFolder folder;
  std::vector<Result> results;
  for (int frame = 0; frame < 20; ++frame) {
    Stamp& stamp = results.emplace_back(result_of({point_at(50, 1)}, frame)).scan.stamp;
    stamp.time = std::chrono::microseconds(std::llround(33'333 * (frame + delay_frames(frame))));
    stamp.unix_time = std::chrono::seconds(1'700'000'000) + stamp.time;
  }
  write_all({.files = {folder / "a.ply"}, .step = "1mm,0,0"}, results);
  const std::string file = content_of(folder / "a.ply");
  return ply_vertex(file, ply_body(file).size() / vertex_bytes - 1).x();
}

TEST(Ply, AnOutageOfALiveSourceLeavesAGapButADelayDoesNot) {
  EXPECT_NEAR(belt_travel_m([](int frame) { return frame < 10 ? 0 : 60; }), 0.079, 1e-5);
  EXPECT_NEAR(belt_travel_m([](int frame) { return 0.3 * (frame % 2); }), 0.019, 1e-5);
  EXPECT_NEAR(
      belt_travel_m([](int frame) { return frame < 8 ? 0 : std::max(0.99 * (14 - frame), 0.0); }),
      0.019, 1e-5)
      << "delayed frames come in a burst, and none is missed";
}

TEST(MetricOutputs, NeedARigAndLeaveNoFileWithoutOne) {
  const TempFolder folder;
  for (const char* name : {"a.ply", "a.mcap"}) {
    EXPECT_TRUE(
        mentions(error_of([&] { LoggedOutputs({.files = {folder / name}}, {}, {}); }), {name}));
    EXPECT_TRUE(mentions(write_all({.files = {folder / name}}, {result_of({Point{}}, 0, {})}),
                         {name, "--rig"}));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

LaserScan laser_scan_of(std::vector<Point> points) {
  return VirtualLidar(pinhole_rig(), pinhole_size).resample(result_of(std::move(points)).scan);
}

double angle_of_ray(const LaserScan& scan, std::size_t ray) {
  return scan.angle_min_rad + static_cast<double>(ray) * scan.angle_step_rad;
}

/// Returns the range of the ray that points towards a column of the picture.
float range_towards(const LaserScan& scan, int column) {
  return scan.ranges_m.at(
      std::lround((std::atan((50 - column) / 100.0) - scan.angle_min_rad) / scan.angle_step_rad));
}

TEST(LaserScan, FrameLiesInTheSheetWithXAheadAndZUp) {
  const Eigen::Isometry3d pose = VirtualLidar(pinhole_rig(), pinhole_size).optical_from_laser();
  EXPECT_TRUE((pose * Eigen::Vector3d(2, 1, 0.5)).isApprox(Eigen::Vector3d(-1, -0.6, 2)));
}

TEST(LaserScan, WallHasNoHoles) {
  const LaserScan scan = laser_scan_of(wall_points(2));
  ASSERT_EQ(scan.ranges_m.size(), 101);
  EXPECT_NEAR(scan.angle_min_rad, -std::atan(0.5), 1e-6);
  EXPECT_NEAR(angle_of_ray(scan, 100), std::atan(0.5), 1e-5);
  for (std::size_t ray = 0; ray < scan.ranges_m.size(); ++ray) {
    EXPECT_NEAR(scan.ranges_m[ray] * std::cos(angle_of_ray(scan, ray)), 2, 0.005) << ray;
  }
}

TEST(LaserScan, DoesNotInterpolateAcrossAStepOrAGap) {
  for (int edge = 35; edge < 65; ++edge) {
    std::vector<Point> points = wall_points(2);
    for (int column = 0; column < edge; ++column) points[column] = point_at(column, 1);
    points[edge + 5] = Point{};
    const LaserScan scan = laser_scan_of(points);
    for (std::size_t ray = 0; ray < scan.ranges_m.size(); ++ray) {
      const double ahead_m = scan.ranges_m[ray] * std::cos(angle_of_ray(scan, ray));
      EXPECT_FALSE(ahead_m > 1.01 && ahead_m < 1.99) << edge;
    }
    EXPECT_TRUE(std::isnan(range_towards(scan, edge + 5))) << edge;
  }
}

TEST(LaserScan, DoesNotInterpolateAcrossAStepBetweenNoisyPoints) {
  for (int edge = 35; edge < 65; ++edge) {
    std::vector<Point> points = wall_points(2);
    for (int column = 0; column < edge; ++column) points[column] = point_at(column, 1.9F);
    for (Point& point : points) point.sigma_m = 0.1F;
    const LaserScan scan = laser_scan_of(points);
    for (std::size_t ray = 0; ray < scan.ranges_m.size(); ++ray) {
      EXPECT_FALSE(std::abs(scan.ranges_m[ray] * std::cos(angle_of_ray(scan, ray)) - 1.95) < 0.04)
          << edge;
    }
  }
}

TEST(LaserScan, FollowsRep117AndKeepsAThinPole) {
  std::vector<Point> points = wall_points(2);
  points[2] = point_at(2, 0.5F);
  points[40] = point_without_metres(40, Status::too_near);
  points[45] = point_without_metres(45, Status::too_far);
  points[55].status = Status::out_of_height;
  const LaserScan scan = laser_scan_of(points);
  EXPECT_NEAR(range_towards(scan, 2), 0.5 * std::hypot(1, 0.48), 1e-5);
  EXPECT_EQ(range_towards(scan, 40), -HUGE_VALF);
  EXPECT_EQ(range_towards(scan, 45), HUGE_VALF);
  EXPECT_TRUE(std::isnan(range_towards(scan, 55)));
}

TEST(LaserScan, PointerIsOneRayAtItsOwnAngle) {
  const LaserScan scan = laser_scan_of({point_at(40, 1)});
  EXPECT_NEAR(scan.angle_min_rad, std::atan(0.1), 1e-6);
  EXPECT_NEAR(scan.ranges_m.at(0), std::hypot(1, 0.1), 1e-6);
}

TEST(LaserScan, AngularModelPutsTheLaserOneBaselineAway) {
  const Rig rig{.angular = AngularModel{
                    .baseline_m = 0.03, .nearer_is = Direction::left, .fits = {{0.01, 0}}}};
  const Eigen::Isometry3d pose = VirtualLidar(rig, pinhole_size).optical_from_laser();
  EXPECT_TRUE((pose * Eigen::Vector3d(1, 0, 0)).isApprox(Eigen::Vector3d(-0.03, 0, 1)));
}

}  // namespace
}  // namespace rangeline::testing
