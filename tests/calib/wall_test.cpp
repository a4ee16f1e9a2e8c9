#include <iostream>

#include "calib/guide/distance_check.hpp"
#include "calib/guide/guide.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

constexpr std::array wall_distances_m{0.3, 0.5, 0.8, 1.3, 2.0};

Frame wall_picture(double distance_m, const Rig& rig) {
  return sim::Simulator(sim::wall_scene(distance_m, rig)).render(0);
}

class Walls : public ::testing::Test {
 protected:
  static std::vector<WallView> views() {
    static const std::vector<WallView> seen = [] {
      LaserFinder finder({}, "auto");
      std::vector<WallView> walls;
      for (const double distance_m : {0.35, 0.5, 0.7, 1.0, 1.5, 2.0}) {
        walls.push_back({"wall", small_size, distance_m,
                         finder.find(wall_picture(distance_m, sim::demo_rig(small_size)))});
      }
      return walls;
    }();
    return seen;
  }

  const Rig truth = sim::demo_rig(small_size);
  const CalibrationOptions with_camera{
      .camera = CameraFile{"camera.yaml", truth.lens.value(), small_size}};
};

TEST_F(Walls, GiveThePlaneWithACamera) {
  const Report report = calibrate_wall(views(), with_camera);
  EXPECT_LT(worst_range_error(report, truth, 2), 0.003);
  EXPECT_EQ(report.grade, Grade::good);
  EXPECT_TRUE(mentions(details_text(report), {"taken as none"}));
}

TEST_F(Walls, ShowHowFarTheLensLiesBehindTheTape) {
  std::vector<WallView> from_the_bumper = views();
  for (WallView& view : from_the_bumper) view.distance_m -= 0.06;
  const Report report = calibrate_wall(from_the_bumper, with_camera);
  EXPECT_LT(worst_range_error(report, truth, 2), 0.005);
  EXPECT_TRUE(mentions(details_text(report), {"behind its zero; ranges count from the lens"}));

  CalibrationOptions with_known_offset = with_camera;
  with_known_offset.tape_offset_m = 0.06;
  EXPECT_LT(worst_range_error(calibrate_wall(from_the_bumper, with_known_offset), truth, 2), 0.003);
}

TEST_F(Walls, RevealAMistypedDistance) {
  for (std::size_t mistyped = 0; mistyped < views().size(); ++mistyped) {
    std::vector<WallView> typed = views();
    typed[mistyped].distance_m *= 1.25;
    const Report report = calibrate_wall(typed, with_camera);
    EXPECT_LT(worst_range_error(report, truth), 0.004);
    EXPECT_TRUE(mentions(report.views[mistyped].note, {"mistyped?"})) << mistyped;
  }
}

TEST_F(Walls, GiveTheAngularModelWithoutACamera) {
  Ranger ranger(calibrate_wall(views(), {}).rig.value());
  EXPECT_EQ(ranger.rig().angular.value().nearer_is, Direction::up);
  DistanceCheck check;
  EXPECT_FALSE(check.against(0.85));
  check.see(ranger.measure(wall_picture(2, truth)), ranger.rig());
  check.see(ranger.measure(wall_picture(0.85, truth)), ranger.rig());
  EXPECT_NEAR(check.against(0.85).value().measured_m, 0.85, 0.003);
  EXPECT_TRUE(check.against(0.85).value().agrees);
  EXPECT_FALSE(check.against(0.88).value().agrees);
}

TEST_F(Walls, WithoutACameraAgreeWithTheTapeAndHaveLargerSigmasAtTheSides) {
  Ranger ranger(calibrate_wall(views(), {}).rig.value());
  const Scan scan = ranger.measure(wall_picture(2, truth));
  EXPECT_NEAR(scan.nearest().value().range_m, 2, 0.03);
  EXPECT_NEAR(scan.centre().value().range_m, 2, 0.02);
  const Point& side = scan.points.at(20);
  const double true_m = 2 * std::hypot(1, unproject(*truth.lens, {side.u_px, side.v_px})->x());
  EXPECT_NEAR(side.range_m, true_m, 2 * side.sigma_m);
  EXPECT_GT(side.sigma_m, 5 * scan.centre()->sigma_m);
}

TEST_F(Walls, AreRefusedWithTheReason) {
  std::vector<WallView> walls = views();
  EXPECT_TRUE(is_refused(calibrate_wall({}, {}), "0 of 0"));
  EXPECT_TRUE(is_refused(calibrate_wall({walls[0], walls[0]}, with_camera), "single distance"));
  for (WallView& wall : walls) wall.distance_m *= 100;
  EXPECT_TRUE(is_refused(calibrate_wall(walls, with_camera), "a bare number is metres"));
  for (WallView& wall : walls) wall.laser = walls[0].laser;
  EXPECT_TRUE(is_refused(calibrate_wall(walls, {}), "moves only"));
  for (WallView& wall : walls) wall.laser = {};
  EXPECT_TRUE(is_refused(calibrate_wall(walls, {}), "--shape dot"));
}

TEST(Pointer, CalibratedAtFiveDistancesRangesOthersWithinOnePercent) {
  Rig truth = sim::demo_rig();
  truth.settings.shape = Shape::dot;
  Guide guide;
  guide.begin_wall({.rig = {.settings = truth.settings}});
  for (const double distance_m : wall_distances_m) {
    guide.see(wall_picture(distance_m, truth));
    guide.capture(distance_m);
  }
  guide.fit();
  guide.wait();
  Ranger ranger(guide.state().report.value().rig.value());
  for (const double distance_m : {0.33, 0.62, 1.05, 1.8}) {
    const Point dot = ranger.measure(wall_picture(distance_m, truth)).points.at(0);
    std::cout << "At " << distance_m << " m: z " << dot.z_m << ", range " << dot.range_m << '\n';
    EXPECT_NEAR(dot.z_m, distance_m, 0.01 * distance_m);
    EXPECT_NEAR(dot.range_m, distance_m, 0.01 * distance_m);
    EXPECT_NEAR(dot.z_m, distance_m, 4 * dot.sigma_m);
  }
}

TEST(Guide, ACorrectedColourTakesTheOldHueWindowAway) {
  Rig tuned;
  tuned.settings.set("hue", "330:20");
  Rig calibrated = sim::demo_rig(small_size);
  EXPECT_EQ(with_calibration(tuned, calibrated).settings, tuned.settings);
  calibrated.settings.set("laser", "green");
  const Rig rig = with_calibration(tuned, calibrated);
  EXPECT_EQ(rig.laser_plane, calibrated.laser_plane);
  EXPECT_EQ(rig.settings.get("laser"), "green");
  EXPECT_EQ(rig.settings.get("hue"), "auto");
}

TEST(Guide, SaysWhenThereIsNothingToCapture) {
  Guide guide;
  guide.begin_wall({});
  guide.capture(1);
  guide.wait();
  EXPECT_TRUE(mentions(guide.state().problem, {"no picture"}));
  sim::Scene dark = sim::wall_scene(1, sim::demo_rig(small_size));
  dark.lasers[0].power = 0;
  guide.see(sim::Simulator(dark).render(0));
  guide.capture(1);
  guide.wait();
  EXPECT_TRUE(mentions(guide.state().problem, {"No laser"}));
  EXPECT_TRUE(guide.state().views.empty());
}

}  // namespace
}  // namespace rangeline::calib
