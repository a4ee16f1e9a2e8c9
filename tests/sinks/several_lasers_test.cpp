// Tests the outputs on results of two lasers, and on results with poses.
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "core/rig/geometry.hpp"
#include "core/sinks/ros/health.hpp"
#include "core/sinks/ros/topics.hpp"
#include "core/sinks/sinks.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using MessagesByTopic = std::map<std::string, std::string>;

MessagesByTopic messages_of(const Result& result) {
  ros::ScanTopics topics({});
  topics.add_topics_of_lasers(result.setup->rig);
  MessagesByTopic messages;
  topics.send(result, 1'000'000'000, [&](std::size_t topic, const auto& message) {
    messages[topics.list().at(topic).name] = message();
  });
  return messages;
}

/// Returns the last point of a serialised cloud, after which there is one more byte.
ros::CloudPoint last_point_of(const std::string& cloud, bool with_laser) {
  const std::size_t point_bytes = with_laser ? 24 : 20;
  std::array<float, 3> position{};
  ros::CloudPoint point;
  const char* const start = &cloud.at(cloud.size() - 1 - point_bytes);
  std::memcpy(position.data(), start, sizeof position);
  if (with_laser) std::memcpy(&point.laser, start + 20, sizeof point.laser);
  point.position_m = Eigen::Vector3f(position.data());
  return point;
}

std::uint32_t stamp_nanoseconds_of(const std::string& message) {
  std::uint32_t nanoseconds = 0;
  std::memcpy(&nanoseconds, &message.at(8), sizeof nanoseconds);
  return nanoseconds;
}

TEST(TwoLasers, TheCsvNamesEachLaserAndCountsItsLinesFromZero) {
  const TempFolder folder;
  write_all({.files = {folder / "a.csv"}},
            {result_of_two({Point{}, Point{}}, {point_at(60, 2)}, 30)});
  EXPECT_TRUE(mentions(content_of(folder / "a.csv"),
                       {"sigma_px,laser\n30,0.999990,0,no_laser,,,,,,,,,,,,,,upper\n30,0.999990,1,",
                        ",upper\n30,1.009990,0,ok,60.000,", ",0.062,lower\n"}));
}

TEST(TwoLasers, JsonLinesGiveEachLasersTimeVerdictAndPose) {
  const TempFolder folder;
  Result result = result_of_two({Point{}, Point{}}, {point_at(60, 2)});
  result.scan.stamp.pose = Pose{{1, 2, 3}};
  result.scan.parts[1].stamp.pose = Pose{{4, 5, 6}, {0, 0, 0.6, 0.8}};
  result.scan.parts[1].guard = Guard::stop;
  write_all({.files = {folder / "a.jsonl"}}, {result});
  EXPECT_TRUE(mentions(
      content_of(folder / "a.jsonl"),
      {R"("pose":{"x_m":1.000000,"y_m":2.000000,"z_m":3.000000,"qx":0.000000000,)",
       R"("lasers":[{"name":"upper","time_s":0.000000,"unix_time_s":null,"centre_range_m":null,)",
       R"({"name":"lower","time_s":0.010000,)", R"("guard":"stop","pose":{"x_m":4.000000,)",
       R"("qz":0.600000000,"qw":0.800000000}}],"laser":["upper","upper","lower"],"line":[0,1,0],)"}));
}

TEST(TwoLasers, OneLasersVerdictDoesNotReadAsTheSummarysOwn) {
  const TempFolder folder;
  Result result = result_of_two({Point{}}, {point_at(60, 2)});
  result.scan.guard = result.scan.parts[0].guard = Guard::blind;
  result.scan.parts[1].guard = Guard::clear;
  open_summary_sink(folder / "a")->write(result);
  EXPECT_EQ(
      content_of(folder / "a"),
      "frame=0 time_s=0.000 centre_m=2.0125 nearest_m=2.0125 bearing_deg=-5.7 ok=1 too_near=0 "
      "guard=blind nearest_m_upper_laser=nan bearing_deg_upper_laser=nan ok_upper_laser=0 "
      "too_near_upper_laser=0 "
      "guard_upper_laser=blind nearest_m_lower_laser=2.0125 bearing_deg_lower_laser=-5.7 "
      "ok_lower_laser=1 "
      "too_near_lower_laser=0 guard_lower_laser=clear\n");
  result.scan.parts[1].laser = "mudguard";
  open_summary_sink(folder / "b")->write(result);
  EXPECT_FALSE(mentions(content_of(folder / "b"), {"guard=clear"}));
}

TEST(TwoLasers, ThePictureShowsEveryTurnAndAColourForEachLaser) {
  constexpr Size size{640, 360};
  const auto frame_with_red_row = [&](int row) {
    const auto pixels = std::make_shared<std::vector<std::uint8_t>>(3 * size.width * size.height);
    for (int x = 0; x < size.width; ++x) pixels->at(3 * (row * size.width + x) + 2) = 255;
    return Frame(FrameLayout::packed(PixelFormat::bgr, size), *pixels, pixels);
  };
  Result result = result_of_two({point_at(50, 1)}, {point_at(50, 1)});
  result.scan.points[0].u_px = result.scan.points[0].v_px = result.scan.points[1].v_px = 200;
  result.scan.points[1].u_px = 400;
  result.shot.lit = frame_with_red_row(280);
  result.shot.turns = {{"upper", result.shot.lit}, {"lower", frame_with_red_row(300)}};
  const Frame picture = annotate(result);
  const auto bgr_at = [&](int x, int y) { return picture.bytes().subspan(3 * (y * 640 + x), 3); };
  EXPECT_EQ(bgr_at(600, 280)[2], 255);
  EXPECT_EQ(bgr_at(600, 300)[2], 255);
  EXPECT_GT(std::abs(bgr_at(200, 200)[0] - bgr_at(400, 200)[0]), 100);
}

