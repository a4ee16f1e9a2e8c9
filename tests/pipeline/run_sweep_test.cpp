// Grouping arguments into runs, and ranging the runs into a sweep.
#include <fmt/ranges.h>

#include "core/pipeline/run_sweep_checks.hpp"
#include "core/sweep/profiles.hpp"
#include "rangeline/sweep_runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using Names = std::vector<std::string>;

class SweepRuns : public ::testing::Test {
 protected:
  static constexpr Size size{96, 72};

  SweepRuns() {
    for (const std::string run : {"a", "b", "c=d"}) {
      std::filesystem::create_directory(folder / run);
      for (const char* name : {"/1.ppm", "/2.ppm", "/10.ppm"}) folder.write(run + name, stripe);
    }
    std::filesystem::current_path(folder.path());
    Rig& rig = options.rig.emplace(Rig{.image_size = size, .lens = Lens{100, 100, 48, 36}});
    rig.lasers = {{"left", LaserPlane{{0, -1, 0}, 0.1}}, {"right", LaserPlane{{0, -1, 0}, 0.2}}};
    rig.motion.turntable = Turntable{{0, 0, 1}, {0, -1, 0}, 10};
  }
  ~SweepRuns() override { std::filesystem::current_path(first_folder); }

  /// Returns each run as "LASER:SOURCE SOURCE".
  [[nodiscard]] Names grouped(const Names& arguments) const {
    Names runs;
    for (const SweepRun& run : parse_runs(arguments, options.warn))
      runs.push_back(fmt::format("{}:{}", fmt::join(run.lasers, ","), fmt::join(run.sources, " ")));
    return runs;
  }

  RunsOutcome scan(const Names& arguments, const RunObserver& observer = {}) {
    return scan_runs(sweep, parse_runs(arguments), options, observer);
  }

  /// Returns the error, which must come before any frame is ranged.
  std::string refusal(const Names& arguments) {
    std::string error = error_of([&] { scan(arguments); });
    EXPECT_EQ(sweep.scans(), 0);
    return error;
  }

  std::filesystem::path first_folder = std::filesystem::current_path();
  TempFolder folder;
  std::string stripe = ppm_of(size, red_stripe(20));
  std::string warnings;
  PipelineOptions options{.warn = [this](const std::string& text) { warnings += text; }};
  Sweep sweep;
};

TEST_F(SweepRuns, EachSourceIsARunButPicturesStayTogether) {
  EXPECT_EQ(grouped({"a", "right=b", "0", "left,right=sim"}),
            (Names{":a", "right:b", ":0", "left,right:sim"}));
  EXPECT_EQ(grouped({"a/1.ppm", "a/2.ppm", "b", "b/1.ppm"}),
            (Names{":a/1.ppm a/2.ppm", ":b", ":b/1.ppm"}));
  EXPECT_EQ(grouped({"left=", "a/1.ppm", "a/2.ppm", "right=b/1.ppm", "right=b/2.ppm"}),
            (Names{"left:a/1.ppm a/2.ppm", "right:b/1.ppm b/2.ppm"}));
  EXPECT_EQ(grouped({"c=d", "left=c=d", "rtsp://camera/live?mode=1"}),
            (Names{":c=d", "left:c=d", ":rtsp://camera/live?mode=1"}));
  EXPECT_TRUE(fails_with([&] { std::ignore = grouped({"left=", "right=b"}); }, {"left=run1/"}));
}

TEST_F(SweepRuns, PatternsAreExpandedAndAShellsOrderIsCorrected) {
  EXPECT_EQ(grouped({"a/10.ppm", "a/2.ppm", "a/1.ppm"}), Names{":a/10.ppm a/2.ppm a/1.ppm"});
  EXPECT_EQ(warnings, "");
  EXPECT_EQ(grouped({"a/1.ppm", "a/10.ppm", "a/2.ppm"}), Names{":a/1.ppm a/2.ppm a/10.ppm"});
  EXPECT_TRUE(mentions(warnings, {"a/2.ppm comes before a/10.ppm"}));
  EXPECT_EQ(grouped({"left=a/*.ppm", "b/1.ppm", "right=[ab]"}),
            (Names{"left:a/1.ppm a/2.ppm a/10.ppm", ":b/1.ppm", "right:a", "right:b"}));
  EXPECT_TRUE(fails_with([&] { std::ignore = grouped({"left=a/*.png"}); }, {"matches a/*.png"}));
}

