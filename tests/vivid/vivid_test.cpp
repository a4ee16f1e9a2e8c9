// Tests the camera code against the kernel's virtual camera driver, vivid. These tests change the
// settings of /dev/video0 to 5, so only boot.sh runs them, in a virtual machine.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "core/sim/simulator.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/camera/modes.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

/// Runs v4l2-ctl, which sets and checks the device independently of rangeline. Returns its output.
std::string v4l2_ctl(std::string_view arguments) {
  std::vector<std::string> words{"v4l2-ctl"};
  for (const std::string_view word : split(arguments, ' ')) words.emplace_back(word);
  const Outcome outcome = Process(words).wait();
  EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.out << outcome.err;
  return outcome.out;
}

class Vivid : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::vector<CameraInfo> cameras = list_cameras();
    ASSERT_TRUE(!cameras.empty() && std::ranges::all_of(cameras, [](const CameraInfo& camera) {
      return camera.driver == "vivid";
    })) << "run './run test camera' instead";
    v4l2_ctl("-d 0 --set-input=0 --set-ctrl=loop_video=0,osd_text_mode=2");
  }

  /// Opens a camera at a size and rate that an emulated processor can keep up with.
  FrameSource& open(const std::string& name, const std::string& format = "yuyv",
                    const std::map<std::string, std::string>& controls = {}) {
    source.reset();
    source =
        open_camera(name, {.camera = {Size{320, 180}, 10, format, controls}, .warn = log.warn()});
    return *source;
  }

  /// Reads frames until one meets the condition. Returns false if none of 300 does.
  template <typename Condition>
  bool capture_until(Condition condition) {
    for (int frames = 0; frames < 300; ++frames) {
      if (condition(source->next().value())) return true;
    }
    return false;
  }

  WarningLog log;
  std::unique_ptr<FrameSource> source;
};

TEST_F(Vivid, ListsEachCameraButNoOutput) {
  const Outcome outcome = run_rangeline({"devices"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out, {"/dev/video0", "/dev/video2", "1280x720", "brightness=128"}));
  EXPECT_FALSE(mentions(outcome.out, {"/dev/video1"}));
  EXPECT_TRUE(mentions(error_of([] { open_camera("1", {}); }), {"not a camera"}));
}

