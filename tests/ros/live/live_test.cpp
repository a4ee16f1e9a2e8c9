// Tests live publishing against subscribers on Fast DDS. It must run within isolated.sh.
#include <gtest/gtest.h>

#include <cstring>

#include "core/media/decoder.hpp"
#include "tests/ros/peer/subscriber.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

using Profile = Peer::Profile;

const std::string picture_type = "sensor_msgs::msg::dds_::CompressedImage_";
const std::string diagnostics_type = "diagnostic_msgs::msg::dds_::DiagnosticArray_";

/// Starts `rangeline scan --ros` on the simulated floor, with these environment variables and
/// further options. It runs until it is stopped.
Process start_publishing(std::vector<std::string> variables,
                         const std::vector<std::string>& options = {}) {
  variables.insert(variables.begin(), "env");
  variables.insert(variables.end(), {rangeline_program, "scan", "sim:floor", "--size", "320x180",
                                     "--frames", "1000000", "--ros"});
  variables.insert(variables.end(), options.begin(), options.end());
  return Process(variables);
}

/// Waits for a message on `topic` whose bytes contain `part`, and returns whether one came.
bool receives(const Peer& peer, const std::string& topic, std::string_view part = "") {
  return eventually([&] {
    return std::ranges::any_of(peer.messages(topic), [&](const Peer::Message& message) {
      return message.cdr.find(part) != std::string::npos;
    });
  });
}

constexpr std::array localhost_variables{"ROS_LOCALHOST_ONLY=1",
                                         "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"};

/// Returns how many packets have been sent on "near", the namespace's stand-in for a network.
std::int64_t packets_sent_beyond_this_host() {
  std::istringstream table(content_of("/proc/net/dev"));
  std::string word;
  while (table >> word && word != "near:") continue;
  std::int64_t count = 0;
  for (int column = 0; column < 10; ++column) table >> count;
  return count;
}

// This test must come first: other tests' participants go on sending packets for a while after they
// have left, and those would be counted here.
TEST(Ros, LocalhostOnlySendsNothingBeyondThisHost) {
  const auto packets_with = [](const char* variable) {
    const std::int64_t before = packets_sent_beyond_this_host();
    EXPECT_TRUE(start_publishing({variable}, {"--summary"}).await_output("frame=3 "));
    return packets_sent_beyond_this_host() - before;
  };
  for (const char* variable : localhost_variables) EXPECT_EQ(packets_with(variable), 0) << variable;
  EXPECT_GT(packets_with("ROS_LOCALHOST_ONLY=0"), 0);
}

