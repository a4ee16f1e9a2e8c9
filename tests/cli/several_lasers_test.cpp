// Tests the warnings, the hints, `tune` and `measure` on rigs of several lasers.
#include <gmock/gmock.h>

#include "rangeline/rig.hpp"
#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class SeveralLasers : public InShell {
 protected:
  /// Runs a command on the first frame of a small simulated scene.
  [[nodiscard]] Outcome run_on(const std::string& command,
                               const std::string& scene_and_options) const {
    return run("rangeline " + command + " --size 640x360 --frames 1 sim:" + scene_and_options);
  }
  [[nodiscard]] std::string messages_of_scan(const std::string& scene_and_options) const {
    return run_on("scan --summary", scene_and_options).err;
  }
  [[nodiscard]] Rig saved_rig() const { return load_rig(folder / "saved.yaml"); }
  [[nodiscard]] std::string saved_setting(std::size_t laser, std::string_view name) const {
    return saved_rig().of_laser(laser).settings.get(name);
  }
};

TEST_F(SeveralLasers, ContestedLinesGetOneWarningWithTheWaysOut) {
  EXPECT_TRUE(mentions(messages_of_scan("crossed"),
                       {"'left' and 'right' cannot be told apart", "cross 0.3 m away",
                        "--range 0:0.3m", "--set right.laser=green", "--strobe"}));
  const std::string many =
      run("rangeline scan sim:crossed --size 640x360 --frames 8 --summary").err;
  EXPECT_EQ(many.find("cannot be told apart"), many.rfind("cannot be told apart"));
  EXPECT_THAT(messages_of_scan("crossed --guard 1m"), Not(HasSubstr("--range")));
  for (const char* scene : {"two-lasers", "two-colours", "floor-and-level"})
    EXPECT_THAT(messages_of_scan(scene), Not(HasSubstr("told apart"))) << scene;
}

TEST_F(SeveralLasers, AHintNamesTheMissingLaserAndAnOptionThatFindsIt) {
  EXPECT_TRUE(mentions(
      messages_of_scan("two-colours --set lower.laser=blue"),
      {"'lower' on 0.0%", "laser 'lower': there is a green stripe", "--set lower.laser=green"}));
  EXPECT_TRUE(
      mentions(messages_of_scan("two-lasers --set lower.laser=blue --set lower.hue=220:260"),
               {"--set lower.laser=red --set lower.hue=auto."}));
  EXPECT_TRUE(mentions(messages_of_scan("two-colours --set upper.hue=200:220"),
                       {"laser 'upper': in the last frame, the hue window"}));
}

TEST_F(SeveralLasers, TwoHintsDoNotNameTheSameStripe) {
  EXPECT_TRUE(mentions(messages_of_scan("two-colours --laser blue"),
                       {"--set upper.laser=red", "--set lower.laser=green"}));
}

TEST_F(SeveralLasers, AnotherLasersStripeIsNeitherHintedAtNorTunedOn) {
  // The picture has one red stripe, which is the red laser's. The green laser is off.
  std::ignore = folder.write("two.yaml",
                             "rangeline_rig: 2\nlasers:\n  - {name: a}\n  - name: b\n"
                             "    detection: {laser: green, hue: '100:140'}\n");
  const Outcome scan = run("rangeline scan stripe.ppm --rig two.yaml --summary");
  EXPECT_TRUE(mentions(scan.err, {"'b' on 0.0%"}));
  EXPECT_THAT(scan.err, Not(HasSubstr("in the last frame")));
  const Outcome tuning = run("rangeline tune stripe.ppm --rig two.yaml --out saved.yaml");
  EXPECT_EQ(tuning.status, 1);
  EXPECT_TRUE(mentions(tuning.err, {"laser 'b': no stripe of its own", "--only"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "saved.yaml"));
}

TEST_F(SeveralLasers, TuneFindsEachLasersColourAndThresholds) {
  for (const char* scene : {"two-colours", "two-colours --set lower.laser=blue",
                            "floor-and-level --set floor.laser=blue"}) {
    const Outcome outcome = run_on("tune --out saved.yaml", scene);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(saved_setting(0, "laser"), "red") << scene;
    EXPECT_EQ(saved_setting(1, "laser"), "green") << scene;
    EXPECT_NE(saved_setting(0, "hue"), saved_setting(1, "hue"));
    std::filesystem::remove(folder / "saved.yaml");
  }
}

TEST_F(SeveralLasers, TuneRefusesToGuessWhichColourIsWhose) {
  const Outcome outcome = run_on("tune --out saved.yaml", "two-colours --laser red");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"which is whose", "--set lower.laser="}));
}

