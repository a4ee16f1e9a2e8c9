// Tests the options on poses from the command line.
#include <fmt/format.h>

#include <cstring>

#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {
namespace {

class Poses : public InShell {
 protected:
  /// Returns the coordinates of all the vertices of a one-laser PLY.
  [[nodiscard]] std::vector<float> cloud(const std::string& name) const {
    constexpr std::size_t vertex_bytes = 15;
    const std::string file = content_of(folder / name);
    std::vector<float> values;
    for (std::size_t at = file.find("end_header\n") + 11; at < file.size(); at += vertex_bytes) {
      values.resize(values.size() + 3);
      std::memcpy(&values[values.size() - 3], &file[at], 3 * sizeof(float));
    }
    return values;
  }

  /// Returns the largest difference between a coordinate of one cloud and that of the other.
  [[nodiscard]] float difference_m(const std::string& a, const std::string& b) const {
    const std::vector<float> first = cloud(a);
    const std::vector<float> second = cloud(b);
    if (first.empty() || first.size() != second.size()) return HUGE_VALF;
    float largest = 0;
    for (std::size_t i = 0; i < first.size(); ++i)
      largest = std::max(largest, std::abs(first[i] - second[i]));
    return largest;
  }

  std::string scan = "rangeline scan sim:floor --size 160x120 --frames 3 ";
  std::string travel = folder.write("travel.csv", "frame,travel_m\n0,0\n2,0.2\n");
};

TEST_F(Poses, AStepIsInTheScansCoordinatesAndGoesByFrameNumbers) {
  for (const std::string coordinates : {"camera", "robot"}) {
    const std::string last =
        "rangeline scan sim:floor --size 160x120 --frames 3:4 --coordinates " + coordinates;
    ASSERT_EQ(
        run(fmt::format("{0} --out still.ply && {0} --step 0,2mm,0 --out step.ply", last)).status,
        0);
    const std::vector<float> still = cloud("still.ply");
    const std::vector<float> stepped = cloud("step.ply");
    ASSERT_EQ(still.size(), stepped.size());
    for (std::size_t i = 0; i < still.size(); ++i)
      ASSERT_NEAR(stepped[i] - still[i], i % 3 == 1 ? 0.006 : 0, 1e-6) << coordinates;
  }
}

TEST_F(Poses, ATurntableItsAnglesAndFixedCoordinatesGiveOneCloud) {
  folder.write("angles.csv", "time_s,angle_deg\n0,0\n0.1,135\n");
  const std::string table = scan + "--turntable 0,0,1.5:0,-1,0";
  ASSERT_EQ(run(table + ":45 --out a.ply && " + table + " --poses angles.csv --out b.ply && " +
                table + ":45 --coordinates fixed --out c.ply && " + scan + "--out still.ply")
                .status,
            0);
  EXPECT_LT(difference_m("a.ply", "b.ply"), 1e-4);
  EXPECT_LT(difference_m("a.ply", "c.ply"), 1e-5);
  // By frame 2 the table has made a quarter turn anticlockwise, seen from above. So a point that is
  // now before the axis was to the left of it at frame 0.
  const std::vector<float> still = cloud("still.ply");
  const std::vector<float> turned = cloud("a.ply");
  const std::size_t x = still.size() - 3;
  EXPECT_NEAR(turned.at(x), still[x + 2] - 1.5, 1e-5);
  EXPECT_NEAR(turned.at(x + 2), 1.5 - still[x], 1e-5);
}

TEST_F(Poses, ARecordingKeepsFramesWithoutAPoseAndReplaysTheSameCloud) {
  const Outcome first = run(scan + "--poses travel.csv --summary --out a.ply --record a.mkv");
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(first.out.find("frame=1 "), std::string::npos);
  EXPECT_TRUE(mentions(first.err, {"1 of 3 scans had no pose", "recorded a.mkv: 3 frames"}));
  EXPECT_EQ(run("rangeline scan a.mkv --out b.ply").status, 0);
  EXPECT_EQ(difference_m("a.ply", "b.ply"), 0);
  EXPECT_TRUE(mentions(run("rangeline scan a.mkv --poses off --summary").out, {"frame=1 "}));
}

TEST_F(Poses, PosesThatMissTheSourceLeaveAnEarlierCloudAlone) {
  folder.write("late.csv", "time_s,travel_m\n5,0\n6,1\n");
  folder.write("a.ply", "earlier");
  for (const char* more : {"", "--record a.mkv", "--guard 10cm --summary"}) {
    const Outcome outcome = run(scan + "--poses late.csv --out a.ply " + more);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.err, {"no scan of sim:floor has a pose", "overlap"}));
    EXPECT_EQ(outcome.out.find("clear"), std::string::npos);
    EXPECT_EQ(content_of(folder / "a.ply"), "earlier");
  }
}

TEST_F(Poses, APipeGivesEachScanAsItsPoseComesAndCtrlCEndsTheWait) {
  EXPECT_EQ(run("cat travel.csv | " + scan + "--poses - --out a.ply && " + scan +
                "--poses travel.csv --out b.ply")
                .status,
            0);
  EXPECT_EQ(difference_m("a.ply", "b.ply"), 0);

  const Descriptor pipe = make_pipe("poses");
  Process waiting(shell("exec " + scan + "--poses poses --summary"));
  constexpr std::string_view rows = "frame,travel_m\n0,0\n1,0\n";
  ASSERT_EQ(::write(pipe.get(), rows.data(), rows.size()), std::ssize(rows));
  ASSERT_TRUE(waiting.await_output("frame=1 "));
  waiting.signal(SIGINT);
  EXPECT_EQ(waiting.wait().status, 0);

  Process unopened(shell("mkfifo silent && exec " + scan + "--poses silent"));
  ASSERT_TRUE(unopened.await_output("waiting for silent", "err"));
  unopened.signal(SIGINT);
  EXPECT_EQ(unopened.wait().status, 0);
}

TEST_F(Poses, ContradictoryOptionsAreRefused) {
  const auto refused = [&](const std::string& options, std::string_view words) {
    const Outcome outcome = run("rangeline scan " + options);
    EXPECT_NE(outcome.status, 0) << options;
    return mentions(outcome.err, {words});
  };
  EXPECT_TRUE(refused("sim --step 1mm", "--step 0.5mm,0,0"));
  EXPECT_TRUE(refused("sim --turntable 0,0,1:0,0,0:2", "no direction"));
  EXPECT_TRUE(refused("sim --turntable 0,0,1:0,1,0", "turn per frame"));
  EXPECT_TRUE(refused("sim --turntable 0,0,1:0,1,0:2 --step 1,0,0", "not both"));
  EXPECT_TRUE(refused("stripe.ppm --poses sim", "needs the simulator"));
  EXPECT_TRUE(refused("- --poses /dev/stdin", "named pipe"));
  EXPECT_TRUE(refused("sim --poses travel.csv --out travel.csv", "one of the inputs"));
  EXPECT_TRUE(refused("sim --ros-odometry /odom", "give both"));
  EXPECT_TRUE(refused("sim --ros --ros-odometry /odom --poses sim", "leave out --poses"));
}

}  // namespace
}  // namespace rangeline::testing
