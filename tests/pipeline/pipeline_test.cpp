#include <future>
#include <thread>

#include "core/interfaces/frame_source.hpp"
#include "core/media/picture.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/pipeline.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;

constexpr Size pipeline_frame_size{96, 80};

/// The source is a folder of pictures. In picture i, the stripe's centre is at row 20 + 2 i, or at
/// that column if it is `upright`.
class PipelineTest : public ::testing::Test {
 protected:
  void make_pictures(int count, bool upright = false) {
    for (int i = 0; i < count; ++i) {
      folder.write(fmt::format("{}.ppm", i),
                   ppm_of(pipeline_frame_size, red_stripe(20 + 2 * i, upright)));
    }
  }

  static std::vector<std::int64_t> sequences(Pipeline& pipeline) {
    std::vector<std::int64_t> all;
    while (const auto result = pipeline.next()) all.push_back(result->scan.stamp.sequence);
    return all;
  }

  TempFolder folder;
  std::string warnings;
  PipelineOptions options{.sources = {folder.path()},
                          .warn = [this](const std::string& text) { warnings += text; }};
};

/// Delivers the same frame once for each of `setups`, with the sequence numbers 0, 3, 6 and so on.
/// After that, next() throws an Error, or blocks until stop() if the source is `live`. With
/// `in_burst`, all the frames are waiting from the start.
class ScriptedSource final : public FrameSource {
 public:
  ScriptedSource(Frame frame, std::vector<SharedSetup> setups, bool live, bool in_burst)
      : frame_(std::move(frame)), setups_(std::move(setups)), live_(live), in_burst_(in_burst) {}

  std::optional<Frame> next() override {
    if (given_ < setups_.size()) {
      frame_.stamp.sequence = 3 * static_cast<std::int64_t>(given_++);
      return frame_;
    }
    if (!live_) throw Error("the disk broke");
    stopped_.get_future().wait();
    return std::nullopt;
  }
  std::size_t frames_waiting() const override { return in_burst_ ? setups_.size() - given_ : 0; }
  void stop() override { stopped_.set_value(); }
  SourceInfo info() const override { return {.kind = SourceKind::recording, .live = live_}; }
  SourceHealth health() const override { return {.captured = static_cast<std::int64_t>(given_)}; }
  SharedSetup setup() const override { return setups_.at(given_ == 0 ? 0 : given_ - 1); }

  static Pipeline::OpenSource opener(const std::string& picture,
                                     const std::vector<SharedSetup>& setups, bool live,
                                     bool in_burst = false) {
    return [=](const auto&, const auto&) {
      return std::make_unique<ScriptedSource>(read_picture(picture), setups, live, in_burst);
    };
  }

 private:
  Frame frame_;
  std::vector<SharedSetup> setups_;
  bool live_;
  bool in_burst_;
  std::size_t given_ = 0;
  std::promise<void> stopped_;
};

/// Opens a folder, and says that its frames are waiting whether or not they have been decoded. So
/// the pipeline reads as far ahead as it ever does.
class WaitingPictures final : public SourceWrapper {
 public:
  using SourceWrapper::SourceWrapper;
  std::size_t frames_waiting() const override { return 1; }

  static std::unique_ptr<FrameSource> open(const std::vector<std::string>& names,
                                           const SourceOptions& options) {
    return std::make_unique<WaitingPictures>(open_frame_source(names, options));
  }
};

SharedSetup setup_with(std::initializer_list<std::array<const char*, 2>> settings) {
  Setup setup;
  for (const auto& [name, text] : settings) setup.rig.settings.set(name, text);
  return std::make_shared<const Setup>(setup);
}

TEST_F(PipelineTest, GivesEachFrameItsOwnScanInOrder) {
  make_pictures(12);
  Pipeline pipeline(options);
  for (int i = 0; i < 12; ++i) {
    const Result result = pipeline.next().value();
    EXPECT_EQ(result.shot.lit.stamp.sequence, i);
    EXPECT_EQ(pipeline.position(), i);
    EXPECT_NEAR(result.scan.points.at(48).v_px, 20 + 2 * i, 0.1);
  }
  EXPECT_FALSE(pipeline.next());
  EXPECT_EQ(pipeline.statistics().frames, 12);
  pipeline.seek(9);
  EXPECT_EQ(sequences(pipeline), (std::vector<std::int64_t>{9, 10, 11}));
}

TEST_F(PipelineTest, RangesTheFramesThatAreWaitingTogetherAndWaitsForNoMore) {
  make_pictures(1);
  const std::vector setups(40, setup_with({{"lines", "columns"}}));
  for (const bool live : {false, true}) {
    const FrameSource* source = nullptr;
    Pipeline pipeline(options, [&](const auto& names, const auto& source_options) {
      auto opened =
          ScriptedSource::opener(folder / "0.ppm", setups, live, true)(names, source_options);
      source = opened.get();
      return opened;
    });
    for (int i = 0; i < 40; ++i) {
      const Scan scan = pipeline.next().value().scan;
      EXPECT_EQ(scan.stamp.sequence, 3 * i);
      EXPECT_NEAR(scan.points.at(48).v_px, 20, 0.1);
      EXPECT_EQ(source->health().captured, i == 0 ? 1 : 40);
    }
  }
}

