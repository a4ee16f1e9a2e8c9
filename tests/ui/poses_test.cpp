// Tests the trail of remembered points, and what else the window does with poses.

#include <cmath>
#include <numbers>

#include "app/model/status_line.hpp"
#include "core/sim/simulator.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

SharedSetup robot_setup(double memory_s) {
  Rig rig{.angular = AngularModel{}, .mounting = Mounting{.height_m = 0.3}};
  rig.settings.coordinates = Coordinates::robot;
  rig.settings.memory_s = memory_s;
  return std::make_shared<const Setup>(Setup{rig, {}});
}

Point point_on_robot(float x_m, float y_m, float z_m) {
  return {
      .status = Status::ok, .x_m = x_m, .y_m = y_m, .z_m = z_m, .range_m = std::hypot(x_m, y_m)};
}

/// The stamp of a robot that drives along the fixed frame's x axis at 0.6 m/s and 30 frames/s.
Stamp driving_stamp(std::int64_t frame) {
  return {.sequence = frame,
          .time = std::chrono::microseconds(frame * 1'000'000 / 30),
          .pose = Pose{.position_m = {0.02 * static_cast<double>(frame), 0, 0}}};
}

std::vector<Trail::Dot> obstacles_among(std::vector<Trail::Dot> dots) {
  std::erase_if(dots, [](const Trail::Dot& dot) { return dot.kind != Trail::Kind::obstacle; });
  return dots;
}

TEST(Trail, MovesAPointIntoThePresentFrameAndAgesIt) {
  const Rig rig = robot_setup(4)->rig;
  Trail trail;
  trail.add({driving_stamp(0), {point_on_robot(1, 0, 0.05F), point_on_robot(1, 1, 0)}}, rig, 0);
  // After a second the robot is 0.6 m on, and has turned a quarter to the left.
  Stamp now = driving_stamp(30);
  now.pose->quaternion = {0, 0, std::numbers::sqrt2 / 2, std::numbers::sqrt2 / 2};
  EXPECT_EQ(trail.seen_from(now, rig).size(), 2U);
  const auto obstacles = obstacles_among(trail.seen_from(now, rig));
  ASSERT_EQ(obstacles.size(), 1U);
  EXPECT_LT((obstacles[0].position_m - Eigen::Vector3f(0, -0.4F, 0.05F)).norm(), 1e-5);
  EXPECT_FLOAT_EQ(obstacles[0].age, 0.25);
  EXPECT_TRUE(trail.seen_from(driving_stamp(121), rig).empty());
  now.pose.reset();
  EXPECT_TRUE(trail.seen_from(now, rig).empty());
}

TEST(Trail, AFrameThatIsRangedAgainReplacesItsPoints) {
  const Rig rig = robot_setup(4)->rig;
  Trail trail;
  trail.add({driving_stamp(0), {point_on_robot(1, 0, 0.05F)}}, rig, 0);
  trail.add({driving_stamp(1), {point_on_robot(2, 0, 0.05F)}}, rig, 0);
  trail.add({driving_stamp(1), {Point{}}}, rig, 0);
  EXPECT_EQ(trail.size(), 1U);
}

TEST(Trail, StaysBoundedForAMinuteAt1080pAndKeepsAnObstacleOfOneFrame) {
  constexpr int frames = 1800;
  constexpr int columns = 1920;
  const SharedSetup setup = robot_setup(60);
  Scan scan;
  for (int column = 0; column < columns; ++column)
    scan.points.push_back(point_on_robot(1, static_cast<float>(column) / columns - 0.5F, 0));
  Readings readings;  // It is never advanced, as if the window drew none of these frames.
  std::size_t most = 0;
  for (int frame = 0; frame < frames; ++frame) {
    scan.stamp = driving_stamp(frame);
    scan.points[columns / 2].z_m = frame == 100 ? 0.03F : 0;
    readings.add({scan, setup, {columns, 1080}, frame + 1});
    most = std::max(most, readings.trail().size());
  }
  EXPECT_LE(most, Trail::most_points_per_grid + 1);
  const auto dots = readings.trail().seen_from(scan.stamp, setup->rig);
  EXPECT_GT(dots.size(), Trail::most_points_per_grid / 8);
  ASSERT_EQ(obstacles_among(dots).size(), 1U);
  EXPECT_NEAR(obstacles_among(dots)[0].position_m.x(), 1 - 0.02 * (frames - 1 - 100), 1e-4);
}

class Driving : public OpenSession {
 protected:
  /// The scene "floor-and-level", with its true poses except in the frame `without_pose`.
  void start_driving(const std::map<std::string, std::string>& settings = {},
                     std::int64_t without_pose = -1) {
    const auto simulator =
        std::make_shared<sim::Simulator>(sim::make_scene("floor-and-level", frame_size));
    Launch launch = launch_of("sim:floor-and-level");
    launch.pipeline.settings = settings;
    launch.pipeline.pose_of = [simulator, without_pose](const Stamp& stamp) {
      return stamp.sequence == without_pose ? std::nullopt
                                            : std::optional(simulator->pose(stamp.sequence));
    };
    start_still(launch);
  }

  [[nodiscard]] std::vector<Trail::Dot> dots() const {
    return session->trail().seen_from(session->reading().stamp, session->gauge().rig());
  }
};