TEST_F(SeveralLasers, TuningOneLaserLeavesTheOthersAsTheyWere) {
  const Outcome outcome = run_on("tune --out saved.yaml", "two-colours --only lower --laser green");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  ASSERT_EQ(saved_rig().lasers.size(), 2U);
  EXPECT_EQ(saved_rig().of_laser(0).settings, Settings{});
  EXPECT_EQ(saved_setting(1, "laser"), "green");
  EXPECT_NE(saved_setting(1, "width"), Settings{}.get("width"));
}

TEST_F(SeveralLasers, TuningOneLaserKeepsItsColourThoughTheOtherWasLeftOn) {
  ASSERT_EQ(run("rangeline simulate two-colours --size 640x360 --frames 1 --out both").status, 0);
  for (const std::string laser : {"upper", "lower"}) {
    const Outcome outcome =
        run("rangeline tune both/*.png --rig both/rig.yaml --out saved.yaml --only " + laser);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(saved_setting(0, "laser"), "red");
    EXPECT_EQ(saved_setting(1, "laser"), "green");
  }
}

TEST_F(SeveralLasers, ToolsNameTheirLaserAndSavingKeepsThoseThatAreOff) {
  const std::string measure = "measure --save saved.yaml";
  const Outcome both = run_on(measure,
                              "floor-and-level --tool f=height:20px:80px "
                              "--tool l=angle:300px:340px@level --limit f=-3mm:3mm");
  EXPECT_EQ(both.status, 0) << both.out << both.err;
  EXPECT_TRUE(mentions(both.err, {"f: 1 of 1 measured", "l: 1 of 1 measured"}));

  const std::string only_level = "floor-and-level --rig saved.yaml --only level --tool ";
  EXPECT_EQ(run_on(measure, only_level + "n=angle:290px:350px").status, 0);
  EXPECT_TRUE(mentions(run_on(measure, only_level + "f=angle:290px:350px").err,
                       {"'floor' already has a tool named 'f'"}));
  const Rig saved = saved_rig();
  ASSERT_EQ(saved.lasers.size(), 2U);
  EXPECT_EQ(saved.of_laser(0).measuring.tools.at(0).name, "f");
  EXPECT_EQ(saved.of_laser(1).measuring.tools.at(0).name, "n");
  EXPECT_EQ(saved.measuring.tools.size(), 2U);

  const Outcome misspelt = run_on("measure", "two-lasers --tool h=height:1px:99px@top");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_TRUE(mentions(misspelt.err, {"no laser named 'top'", "upper, lower"}));
}

TEST_F(SeveralLasers, TheFloorCheckNamesTheLaserThatMeetsTheFloor) {
  std::ignore = folder.write("tilted.yaml", "mounting: {height_m: 0.3, pitch_deg: 13}");
  const std::string scan =
      "rangeline scan sim:floor-and-level --size 320x180 --frames 45 --summary";
  const std::string tilted = run(scan + " --rig tilted.yaml").err;
  EXPECT_TRUE(mentions(tilted, {"laser 'floor': the floor is not where the rig says"}));
  EXPECT_THAT(tilted, Not(HasSubstr("laser 'level':")));
  EXPECT_THAT(run(scan).err, Not(HasSubstr("the floor is not")));
}

}  // namespace
}  // namespace rangeline::testing
