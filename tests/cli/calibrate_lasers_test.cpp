#include <gtest/gtest.h>

#include "core/media/picture.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

TEST(CalibrateLasersCommand, TwoLasersAreSavedAndNoMethodLosesThem) {
  const TempFolder folder;
  const Rig truth =
      sim::with_lasers(sim::demo_rig({640, 360}),
                       {sim::laser_at("left", {-0.07, 0}), sim::laser_at("right", {0.07, 0})});
  const auto poses = sim::good_board_poses({}, truth);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    write_png(sim::Simulator(sim::board_scene({}, poses[i], truth)).render(0),
              folder / (std::to_string(i) + ".png"));
  }
  const std::string rig =
      folder.write("rig.yaml", "robot_name: ada\ndetection: {sensitivity: 1.5}\n");
  const auto calibrate = [&](const char* lasers) {
    return run_rangeline({"calibrate", "board", folder.path(), "--square", "30mm", "--lasers",
                          lasers, "--out", rig});
  };
  const Outcome outcome = calibrate("2");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(
      mentions(outcome.out, {"Laser 'left'", "Laser 'right'", "disagree about one surface"}));
  const std::string saved = content_of(rig);
  EXPECT_TRUE(mentions(saved, {"rangeline_rig: 2", "robot_name: ada"}));

  const Scan scan =
      Ranger(load_rig(rig)).measure(sim::Simulator(sim::wall_scene(0.8, truth)).render(0));
  for (const std::size_t laser : {0U, 1U})
    EXPECT_NEAR(scan.of_laser(laser).centre().value().z_m, 0.8, 0.005);

  EXPECT_EQ(calibrate("5").status, 2);
  EXPECT_TRUE(mentions(calibrate("1").err, {"would lose", "--only"}));
  const std::string table = folder.write("t.csv", "row,cm\n40,25\n140,50\n190,100\n");
  EXPECT_TRUE(
      mentions(run_rangeline({"calibrate", "table", table, "--out", rig}).err, {"angular model"}));
  EXPECT_EQ(content_of(rig), saved);
}

}  // namespace
}  // namespace rangeline::testing