TEST_F(Driving, RemembersTheLowObstacleThatHasPassedUnderTheStripeUntilASeek) {
  Launch launch = launch_of("sim:floor-and-level");
  launch.pipeline.settings = {{"coordinates", "robot"}};
  launch.pipeline.frames = {0, 90};
  start_still(launch);
  set_setting(*session, "smoothing", "2");
  ASSERT_TRUE(has_banner("Click to use the robot's true poses"));
  session->use_poses("sim");
  ASSERT_TRUE(shows_frame(89));
  EXPECT_FALSE(has_banner("Click to use"));
  EXPECT_EQ(session->laser_rig().settings.smoothing_lines, 2);

  // The robot has driven 0.8 m, so the obstacle is 0.35 m to 0.45 m ahead. No stripe is on it.
  const auto on_obstacle = [&] {
    return std::ranges::count_if(obstacles_among(dots()), [](const Trail::Dot& dot) {
      return std::abs(dot.position_m.x() - 0.4) < 0.06 && std::abs(dot.position_m.y()) < 0.13;
    });
  };
  EXPECT_GT(session->reading().nearest().value().range_m, 0.8);
  EXPECT_GT(on_obstacle(), 100);
  press_key(*session, "Left");
  ASSERT_TRUE(shows_frame(88));
  EXPECT_EQ(on_obstacle(), 0);
}

TEST_F(Driving, ASeekForwardsClearsTheTrailButAStepDoesNot) {
  start_driving();
  const auto has_old_dots = [&] {
    return std::ranges::any_of(dots(), [](const Trail::Dot& dot) { return dot.age > 0; });
  };
  session->player()->seek(40);
  ASSERT_TRUE(shows_frame(40));
  EXPECT_FALSE(has_old_dots());
  press_key(*session, "Right");
  ASSERT_TRUE(shows_frame(41));
  EXPECT_TRUE(has_old_dots());
}

TEST_F(Driving, AFrameWithoutAPoseIsShownAndCounted) {
  start_driving({}, 100);
  EXPECT_FALSE(has_banner("No pose"));
  session->player()->seek(100);
  ASSERT_TRUE(shows_frame(100));
  EXPECT_TRUE(has_banner("No pose"));
  const StatusLine status = status_line_of(*session, session->player()->pipeline().statistics());
  EXPECT_EQ(std::ranges::count(status.figures, "1 frame without a pose", &StatusItem::text), 1);
}

TEST_F(Driving, FixedCoordinatesLeaveTheViewFromAboveOnTheRobot) {
  start_driving({{"coordinates", "fixed"}}, 100);
  for (const std::int64_t frame : {99, 100}) {
    session->player()->seek(frame);
    ASSERT_TRUE(shows_frame(frame));
    const std::vector<MapPoint> map = top_view_of(session->reading(), session->gauge().rig());
    ASSERT_GT(map.size(), 200U);
    EXPECT_NEAR(map[map.size() / 2].ahead, 0.9, 0.02);  // That is where the sheet meets the floor.
  }
}

TEST_F(Driving, TheOdometryIsNotGivenToASourceThatWasOpenedLater) {
  start_driving();
  session->open({"sim:floor"});
  ASSERT_TRUE(shows([&](const Result&) { return !session->has_poses(); }));
  session->use_poses("off");
  ASSERT_TRUE(update_until([&] { return session->poses().has_value(); }));
  session->use_poses(std::nullopt);
  ASSERT_TRUE(shows([&](const Result&) { return !session->poses(); }));
  EXPECT_FALSE(session->has_poses());
}

TEST_F(Driving, ABadFileOfPosesIsReportedAndTheSourcePlaysOn) {
  start_still(launch_of("sim:drive"));
  session->use_poses(folder / "missing.csv");
  EXPECT_TRUE(has_notice(Severity::error, "missing.csv"));
  EXPECT_FALSE(session->poses());
  press_key(*session, "Right");
  EXPECT_TRUE(shows_frame(1));
}

TEST_F(Driving, TheClockOffsetAndTheMotionApplyToTheRunningSource) {
  const auto shows_x = [&](double x_m) {
    return shows([&](const Result& result) {
      const Stamp& stamp = result.scan.stamp;
      return stamp.pose && std::abs(stamp.pose->position_m[0] - x_m) < 1e-6;
    });
  };
  Launch launch = launch_of("sim:drive");
  launch.pipeline.frames = {0, 1};
  start_still(launch);
  session->use_poses(folder.write("poses.csv",
                                  "time_s,x_m,y_m,z_m,qx,qy,qz,qw\n0,0,0,0,0,0,0,1\n0.1,0.1,0,0,0,"
                                  "0,0,1\n0.2,0.2,0,0,0,0,0,1\n"));
  ASSERT_TRUE(shows_x(0));
  Rig rig = session->rig();
  rig.motion.pose_offset_s = 0.15;
  session->apply(rig);
  EXPECT_TRUE(shows_x(0.15));

  session->use_poses(std::nullopt);
  ASSERT_TRUE(shows([&](const Result&) { return !session->has_poses(); }));
  rig.motion.step_m = {0.01, 0, 0};
  session->apply(rig);
  EXPECT_TRUE(shows([&](const Result&) { return session->has_poses(); }));
}

}  // namespace
}  // namespace rangeline::ui
