// Tests --ros-odometry against a publisher on Fast DDS. It must run within isolated.sh.
#include "core/sinks/ros/odometry.hpp"

#include <gtest/gtest.h>

#include "core/sinks/ros/cdr.hpp"
#include "tests/ros/peer/subscriber.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

const std::string odometry_type = "nav_msgs::msg::dds_::Odometry_";

std::string odometry_message(std::chrono::nanoseconds time, double x_m,
                             std::string_view child_frame = "base_link", double qw = 1) {
  ros::Cdr cdr;
  cdr.add_header(time.count(), "odom");
  cdr.add_text(child_frame);
  cdr.add(x_m, 0.0, 0.0, 0.0, 0.0, 0.0, qw);
  constexpr int covariances_and_twist = 36 + 6 + 36;
  for (int i = 0; i < covariances_and_twist; ++i) cdr.add(0.0);
  return cdr.message();
}

TEST(RosOdometry, InterpolatesTheMessagesOfReliableAndBestEffortPublishers) {
  for (const Peer::Profile profile : {Peer::Profile::reliable, Peer::Profile::sensor_data}) {
    WarningLog log;
    const auto pose_of =
        ros::subscribe_to_odometry("odom", {.node_namespace = "front"}, log.warn());
    Peer peer;
    const Peer::Publish publish = peer.advertise("rt/front/odom", odometry_type, profile);
    std::chrono::microseconds time = std::chrono::seconds(1'700'000'000);
    std::optional<Pose> pose;
    ASSERT_TRUE(eventually([&] {
      time += std::chrono::milliseconds(40);
      publish(odometry_message(time, 1));
      publish(odometry_message(time + std::chrono::milliseconds(20), 3));
      const Stamp stamp{.unix_time = time + std::chrono::milliseconds(5)};
      return (pose = pose_of(stamp)).has_value();
    }));
    EXPECT_NEAR(pose->position_m[0], 1.5, 1e-9);
    EXPECT_EQ(log.text().find("mounting"), std::string::npos);

    const auto warns = [&](const std::string& message, std::string_view words) {
      return eventually([&] {
        publish(message);
        pose_of({.unix_time = time + std::chrono::hours(1)});
        return mentions(log.text(), {words});
      });
    };
    EXPECT_TRUE(warns(odometry_message(time, 0, "base_footprint"), "--ros-base-frame"));
    EXPECT_TRUE(warns(odometry_message(time, 0, "base_link", 0), "unit length"));
    EXPECT_TRUE(warns(odometry_message(time, 0).substr(0, 40), "do not overlap"));
  }
}

TEST(RosOdometry, StampsThatDoNotCountFrom1970NeedAnOffset) {
  WarningLog log;
  const auto pose_of = ros::subscribe_to_odometry("/odom", {}, log.warn());
  Peer peer;
  const Peer::Publish publish = peer.advertise("rt/odom", odometry_type, Peer::Profile::reliable);
  const std::chrono::seconds uptime(40);
  // The pipeline has added the offset to this capture time.
  ASSERT_TRUE(eventually([&] {
    publish(odometry_message(uptime, 1));
    return pose_of({.unix_time = uptime}).has_value();
  }));
  const Stamp without_offset{.time = uptime, .unix_time = std::chrono::seconds(1'700'000'000)};
  EXPECT_TRUE(eventually(
      [&] { return !pose_of(without_offset) && mentions(log.text(), {"--pose-offset"}); }));

  // A live frame must not get an old pose from a publisher whose clock is ahead.
  EXPECT_TRUE(eventually([&] {
    publish(odometry_message(uptime + std::chrono::seconds(30), 2));
    return !pose_of(
        {.unix_time = uptime, .arrival = std::chrono::steady_clock::now(), .live = true});
  }));
}

TEST(RosOdometry, AGuardIsBlindUntilPosesComeAndAgainWhenTheyStop) {
  Peer peer;
  peer.subscribe("rt/guard", "std_msgs::msg::dds_::String_", Peer::Profile::reliable);
  const Peer::Publish publish = peer.advertise("rt/odom", odometry_type, Peer::Profile::reliable);
  Process program({rangeline_program, "scan", "sim:wall:1m", "--size", "160x120", "--frames",
                   "1000000", "--guard", "0.5", "--ros", "--ros-odometry", "/odom", "--summary"});
  const auto says = [&](std::string_view verdict) {
    const std::vector<Peer::Message> messages = peer.messages("rt/guard");
    return !messages.empty() && mentions(messages.back().cdr, {verdict});
  };
  ASSERT_TRUE(program.await_output("No pose has come from /odom", "err"));
  EXPECT_TRUE(eventually([&] { return says("blind"); }));
  EXPECT_TRUE(eventually([&] {
    publish(odometry_message(std::chrono::system_clock::now().time_since_epoch(), 1));
    return says("clear");
  }));
  EXPECT_TRUE(eventually([&] { return says("blind"); }));
  program.signal(SIGINT);
  const Outcome outcome = program.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, {"had no pose"}));
}

}  // namespace
}  // namespace rangeline::testing
