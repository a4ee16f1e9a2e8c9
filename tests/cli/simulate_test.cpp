#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/text.hpp"
#include "core/media/picture.hpp"
#include "core/sim/scenes.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/ranger.hpp"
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

/// Returns the rows of a CSV file that follow its header.
std::vector<std::string> data_rows_of(const std::filesystem::path& path) {
  std::istringstream text(content_of(path));
  std::vector<std::string> rows;
  for (std::string row; std::getline(text, row);) rows.push_back(row);
  rows.erase(rows.begin());
  return rows;
}

TEST(Simulate, ScannersLasersTakeTurnsUnlessOnlyOneIsOn) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"scanner", "--frames", "4"}).status, 0);
  const Rig in_turn = load_rig(folder / "out/rig.yaml");
  EXPECT_EQ(in_turn.camera.strobe, "external:left,right,off");
  EXPECT_EQ(in_turn.motion.turntable.value().step_deg, 1);
  std::set<std::string> lit;
  for (const std::string& row : data_rows_of(folder / "out/truth.csv"))
    lit.insert(row.front() + row.substr(row.rfind(',')));
  EXPECT_EQ(lit, (std::set<std::string>{"0,left", "1,right", "3,left"}));

  ASSERT_EQ(simulate_small(folder, {"scanner", "--power=left=0", "--frames=1", "--force"}).status,
            0);
  const Rig steady = load_rig(folder / "out/rig.yaml");
  EXPECT_FALSE(steady.camera.strobe);
  EXPECT_EQ(steady.motion.turntable.value().step_deg, 3);
}

TEST(Simulate, AngleStartsTheTableFurtherOn) {
  const TempFolder folder;
  EXPECT_TRUE(mentions(simulate_small(folder, {"--angle=30"}).err, {"--angle", "no turntable"}));
  const auto true_points = [&](const std::string& angle, const std::string& frames) {
    EXPECT_EQ(simulate_small(folder, {"turntable", angle, frames, "--force"}).status, 0);
    return data_rows_of(folder / "out/truth.csv");
  };
  const auto turned = true_points("--angle=30", "--frames=1");
  EXPECT_EQ(turned, true_points("--angle=0", "--frames=15:16"));
  EXPECT_NE(turned, true_points("--angle=0", "--frames=1"));
}

TEST(Simulate, ScannersRigMatchesItsTableHoweverItIsLit) {
  const auto expect_step = [](const char* strobe, double frames_per_s, double step_deg) {
    PipelineOptions options{.sources = {"sim:scanner"}};
    options.camera = {.size = Size{160, 120}, .frames_per_s = frames_per_s};
    if (strobe != nullptr) options.camera.strobe = strobe;
    Pipeline pipeline(options);
    EXPECT_EQ(pipeline.setup()->rig.motion.turntable.value().step_deg, step_deg);
    EXPECT_EQ(pipeline.source().info().frame_count, std::llround(360 / step_deg));
  };
  expect_step(nullptr, 30, 1);
  expect_step("external:left,off,right,off", 30, 0.75);
  expect_step("external", 15, 2);
}

TEST(Simulate, NamesTheLaserOfEachTruePoint) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"two-lasers", "--frames", "1"}).status, 0);
  EXPECT_TRUE(content_of(folder / "out/rig.yaml").find("rangeline_rig: 2") != std::string::npos);
  EXPECT_TRUE(load_rig(folder / "out/rig.yaml") == sim::make_scene("two-lasers", {320, 180}).rig);
  EXPECT_TRUE(content_of(folder / "out/truth.csv")
                  .starts_with("frame,u_px,v_px,x_m,y_m,z_m,graded,laser\n"));
  std::map<std::string, int> counts;
  for (const std::string& row : data_rows_of(folder / "out/truth.csv")) {
    const auto cells = split(row, ',');
    ++counts[std::string(cells.at(7)) + " at " + std::string(cells.at(4))];
  }
  EXPECT_EQ(counts.size(), 2U);
  EXPECT_GT(counts["upper at -0.100000"], 1000);
  EXPECT_GT(counts["lower at 0.100000"], 1000);
  EXPECT_FALSE(std::filesystem::exists(folder / "out/poses.csv"));
}

