#include <gtest/gtest.h>

#include "core/gauge/floor.hpp"
#include "core/rig/geometry.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sim/scene_parts.hpp"
#include "core/sim/scenes.hpp"
#include "core/sim/simulator.hpp"
#include "core/sinks/ros/costmap_clouds.hpp"
#include "core/sinks/ros/health.hpp"
#include "rangeline/ranger.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

constexpr Size floor_size{640, 360};

/// The first frame of a scene, and a copy of its rig that a test may change.
struct RenderedScene {
  explicit RenderedScene(const sim::Scene& scene)
      : rig(scene.rig), frame(sim::Simulator(scene).render(0)) {}
  explicit RenderedScene(std::string_view name)
      : RenderedScene(sim::make_scene(name, floor_size)) {}
  [[nodiscard]] Scan scan() const { return Ranger(rig).measure(frame); }

  /// Feeds this frame's scan to `watch` at 20 frames/s for `seconds`. Returns its warning that the
  /// floor does not fit the rig's mounting, or "" if there is none.
  [[nodiscard]] std::string warning_after(double seconds, FloorWatch watch = {}) const {
    Scan same = scan();
    for (; std::chrono::duration<double>(same.stamp.time).count() < seconds;
         same.stamp.time += std::chrono::milliseconds(50))
      watch.see(same, rig, floor_size);
    return watch.warning().value_or("");
  }

  Rig rig;
  Frame frame;
};

TEST(RobotCoordinates, RangeAndBearingRunAlongTheGroundFromTheRobotsOrigin) {
  RenderedScene view(sim::wall_scene(2, sim::demo_rig(floor_size)));
  const Point camera = view.scan().centre().value();
  view.rig.settings.set("coordinates", "robot");
  EXPECT_TRUE(fails_with([&] { return view.scan(); }, {"coordinates needs the camera's pose"}));
  for (const double yaw_deg : {0, 90, 170, -135}) {
    const double yaw_rad = yaw_deg * rad_per_deg;
    view.rig.mounting =
        Mounting{0.5 * std::cos(yaw_rad), 0.5 * std::sin(yaw_rad), 0.3, 0, 0, yaw_deg};
    const Point point = view.scan().centre().value();
    EXPECT_NEAR(point.range_m, camera.z_m + 0.5, 1e-4);
    EXPECT_NEAR(point.bearing_rad, yaw_rad, 2e-3);
    EXPECT_NEAR(point.y_m, (camera.z_m + 0.5) * std::sin(yaw_rad), 0.005);
    EXPECT_NEAR(point.z_m, 0.4, 1e-4);
    EXPECT_NEAR(point.sigma_m / camera.sigma_m, 1, 0.01);
    EXPECT_NEAR(PointLocator(view.rig, floor_size)(point).value().z(), camera.z_m, 1e-4);
  }
  view.rig.settings.set("range", "0:2.3");
  EXPECT_EQ(view.scan().points[320].status, Status::too_far);
}

TEST(Floor, IsFoundAmongObstaclesAtAnyPitchAndRoll) {
  for (const auto& [pitch_deg, roll_deg] : {std::pair(20.0, 0.0), {24.0, 3.0}, {17.0, -5.0}}) {
    sim::Scene scene = sim::make_scene("floor", floor_size);
    sim::mount_camera(scene, {.height_m = 0.4, .roll_deg = roll_deg, .pitch_deg = pitch_deg});
    // More of the stripe falls on this box than on the floor.
    sim::add_box(scene, {0.65, 0, 0}, {0.1, 0.5, 0.3}, sim::plain({0.6F, 0.6F, 0.6F}));
    const RenderedScene view(scene);
    const Mounting found =
        find_floor(view.scan(), view.rig, floor_size, {.height_m = 0.4}).value().mounting;
    EXPECT_NEAR(found.pitch_deg, pitch_deg, 0.1);
    EXPECT_NEAR(found.roll_deg, roll_deg, 0.1);
  }
}

TEST(Floor, AWrongMountingIsReportedAndARightOneIsNot) {
  RenderedScene view("floor");
  EXPECT_EQ(view.warning_after(3), "");
  for (const Mounting& typed :
       {Mounting{.pitch_deg = 18.5}, {.pitch_deg = 22}, {.roll_deg = 2, .pitch_deg = 20}}) {
    view.rig.mounting = typed;
    view.rig.mounting->height_m = 0.4;
    EXPECT_EQ(view.warning_after(0.8), "");
    EXPECT_TRUE(mentions(view.warning_after(1.5), {"fits a pitch of 20.0° and a roll of 0.0°"}));
  }
  EXPECT_EQ(RenderedScene("room").warning_after(3), "") << "a level laser never meets the floor";
  EXPECT_EQ(RenderedScene("stairs").warning_after(3), "");
}

