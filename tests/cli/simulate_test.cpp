#include <gtest/gtest.h>

#include <algorithm>

#include "core/media/picture.hpp"
#include "core/sim/scenes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

Outcome simulate_small(const TempFolder& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"simulate", "--size", "320x180", "--out", folder / "out"});
  return run_rangeline(words);
}

TEST(Simulate, WritesFramesThatRangeWithTheirRig) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"wall:50cm", "--frames", "2", "--laser", "green"}).status, 0);
  EXPECT_TRUE(
      mentions(content_of(folder / "out/truth.csv"),
               {"frame,u_px,v_px,x_m,y_m,z_m,graded\n0,", "\n1,", ",-0.100000,0.500000,1\n"}));
  const Outcome scan =
      run_rangeline({"scan", folder / "out", "--rig", folder / "out/rig.yaml", "--summary"});
  ASSERT_TRUE(mentions(scan.out, {"frame=1 ", "centre_m="})) << scan.err;
  EXPECT_NEAR(std::stod(scan.out.substr(scan.out.find("centre_m=") + 9)), std::hypot(0.5, 0.1),
              0.003);
}

TEST(Simulate, ItsRigNeedsTheScaledOptionAtAnotherSize) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"wall:50cm", "--frames", "1"}).status, 0);
  ASSERT_EQ(run_rangeline({"simulate", "wall:50cm", "--frames", "1", "--size", "640x360", "--out",
                           folder / "large"})
                .status,
            0);
  std::vector<std::string> words{"scan", folder / "large", "--rig", folder / "out/rig.yaml",
                                 "--summary"};
  EXPECT_TRUE(
      mentions(run_rangeline(words).err, {"was calibrated at 320x180", "--scaled 640x360"}));
  words.insert(words.end(), {"--scaled", "640x360"});
  const Outcome scan = run_rangeline(words);
  ASSERT_TRUE(mentions(scan.out, {"centre_m="})) << scan.err;
  EXPECT_NEAR(std::stod(scan.out.substr(scan.out.find("centre_m=") + 9)), std::hypot(0.5, 0.1),
              0.002);
}

TEST(Simulate, ReplacesAnEarlierRunOnlyWithForceAndThenCompletely) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"--frames", "2"}).status, 0);
  const std::string notes = folder.write("out/frames.png", "mine");
  const Outcome refused = simulate_small(folder, {"--frames", "1"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(mentions(refused.err, {"--force"}));
  EXPECT_EQ(simulate_small(folder, {"--frames", "1", "--jpeg", "60", "--force"}).status, 0);
  EXPECT_EQ(read_picture(folder / "out/frame.jpg").size(), (Size{320, 180}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out/frame0001.png"));
  EXPECT_EQ(content_of(notes), "mine");
}

TEST(Simulate, WrongOptionsMakeNoFolder) {
  const TempFolder folder;
  EXPECT_EQ(simulate_small(folder, {"polls"}).status, 2);
  EXPECT_EQ(simulate_small(folder, {"--noise", "99"}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(SimSource, EndsByItselfRepeatsExactlyAndGoesOnIfAsked) {
  const std::vector<std::string> words{"scan", "sim:wall:1m", "--size", "160x90", "--summary"};
  const Outcome first = run_rangeline(words);
  EXPECT_EQ(std::ranges::count(first.out, '\n'), 30);
  std::vector<std::string> longer = words;
  longer.insert(longer.end(), {"--frames", "45"});
  const Outcome second = run_rangeline(longer);
  EXPECT_EQ(std::ranges::count(second.out, '\n'), 45);
  EXPECT_TRUE(second.out.starts_with(first.out));
}

TEST(SimSource, TheDemoRigInAssetsMatchesTheDefaultScene) {
  EXPECT_TRUE(load_rig(RANGELINE_SOURCE_DIR "/assets/demo-rig.yaml") == sim::make_scene().rig);
}

}  // namespace
}  // namespace rangeline::testing