TEST(TwoLasers, EachHasALaserScanWithItsOwnFrameAndStamp) {
  const MessagesByTopic messages = messages_of(result_of_two(wall_points(1), wall_points(2)));
  EXPECT_TRUE(mentions(messages.at("/scan_upper"), {"rangeline_laser_upper"}));
  EXPECT_TRUE(mentions(messages.at("/scan_lower"), {"rangeline_laser_lower"}));
  EXPECT_TRUE(
      mentions(messages.at("/tf_static"), {"rangeline_laser_upper", "rangeline_laser_lower"}));
  EXPECT_EQ(stamp_nanoseconds_of(messages.at("/scan_upper")), 0U);
  EXPECT_EQ(stamp_nanoseconds_of(messages.at("/scan_lower")), 10'000'000U);
  constexpr std::size_t ray_bytes = 2 * sizeof(float) * pinhole_size.width;
  const std::string& first = messages.at("/scan_upper");
  EXPECT_TRUE(messages.at("/scan").ends_with(first.substr(first.size() - ray_bytes)));
  EXPECT_EQ(last_point_of(messages.at("/points"), true).laser, 1U);
}

TEST(TwoLasers, OneThatSeesDoesNotHideOneThatIsBlind) {
  const MessagesByTopic both = messages_of(result_of_two(wall_points(1), wall_points(2)));
  const MessagesByTopic one = messages_of(result_of_two(wall_points(1), std::vector<Point>(101)));
  for (const std::string cloud : {"/obstacles", "/clearing", "/drops"}) {
    EXPECT_TRUE(both.contains(cloud) && both.contains(cloud + "_lower")) << cloud;
    EXPECT_FALSE(one.contains(cloud) || one.contains(cloud + "_lower")) << cloud;
    EXPECT_TRUE(one.contains(cloud + "_upper")) << cloud;
  }
  EXPECT_FLOAT_EQ(last_point_of(both.at("/obstacles"), false).position_m.x(), 2);
  EXPECT_EQ(both.at("/clearing"), both.at("/clearing_upper"));
}

TEST(TwoLasers, JointCloudsAllowForTheMotionBetweenTurns) {
  Result result = result_of_two(wall_points(1), wall_points(2));
  result.scan.stamp.pose = result.scan.parts[0].stamp.pose = Pose{{5, 0, 0}};
  result.scan.parts[1].stamp.pose = Pose{{5.25, 0, 0}};
  const MessagesByTopic messages = messages_of(result);
  EXPECT_FLOAT_EQ(last_point_of(messages.at("/points"), true).position_m.z(), 2.25);
  EXPECT_FLOAT_EQ(last_point_of(messages.at("/obstacles"), false).position_m.x(), 2.25);
  EXPECT_FLOAT_EQ(last_point_of(messages.at("/obstacles_lower"), false).position_m.x(), 2);
}

TEST(TwoLasers, DiagnosticsNameTheLaserThatIsNotSeen) {
  using namespace std::chrono_literals;
  const Clock::time_point start;
  ros::Health health("rangeline", start);
  for (int frame = 0; frame <= 30; ++frame)
    health.observe(result_of_two(wall_points(1), std::vector<Point>(101)), start + frame * 50ms);
  const auto diagnoses = health.diagnose({}, start + 1500ms);
  EXPECT_EQ(diagnoses.at(1).level, ros::Diagnosis::Level::ok);
  EXPECT_EQ(diagnoses.at(2).level, ros::Diagnosis::Level::warning);
  EXPECT_EQ(diagnoses.at(2).message, "laser lower not seen");
}

TEST(TwoLasers, ABagFollowsAChangeOfRigAndHoldsPosesOnlyIfThereAreSome) {
  const TempFolder folder;
  Result posed = result_of_two(wall_points(1), wall_points(2), 1);
  posed.scan.stamp.pose = Pose{};
  write_all({.files = {folder / "a.mcap"}}, {result_of(wall_points(1))});
  write_all({.files = {folder / "b.mcap"}},
            {result_of(wall_points(1)), posed, result_of(wall_points(1), 2)});
  EXPECT_FALSE(mentions(content_of(folder / "a.mcap"), {"odom"}));
  EXPECT_TRUE(
      mentions(content_of(folder / "b.mcap"), {"/scan_lower", "rangeline_laser_lower", "odom"}));
}

TEST(FixedCoordinates, RosMessagesStayOnTheRobot) {
  Rig rig = pinhole_rig();
  rig.mounting = Mounting{.height_m = 0.2};
  rig.settings.coordinates = Coordinates::fixed;
  const Pose pose{{3, 4, 0}, {0, 0, 0.6, 0.8}};
  Result posed = result_of(wall_points(2), 0, rig);
  posed.scan.stamp.pose = pose;
  move_points(posed.scan.points, to_isometry(pose) * posed_from_optical(rig));
  const MessagesByTopic messages = messages_of(posed);
  EXPECT_TRUE(mentions(messages.at("/points"), {"base_link"}));
  for (const char* topic : {"/points", "/obstacles"}) {
    const Eigen::Vector3f last = last_point_of(messages.at(topic), false).position_m;
    EXPECT_LT((last - Eigen::Vector3f(2, -1, 0.3F)).norm(), 1e-4) << topic;
  }
}

}  // namespace
}  // namespace rangeline::testing