TEST(Simulate, AnOptionChangesAllLasersOrThoseThatItNames) {
  const TempFolder folder;
  const auto hues_after = [&](const std::string& colours, const std::string& powers) {
    const Outcome outcome = simulate_small(
        folder, {"two-colours", "--frames", "1", "--force", "--laser", colours, "--power", powers});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Rig rig = load_rig(folder / "out/rig.yaml");
    return rig.of_laser(0).settings.get("laser") + " " + rig.of_laser(1).settings.get("laser");
  };
  EXPECT_EQ(hues_after("blue", "0"), "blue blue");
  EXPECT_TRUE(data_rows_of(folder / "out/truth.csv").empty());
  EXPECT_EQ(hues_after("lower=blue", "upper=0,lower=1.5"), "red blue");
  EXPECT_EQ(content_of(folder / "out/truth.csv").find("upper"), std::string::npos);
  const Scan scan =
      Ranger(load_rig(folder / "out/rig.yaml")).measure(read_picture(folder / "out/frame.png"));
  EXPECT_EQ(std::ranges::count(scan.of_laser(0).points, Status::ok, &Point::status), 0);
  EXPECT_GT(std::ranges::count(scan.of_laser(1).points, Status::ok, &Point::status), 200);
}

TEST(Simulate, AWrongLaserInAnOptionIsExplained) {
  const TempFolder folder;
  const auto error_for = [&](const std::string& option, const std::string& value) {
    return simulate_small(folder, {"two-lasers", option, value}).err;
  };
  EXPECT_TRUE(mentions(error_for("--width", "left=3"), {"'left'", "upper, lower"}));
  EXPECT_TRUE(mentions(error_for("--power", "upper=2,3"), {"LASER=VALUE"}));
  EXPECT_TRUE(mentions(error_for("--laser", "upper=mono"), {"--laser mono"}));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Simulate, TakesTheLasersOfARigButNotTheirSwitches) {
  const TempFolder folder;
  Rig rig = sim::with_lasers(sim::demo_rig({320, 180}),
                             {sim::laser_at("a", {0, -0.08}), sim::laser_at("b", {0, 0.05}, 3)});
  rig.set("laser", "green");
  rig.set("b.laser", "blue");
  rig.set("b.range", "20cm:2m");
  rig.lasers[0].strobe = "gpio:0:17";
  rig.lasers[1].strobe = "gpio:0:18";
  save_rig(rig, folder / "two.yaml");
  ASSERT_EQ(
      simulate_small(folder, {"wall:1m", "--frames", "1", "--rig", folder / "two.yaml"}).status, 0);
  const Rig written = load_rig(folder / "out/rig.yaml");
  ASSERT_EQ(written.lasers.size(), 2U);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_TRUE(written.of_laser(i).settings == rig.of_laser(i).settings);
    EXPECT_FALSE(written.lasers[i].strobe);
  }
  EXPECT_TRUE(mentions(content_of(folder / "out/truth.csv"),
                       {",-0.080000,1.000000,1,a\n", ",0.033333,1.000000,1,b\n"}));

  save_rig(sim::demo_rig({320, 180}), folder / "one.yaml");
  ASSERT_EQ(simulate_small(
                folder, {"two-colours", "--frames", "1", "--force", "--rig", folder / "one.yaml"})
                .status,
            0);
  EXPECT_TRUE(load_rig(folder / "out/rig.yaml") == sim::make_scene("room", {320, 180}).rig);
}

TEST(Simulate, WritesAMovingCamerasPosesUnderTheNumbersOfItsPictures) {
  const TempFolder folder;
  ASSERT_EQ(simulate_small(folder, {"floor-and-level", "--frames", "45:47"}).status, 0);
  // At frame 45 the robot has driven half of its 0.8 m, and moves at 0.4π/3 m/s.
  EXPECT_EQ(content_of(folder / "out/poses.csv").find("frame,x_m,y_m,z_m,qx,qy,qz,qw\n"), 0U);
  const std::vector<std::string> rows = data_rows_of(folder / "out/poses.csv");
  ASSERT_EQ(rows.size(), 2U);
  const std::array<double, 8> expected{1, 0.41396, 0, 0, 0, 0, 0, 1};
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(parse_number(split(rows[1], ',').at(i)), expected.at(i), 1e-5) << i;
  ASSERT_EQ(simulate_small(folder, {"room", "--frames", "1", "--force"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "out/poses.csv"));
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
