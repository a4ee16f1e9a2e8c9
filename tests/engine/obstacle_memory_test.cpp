// Tests the guard's memory on simulated drives.
#include "core/scan/obstacle_memory.hpp"

#include <gtest/gtest.h>

#include "core/engine/scan_assembler.hpp"
#include "core/rig/geometry.hpp"
#include "core/sim/scene_parts.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::testing {
namespace {

/// A robot whose sheet of light starts 20 cm above the floor and meets it 1.4 m ahead. Its guard is
/// 50 cm long. Each call of look() shows it the scene from one place, a tenth of a second later.
class GuardMemory : public ::testing::Test {
 protected:
  GuardMemory() {
    sim::mount_camera(scene, {.height_m = 0.4, .pitch_deg = 20});
    const Eigen::Isometry3d to_optical = robot_from_optical(*scene.rig.mounting).inverse();
    const Eigen::Vector3d normal =
        to_optical.linear() * Eigen::Vector3d(-0.2, 0, -1.4).normalized();
    scene.rig.laser_plane = LaserPlane{{normal.x(), normal.y(), normal.z()},
                                       normal.dot(to_optical * Eigen::Vector3d(0, 0, 0.2))};
    scene.rig.settings.guard_m = 0.5;
    scene.rig.settings.memory_s = 1;
    scene.lasers[0].power = 30;
    sim::add_box(scene, {0, 0, -0.1}, {12, 12, 0.1}, grey);
  }

  /// Adds a box whose near face is 1.1 m ahead of the start.
  void add_obstacle(double height_m, double aside_m = 0, double width_m = 0.15) {
    sim::add_box(scene, {1.15, aside_m, 0}, {0.1, width_m, height_m}, grey);
  }

  Scan scan_at(double x_m, double turn_deg = 0) {
    scene.camera_motion = sim::fixed(sim::pose_at({x_m, 0, 0}, turn_deg));
    Frame frame = sim::Simulator(scene).render(frame_number);
    frame.stamp.time = std::chrono::milliseconds(100 * frame_number++);
    if (has_poses) frame.stamp.pose = to_pose(odometry_error * sim::pose_at({x_m, 0, 0}, turn_deg));
    ranger.configure(scene.rig);
    return ranger.measure(frame);
  }
  Guard look(double x_m, double turn_deg = 0) { return scan_at(x_m, turn_deg).guard.value(); }

  /// Drives in steps of 5 cm, and returns where the verdict first is not `clear`, or else the end.
  double drive(double from_m, double to_m) {
    const int steps = static_cast<int>(std::lround(std::abs(to_m - from_m) / 0.05));
    for (int step = 0; step < steps; ++step) {
      const double x_m = std::lerp(from_m, to_m, static_cast<double>(step) / steps);
      if (look(x_m) != Guard::clear) return x_m;
    }
    return to_m;
  }

  /// Stays for this many frames, and returns how many of them say `stop`.
  int stops_while_standing(int frames, double x_m, double turn_deg = 0) {
    int stops = 0;
    for (int i = 0; i < frames; ++i) stops += look(x_m, turn_deg) == Guard::stop ? 1 : 0;
    return stops;
  }

  /// The first place on a drive from which the obstacle is within the guard's length.
  static constexpr double stopping_place_m = 0.62;