TEST(Ros, ReliableAndBestEffortSubscribersGetWhatTheBagGets) {
  Peer peer;
  peer.subscribe("rt/scan", laser_scan_type, Profile::sensor_data);
  peer.subscribe("rt/points", point_cloud_type, Profile::reliable);
  peer.subscribe("rt/obstacles", point_cloud_type, Profile::sensor_data);
  peer.subscribe("rt/clearing", point_cloud_type, Profile::reliable);
  peer.subscribe("rt/camera_info", "sensor_msgs::msg::dds_::CameraInfo_", Profile::reliable);
  const TempFolder folder;
  Rig rig = pinhole_rig();
  rig.mounting = Mounting{.height_m = 0.2};
  LoggedOutputs logged({.files = {folder / "a.mcap"}, .ros = true}, {.live = true}, rig);
  const std::array topics{"rt/scan", "rt/points", "rt/obstacles", "rt/clearing", "rt/camera_info"};
  std::int64_t frame = 0;
  ASSERT_TRUE(eventually([&] {
    Result result = result_of(wall_points(2), frame++, rig);
    result.scan.stamp.unix_time = std::chrono::seconds(1'700'000'000 + frame);
    logged.outputs.write(result);
    return std::ranges::all_of(topics, [&](const char* topic) { return peer.count(topic) > 0; });
  }));
  logged.outputs.finish();
  const std::string bag = content_of(folder / "a.mcap");
  for (const char* topic : topics) {
    const std::string cdr = peer.messages(topic).back().cdr;
    constexpr std::size_t padding = 3;  // DDS may append this many bytes, which the bag lacks.
    EXPECT_NE(bag.find(cdr.substr(0, cdr.size() - padding)), std::string::npos) << topic;
    std::int32_t stamp_s = 0;
    std::memcpy(&stamp_s, &cdr[4], sizeof stamp_s);
    EXPECT_GT(stamp_s, 1'700'000'000);
    EXPECT_LE(stamp_s, 1'700'000'000 + frame);
  }
}

TEST(Ros, ALateSubscriberFindsTheNodeItsTransformsAndItsPicture) {
  Process program =
      start_publishing({"ROS_DOMAIN_ID=7"}, {"--ros-namespace", "/front", "--ros-base-frame",
                                             "base_footprint", "--ros-picture", "--summary"});
  ASSERT_TRUE(program.await_output("frame=3 "));
  Peer elsewhere(0);
  elsewhere.subscribe("rt/front/scan", laser_scan_type, Profile::sensor_data);
  Peer peer(7);
  peer.subscribe("rt/tf_static", "tf2_msgs::msg::dds_::TFMessage_", Profile::latched);
  peer.subscribe("ros_discovery_info", "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
                 Profile::latched);
  peer.subscribe("rt/front/image_raw/compressed", picture_type, Profile::reliable);
  ASSERT_TRUE(receives(peer, "rt/tf_static"));
  EXPECT_TRUE(mentions(peer.messages("rt/tf_static")[0].cdr,
                       {"base_footprint", "front/rangeline_laser", "front/rangeline_camera_link"}));
  peer.subscribe("rt/front/tf_static", "tf2_msgs::msg::dds_::TFMessage_", Profile::latched);
  EXPECT_TRUE(receives(peer, "rt/front/tf_static", "front/rangeline_laser"));
  EXPECT_TRUE(receives(peer, "ros_discovery_info", "rangeline"));
  ASSERT_TRUE(receives(peer, "rt/front/image_raw/compressed"));
  const std::string picture = peer.messages("rt/front/image_raw/compressed")[0].cdr;
  const std::vector<std::uint8_t> jpeg(picture.begin() + picture.find("\xFF\xD8\xFF"),
                                       picture.end());
  EXPECT_EQ(Decoder({}).decode(jpeg).size(), (Size{320, 180}));
  EXPECT_EQ(elsewhere.count("rt/front/scan"), 0U);
  program.signal(SIGINT);
  EXPECT_EQ(program.wait().status, 0);
}

TEST(Ros, LasersThatAreAddedDuringARunGetTopicsAndFramesButPosesAreNotPublished) {
  const std::string transforms_type = "tf2_msgs::msg::dds_::TFMessage_";
  Peer peer;
  peer.subscribe("rt/scan", laser_scan_type, Profile::reliable);
  peer.subscribe("rt/scan_lower", laser_scan_type, Profile::sensor_data);
  peer.subscribe("rt/clearing_upper", point_cloud_type, Profile::reliable);
  peer.subscribe("rt/tf", transforms_type, Profile::reliable);
  peer.subscribe("rt/tf_static", transforms_type, Profile::latched);
  peer.subscribe("rt/diagnostics", diagnostics_type, Profile::reliable);
  LoggedOutputs logged({.ros = true}, {.live = true});
  const auto is_published_with = [&](const Result& result, const char* topic) {
    return eventually([&] {
      logged.outputs.write(result);
      return peer.count(topic) > 0;
    });
  };
  ASSERT_TRUE(is_published_with(result_of(wall_points(2)), "rt/scan"));
  Result two = result_of_two(wall_points(1), std::vector<Point>(101));
  two.scan.stamp.pose = Pose{};
  EXPECT_TRUE(is_published_with(two, "rt/scan_lower"));
  EXPECT_TRUE(is_published_with(two, "rt/clearing_upper"));
  EXPECT_TRUE(receives(peer, "rt/tf_static", "rangeline_laser_lower"));
  EXPECT_TRUE(receives(peer, "rt/diagnostics", "laser lower not seen"));
  EXPECT_EQ(peer.count("rt/tf"), 0U);
}

TEST(Ros, ASingleFrameOfAFileReachesEachLasersTopic) {
  Peer peer;
  peer.subscribe("rt/scan_level", laser_scan_type, Profile::reliable);
  EXPECT_EQ(
      run_rangeline({"scan", "sim:floor-and-level", "--size", "320x180", "--frames", "1", "--ros"})
          .status,
      0);
  EXPECT_TRUE(receives(peer, "rt/scan_level", "rangeline_laser_level"));
}

TEST(Ros, ThePictureIsPublishedOnlyOnRequest) {
  const Process program = start_publishing({});
  Peer peer;
  peer.subscribe("rt/image_raw/compressed", picture_type, Profile::reliable);
  peer.subscribe("rt/scan", laser_scan_type, Profile::reliable);
  ASSERT_TRUE(eventually([&] { return peer.count("rt/scan") > 20; }));
  EXPECT_EQ(peer.count("rt/image_raw/compressed"), 0U);
}

TEST(Ros, AGreyJpegIsLabelledMono8) {
  Peer peer;
  peer.subscribe("rt/image_raw/compressed", picture_type, Profile::reliable);
  const std::vector<std::uint8_t> levels(static_cast<std::size_t>(pinhole_size.width) *
                                         pinhole_size.height);
  Result result = result_of(wall_points(2));
  result.shot.lit = Frame(FrameLayout::packed(PixelFormat::grey8, pinhole_size), levels);
  result.shot.lit.jpeg = std::make_shared<const Bytes>(Bytes{0xFF, 0xD8, 0xFF, 0xD9});
  LoggedOutputs logged({.ros = true, .ros_picture = true}, {.live = true});
  ASSERT_TRUE(eventually([&] {
    logged.outputs.write(result);
    return peer.count("rt/image_raw/compressed") > 0;
  }));
  EXPECT_TRUE(mentions(peer.messages("rt/image_raw/compressed")[0].cdr, {"mono8"}));
}

TEST(Ros, TheVerdictTurnsBlindWhenScansStop) {
  Peer peer;
  peer.subscribe("rt/guard", "std_msgs::msg::dds_::String_", Profile::reliable);
  LoggedOutputs logged({.ros = true}, {.live = true});
  Result result = result_of(wall_points(2));
  result.scan.guard = Guard::clear;
  const auto last_verdict_is = [&](std::string_view verdict) {
    return peer.count("rt/guard") > 0 && mentions(peer.messages("rt/guard").back().cdr, {verdict});
  };
  ASSERT_TRUE(eventually([&] {
    logged.outputs.write(result);
    return last_verdict_is("clear");
  }));
  EXPECT_TRUE(eventually([&] { return last_verdict_is("blind"); }));
}

TEST(Ros, IdsHave24BytesUnlessALaterReleaseIsKnown) {
  for (const auto& [variable, id_bytes] : {std::pair{"ROS_DISTRO=", 24},
                                           {"ROS_DISTRO=humble", 24},
                                           {"ROS_DISTRO=mine", 24},
                                           {"ROS_DISTRO=jazzy", 16}}) {
    const Process program = start_publishing({variable});
    Peer peer;
    peer.subscribe("ros_discovery_info", "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
                   Profile::latched);
    ASSERT_TRUE(receives(peer, "ros_discovery_info", "rangeline"));
    // The count of nodes, which is 1, follows the four-byte CDR header and the participant's id.
    EXPECT_EQ(peer.messages("ros_discovery_info")[0].cdr.substr(4 + id_bytes, 4),
              std::string("\1\0\0\0", 4))
        << variable;
  }
}

TEST(Ros, StartsThoughTheUserHasSelectedTheLoopbackToo) {
  for (const char* variable : localhost_variables) {
    const Process program =
        start_publishing({variable,
                          "CYCLONEDDS_URI=<General><Interfaces><NetworkInterface "
                          "name=\"lo\"/></Interfaces></General>"});
    Peer peer(0, Peer::Reach::localhost);
    peer.subscribe("rt/scan", laser_scan_type, Profile::reliable);
    EXPECT_TRUE(receives(peer, "rt/scan")) << variable;
  }
}

TEST(Ros, LocalhostOnlyReachesThisHost) {
  for (const char* variable : localhost_variables) {
    Process program = start_publishing({variable});
    Peer peer(0, Peer::Reach::localhost);
    peer.subscribe("rt/scan", laser_scan_type, Profile::reliable);
    EXPECT_TRUE(receives(peer, "rt/scan")) << variable;
  }
}

TEST(Ros, DiagnosticsReportALostCameraWithoutAnyFrame) {
  Peer peer;
  peer.subscribe("rt/diagnostics", diagnostics_type, Profile::reliable);
  Outputs outputs({}, {}, {});
  outputs.open({.ros = true}, {.live = true}, pinhole_rig(),
               [] { return SourceHealth{.lost = "it was unplugged"}; });
  EXPECT_TRUE(receives(peer, "rt/diagnostics", "camera lost: it was unplugged"));
}

TEST(Ros, DiagnosticsReportAFloorThatContradictsTheMounting) {
  const TempFolder folder;
  Process program = start_publishing(
      {}, {"--rig", folder.write("rig.yaml", "mounting: {height_m: 0.4, pitch_deg: 22}")});
  Peer peer;
  peer.subscribe("rt/diagnostics", diagnostics_type, Profile::reliable);
  EXPECT_TRUE(receives(peer, "rt/diagnostics", "the floor is not where the rig says"));
}

TEST(Ros, WithoutTheOptionNoSocketIsOpened) {
  Process program(
      {rangeline_program, "scan", "sim", "--size", "320x180", "--frames", "1000000", "--summary"});
  ASSERT_TRUE(program.await_output("frame=3 "));
  for (const char* kind : {"udp", "udp6", "tcp", "tcp6"}) {
    const std::string table = content_of(std::string("/proc/net/") + kind);
    EXPECT_LE(std::ranges::count(table, '\n'), 1) << table;
  }
}

TEST(Ros, ErrorsNameTheBadVariableOrOption) {
  EXPECT_TRUE(
      mentions(start_publishing({"ROS_DOMAIN_ID=abc"}).wait().err, {"ROS_DOMAIN_ID", "abc"}));
  EXPECT_TRUE(mentions(start_publishing({}, {"--ros-namespace", "2nd"}).wait().err,
                       {"--ros-namespace", "letter first"}));
}

}  // namespace
}  // namespace rangeline::testing
