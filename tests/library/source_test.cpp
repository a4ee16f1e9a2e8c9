#include <set>

#include "rangeline/rangeline.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

TEST(PublicSource, PassesOnWarningsAndHealth) {
  const TempFolder folder;
  folder.write("1.ppm", "P6 broken");
  folder.write("2.ppm", ppm_of({32, 32}, red_stripe(9)));
  WarningLog log;
  const auto source = open_source(folder.path(), {}, {}, log.warn());
  EXPECT_EQ(source->next_shot().value().lit.stamp.sequence, 1);
  EXPECT_TRUE(mentions(log.text(), {"1.ppm", "skipped"}));
  EXPECT_EQ(source->health().damaged, 1);
  EXPECT_FALSE(source->own_rig());
}

TEST(PublicSource, BringsARecordingsRig) {
  const auto source = open_source(RANGELINE_SOURCE_DIR "/tests/release-1.0.0/wall.mkv");
  const Rig saved = load_rig(RANGELINE_SOURCE_DIR "/tests/release-1.0.0/rig.yaml");
  EXPECT_EQ(source->own_rig().value().laser_plane, saved.laser_plane);
  EXPECT_EQ(source->own_rig().value().settings.stripe_gate, saved.settings.stripe_gate);
}

TEST(PublicSource, LeavesLibavsLoggerToItsHost) {
  static std::atomic<int> messages;
  av_log_set_callback(
      [](void*, int level, const char*, va_list) { messages += level <= AV_LOG_INFO; });
  EXPECT_TRUE(open_source(RANGELINE_SOURCE_DIR "/tests/release-1.0.0/wall.mkv")->next());
  EXPECT_EQ(messages, 0);
  av_log(nullptr, AV_LOG_ERROR, "the host's own");
  EXPECT_GT(messages, 0);
  av_log_set_callback(av_log_default_callback);
}

TEST(PublicSource, ARangerSteersTheExposureAsAPipelineDoes) {
  const Rig rig{.camera = {.size = Size{320, 180}, .exposure = "auto"}};
  Pipeline pipeline("sim:glare", rig);
  Ranger ranger(rig);
  const auto source = open_source("sim:glare", rig);
  std::set<std::optional<std::chrono::microseconds>> exposures;
  for (int frame = 0; frame < 12; ++frame) {
    const Shot shot = source->next_shot().value();
    const Scan scan = ranger.measure(shot);
    // measure() has already handed the scan back to the source. A program that also calls
    // steer_exposure() must not cause a second adjustment.
    if (frame % 2 == 0) source->steer_exposure(shot, scan);
    EXPECT_EQ(shot.exposure, pipeline.next().value().shot.exposure) << "frame " << frame;
    exposures.insert(shot.exposure);
  }
  EXPECT_GT(exposures.size(), 2);
}

TEST(PublicSource, AFrameOutlivesItsSourceAndLeavesNoRigBehind) {
  const Frame frame =
      open_source(RANGELINE_SOURCE_DIR "/tests/release-1.0.0/wall.mkv")->next().value();
  Ranger ranger;
  EXPECT_NEAR(ranger.measure(frame).centre().value().z_m, 0.75, 0.02);
  EXPECT_EQ(ranger.rig(), Rig{});
  // A frame made from the bare pixels does not carry the recording's rig, so it gets no range.
  const Point own = ranger.measure(Frame(frame.layout(), frame.bytes())).points.at(80);
  EXPECT_EQ(own.status, Status::ok);
  EXPECT_TRUE(std::isnan(own.z_m));
}

}  // namespace

}  // namespace rangeline::testing