  sim::Texture grey = sim::plain({0.5F, 0.5F, 0.5F});
  sim::Scene scene = sim::empty_scene(sim::demo_rig({320, 180}));
  Ranger ranger;
  bool has_poses = true;
  Eigen::Isometry3d odometry_error = Eigen::Isometry3d::Identity();
  std::int64_t frame_number = 0;
};

TEST_F(GuardMemory, StopsForALowObstacleThatHasPassedUnderTheStripeAndStaysStopped) {
  add_obstacle(0.06);
  EXPECT_NEAR(drive(0.02, 1.02), stopping_place_m, 0.001);
  EXPECT_GT(scan_at(stopping_place_m).nearest()->range_m, 1.2) << "the stripe shows only floor";
  EXPECT_EQ(stops_while_standing(25, stopping_place_m), 25);
  EXPECT_EQ(look(0.9), Guard::stop);
}

TEST_F(GuardMemory, NeedsPosesAndAMemoryTime) {
  add_obstacle(0.06);
  has_poses = false;
  EXPECT_EQ(drive(0, 0.8), 0.8);
  has_poses = true;
  scene.rig.settings.memory_s = 0;
  EXPECT_EQ(drive(0, 0.8), 0.8);
}

TEST_F(GuardMemory, RemembersWhateverTheRangeAndTheCoordinates) {
  add_obstacle(0.06);
  scene.rig.settings.range_m = {0.1, 0.6};
  scene.rig.settings.height_m = {0.02, 1};
  scene.rig.settings.coordinates = Coordinates::fixed;
  EXPECT_NEAR(drive(0.02, 1.02), stopping_place_m, 0.001);
}

TEST_F(GuardMemory, DrivesOverTheFloorAndPastWhatIsBesideItsPath) {
  add_obstacle(0.06, 0.45);
  add_obstacle(0.5, -0.45);
  EXPECT_EQ(drive(0, 1.6), 1.6);
}

TEST_F(GuardMemory, KeepsAnObstacleWhileTheRobotPausesOnItsWayToIt) {
  add_obstacle(0.06);
  EXPECT_EQ(drive(0.02, 0.52), 0.52);
  EXPECT_EQ(stops_while_standing(20, 0.52), 0);
  EXPECT_EQ(look(stopping_place_m), Guard::stop);
}

TEST_F(GuardMemory, ForgetsAnObstacleThatHasBeenBehindForTheMemoryTime) {
  add_obstacle(0.06);
  const double x_m = drive(0.02, 1.02);
  const auto turn_away_and_back = [&](int frames) {
    look(x_m, 60);
    EXPECT_EQ(stops_while_standing(frames, x_m, 120), 0);
    look(x_m, 60);
    return look(x_m);
  };
  EXPECT_EQ(turn_away_and_back(3), Guard::stop);
  EXPECT_EQ(turn_away_and_back(12), Guard::clear);
}

TEST_F(GuardMemory, ForgetsAnObstacleWhenTheLightPassesThroughItsPlace) {
  scene.rig.settings.memory_s = 60;
  add_obstacle(0.06);
  const double x_m = drive(0.02, 1.02);
  const auto reverse_and_return = [&](int steps) {
    for (int step = 1; step <= steps; ++step) look(x_m - 0.04 * step);
    return drive(0.02, 0.82);
  };
  EXPECT_NEAR(reverse_and_return(16), stopping_place_m, 0.001);
  scene.bodies.pop_back();
  EXPECT_EQ(look(x_m), Guard::stop);
  EXPECT_EQ(reverse_and_return(18), 0.82);
}

TEST_F(GuardMemory, APersonWhoLeavesTheStripeOfAStandingRobotIsForgottenButNotABoxNearby) {
  for (const bool has_box : {false, true}) {
    ranger = Ranger();
    scene.bodies.resize(1);
    if (has_box) add_obstacle(0.06, 0.2, 0.1);
    add_obstacle(1, -0.05);
    const double x_m = drive(0.02, 1.02);
    EXPECT_EQ(stops_while_standing(10, x_m + 0.05), 10);
    scene.bodies.pop_back();
    EXPECT_EQ(stops_while_standing(9, x_m + 0.05), 9);
    stops_while_standing(4, x_m + 0.05);
    EXPECT_EQ(look(x_m + 0.05), has_box ? Guard::stop : Guard::clear);
  }
}

TEST_F(GuardMemory, APasserByLeavesNothingBehindForAStandingRobot) {
  for (int step = -8; step <= 8; ++step) {
    sim::add_cylinder(scene, {0.45, 0.05 * step, 0}, 0.08, 1, grey);
    const Guard verdict = look(0);
    EXPECT_TRUE(step != 0 || verdict == Guard::stop);
    scene.bodies.pop_back();
  }
  stops_while_standing(3, 0);
  EXPECT_EQ(look(0), Guard::clear);
}

TEST_F(GuardMemory, CreepingOverTheTopOfAnObstacleDoesNotForgetIt) {
  sim::add_box(scene, {1.105, 0, 0}, {0.01, 0.15, 0.06}, grey);
  EXPECT_EQ(drive(0.02, 0.12), 0.12);
  for (int step = 0; step < 50; ++step) look(0.1 + 0.001 * step);
  EXPECT_NEAR(drive(0.17, 1.02), stopping_place_m, 0.001);
}

TEST_F(GuardMemory, RemembersADropThatTheRobotHasTurnedAwayFrom) {
  // A trench 15 cm deep crosses the floor from 1.2 m to 2.5 m.
  scene.bodies.clear();
  sim::add_box(scene, {-1.8, 0, -0.15}, {6, 12, 0.15}, grey);
  sim::add_box(scene, {0, 0, -0.25}, {12, 12, 0.1}, grey);
  sim::add_box(scene, {4.5, 0, -0.15}, {4, 12, 0.15}, grey);
  scene.rig.settings.memory_s = 60;
  EXPECT_EQ(look(-0.3), Guard::clear);
  EXPECT_EQ(look(-0.1), Guard::stop);
  // From here, the stripe lies on the floor beyond the trench.
  frame_number += 10;
  EXPECT_EQ(look(1.15), Guard::stop);
  ranger = Ranger();
  EXPECT_EQ(look(1.15), Guard::clear);
}

TEST_F(GuardMemory, CarriesItsObstaclesOverAJumpOfThePoses) {
  add_obstacle(0.06);
  EXPECT_EQ(drive(0.02, 0.47), 0.47);
  odometry_error = sim::pose_at({-20, 7, 0}, 130);
  EXPECT_NEAR(drive(0.42, 1.02), stopping_place_m, 0.001);
}

TEST_F(GuardMemory, IsBlindWithoutAPoseAndForgetsNothingMeanwhile) {
  add_obstacle(0.06);
  const double x_m = drive(0.02, 1.02);
  has_poses = false;
  frame_number += 100;
  EXPECT_EQ(look(x_m), Guard::blind);
  has_poses = true;
  EXPECT_EQ(look(x_m), Guard::stop);
}

TEST_F(GuardMemory, KeepsItsObstaclesWhenTheRigChanges) {
  add_obstacle(0.06);
  const double x_m = drive(0.02, 1.02) + 0.05;
  EXPECT_EQ(look(x_m), Guard::stop);
  scene.rig.settings.height_m = {0.1, 1};
  EXPECT_EQ(look(x_m), Guard::clear) << "the obstacle is lower than that";
  scene.rig.settings.height_m = {0.03, 1};
  EXPECT_EQ(look(x_m), Guard::stop);
  scene.rig.settings.drop_m = 0.1;
  EXPECT_EQ(look(x_m), Guard::stop);
  scene.rig.motion.pose_offset_s = 0.3;
  odometry_error = sim::pose_at({-0.3, 0, 0}, 0);
  EXPECT_EQ(look(x_m), Guard::stop);
  scene.rig.laser_plane->distance_m += 0.0001;
  EXPECT_EQ(look(x_m), Guard::stop);
}

TEST_F(GuardMemory, StaysWithItsLaserWhenOthersAreRemovedOrItIsRenamed) {
  add_obstacle(0.06);
  const Scan floor = scan_at(stopping_place_m);
  const Scan box = scan_at(0);
  Rig rig = scene.rig;
  rig.lasers = {{"first", rig.laser_plane}, {"second", rig.laser_plane}};
  rig.laser_plane.reset();
  rig.lasers[0].plane->distance_m += 0.001;
  ScanAssembler assembler;
  const auto verdict_on = [&](std::vector<LaserOutcome> outcomes) {
    for (LaserOutcome& outcome : outcomes)
      outcome.scan.stamp.time = std::chrono::milliseconds(100 * frame_number);
    ++frame_number;
    return assembler.assemble(std::move(outcomes), {}, RigAndLasers(rig)).guard;
  };
  verdict_on({{floor}, {box}});
  rig.lasers.erase(rig.lasers.begin());
  EXPECT_EQ(verdict_on({{floor}}), Guard::stop);
  rig.lasers[0].name = "renamed";
  EXPECT_EQ(verdict_on({{floor}}), Guard::stop);
}

TEST_F(GuardMemory, IsNotClearIfTheOdometryMayHaveRestartedWhileThePosesWereInterrupted) {
  add_obstacle(0.06);
  for (const bool ranges_meanwhile : {true, false}) {
    ranger = Ranger();
    odometry_error.setIdentity();
    const double x_m = drive(0.02, 1.02) + 0.05;
    look(x_m);
    frame_number += 20;
    has_poses = false;
    if (ranges_meanwhile) look(x_m);
    has_poses = true;
    odometry_error = sim::pose_at({x_m, 0, 0}, 0).inverse();
    for (int frame = 0; frame < 15; ++frame) EXPECT_EQ(look(x_m), Guard::blind);
  }
}

TEST_F(GuardMemory, IsBlindBeforeAnObstacleThatOnlyContestedLinesShowed) {
  add_obstacle(0.06);
  const Scan start = scan_at(0);
  const Scan near = scan_at(stopping_place_m);
  constexpr std::size_t first_line = 145;
  constexpr int lines = 30;
  Rig rig = scene.rig;
  rig.lasers = {{"only", rig.laser_plane}};
  rig.laser_plane.reset();
  for (const bool is_box_first : {true, false}) {
    // Each of the box's lines may show the box or the floor. Its other lines show nothing.
    LaserOutcome outcome{start};
    for (Point& point : outcome.scan.points) {
      if (point.range_m < 1.2) point = {.status = Status::ambiguous};
    }
    for (std::size_t line = first_line; line < first_line + lines; ++line) {
      outcome.contested.emplace_back(line, (is_box_first ? start : near).points[line]);
      outcome.contested.emplace_back(line, (is_box_first ? near : start).points[line]);
    }
    ScanAssembler assembler;
    const Scan contested = assembler.assemble({outcome}, {}, RigAndLasers(rig));
    EXPECT_EQ(contested.parts[0].contested_lines, lines);
    EXPECT_EQ(contested.guard, Guard::clear);
    EXPECT_EQ(assembler.assemble({{near}}, {}, RigAndLasers(rig)).guard, Guard::blind);

    Rig without_memory = rig;
    without_memory.settings.guard_m = 1.2;
    without_memory.settings.memory_s = 0;
    EXPECT_EQ(assembler.assemble({outcome}, {}, RigAndLasers(without_memory)).guard, Guard::blind);
  }
}

TEST_F(GuardMemory, KnowsOnlyThePastWhenTimeRunsBackwards) {
  frame_number = 50;
  add_obstacle(0.06);
  const double x_m = drive(0.02, 1.02);
  frame_number -= 2;
  EXPECT_EQ(look(x_m), Guard::stop);
  frame_number = 0;
  EXPECT_EQ(look(x_m), Guard::clear);
}

TEST_F(GuardMemory, NeverRemembersStrayOrUnconfirmedPoints) {
  add_obstacle(0.06);
  const Scan box = scan_at(0);
  // Returns the count of cells after scans at these times that show the box on only some lines.
  const auto cells_after = [&](int lines, std::initializer_list<int> times_ms) {
    Scan scan = box;
    std::fill(scan.points.begin(), scan.points.begin() + 155, Point{});
    std::fill(scan.points.begin() + 155 + lines, scan.points.end(), Point{});
    ObstacleMemory memory;
    for (const int time_ms : times_ms) {
      scan.stamp.time = std::chrono::milliseconds(time_ms);
      memory.verdict_after(scan, scene.rig);
    }
    return memory.cell_count();
  };
  EXPECT_EQ(cells_after(2, {0, 33, 66}), 0);
  EXPECT_EQ(cells_after(6, {0}), 0);
  EXPECT_EQ(cells_after(6, {0, 0, 0}), 0) << "a frame does not confirm itself";
  EXPECT_GT(cells_after(6, {0, 33}), 0);
}

TEST_F(GuardMemory, IsBoundedAndKeepsTheNearest) {
  scene.rig.settings.memory_s = 600;
  add_obstacle(1, 0, 4);
  Scan wall = scan_at(0);
  ObstacleMemory memory;
  Guard verdict = Guard::clear;
  // The wall moves with the robot, and leaves a trail of cells.
  for (int step = 0; step < 350; ++step) {
    wall.stamp.time = std::chrono::milliseconds(33 * step);
    wall.stamp.pose = Pose{{0.02 * step, 0, 0}};
    verdict = memory.verdict_after(wall, scene.rig);
  }
  EXPECT_EQ(memory.cell_count(), ObstacleMemory::max_cells);
  EXPECT_EQ(verdict, Guard::stop);
}

}  // namespace
}  // namespace rangeline::testing
