// The methods other than the board, on rigs that have a list of lasers.
#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "tests/calib/lasers_support.hpp"

namespace rangeline::calib {
namespace {

std::vector<WallView> walls_under(const Rig& truth, std::size_t laser) {
  LaserFinder finder({}, "auto");
  std::vector<WallView> walls;
  for (const double distance_m : {0.3, 0.5, 0.9, 1.5})
    walls.push_back(
        {"wall", small_size, distance_m, finder.find(wall_under(truth, laser, distance_m))});
  return walls;
}

TEST(LaserList, AWallCalibratesTheNamedLaserAndKeepsTheRest) {
  const Rig truth = toed_in_rig();
  CalibrationOptions options{.rig = truth, .tape_offset_m = 0};
  options.rig.lasers[1].plane.value().distance_m *= 1.1;
  for (Laser& laser : options.rig.lasers) laser.zero = Zero{.level = 0.5};
  const std::vector<WallView> walls = walls_under(truth, 1);
  EXPECT_TRUE(mentions(error_of([&] { calibrate_wall(walls, options); }), {"--only left"}));

  options.only = {"left"};
  EXPECT_TRUE(is_refused(calibrate_wall(walls_under(truth, 1), {.rig = truth, .only = {"left"}}),
                         "that of the laser 'right'"));

  options.only = {"right"};
  const Rig rig = calibrate_wall(walls, options).rig.value();
  EXPECT_EQ(rig.lasers.at(0), options.rig.lasers[0]);
  EXPECT_EQ(rig.lens, truth.lens);
  EXPECT_LT((sheet_of(rig.of_laser(1)) - sheet_of(truth.of_laser(1))).norm(), 0.05);
  EXPECT_FALSE(rig.lasers[1].zero);

  options.camera = CameraFile{"other.yaml", sim::demo_rig().lens.value()};
  EXPECT_TRUE(mentions(error_of([&] { calibrate_wall(walls, options); }), {"another lens"}));
}

TEST(LaserList, MethodsThatWouldSpoilTheListAreRefused) {
  const CalibrationOptions options{.rig = toed_in_rig(), .only = {"left"}};
  EXPECT_TRUE(mentions(error_of([&] { calibrate_table({}, {}, options); }), {"angular model"}));
  EXPECT_TRUE(mentions(error_of([&] { calibrate_blocks({}, options); }), {"false heights"}));
  CalibrationOptions uncalibrated{.only = {"a"}};
  uncalibrated.rig.lasers = {{.name = "a"}, {.name = "b"}};
  EXPECT_TRUE(mentions(error_of([&] { calibrate_wall({}, uncalibrated); }), {"no planes yet"}));
  uncalibrated.rig.lasers.pop_back();
  EXPECT_TRUE(mentions(error_of([&] { calibrate_wall({}, uncalibrated); }), {"angular model"}));
}

TEST(LaserList, TheFloorIsFoundByTheLaserThatMeetsIt) {
  sim::Simulator simulator(sim::make_scene("floor-and-level", small_size));
  const Mounting truth = simulator.rig().mounting.value();
  for (const bool had_mounting : {true, false}) {
    Rig rig = simulator.rig();
    rig.mounting.value().pitch_deg += 0.5;
    for (Laser& laser : rig.lasers) laser.zero = Zero{.level = 0.5};
    if (!had_mounting) {
      rig.mounting.reset();
      rig.settings = for_calibration(rig.settings);
      for (Laser& laser : rig.lasers)
        std::erase_if(laser.settings, [](const auto& own) { return own.first != "laser"; });
    }
    FloorCalibration floor({rig}, truth.height_m);
    for (int frame = 0; frame < 4; ++frame) floor.see(simulator.render(frame));
    const Report report = floor.fit();
    ASSERT_TRUE(report.rig) << report.verdict;
    EXPECT_NEAR(report.rig->mounting.value().pitch_deg, truth.pitch_deg, 0.1);
    EXPECT_TRUE(mentions(details_text(report), {"the floor is lit by floor\n"}));
    ASSERT_EQ(names_in(*report.rig), names_in(rig));
    for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
      EXPECT_EQ(report.rig->lasers[i].settings, rig.lasers[i].settings);
      EXPECT_FALSE(report.rig->lasers[i].zero);
    }
  }
}

TEST(LaserList, AWallIsNotTakenForTheFloorWhileTheFloorsLaserIsUnseen) {
  sim::Simulator simulator(sim::make_scene("floor-and-level", small_size));
  Rig rig = simulator.rig();
  const Mounting truth = std::exchange(rig.mounting, std::nullopt).value();
  rig.settings = for_calibration(rig.settings);
  for (Laser& laser : rig.lasers)
    std::erase_if(laser.settings, [](const auto& own) { return own.first != "laser"; });
  const auto calibrate = [&](unsigned on, const std::vector<std::string>& only) {
    FloorCalibration floor({.rig = rig, .only = only}, truth.height_m);
    floor.see(simulator.render(0, FrameLayout::packed(PixelFormat::bgr, small_size), {},
                               {.lasers_on = on}));
    return floor.fit();
  };
  EXPECT_TRUE(is_refused(calibrate(0b10, {}), "'floor' shows no stripe"));
  EXPECT_NEAR(calibrate(0b01, {"floor"}).rig.value().mounting.value().pitch_deg, truth.pitch_deg,
              0.1);
}

}  // namespace
}  // namespace rangeline::calib
