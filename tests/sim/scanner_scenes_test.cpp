#include "core/sim/scanner_scenes.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/angles.hpp"
#include "core/rig/geometry.hpp"
#include "core/sim/simulator.hpp"

namespace rangeline::sim {
namespace {

constexpr Size quarter_size{160, 120};

/// The true points of a stripe, in the frame of the simulator's poses.
std::vector<Eigen::Vector3d> posed_stripe(const Simulator& simulator, int frame,
                                          std::size_t laser) {
  const Eigen::Isometry3d fixed_from_optical =
      to_isometry(simulator.pose(frame)) * posed_from_optical(simulator.rig());
  std::vector<Eigen::Vector3d> points;
  for (const TruePoint& point : simulator.truth(frame, laser).points)
    points.push_back(fixed_from_optical * point.position_m);
  return points;
}

void expect_stripe_on_part(const Simulator& simulator, int frame, std::size_t laser) {
  std::vector<Eigen::Vector3d> points = posed_stripe(simulator, frame, laser);
  std::erase_if(points, [](const Eigen::Vector3d& point) {
    return point.z() < 1e-4 || point.head<2>().norm() > 0.09;
  });
  EXPECT_GT(points.size(), 30U) << "frame " << frame;
  for (const Eigen::Vector3d& point : points)
    ASSERT_NEAR(scanner_part_distance_m(point), 0, 1e-5) << "frame " << frame;
}

TEST(ScannerScenes, TrueStripesLieOnThePart) {
  const Simulator scanner(make_scene("scanner", quarter_size));
  for (const int frame : {0, 17, 75}) {
    expect_stripe_on_part(scanner, frame, 0);
    expect_stripe_on_part(scanner, frame, 1);
  }
  const Simulator arm(make_scene("arm", quarter_size));
  for (const int frame : {30, 95, 265}) expect_stripe_on_part(arm, frame, 0);
}

TEST(ScannerScenes, DistanceIsSignedAndEnclosesTheStatedVolume) {
  // The base spans x from -21 to 23 mm and y from -17 to 13 mm, and is 14 mm high.
  EXPECT_NEAR(scanner_part_distance_m({0.026, 0.017, 0.007}), 0.005, 1e-12);
  EXPECT_NEAR(scanner_part_distance_m({0.021, -0.01, 0.007}), -0.002, 1e-12);
  // The flat faces lie on whole millimetres, so cubes of 1 mm are wrong only at the curved ones.
  int inside_mm3 = 0;
  for (int z = 0; z < 46; ++z) {
    for (int y = -26; y < 14; ++y) {
      for (int x = -22; x < 24; ++x) {
        const Eigen::Vector3d centre_m((x + 0.5) / 1000, (y + 0.5) / 1000, (z + 0.5) / 1000);
        if (scanner_part_distance_m(centre_m) < 0) ++inside_mm3;
      }
    }
  }
  EXPECT_NEAR(inside_mm3, scanner_part_volume_m3() * 1e9, 60);
}

TEST(ScannerScenes, RigDescribesTheTrueTurntable) {
  for (const std::string_view name :
       {"turntable", "scanner", "turntable-board", "turntable-marks"}) {
    const Simulator simulator(make_scene(name, quarter_size));
    const Turntable table = simulator.rig().motion.turntable.value();
    const Eigen::Isometry3d table_from_start = to_isometry(simulator.pose(0));
    const Eigen::Vector3d axis(table.axis.data());
    EXPECT_LT((table_from_start * Eigen::Vector3d(table.point_m.data())).norm(), 1e-9) << name;
    EXPECT_NEAR((table_from_start.linear() * axis).z(), 1, 1e-9) << name;
    EXPECT_NEAR(table_from_start.translation().x(), 0, 1e-9) << name;
    EXPECT_LT(table_from_start.translation().y(), -0.2) << name;
    const Eigen::AngleAxisd turn(
        (to_isometry(simulator.pose(7)).inverse() * table_from_start).linear());
    EXPECT_TRUE(
        (turn.axis() * turn.angle() * deg_per_rad).isApprox(axis * 7 * table.step_deg, 1e-9))
        << name;
  }
}

TEST(ScannerScenes, SheetsCrossOnTheAxis) {
  const Rig rig = make_scene("scanner").rig;
  const Turntable table = rig.motion.turntable.value();
  for (const std::size_t laser : {0, 1}) {
    const Eigen::Vector3d sheet = sheet_of(rig.of_laser(laser));
    EXPECT_NEAR(sheet.dot(Eigen::Vector3d(table.point_m.data())), 1, 1e-9);
    EXPECT_NEAR(sheet.dot(Eigen::Vector3d(table.axis.data())), 0, 1e-9);
    EXPECT_EQ(sheet.x() < 0, rig.lasers[laser].name == "left");
  }
}

TEST(ScannerScenes, HeldTableStandsStillForEachCycleAndStartsAtItsAngle) {
  Scene scene = make_scene("scanner", quarter_size);
  const Simulator plain(scene);
  start_table_at(scene, 30);
  hold_each_step(scene, 3);
  const Simulator held(scene);
  EXPECT_EQ(held.rig().motion.turntable.value().step_deg, 1);
  for (int frame = 0; frame < 360; ++frame) {
    ASSERT_TRUE(
        to_isometry(held.pose(frame)).isApprox(to_isometry(plain.pose(10 + frame / 3)), 1e-9))
        << frame;
  }
  expect_stripe_on_part(held, 41, 1);
}

TEST(ScannerScenes, LeaningBoardRestsOnTheTableAndFacesTheCamera) {
  const Scene scene = turntable_board_scene(turntable_board, 60, quarter_size);
  const Body& board = scene.bodies.back();
  const Eigen::Isometry3d table_from_board = scene.world_from_table(0).inverse() * board.pose(0);
  const Eigen::Vector3d lower_edge(0, board.size_m.y() / 2, -board.size_m.z() / 2);
  EXPECT_NEAR((table_from_board * lower_edge).z(), 0, 1e-4);
  EXPECT_TRUE(table_from_board.linear().col(2).isApprox(Eigen::Vector3d(0, std::sqrt(0.75), -0.5)));
}

}  // namespace
}  // namespace rangeline::sim
