// Tests that no run destroys a file that it was not meant to replace, or skips a frame without
// saying so.

#include "rangeline/rig.hpp"
#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {
namespace {

class LostData : public InShell {
 protected:
  /// Expects the script to fail with a usage error that mentions `cause`, and to leave `file`
  /// unchanged.
  void expect_refusal(const std::string& script, const std::string& file, std::string_view cause) {
    const std::string before = content_of(folder / file);
    const Outcome outcome = run(script);
    EXPECT_EQ(outcome.status, 2) << script;
    EXPECT_TRUE(mentions(outcome.err, {cause}));
    EXPECT_TRUE(content_of(folder / file) == before) << script;
  }

  const std::string measure = "rangeline measure sim:parts --size 640x360 --frames 1 ";
};

TEST_F(LostData, NumberedPicturesDoNotReplaceTheInputs) {
  std::filesystem::create_directory(folder / "shots");
  ffmpeg(folder, "-i stripe.ppm shots/frame0000.png shots/frame0001.png");
  std::filesystem::create_directory_symlink("shots", folder / "link");
  for (const char* arguments :
       {"shots/ --out 'shots/frame%04d.png'", "shots/*.png --out 'link/frame000%d.png'",
        "stripe.ppm --background shots/frame0000.png --out 'shots/frame%04d.png'"})
    expect_refusal(std::string("rangeline scan ") + arguments, "shots/frame0000.png",
                   "is one of the inputs");
  EXPECT_EQ(run("rangeline scan shots --out 'found%04d.png'").status, 0);
}

TEST_F(LostData, ResultsDoNotReplaceARig) {
  std::filesystem::copy_file(rig, folder / "my.rig");
  expect_refusal(measure + "--out rig.yaml", "rig.yaml", "--save");
  expect_refusal(measure + "--out my.rig", "my.rig", "would be lost");
  expect_refusal("rangeline scan stripe.ppm --format csv --out rig.yaml", "rig.yaml",
                 "would be lost");
}

TEST_F(LostData, SavingToolsKeepsTheCalibrationOfAnExistingRig) {
  const std::string scene = " sim:parts --size 320x180 --frames 1 ";
  const std::string save = "--tool h=height:-147mm:-123mm --save saved.yaml";
  ASSERT_EQ(run("rangeline scan" + scene + "--record parts.mkv").status, 0);
  ASSERT_EQ(run("rangeline measure" + scene + save).status, 0);
  Rig own = load_rig(folder / "saved.yaml");
  EXPECT_TRUE(own.practice) << "it holds the simulator's geometry";

  own.practice = false;
  own.laser_plane.value().distance_m *= 1.001;
  own.measuring.tools.clear();
  save_rig(own, folder / "saved.yaml");
  ASSERT_EQ(run("rangeline measure parts.mkv " + save).status, 0);
  const Rig saved = load_rig(folder / "saved.yaml");
  EXPECT_NEAR(saved.laser_plane.value().distance_m, own.laser_plane->distance_m, 1e-8);
  EXPECT_EQ(saved.measuring.tools.size(), 1);
  EXPECT_FALSE(saved.practice);
}

TEST_F(LostData, NoOutputIsIgnored) {
  EXPECT_EQ(run(measure + "--out a.csv --out b.csv").status, 0);
  EXPECT_TRUE(mentions(content_of(folder / "a.csv"), {",block,"}));
  EXPECT_EQ(content_of(folder / "a.csv"), content_of(folder / "b.csv"));
  expect_refusal("rangeline tune stripe.ppm --out rig.yaml --out b.yaml", "rig.yaml",
                 "given twice");
}

TEST_F(LostData, ASecondRunCannotWriteTheSameFile) {
  const Process first(shell(
      "exec rangeline scan sim --size 160x120 --lines columns:2 --frames 99999999 --step 1mm,0,0 "
      "--summary --out a.csv --out a.ply --out a.png --out a.jsonl"));
  ASSERT_TRUE(first.await_output("frame=1 "));
  for (const char* name : {"a.csv", "a.ply", "a.png", "a.jsonl"}) {
    const Outcome second =
        run(fmt::format("rangeline scan stripe.ppm --rig rig.yaml --out {}", name));
    EXPECT_EQ(second.status, 1);
    EXPECT_TRUE(mentions(second.err, {name, "another run is writing it"}));
  }
}

TEST_F(LostData, AFrameWithoutItsStartMarkerKeepsItsNumber) {
  ffmpeg(folder, "-i stripe.ppm a.jpg");
  const std::string jpeg = content_of(folder / "a.jpg");
  for (const std::size_t damaged_bytes : {1, 2, 40}) {
    std::string stream = jpeg + jpeg;
    stream.append(damaged_bytes, '\0').append(jpeg, damaged_bytes).append(jpeg);
    folder.write("a.mjpeg", stream);
    const Outcome outcome = run("rangeline scan a.mjpeg --summary");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.out, {"frame=1 ", "frame=3 "}));
    EXPECT_TRUE(mentions(outcome.err, {"frame 2"}));
  }
  folder.write("a.mjpeg", jpeg + std::string(100, '\0') + jpeg);
  EXPECT_EQ(run("rangeline scan a.mjpeg").status, 0) << "padding is not a damaged frame";
}

TEST_F(LostData, ADanglingLinkKeepsItsNumber) {
  const Outcome outcome =
      run("mkdir shots; cp stripe.ppm shots/0.ppm; ln -s gone.ppm shots/1.ppm; cp stripe.ppm "
          "shots/2.ppm; rangeline scan shots --summary");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.out, {"frame=0 ", "frame=2 "}));
  EXPECT_TRUE(mentions(outcome.err, {"1.ppm"}));
}

}  // namespace
}  // namespace rangeline::testing
