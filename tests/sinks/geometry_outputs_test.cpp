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

TEST(Ply, KeepsTheColourOfABayerMosaic) {
  FrameLayout layout = FrameLayout::packed(PixelFormat::grey8, pinhole_size);
  layout.mosaic = Mosaic::gbrg;
  constexpr std::array<std::uint8_t, 4> tile{60, 90, 30, 60};
  std::vector<std::uint8_t> samples;
  for (int y = 0; y < pinhole_size.height; ++y) {
    for (int x = 0; x < pinhole_size.width; ++x) samples.push_back(tile.at(y % 2 * 2 + x % 2));
  }
  Result result = result_of({point_at(60, 2), point_at(61, 2)});
  result.scan.points[1].v_px += 1;
  result.shot.lit = Frame(layout, samples);
  const TempFolder folder;
  EXPECT_EQ(write_all({.files = {folder / "a.ply"}}, {result}), "");
  const std::string body = ply_body(content_of(folder / "a.ply"));
  EXPECT_EQ(body.substr(12, 3), std::string({30, 60, 90}));
  EXPECT_EQ(body.substr(vertex_bytes + 12), std::string({30, 60, 90}));
}

TEST(Ply, MovesEachScanByItsPoseAndLeavesOutThoseThatLackOne) {
  const TempFolder folder;
  Rig rig = pinhole_rig();
  rig.mounting = Mounting{.height_m = 0.2};
  std::vector<Result> results;
  for (int frame = 0; frame < 3; ++frame)
    results.push_back(result_of({point_at(50, 1)}, frame, rig));
  EXPECT_TRUE(mentions(write_all({.files = {folder / "heap.ply"}}, results), {"--step"}));
  results[0].scan.stamp.pose = Pose{};
  results[1].lacks_pose = true;
  // The robot stands at x = 5 and has turned left by a quarter.
  results[2].scan.stamp.pose = Pose{{5, 0, 0}, {0, 0, std::sqrt(0.5), std::sqrt(0.5)}};
  EXPECT_EQ(write_all({.files = {folder / "a.ply", folder / "a.csv"}}, results), "");
  const std::string file = content_of(folder / "a.ply");
  EXPECT_TRUE(mentions(file, {"x forward, y left, z up", "\nelement vertex 2\n"}));
  EXPECT_TRUE(ply_vertex(file, 0).isApprox(Eigen::Vector3f(1, 0, 0.3F)));
  EXPECT_TRUE(ply_vertex(file, 1).isApprox(Eigen::Vector3f(5, 1, 0.3F)));
  EXPECT_EQ(content_of(folder / "a.csv").find("\n1,"), std::string::npos);
}

TEST(Ply, GivesEachLaserItsOwnPoseColourAndNumber) {
  Rig rig = pinhole_rig();
  rig.lasers = {{"left", rig.laser_plane}, {"right", rig.laser_plane}};
  rig.laser_plane.reset();
  Result result = result_of({point_at(50, 1), point_at(50, 1)}, 0, rig);
  const auto line = result_of({Point{}}).scan.lines;
  result.scan.stamp.pose = Pose{};
  result.scan.parts = {{"left", 0, line, result.scan.stamp},
                       {"right", 1, line, {.pose = Pose{{2, 0, 0}}}}};
  const std::vector<std::uint8_t> grey(result.shot.lit.bytes().size(), 7);
  result.shot.turns = {{"left", result.shot.lit}, {"right", Frame(result.shot.lit.layout(), grey)}};
  const TempFolder folder;
  EXPECT_EQ(write_all({.files = {folder / "a.ply"}}, {result}), "");
  const std::string file = content_of(folder / "a.ply");
  EXPECT_TRUE(mentions(file, {"comment laser 1 is right\n", "property uchar laser\nend_header"}));
  EXPECT_EQ(ply_body(file).substr(12, 4), std::string({30, 60, 90, 0}));
  EXPECT_EQ(ply_body(file).substr(28), std::string({7, 7, 7, 1}));
  float x_m = 0;
  std::memcpy(&x_m, &ply_body(file).at(16), sizeof x_m);
  EXPECT_EQ(x_m, 2);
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
