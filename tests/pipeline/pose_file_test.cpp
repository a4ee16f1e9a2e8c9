// Tests the reading of poses from files and pipes, without ranging any frame.
#include "core/poses/pose_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <future>
#include <numbers>

#include "core/files/descriptor.hpp"
#include "core/files/line_decoder.hpp"
#include "core/poses/pose_table.hpp"
#include "core/rig/geometry.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

class PoseFileTest : public ::testing::Test {
 protected:
  void open(std::string_view text) {
    poses = open_pose_file({.warn = log.warn(), .poses = folder.write("poses.csv", text)}, {});
  }
  void open_pipe(bool live) {
    ::mkfifo((folder / "pipe").c_str(), 0600);
    poses = open_pose_file({.warn = log.warn(), .poses = folder / "pipe"}, {.live = live});
    writer = Descriptor(::open((folder / "pipe").c_str(), O_WRONLY | O_CLOEXEC));
  }
  void send(std::string_view text) const {
    ASSERT_EQ(::write(writer.get(), text.data(), text.size()), std::ssize(text));
  }

  static Stamp stamp_at(double time_s) {
    return {.time = std::chrono::microseconds(std::llround(time_s * 1e6))};
  }
  /// Returns the pose's x, or -1 if there is no pose.
  double x_at(const Stamp& stamp) {
    const std::optional<Pose> pose = poses->pose_at(stamp, rig).pose;
    return pose ? pose->position_m[0] : -1;
  }
  /// Returns the rotation about z, from -180 to 180 degrees.
  double yaw_deg_at(double time_s) {
    const Eigen::Matrix3d turn =
        to_isometry(poses->pose_at(stamp_at(time_s), rig).pose.value()).linear();
    return std::atan2(turn(1, 0), turn(0, 0)) * 180 / std::numbers::pi;
  }

  TempFolder folder;
  WarningLog log;
  Rig rig{.mounting = Mounting{}};
  std::unique_ptr<PoseSource> poses;
  Descriptor writer;
};

TEST_F(PoseFileTest, ByFrameIsExact) {
  open("frame,travel_m\n4,0.4\n0,0\n2,0.25\n");
  EXPECT_EQ(x_at({.sequence = 2}), 0.25);
  EXPECT_EQ(x_at({.sequence = 4}), 0.4);
  EXPECT_EQ(x_at({.sequence = 3}), -1);
  EXPECT_EQ(x_at({.sequence = 5}), -1);
}

TEST_F(PoseFileTest, ByTimeInterpolatesButNeitherExtrapolatesNorBridgesAGap) {
  // The second quaternion is a quarter turn about z, with the opposite sign and three decimals.
  open("1 0 0 0 0 0 0 1\n1.2 2 0 0 0 0 -0.707 -0.707\n1.4 3 0 0 0 0 0 1\n4 9 0 0 0 0 0 1\n");
  EXPECT_NEAR(x_at(stamp_at(1.05)), 0.5, 1e-9);
  EXPECT_NEAR(yaw_deg_at(1.05), 22.5, 1e-6);
  EXPECT_EQ(x_at(stamp_at(4)), 9);
  for (const double time_s : {0.99, 1.41, 3.0, 4.01})
    EXPECT_EQ(x_at(stamp_at(time_s)), -1) << time_s;
  rig.motion.pose_offset_s = 1.25;
  EXPECT_NEAR(x_at(stamp_at(0.05)), 2.5, 1e-9);
}