/// Renders a bare surface that lies `level_m` above the ground that the rig's mounting expects. The
/// camera is 0.3 m above that ground. The laser is offset from the lens by `laser_below_m` along
/// the camera's y axis (down the picture), and its plane meets the ground on the optical axis.
RenderedScene surface_at(double level_m, double pitch_deg, double laser_below_m) {
  sim::Scene scene = sim::empty_scene(sim::demo_rig(floor_size));
  sim::mount_camera(scene, {.height_m = 0.3, .pitch_deg = pitch_deg});
  scene.rig.laser_plane =
      sim::converging_plane({0, laser_below_m}, 0.3 / std::sin(pitch_deg * rad_per_deg));
  scene.lasers[0] = {.power = 2, .width_m = 0.0015};
  sim::add_box(scene, {0, 0, level_m - 0.2}, {4, 4, 0.2}, sim::plain({0.4F, 0.4F, 0.4F}));
  RenderedScene view(scene);
  EXPECT_GT(std::ranges::count(view.scan().points, Status::ok, &Point::status), 500);
  return view;
}

// On a measuring bench, a flat part can cover the whole bed, which is the surface that parts lie
// on. The stripe then shifts as it would if the camera had tilted, but no warning must be given.
TEST(Floor, APartThatHidesTheBedOfABenchIsNoTilt) {
  for (const double level_m : {0.008, -0.008}) {
    SCOPED_TRACE(level_m);
    EXPECT_EQ(surface_at(level_m, 90, 0.1).warning_after(3), "");
    EXPECT_EQ(surface_at(level_m, 60, 0.1).warning_after(3), "") << "a steep camera";
    EXPECT_EQ(surface_at(level_m, 45, -0.3).warning_after(3), "") << "a steep laser";
    RenderedScene view = surface_at(level_m, 40, 0.1);
    EXPECT_NE(view.warning_after(3), "") << "a rig that looks ahead is a robot's";
    view.rig.measuring.tools = {parse_tool("a", "height:300px:340px")};
    EXPECT_EQ(view.warning_after(3), "") << "unless it has measuring tools";
  }
}

TEST(Floor, ARobotThatLooksSteeplyDownIsWarnedOfATiltButNotOfAnUnevenFloor) {
  const auto warning = [](double level_m, double pitch_deg, double pitch_error_deg) {
    RenderedScene view = surface_at(level_m, pitch_deg, 0.1);
    view.rig.settings.set("drop", "5cm");
    view.rig.mounting->pitch_deg += pitch_error_deg;
    return view.warning_after(3);
  };
  EXPECT_TRUE(mentions(warning(0, 60, 2), {"fits a pitch of 60.0°"}));
  EXPECT_TRUE(mentions(warning(0, 60, -2), {"fits a pitch of 60.0°"}));
  EXPECT_EQ(warning(-0.0025, 60, 0), "");
  EXPECT_EQ(warning(-0.008, 90, 0), "") << "below the lens, a height says nothing of the tilt";
}

TEST(Floor, StairsAreADropWhichACostmapMarksAndDoesNotClearBeyond) {
  RenderedScene view("stairs");
  EXPECT_EQ(std::ranges::count(view.scan().points, Status::drop, &Point::status), 0);
  view.rig.settings.set("drop", "5cm");
  view.rig.settings.set("range", "0:1.5");
  view.rig.settings.set("height", "2cm:1m");
  const Scan scan = view.scan();
  EXPECT_EQ(scan.points[100].status, Status::out_of_height);
  EXPECT_EQ(scan.points[500].status, Status::drop);
  EXPECT_FALSE(scan.nearest());

  const auto [obstacles, clearing, drops, blind] = ros::costmap_clouds(scan, view.rig, floor_size);
  EXPECT_GT(obstacles.size(), 250U);
  EXPECT_EQ(drops.size(), obstacles.size());
  EXPECT_GT(clearing.size(), 150U);
  for (const ros::CloudPoint& point : obstacles) ASSERT_LT(point.position_m.y(), 0.11);
  for (const ros::CloudPoint& point : clearing) ASSERT_NEAR(point.position_m.z(), 0, 0.02);
}

TEST(Floor, ClearsACostmapWhileObstaclesOnTheFloorMarkIt) {
  RenderedScene view("floor");
  for (const char* range : {"all", "0.85:2"}) {
    view.rig.settings.set("range", range);
    const auto [obstacles, clearing, drops, blind] =
        ros::costmap_clouds(view.scan(), view.rig, floor_size);
    EXPECT_GT(obstacles.size(), 100U) << "what is too near is an obstacle too";
    EXPECT_GT(clearing.size(), obstacles.size() + 300);
    for (const ros::CloudPoint& point : obstacles) ASSERT_LT(point.position_m.x(), 0.95);
  }
}

TEST(Diagnostics, ReportAnUnseenLaserAndALackOfFrames) {
  using namespace std::chrono_literals;
  const Clock::time_point start;
  ros::Health health("rangeline", start);
  // The laser is seen in the first five frames only. Diagnosis 0 is the camera's, and its first
  // value is the frame rate. Diagnosis 1 is the laser's.
  for (int frame = 0; frame <= 30; ++frame)
    health.observe(result_of(frame < 5 ? wall_points(1) : std::vector<Point>(101)),
                   start + frame * 50ms);
  const auto dark = health.diagnose({}, start + 1500ms);
  EXPECT_EQ(dark.at(0).level, ros::Diagnosis::Level::ok);
  EXPECT_EQ(dark.at(0).values.at(0).second, "20.0");
  EXPECT_EQ(dark.at(1).message, "laser not seen");
  EXPECT_EQ(health.diagnose({}, start + 3s).at(0).level, ros::Diagnosis::Level::error);
}

}  // namespace
}  // namespace rangeline::testing
