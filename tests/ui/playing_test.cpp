// Tests playback, on a fake live camera and on a replayed source.

#include <atomic>

#include "app/model/status_line.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

/// The state through which a test controls and observes a ScriptedCamera.
struct Script {
  std::atomic<std::int64_t> frames = 0;
  std::atomic<bool> unplugged = false;
  std::atomic<bool> broken = false;
};

/// A fake live camera. It repeats one picture, and writes the frame's number into the blue channel
/// of the first pixel.
class ScriptedCamera final : public FrameSource {
 public:
  ScriptedCamera(Script& script, Size size)
      : script_(script), picture_(sim::Simulator(sim::make_scene("room", size)).render(0)) {}

  std::optional<Frame> next() override {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));  // An arbitrary frame period.
    testing::eventually([&] { return stopped_ || !script_.unplugged; });
    if (stopped_) return std::nullopt;
    if (script_.broken) throw Error("the sensor has melted");
    const auto bytes = std::make_shared<std::vector<std::uint8_t>>(picture_.bytes().begin(),
                                                                   picture_.bytes().end());
    Frame frame(picture_.layout(), *bytes, bytes);
    frame.stamp = {script_.frames, std::chrono::milliseconds(script_.frames)};
    bytes->front() = static_cast<std::uint8_t>(script_.frames++);
    return frame;
  }
  void stop() override { stopped_ = true; }
  [[nodiscard]] SourceInfo info() const override {
    return {SourceKind::camera, "scripted", "", true};
  }
  [[nodiscard]] SourceHealth health() const override {
    return {.lost = script_.unplugged ? std::optional("it was unplugged") : std::nullopt};
  }

 private:
  Script& script_;
  Frame picture_;
  std::atomic<bool> stopped_ = false;
};

class Live : public OpenSession {
 protected:
  void SetUp() override {
    start(launch_of("scripted"), [this](const auto&, const auto&) {
      return std::make_unique<ScriptedCamera>(script, frame_size);
    });
  }
  void TearDown() override { session.reset(); }

  Script script;
};

TEST_F(Live, RangingGoesOnWhileNobodyDraws) {
  EXPECT_TRUE(testing::eventually([&] { return script.frames > 200; }));
}

TEST_F(Live, TheOverlayBelongsToThePictureUnderIt) {
  std::int64_t last = -1;
  for (int pictures = 0; pictures < 20; ++pictures) {
    ASSERT_TRUE(shows([&](const Result& result) { return result.scan.stamp.sequence > last; }));
    last = session->shown()->result().scan.stamp.sequence;
    EXPECT_EQ(session->shown()->picture->rgba.at(2), last % 256);
  }
}

TEST_F(Live, TheReadoutsShowTheFrameThatIsOnTheScreen) {
  EXPECT_TRUE(shows([&](const Result& result) {
    const std::int64_t last = result.scan.stamp.sequence;
    EXPECT_EQ(session->reading().stamp.sequence, last);
    return last > 50;
  }));
}

TEST_F(Live, ALostCameraShowsNoOldRangeAndComesBack) {
  ASSERT_TRUE(shows(sees_stripe));
  script.unplugged = true;
  ASSERT_TRUE(update_until([&] { return session->ranging_problem() == "it was unplugged"; }));
  EXPECT_EQ(problem_title(*session), "Camera lost");
  EXPECT_TRUE(session->reading().points.empty());
  script.unplugged = false;
  EXPECT_TRUE(update_until([&] { return !session->reading().points.empty(); }));
}

TEST_F(Live, AFailureOnTheRangingThreadReachesTheWindow) {
  script.broken = true;
  EXPECT_TRUE(update_until([&] { return session->ranging_problem() == "the sensor has melted"; }));
  EXPECT_EQ(problem_title(*session), "Not ranging");
}

/// Returns the texts of the status bar's figures.
std::vector<std::string> figure_texts(const StatusLine& status) {
  std::vector<std::string> texts;
  for (const StatusItem& item : status.figures) texts.push_back(item.text);
  return texts;
}