TEST_F(SweepRuns, AFaultInTheLastRunIsFoundBeforeTheFirstIsRanged) {
  folder.write("small.ppm", ppm_of({48, 36}, red_stripe(10)));
  EXPECT_TRUE(mentions(refusal({"left=a", "rihgt=b"}), {"rihgt=b", "It has left, right"}));
  EXPECT_TRUE(mentions(refusal({"left=a", "right=nowhere"}), {"cannot read nowhere"}));
  EXPECT_TRUE(mentions(refusal({"left=a", "right=small.ppm"}), {"96x72", "48x36"}));
  options.frames.first = 2;
  EXPECT_TRUE(mentions(refusal({"left=a", "right=b/1.ppm"}), {"b/1.ppm", "from 2 on"}));
  options.rig.value().motion = {};
  EXPECT_TRUE(mentions(refusal({"left=a", "right=b"}),
                       {"calibrate turntable", "--turntable", "--step", "--poses"}));
  options.rig.reset();
  EXPECT_TRUE(mentions(refusal({"a"}), {"calibrate board", "--rig"}));
}

TEST_F(SweepRuns, RunsAboutDifferentAxesAreNotJoined) {
  EXPECT_TRUE(fails_with(
      [&] {
        scan_runs(sweep, parse_runs({"sim:scanner", "sim:arm"}), {});
      },
      {"sim:arm", "another turntable", "--rig"}));
  EXPECT_EQ(sweep.scans(), 0);
  const Turntable table = options.rig.value().motion.turntable.value();
  EXPECT_FALSE(have_same_axis(table, Turntable{{0.001, 0, 1}, table.axis, 10}));
  EXPECT_FALSE(have_same_axis(table, Turntable{table.point_m, {0.01, -1, 0}, 10}));
  EXPECT_TRUE(have_same_axis(table, Turntable{{0, 0.1, 1}, {0, 2, 0}, 5}));
}

TEST_F(SweepRuns, ASweepRefusesAScanAboutAnotherAxis) {
  PipelineOptions small{.sources = {"sim:turntable"}, .camera = {.size = Size{320, 180}}};
  sweep.add(Pipeline(small).next().value());
  small.turntable = "1cm,0,30cm:0,-1,0:2";
  const Result shifted = Pipeline(small).next().value();
  EXPECT_TRUE(fails_with([&] { sweep.add(shifted); }, {"another turntable"}));
  EXPECT_EQ(sweep.scans(), 1);
}

TEST_F(SweepRuns, RunsShareAFileOfPosesUnlessItCountsThroughThemAll) {
  options.poses = folder.write("all.csv", "frame,angle_deg\n0,0\n1,1\n2,2\n3,3\n4,4\n5,5\n");
  EXPECT_TRUE(mentions(refusal({"left=a", "right=b"}), {"all.csv", "once for each run"}));
  options.poses = "-";
  EXPECT_TRUE(mentions(refusal({"left=a", "right=b"}), {"pipe", "once for each run"}));
  options.poses = folder.write("each.csv", "frame,angle_deg\n0,0\n1,20\n2,50\n");
  options.frames.first = 1;
  const RunsOutcome outcome = scan({"left=a", "right=b"});
  ASSERT_EQ(outcome.runs.size(), 2);
  EXPECT_EQ(outcome.runs[1].name, "right=b");
  EXPECT_EQ(outcome.runs[1].scans, 2);
  EXPECT_NEAR(outcome.runs[1].turned_deg.value_or(0), 30, 1e-6);
  EXPECT_EQ(outcome.rig.lasers.size(), 2);
  EXPECT_FALSE(outcome.cut_short);
  EXPECT_EQ(sweep.points(), 4 * size.width);
}

TEST_F(SweepRuns, AStopOrAnErrorKeepsWhatWasScanned) {
  std::stop_source stop;
  const auto stop_at_a_third = [&](std::string_view, double share) {
    if (share > 0.3) stop.request_stop();
  };
  const RunsOutcome stopped =
      scan({"left=a", "right=b"}, {.stop = stop.get_token(), .progress = stop_at_a_third});
  EXPECT_TRUE(stopped.cut_short);
  EXPECT_EQ(stopped.failure, std::nullopt);
  EXPECT_EQ(sweep.scans(), 2);

  const auto remove_second_run = [](const Result&) { std::filesystem::remove_all("b"); };
  const RunsOutcome failed = scan({"left=a", "right=b"}, {.scanned = remove_second_run});
  EXPECT_TRUE(failed.cut_short);
  EXPECT_TRUE(mentions(failed.failure.value_or(""), {"b"}));
  EXPECT_EQ(sweep.scans(), 2 + 3);
}

}  // namespace
}  // namespace rangeline::testing
