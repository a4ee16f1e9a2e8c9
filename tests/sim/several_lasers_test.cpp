#include <gtest/gtest.h>

#include <algorithm>

#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::sim {
namespace {

constexpr int red_channel = 0;
constexpr int green_channel = 1;
/// The rows at which the stripes of two_on_a_wall() lie: 10 cm at 1 m are 20 px.
constexpr int upper_row = 40;
constexpr int lower_row = 80;

/// A dark wall at 1 m, with a red laser above the lens and a green one below it.
Scene two_on_a_wall() {
  Rig rig = demo_rig({161, 121});
  rig.lens = Lens{.fx_px = 200, .fy_px = 200, .cx_px = 80, .cy_px = 60};
  Scene scene =
      wall_scene(1, with_lasers(rig, {laser_at("upper", {0, -0.1}),
                                      laser_at("lower", {0, 0.1}, parallel_sheet, "green")}));
  scene.bodies[0].texture = [](float, float) { return Rgb::Constant(0.6F); };
  scene.lighting.level = 0;
  scene.sensor.noise = 0;
  scale_power(scene, 0.15);
  return scene;
}

Frame rgb_frame(Simulator& simulator, const FrameConditions& conditions = {}) {
  return simulator.render(0, FrameLayout::packed(PixelFormat::rgb, *simulator.rig().image_size), {},
                          conditions);
}

int level_at(const Frame& frame, int x, int y, int channel) {
  return frame.bytes()[y * frame.layout().planes[0].stride_bytes + 3 * x + channel];
}

TEST(SeveralLasers, EachHasItsOwnPlaneColourAndPower) {
  Scene scene = two_on_a_wall();
  scene.lasers[0].speckle = scene.lasers[1].speckle = 0;
  scene.lasers[1].power /= 4;
  Simulator simulator(scene);
  EXPECT_NEAR(simulator.truth(0, 0).crossing_of({80, 0, 80, 120})->pixel.y(), upper_row, 1e-3);
  EXPECT_NEAR(simulator.truth(0, 1).crossing_of({80, 0, 80, 120})->pixel.y(), lower_row, 1e-3);
  const Frame frame = rgb_frame(simulator);
  const int red = level_at(frame, 80, upper_row, red_channel);
  const int green = level_at(frame, 80, lower_row, green_channel);
  EXPECT_GT(red, 3 * level_at(frame, 80, upper_row, green_channel));
  EXPECT_GT(green, 3 * level_at(frame, 80, lower_row, red_channel));
  // A quarter of the light gives a little over half the value after gamma.
  EXPECT_NEAR(green, 0.51 * red, 4);
  EXPECT_THROW(std::ignore = simulator.truth(0, 2), Error);
}

TEST(SeveralLasers, ABodyShadowsOnlyTheLaserWhoseSheetItCuts) {
  Scene scene = two_on_a_wall();
  add_block(scene, {0, 0.1, 0.1}, {0.01, 0.02, 0.01});
  Simulator simulator(scene);
  const Frame frame = rgb_frame(simulator);
  EXPECT_GT(level_at(frame, 80, upper_row, red_channel), 100);
  EXPECT_EQ(level_at(frame, 80, lower_row, green_channel), 0);
  EXPECT_GT(level_at(frame, 110, lower_row, green_channel), 100);
  EXPECT_TRUE(simulator.truth(0, 0).crossing_of({80, 0, 80, 120}));
  EXPECT_FALSE(simulator.truth(0, 1).crossing_of({80, 0, 80, 120}));
}

TEST(SeveralLasers, TwoInOnePlaneHaveDifferentSpeckle) {
  Scene scene = two_on_a_wall();
  use_lasers(scene, {laser_at("a", {0, -0.1}), laser_at("b", {0, -0.1})});
  const auto is_alike = [](Simulator simulator) {
    return std::ranges::equal(rgb_frame(simulator, {.lasers_on = 0b01}).bytes(),
                              rgb_frame(simulator, {.lasers_on = 0b10}).bytes());
  };
  EXPECT_FALSE(is_alike(Simulator(scene)));
  scene.lasers[0].speckle = scene.lasers[1].speckle = 0;
  EXPECT_TRUE(is_alike(Simulator(scene)));
}

TEST(SeveralLasers, ARollingShutterShowsTheEarlierLasersInTheFirstRows) {
  Scene scene = two_on_a_wall();
  scene.sensor.rows_before_switch = 0.5;
  Simulator simulator(scene);
  const auto stripes = [&](const FrameConditions& conditions) {
    const Frame frame = rgb_frame(simulator, conditions);
    return std::string(level_at(frame, 80, upper_row, red_channel) > 0 ? "U" : "-") +
           (level_at(frame, 80, lower_row, green_channel) > 0 ? "L" : "-");
  };
  EXPECT_EQ(stripes({}), "UL");
  EXPECT_EQ(stripes({.lasers_on = no_lasers}), "--");
  EXPECT_EQ(stripes({.lasers_on = 0b01}), "U-");
  EXPECT_EQ(stripes({.lasers_on = 0b10}), "-L");
  EXPECT_EQ(stripes({.lasers_on = 0b10, .lasers_on_before = 0b01}), "UL");
  EXPECT_EQ(stripes({.lasers_on = 0b01, .lasers_on_before = 0b10}), "--");
}

TEST(SeveralLasers, AnySceneTakesFour) {
  const std::vector<Laser> four{laser_at("upper", {0, -0.05}), laser_at("lower", {0, 0.05}),
                                laser_at("left", {-0.05, 0}, parallel_sheet, "green"),
                                laser_at("right", {0.05, 0}, parallel_sheet, "blue")};
  for (const auto& [name, summary] : scene_names()) {
    const Scene scene = make_scene(name, {160, 90}, 1, four);
    EXPECT_NO_THROW(check_rig(scene.rig)) << name;
    EXPECT_TRUE(scene.rig.lasers == four) << name;
    EXPECT_EQ(scene.lasers[3].hue_deg, 240) << name;
    EXPECT_EQ(scene.lasers[3].power, make_scene(name).lasers[0].power) << name;
  }
}

TEST(SeveralLasers, EachCrossesTenGoodBoardPoses) {
  const Board board;
  for (const std::string_view name : {"two-lasers", "two-colours", "crossed"}) {
    const Rig rig = make_scene(name, {320, 180}).rig;
    for (std::size_t laser = 0; laser < rig.lasers.size(); ++laser) {
      const auto is_crossed = [&](const Eigen::Isometry3d& pose) {
        const Truth truth = Simulator(board_scene(board, pose, rig)).truth(0, laser);
        return std::ranges::any_of(truth.points, [&](const TruePoint& point) {
          const Eigen::Vector3d at = pose.inverse() * point.position_m / board.square_m;
          return std::abs(at.z()) < 0.01 && at.x() > 0 && at.x() < 8 && at.y() > 0 && at.y() < 5;
        });
      };
      EXPECT_GE(std::ranges::count_if(good_board_poses(board, rig), is_crossed), 10) << name;
    }
  }
}

TEST(SeveralLasers, OnlyTheFloorStripeMeetsTheLowObstacleAndOnlyInPassing) {
  const Simulator simulator(make_scene("floor-and-level", {320, 180}));
  const auto meets_obstacle = [&](int frame, std::size_t laser) {
    const Eigen::Isometry3d world_from_optical =
        to_isometry(simulator.pose(frame)) * posed_from_optical(simulator.rig());
    const Eigen::AlignedBox3d obstacle(Eigen::Vector3d(1.149, -0.12, 0.01),
                                       Eigen::Vector3d(1.251, 0.12, 0.061));
    return std::ranges::any_of(simulator.truth(frame, laser).points, [&](const TruePoint& point) {
      return obstacle.contains(world_from_optical * point.position_m);
    });
  };
  for (const int frame : {0, 45, 90}) {
    EXPECT_EQ(meets_obstacle(frame, 0), frame == 45) << frame;
    EXPECT_FALSE(meets_obstacle(frame, 1)) << frame;
  }
  EXPECT_NEAR(simulator.pose(90).position_m[0], 0.8, 1e-9);
}

TEST(SimulatedPose, IsOfTheBaseOrWithoutAMountingOfTheOpticalFrame) {
  Scene scene = make_scene("drive", {160, 90});
  const Eigen::Isometry3d base = to_isometry(Simulator(scene).pose(30));
  EXPECT_TRUE(base.translation().isApprox(Eigen::Vector3d(0.15, 0, 0)));
  EXPECT_TRUE(base.linear().col(2).isApprox(Eigen::Vector3d::UnitZ()));
  scene.rig.mounting.reset();
  const Eigen::Isometry3d optical = to_isometry(Simulator(scene).pose(30));
  EXPECT_TRUE(optical.translation().isApprox(Eigen::Vector3d(0.15, 0, 0.22)));
  EXPECT_TRUE(optical.linear().col(2).isApprox(base.linear().col(0)));
}

TEST(SeveralLasers, NeedPlanesAndAreAtMostFour) {
  const auto error_for = [](const std::vector<Laser>& lasers) {
    return testing::error_of([&] { Simulator(make_scene("room", {160, 90}, 1, lasers)); });
  };
  EXPECT_TRUE(testing::mentions(error_for({{"a"}, {"b"}}), {"a plane for each"}));
  EXPECT_TRUE(testing::mentions(error_for(std::vector(5, laser_at("a", {0, 0.1}))), {"at most 4"}));
}

}  // namespace
}  // namespace rangeline::sim