TEST_F(PipelineTest, ASlowCallerOfAFastCameraGetsNoOldFrames) {
  make_pictures(1);
  options.frames.end = 300;
  const std::vector setups(600, setup_with({{"lines", "columns"}}));
  Pipeline pipeline(options, ScriptedSource::opener(folder / "0.ppm", setups, true, true));
  EXPECT_EQ(pipeline.next()->scan.stamp.sequence, 0);
  EXPECT_EQ(pipeline.next()->scan.stamp.sequence, 3);  // This one is the first of a stack of 256.
  std::this_thread::sleep_for(30ms);
  EXPECT_EQ(pipeline.next()->scan.stamp.sequence, 3 * 257);
  EXPECT_EQ(pipeline.statistics().source.dropped, 255);
  EXPECT_EQ(pipeline.position(), 2);
}

TEST_F(PipelineTest, ReportsDamageOnlyWhenTheCallerReachesIt) {
  make_pictures(12);
  for (const char* name : {"8.ppm", "11.ppm"}) folder.write(name, "P6 broken");
  Pipeline pipeline(options, WaitingPictures::open);
  for (const int frame : {0, 1, 2, 3, 4, 5, 6, 7, 9, 10}) {
    EXPECT_EQ(pipeline.next()->scan.stamp.sequence, frame);
    EXPECT_EQ(pipeline.statistics().source.damaged, frame > 8 ? 1 : 0);
    EXPECT_EQ(warnings.find("8.ppm") != std::string::npos, frame > 8);
    EXPECT_EQ(warnings.find("11.ppm"), std::string::npos);
  }
  EXPECT_FALSE(pipeline.next());
  EXPECT_EQ(pipeline.statistics().source.damaged, 2);
  EXPECT_TRUE(mentions(warnings, {"11.ppm"}));
}

TEST_F(PipelineTest, ANewMotionHoldsForTheFramesThatWereReadAhead) {
  make_pictures(8);
  Pipeline pipeline(options, WaitingPictures::open);
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(pipeline.next()->scan.stamp.pose);
  rangeline::Setup moving;
  moving.rig.motion.step_m = {{0.5, 0, 0}};
  pipeline.replace_setup(std::make_shared<const rangeline::Setup>(moving));
  for (const double x_m : {1.5, 2.0})
    EXPECT_DOUBLE_EQ(std::abs(pipeline.next()->scan.stamp.pose.value().position_m[0]), x_m);
  pipeline.replace_setup(nullptr);
  EXPECT_FALSE(pipeline.next()->scan.stamp.pose);
}

TEST_F(PipelineTest, KeepsToTheChosenFramesAndIgnoresDamageOutsideThem) {
  make_pictures(9);
  for (const char* name : {"1.ppm", "4.ppm", "6.ppm"}) folder.write(name, "P6 broken");
  options.frames = {2, 6};
  Pipeline pipeline(options);
  EXPECT_EQ(sequences(pipeline), (std::vector<std::int64_t>{2, 3, 5}));
  EXPECT_EQ(pipeline.statistics().source.damaged, 1);
  EXPECT_TRUE(mentions(warnings, {"4.ppm"}));
}

TEST_F(PipelineTest, ANewSetupHoldsFromTheVeryNextResultDespiteFramesInFlight) {
  make_pictures(16);
  Pipeline pipeline(options);
  for (int i = 0; i < 6; ++i) ASSERT_EQ(pipeline.next()->scan.points.size(), 96);
  const auto few_lines = setup_with({{"lines", "columns:8"}});
  pipeline.replace_setup(few_lines);
  for (const auto& [result, frame] :
       {std::pair{pipeline.again(), 5}, {pipeline.next(), 6}, {pipeline.next(), 7}}) {
    EXPECT_EQ(result->setup, few_lines);
    ASSERT_EQ(result->scan.points.size(), 8);
    EXPECT_NEAR(result->scan.points[4].v_px, 20 + 2 * frame, 0.1);
  }
  EXPECT_THROW(pipeline.replace_setup(setup_with({{"height", "0:1"}})), Error);
  EXPECT_EQ(pipeline.setup(), few_lines);
  pipeline.replace_setup(nullptr);
  const Result result = pipeline.next().value();
  EXPECT_EQ(result.scan.points.size(), 96);
  EXPECT_NEAR(result.scan.points[48].v_px, 36, 0.1);
}

TEST_F(PipelineTest, ResultsCarryTheDirectionThatAutoFound) {
  make_pictures(4, true);
  folder.write("0.ppm", ppm_of(pipeline_frame_size, red_stripe(-99)));
  Pipeline pipeline(options);
  EXPECT_EQ(pipeline.next()->setup->rig.settings.lines.kind, ScanLines::Kind::automatic);
  const Result first = pipeline.next().value();
  EXPECT_EQ(first.setup->rig.settings.lines.kind, ScanLines::Kind::rows);
  EXPECT_NEAR(first.scan.points.at(40).u_px, 22, 0.1);
  EXPECT_EQ(pipeline.next()->setup, first.setup);
  EXPECT_EQ(pipeline.setup()->rig.settings.lines.kind, ScanLines::Kind::automatic);
}