TEST_F(Vivid, RedIsRedInEveryFormatWithSingleAndMultiPlanarApi) {
  for (const char* camera : {"0", "2"}) {
    for (const char* format : {"yuyv", "uyvy", "nv12", "yuv420", "yuv422", "rgb", "bgr"}) {
      for (const char* range : {"limited", "full"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", camera, format, range));
        const bool yuv = is_yuv(*v4l2::parse_format(format).pixels);
        if (!yuv && range[0] == 'l') continue;
        v4l2_ctl(fmt::format("-d {} --set-ctrl=quantization={},y_cbcr_encoding={}", camera,
                             range[0] == 'f' ? 1 : 2, range[0] == 'f' ? 2 : 1));
        const Frame frame = open(camera, format, {{"test_pattern", "100_red"}}).next().value();
        EXPECT_EQ(name_of(frame.layout().format), format);
        const Frame bgr = to_bgr(frame);
        const auto pixel = bgr.bytes().subspan(170 * bgr.layout().planes[0].stride_bytes + 3 * 300);
        EXPECT_LE(pixel[0], 3);
        EXPECT_LE(pixel[1], 3);
        EXPECT_GE(pixel[2], 252);
      }
    }
    v4l2_ctl(fmt::format("-d {} --set-ctrl=quantization=0,y_cbcr_encoding=0", camera));
  }
}

TEST_F(Vivid, WhiteIsWhiteAtEveryDepthOfGrey) {
  for (const auto& [format, white] :
       {std::pair{"grey", 0xff}, {"grey10", 0x3ff}, {"grey12", 0xfff}, {"grey16", 0xffff}}) {
    const Frame frame = open("0", format, {{"test_pattern", "100_white"}}).next().value();
    const auto last = frame.bytes().last(2);
    EXPECT_NEAR(white == 0xff ? last[0] : last[0] + 256 * last[1], white, 0.09 * white) << format;
    EXPECT_GE(to_bgr(frame).bytes().back(), 230) << format;
  }
}

TEST_F(Vivid, RedIsRedInEveryMosaic) {
  for (const v4l2::Format& format : v4l2::formats()) {
    if (format.mosaic == Mosaic::none) continue;
    SCOPED_TRACE(format.name);
    const Frame frame =
        open("0", std::string(format.name), {{"test_pattern", "100_red"}}).next().value();
    EXPECT_EQ(frame.layout().mosaic, format.mosaic);
    const Frame bgr = to_bgr(frame);
    const auto pixel = bgr.bytes().subspan(170 * bgr.layout().planes[0].stride_bytes + 3 * 300);
    EXPECT_LE(pixel[0], 20);
    EXPECT_LE(pixel[1], 20);
    EXPECT_GE(pixel[2], 230);
  }
}

TEST_F(Vivid, ALoopedLaserGivesThePointsOfItsBytesAndReplaysExactly) {
  const TempFolder folder;
  sim::Simulator simulator(sim::make_scene("room", {1280, 720}));
  FrameLayout layout = FrameLayout::packed(PixelFormat::yuyv, {1280, 720});
  layout.yuv_matrix = YuvMatrix::bt709;  // What vivid declares for HDMI at 720p.
  const Frame sent = simulator.render(0, layout);
  const std::string file =
      folder.write("laser.yuyv", std::string(sent.bytes().begin(), sent.bytes().end()));
  save_rig(simulator.rig(), folder / "rig.yaml");

  v4l2_ctl("-d 0 --set-input=3 --set-ctrl=loop_video=1");
  v4l2_ctl("-d 1 --set-output=1");
  v4l2_ctl("-d 1 --set-fmt-video-out=width=1280,height=720,pixelformat=YUYV");
  const Process feeder(
      {"v4l2-ctl", "-d1", "--stream-out-mmap", "--stream-loop", "--stream-from=" + file});
  source = open_camera("0", {.camera = {.size = sent.size(), .pixel_format = "yuyv"}});
  // vivid shows its own pattern whenever the feeder is late, so not every frame is the one sent.
  std::optional<Frame> looped;
  ASSERT_TRUE(capture_until([&](const Frame& frame) {
    looped = frame;
    return std::ranges::equal(frame.bytes(), sent.bytes());
  }));
  source.reset();
  EXPECT_EQ(looped->layout(), sent.layout());

  Ranger ranger(simulator.rig());
  const auto csv_of = [&](const Frame& frame) {
    const Scan scan = ranger.measure(frame);
    EXPECT_GT(std::ranges::count(scan.points, Status::ok, &Point::status), 1000);
    const auto csv = open_csv_sink(folder / "scan.csv", false);
    csv->write({frame, scan, std::make_shared<const rangeline::Setup>()});
    csv->finish();
    return content_of(folder / "scan.csv");
  };
  looped->stamp = sent.stamp;
  EXPECT_TRUE(csv_of(*looped) == csv_of(sent));

  const Outcome live = run_rangeline({"scan", "0", "--rig", folder / "rig.yaml", "--pixel-format",
                                      "yuyv", "--frames", "4", "--record", folder / "live.mkv"});
  ASSERT_EQ(live.status, 0) << live.err;
  EXPECT_TRUE(run_rangeline({"scan", folder / "live.mkv"}).out == live.out);
}

TEST_F(Vivid, ControlsOfEveryKindAreSetAndRestored) {
  const std::string query =
      "-d 0 --get-ctrl=brightness,gain_automatic,menu,integer_64_bits,integer_menu,string,bitmask";
  const std::string before = v4l2_ctl(query);
  open("0", "yuyv",
       {{"brightness", "7"},
        {"gain", "33"},
        {"menu", "menu_item_1"},
        {"integer_64_bits", "-5000000000"},
        {"integer_menu", "42"},
        {"string", "abc"},
        {"bitmask", "2147483664"},
        {"button", "1"}});
  EXPECT_EQ(log.text(), "");
  EXPECT_TRUE(mentions(v4l2_ctl(query), {"brightness: 7", "gain_automatic: 0", "menu: 1",
                                         "-5000000000", "integer_menu: 8", "abc"}));
  EXPECT_EQ(source->controls()->chosen().at("gain"), "33");
  EXPECT_FALSE(source->controls()->chosen().contains("button"));
  source.reset();
  EXPECT_EQ(v4l2_ctl(query), before);
}

TEST_F(Vivid, CountsDroppedAndFlaggedBuffers) {
  open("0").next();
  source->controls()->set("inject_v4l2_buf_flag_error", "1");
  EXPECT_TRUE(capture_until([&](const Frame&) { return source->health().damaged == 1; }));

  source->controls()->set("percentage_of_dropped_buffers", "50");
  const SourceHealth before = source->health();
  const std::int64_t first = source->next()->stamp.sequence;
  std::int64_t last = first;
  for (int frames = 0; frames < 30; ++frames) last = source->next()->stamp.sequence;
  EXPECT_GT(last - first, 30);
  EXPECT_GE(source->health().dropped - before.dropped, last - first - 30);
}

TEST_F(Vivid, NumbersAndTimesRiseAcrossTheirWraps) {
  // The driver's count starts 128 frames short of its wrap.
  source = open_camera(
      "0",
      {.camera = {
           Size{320, 180}, 60, "grey", {{"wrap_sequence_number", "1"}, {"wrap_timestamp", "1"}}}});
  Stamp last = source->next()->stamp;
  EXPECT_TRUE(capture_until([&](const Frame& frame) {
    EXPECT_GT(frame.stamp.sequence, last.sequence);
    EXPECT_LT(frame.stamp.sequence, last.sequence + 10'000);
    EXPECT_GT(frame.stamp.time, last.time);
    EXPECT_LT(frame.stamp.time, last.time + std::chrono::minutes(1));
    last = frame.stamp;
    return last.sequence > 200;
  }));
}

TEST_F(Vivid, ComesBackWithItsControlsAfterAFatalErrorAndAStall) {
  open("0", "yuyv", {{"brightness", "7"}}).next();
  v4l2_ctl("-d 0 --set-ctrl=inject_fatal_streaming_error=1");
  EXPECT_TRUE(log.awaits("is back"));
  EXPECT_TRUE(mentions(v4l2_ctl("-d 0 --get-ctrl=brightness"), {": 7"}));

  v4l2_ctl("-d 0 --set-ctrl=percentage_of_dropped_buffers=100");
  EXPECT_TRUE(log.awaits("has stalled"));
  v4l2_ctl("-d 0 --set-ctrl=percentage_of_dropped_buffers=0");
  EXPECT_TRUE(source->next());
}

TEST_F(Vivid, ABusyCameraIsNamed) {
  open("0");
  const Outcome outcome = run_rangeline({"scan", "0"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"/dev/video0 is busy"}));
}

TEST_F(Vivid, ADisconnectIsReportedAndSigtermStillExitsCleanly) {
  const TempFolder folder;
  Process scan({rangeline_program, "scan", "4", "--size", "320x180", "--fps", "5", "--lines",
                "columns", "--record", folder / "a.mkv"});
  ASSERT_TRUE(scan.await_output("no_laser"));
  v4l2_ctl("-d 4 --set-ctrl=disconnect=1");
  ASSERT_TRUE(scan.await_output("is unplugged", "err"));
  scan.signal(SIGTERM);
  const Outcome live = scan.wait();
  EXPECT_EQ(live.status, 0);
  EXPECT_TRUE(mentions(live.err, {"/dev/video4 is unplugged"}));
  EXPECT_TRUE(run_rangeline({"scan", folder / "a.mkv"}).out == live.out);
}

}  // namespace
}  // namespace rangeline::testing