TEST_F(PoseFileTest, TimesSince1970MatchTheCaptureTimeToAMicrosecond) {
  open("time_s,travel_m\n1700000000.000001,0\n1700000000.000011,10\n");
  Stamp stamp = stamp_at(0.000005);
  EXPECT_TRUE(poses->pose_at(stamp, rig).is_final);
  rig.motion.pose_offset_s = 1'700'000'000;
  EXPECT_NEAR(x_at(stamp), 4, 1e-9);
  stamp.unix_time = std::chrono::microseconds(1'700'000'000'000'008);
  EXPECT_NEAR(x_at(stamp), 4, 1e-9);
  rig.motion.pose_offset_s = 0;
  EXPECT_NEAR(x_at(stamp), 7, 1e-9);
}

TEST_F(PoseFileTest, AnglesMayWrapOrCountOn) {
  rig = {.motion = {.turntable = Turntable{.axis = {0, 0, -1}}}};
  open("time_s,angle_deg\n0,330\n1,350\n2,10\n3,350\n");
  EXPECT_NEAR(yaw_deg_at(1.75), 5, 1e-9);
  EXPECT_NEAR(yaw_deg_at(2.75), -5, 1e-9);
  open("time_s,angle_deg\n0,170\n1,-170\n");
  EXPECT_NEAR(yaw_deg_at(0.25), 175, 1e-9);
  open("time_s,angle_deg\n0,0\n4,360\n8,720\n");
  EXPECT_NEAR(yaw_deg_at(1), 90, 1e-9);
  EXPECT_NEAR(yaw_deg_at(7), -90, 1e-9);
}

TEST_F(PoseFileTest, AnAngleNeedsAnAxisAndATravelADirection) {
  rig = {};
  open("frame,angle_deg\n0,2\n");
  EXPECT_TRUE(fails_with([&] { x_at({}); }, {"poses.csv", "--turntable"}));
  open("frame,travel_m\n0,2\n");
  EXPECT_TRUE(fails_with([&] { x_at({}); }, {"poses.csv", "--step"}));
  rig.motion.step_m = {-0.003, 0.004, 0};
  EXPECT_NEAR(x_at({}), -1.2, 1e-9);
}

TEST_F(PoseFileTest, ReadsFilesAsUsersSaveThem) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("time_s\ttravel_m\r\n0\t1.5\r\n")) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "\xEF\xBB\xBFtime_s,travel_m\r\n0,1.5", utf16, "time_s,travel_m\r0,1.5\r",
           "sep=;\nRun 3\n;;\nTime (s);note;Travel [m]\n0,0;\"a;b\";1,5\n;;\n",
           "qw, qz, qy, qx, z_m, y_m, x_m, file, frame\n1, 0, 0, 0, 0, 0, 1.5, a.png, 0\n",
           "\"frame\",\"travel_m\"\n\"0\",\"1,5\"\n", ",frame,travel_m\n7,0,1.5\n",
           "# frame,travel_m\n0.000000e+00,1.500000e+00\n",
           "# ground truth of frame 0\n# timestamp tx ty tz qx qy qz qw\n0.0\t1.5  0 0 0 0 0 1\n",
           "# timestamp, tx, ty, tz, qw, qx, qy, qz\n0 1.5 0 0 1 0 0 0\n",
           "# stamp x y z qx qy qz qw (units: m)\n0 1.5 0 0 0 0 0 1\n",
           "# time x y z qw qx qy qz\n0 1.5 0 0 1 0 0 0\n"}) {
    open(text);
    EXPECT_EQ(poses->pose_at({}, rig).pose, (Pose{{1.5, 0, 0}})) << text;
  }
}

TEST_F(PoseFileTest, NamesTheLineAndTheCauseOfAFault) {
  const auto refused = [&](std::string_view text, std::string_view line, std::string_view cause) {
    return fails_with([&] { open(text); }, {"poses.csv", line, cause});
  };
  EXPECT_TRUE(refused("0 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 0.99\n", "line 2", "unit length"));
  EXPECT_TRUE(refused("time_s,travel_m\n1,0\n\n0.5,0\n", "line 4", "backwards"));
  EXPECT_TRUE(refused("time_s,travel_m\n1,nan\n", "line 2", "travel_m: 'nan' is not a number"));
  EXPECT_TRUE(refused("time_s,travel_m\n#REF!,0\n", "line 2", "not a number"));
  EXPECT_TRUE(refused("time_s,travel_m\n1\n", "line 2", "missing"));
  EXPECT_TRUE(refused("time_s,travel_m\n1,5,0,25\n", "line 2", "decimal commas"));
  EXPECT_TRUE(refused("time_s;travel_m\n0,5;1.200\n", "line 2", "decimal mark"));
  EXPECT_TRUE(refused("time_s,travel_m\n1700000000000,0\n", "line 2", "seconds"));
  EXPECT_TRUE(refused("frame,travel_m\n0,0\n0,1\n", "line 3", "another pose"));
  EXPECT_TRUE(refused("frame,travel_m\n0.5,0\n", "line 2", "whole number"));
  EXPECT_TRUE(refused("frame,x_m,y_m,z_m,qx,qy,qz\n0,0,0,0,0,0,0\n", "line 1", "no column qw"));
  EXPECT_TRUE(refused("0,0,0,0,0,0,0,1\n", "line 1", "no header"));
  EXPECT_TRUE(refused("frame,travel_m\n", "", "holds no poses"));
  EXPECT_TRUE(refused("", "", "holds no poses"));
  EXPECT_TRUE(refused(std::string("\1\2\3\4\n"), "", "not a text file"));
}