TEST_F(PipelineTest, OptionsBeatTheRigFileWhichBeatsEachOfTheSourcesSetups) {
  make_pictures(1);
  const auto early = setup_with({{"lines", "columns:4"}, {"peak", "nearest"}, {"smoothing", "1"}});
  const auto late = setup_with({{"lines", "columns:6"}, {"peak", "nearest"}, {"smoothing", "1"}});
  options.rig_file = folder.write("rig.yaml", "detection: {peak: farthest, smoothing: 2}");
  options.settings = {{"smoothing", "3"}};
  Pipeline pipeline(
      options, ScriptedSource::opener(folder / "0.ppm", {early, early, early, late, late}, false));
  for (const std::size_t lines : {4, 4, 4, 6, 6}) {
    const Result result = pipeline.next().value();
    EXPECT_EQ(result.scan.points.size(), lines);
    EXPECT_EQ(result.setup->rig.settings.lines.count, lines);
    EXPECT_EQ(result.setup->rig.settings.peak, Peak::farthest);
    EXPECT_EQ(result.setup->rig.settings.smoothing_lines, 3);
  }
  // The source threw while the pipeline was reading ahead, but all earlier frames came first.
  EXPECT_EQ(error_of([&] { pipeline.next(); }), "the disk broke");
}

TEST_F(PipelineTest, NeverReadsAheadOfALiveSourceAndWakesOnStop) {
  make_pictures(1);
  options.frames.first = 1;
  Pipeline pipeline(options, ScriptedSource::opener(folder / "0.ppm",
                                                    {nullptr, nullptr, nullptr, nullptr}, true));
  for (int i = 1; i < 4; ++i) {
    EXPECT_EQ(pipeline.next()->scan.stamp.sequence, 3 * i);
    EXPECT_EQ(pipeline.statistics().source.captured, i + 1);
  }
  auto waiting = std::async(std::launch::async, [&] { return pipeline.next(); });
  pipeline.stop();
  EXPECT_FALSE(waiting.get());
}

TEST_F(PipelineTest, SkipsAStrayPictureOfAnotherSizeButRefusesAWrongRig) {
  make_pictures(6);
  folder.write("2.ppm", ppm_of({32, 32}, red_stripe(9)));
  const std::string angular =
      "\nangular: {baseline_m: 0.1, zero_px: 70, nearer_is: up, fits: [{rad_per_px: 0.002, "
      "offset_rad: 0}]}";
  options.rig_file = folder.write("rig.yaml", "image_width: 96\nimage_height: 80" + angular);
  Pipeline fitting(options);
  EXPECT_EQ(sequences(fitting), (std::vector<std::int64_t>{0, 1, 3, 4, 5}));
  EXPECT_TRUE(mentions(warnings, {"2.ppm delivers 32x32", "skipped"}));
  EXPECT_EQ(fitting.statistics().source.damaged, 1);

  folder.write("rig.yaml", "image_width: 640\nimage_height: 480" + angular);
  EXPECT_TRUE(mentions(error_of([&] { Pipeline(options).next(); }),
                       {"rig.yaml was calibrated at 640x480"}));
}

TEST(DurationHistogram, GivesPercentilesWithinTwoPercent) {
  DurationHistogram histogram;
  EXPECT_EQ(histogram.percentile_ms(0.5), 0);
  for (int ms = 1; ms <= 1000; ++ms) histogram.add(ms);
  EXPECT_NEAR(histogram.percentile_ms(0.5), 500, 10);
  EXPECT_NEAR(histogram.percentile_ms(0.99), 990, 20);
}

TEST(StatisticsCounter, MeasuresRateAndAgeAndNoticesSilence) {
  const Clock::time_point start;
  StatisticsCounter counter(start);
  Scan scan{.points = {{.status = Status::ok}, {.status = Status::out_of_height}, {}, {}}};
  for (int i = 0; i < 50; ++i) {
    scan.stamp.arrival = start + 1s + i * 20ms;
    counter.add(scan, scan.stamp.arrival + 5ms);
  }
  Statistics statistics = counter.statistics(start + 2s);
  EXPECT_NEAR(statistics.frames_per_s, 50, 0.01);
  EXPECT_NEAR(statistics.p99_age_ms, 5, 0.1);
  EXPECT_LT(counter.statistics(start + 12s).frames_per_s, 1);
  statistics.source = {.captured = 53, .dropped = 2, .damaged = 1};
  EXPECT_TRUE(
      mentions(summarise(statistics, {.live = true}, "a GPU"),
               {"50 frames in 2.00 s", "a GPU", "50.0%", "53 captured, 2 dropped, 1 damaged"}));
}

}  // namespace
}  // namespace rangeline::testing
