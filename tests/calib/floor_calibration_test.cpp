#include "calib/methods/floor_calibration.hpp"

#include "core/sim/scene_parts.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

/// Calibrates a robot whose camera is truly pitched by 20°, while it rolls `rolled_m` forward. Its
/// laser meets the floor about 1 m ahead, unless a wall stands before that.
Report calibrate_floor(std::optional<double> earlier_pitch_deg, bool with_wall, double rolled_m) {
  sim::Scene scene = sim::make_scene("floor", small_size);
  scene.bodies.resize(scene.bodies.size() - 3);  // Removes the three obstacles.
  if (with_wall)
    sim::add_box(scene, {0.85, 0, 0}, {0.1, 4, 2}, sim::mottled({0.6F, 0.6F, 0.6F}, 0.05F, 0.3F));
  constexpr int frames = 12;
  scene.camera_motion = [=](double time_s) {
    return sim::pose_at({rolled_m * (time_s * 30 / frames - 1), 0, 0});
  };
  Rig rig = scene.rig;
  rig.mounting.reset();
  if (earlier_pitch_deg) rig.mounting = Mounting{.height_m = 0.4, .pitch_deg = *earlier_pitch_deg};
  FloorCalibration floor({rig}, 0.4);
  sim::Simulator simulator(scene);
  for (int frame = 0; frame < frames; ++frame) floor.see(simulator.render(frame));
  return floor.fit();
}

TEST(FloorCalibration, DoesNotTakeAWallForTheFloor) {
  EXPECT_TRUE(is_refused(calibrate_floor(20, true, 0), "may lie on a wall"));
  EXPECT_TRUE(is_refused(calibrate_floor(std::nullopt, true, 0.15), "on a wall"));
  EXPECT_NE(calibrate_floor(std::nullopt, true, 0).grade, Grade::good);
}

TEST(FloorCalibration, IsConfirmedByTheEarlierMountingOrByRolling) {
  for (const Report& report : {calibrate_floor(20.4, false, 0), calibrate_floor(14, false, 0.5),
                               calibrate_floor(std::nullopt, false, 0.5)}) {
    ASSERT_EQ(report.grade, Grade::good) << report.verdict;
    EXPECT_NEAR(report.rig.value().mounting.value().pitch_deg, 20, 0.05);
  }
  EXPECT_TRUE(is_refused(calibrate_floor(14, false, 0), "Roll the robot"));
}

}  // namespace
}  // namespace rangeline::calib