TEST_F(PoseFileTest, ACommentThatRulesOutTheTumOrderIsNeverIgnored) {
  for (const std::string comment :
       {"# stamp x y z qw qx qy qz\n", "# timestamp tx ty tz qw qx qy qz (units: m)\n",
        "# The quaternion is WXYZ.\n", "# t px py pz q0 q1 q2 q3\n",
        "# t, p.x, p.y, p.z, orientation.w, orientation.x, orientation.y, orientation.z\n"}) {
    const std::string row = "0 0 0 0 1 0 0 0\n";
    EXPECT_TRUE(fails_with([&] { open(comment + row); }, {"line 1", "order"})) << comment;
    EXPECT_TRUE(fails_with([&] { open(row + comment); }, {"line 2", "order"})) << comment;
  }
}

TEST(LineDecoder, GivesTheSameLinesHoweverTheBytesAreCut) {
  const std::string bytes(
      "\xFF\xFE"
      "a\0\r\0\n\0\x12\x22\r\0\n\0b\0",
      16);
  LineDecoder decoder("text");
  std::string text;
  for (const char& byte : bytes) text += decoder.add({&byte, 1});
  EXPECT_EQ(text, "a\n\u2212\n");
  EXPECT_EQ(decoder.finish(), "b");
}

TEST_F(PoseFileTest, AFileSourceWaitsForAPipeAndForWholeLines) {
  open_pipe(false);
  send("frame,travel_m\n0,1\n1,2");
  EXPECT_EQ(x_at({}), 1);
  auto waiting = std::async([&] { return x_at({.sequence = 1}); });
  EXPECT_EQ(waiting.wait_for(2 * PoseTable::brief_wait), std::future_status::timeout);
  send("5\n2,3");
  EXPECT_EQ(waiting.get(), 25);
  writer = {};
  EXPECT_EQ(x_at({.sequence = 2}), -1);
  EXPECT_TRUE(mentions(log.text(), {"may be cut off"}));
}

TEST_F(PoseFileTest, APipesFirstRowDoesNotShowThatThereIsOnePoseForEachCycle) {
  open_pipe(false);
  send("frame,travel_m\n0,1\n");
  EXPECT_EQ(x_at({}), 1);
  EXPECT_FALSE(poses->has_one_pose_per_cycle({}, 1));
  send("3,2\n");
  EXPECT_EQ(x_at({.sequence = 1}), -1);
  EXPECT_TRUE(poses->has_one_pose_per_cycle({}, 1));
}

TEST_F(PoseFileTest, StopWakesTheWaitForAPipe) {
  open_pipe(false);
  auto waiting = std::async([&] { return x_at({}); });
  poses->stop();
  EXPECT_EQ(waiting.get(), -1);
}

TEST_F(PoseFileTest, ALiveSourceGoesOnWithoutAPipesPoses) {
  open_pipe(true);
  EXPECT_EQ(x_at({}), -1);
  send("frame,travel_m\n1,2\n2,x\n");
  EXPECT_TRUE(eventually([&] { return x_at({.sequence = 1}) == 2; }));
  EXPECT_TRUE(
      eventually([&] { return fails_with([&] { x_at({.sequence = 2}); }, {"pipe, line 3"}); }));
}

TEST_F(PoseFileTest, AnEndlessPipeLosesNoPoseAheadAndKeepsFewBehind) {
  constexpr std::int64_t rows = PoseTable::max_streamed_rows + 50'000;
  open_pipe(false);
  std::string text = "frame,travel_m\n";
  for (std::int64_t frame = 0; frame < rows; ++frame) text += fmt::format("{0},{0}\n", frame);
  const std::jthread sending([&] { send(text); });
  for (std::int64_t frame = 0; frame < rows; frame += 1000)
    EXPECT_EQ(x_at({.sequence = frame}), frame);
  EXPECT_EQ(x_at({.sequence = rows - 1}), rows - 1);
  EXPECT_EQ(x_at({.sequence = 0}), -1);
}

}  // namespace
}  // namespace rangeline::testing