TEST_F(Live, TheStatusBarShowsRateDelayAndDropsAndKeepsInternalsInATooltip) {
  ASSERT_TRUE(shows(sees_stripe));
  const StatusLine status = status_line_of(
      *session, {.frames = 9, .frames_per_s = 29.97, .age_ms = 12.3, .source = {.dropped = 2}});
  EXPECT_EQ(status.source.text, "Camera: scripted");
  EXPECT_EQ(figure_texts(status),
            (std::vector<std::string>{"30.0 frames/s", "delay 12 ms", "2 frames dropped",
                                      session->ranges_on_gpu() ? "on the GPU" : "on the CPU"}));
  EXPECT_TRUE(testing::mentions(status.figures.back().help,
                                {session->player()->pipeline().device_name(), " ms"}));
}

TEST_F(OpenSession, TheStatusBarShowsTheModeButNoDelayForASourceThatIsNotLive) {
  start(launch_of("sim"));
  ASSERT_TRUE(shows(sees_stripe));
  const StatusLine status =
      status_line_of(*session, {.frames = 9, .frames_per_s = 30, .age_ms = 90});
  EXPECT_TRUE(testing::mentions(status.source.text, {"Simulator", "320x180"}));
  EXPECT_EQ(figure_texts(status).at(1), "0 frames dropped");
}

TEST_F(Live, RecordsWhatReplaysWithItsSettings) {
  set_setting(*session, "lines", "columns:8");
  ASSERT_TRUE(shows([](const Result& result) { return result.scan.points.size() == 8; }));
  toggle_recording(*session, folder.path());
  ASSERT_TRUE(
      update_until([&] { return session->outputs.recording().value().frames_written > 2; }));
  toggle_recording(*session, folder.path());
  EXPECT_FALSE(session->outputs.recording());

  start({.pipeline = {.sources = files_ending(".mkv")}});
  EXPECT_TRUE(shows([](const Result& result) { return result.scan.points.size() == 8; }));
  EXPECT_FALSE(session->document().unsaved());
}

class Replay : public OpenSession {
 protected:
  /// Plays frames 2 to 5 of the simulated room to their end.
  void SetUp() override {
    Launch launch = launch_of("sim");
    launch.pipeline.frames = {2, 6};
    launch.pipeline.settings["lines"] = "columns:1";
    launch.outputs.files = {folder / "ranges.csv"};
    start(launch);
    ASSERT_TRUE(shows_frame(5));
    ASSERT_TRUE(update_until([&] { return !session->playback().playing; }));
  }
};

TEST_F(Replay, StepsBothWaysAndStopsAtTheEnds) {
  for (const char* key : {"Right", "Left", "Left"}) press_key(*session, key);
  EXPECT_TRUE(shows_frame(3));
  for (const char* key : {"Left", "Left", "Left", "Right", "Right"}) press_key(*session, key);
  EXPECT_TRUE(shows_frame(4));
  press_key(*session, "Home");
  EXPECT_TRUE(shows_frame(2));
  EXPECT_TRUE(testing::mentions(window_title(*session), {"frame 2"}));
}

TEST_F(Replay, LoopsAndStillWritesEachFrameOnce) {
  session->player()->set_looping(true);
  press_key(*session, "Space");
  ASSERT_TRUE(update_until([&] { return session->player()->pipeline().statistics().frames > 12; }));
  EXPECT_TRUE(session->finish());
  EXPECT_EQ(std::ranges::count(testing::content_of(folder / "ranges.csv"), '\n'), 1 + 4);
}

TEST_F(Replay, DoesNotClaimARecordingThatGotNoFrame) {
  toggle_recording(*session, folder.path());
  toggle_recording(*session, folder.path());
  ASSERT_TRUE(has_notice(Severity::warning, "nothing was recorded"));
  EXPECT_EQ(session->notices.current().size(), 1U);
}

TEST_F(Replay, HasNothingToDrawWhilePaused) {
  for (int looks = 0; looks < 20; ++looks) {
    EXPECT_FALSE(session->update());
  }
}

}  // namespace
}  // namespace rangeline::ui
