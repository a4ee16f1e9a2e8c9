// Tests that recordings replay exactly what was recorded, and stay readable after faults.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/files/descriptor.hpp"
#include "core/image/pixel_format.hpp"
#include "core/interfaces/sink.hpp"
#include "core/media/decoder.hpp"
#include "core/sinks/outputs.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;

const FrameLayout small_yuyv = FrameLayout::packed(PixelFormat::yuyv, {32, 16});

/// Makes `count` results to record, each with a random frame and the default set-up.
std::vector<Result> random_results(const FrameLayout& layout, int count) {
  const auto setup = std::make_shared<const Setup>();
  std::vector<Result> results;
  for (int i = 0; i < count; ++i) {
    Frame frame = random_frame(layout, i);
    frame.stamp = {
        .sequence = 3 * i, .time = i * 33'367us, .unix_time = 1'700'000'000s + i * 33'367us};
    results.push_back({frame, {frame.stamp}, setup});
  }
  return results;
}

/// Makes twelve results. The rig changes at frames 3 and 9. A background is set at frame 5, changed
/// at 7, and removed at 10.
std::vector<Result> results_with_setup_changes() {
  std::vector<Result> results = random_results(small_yuyv, 12);
  Setup setup;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i == 3) setup.rig.settings.set("laser", "green");
    if (i == 9) setup.rig.settings.sensitivity = 1.0 / 3 + 1;
    if (i == 5)
      setup.background = random_frame(FrameLayout::packed(PixelFormat::bgr, {32, 16}, 100), 5);
    if (i == 7) setup.background = random_frame(small_yuyv, 77);
    if (i == 10) setup.background.reset();
    results[i].setup = std::make_shared<const Setup>(setup);
  }
  return results;
}

void expect_same_picture(const Frame& replayed, const Frame& original) {
  EXPECT_EQ(without_padding(replayed.layout()), without_padding(original.layout()));
  EXPECT_TRUE(samples_of(replayed) == samples_of(original));
}

/// Checks that the replay's next frame has the pixels, the stamp and the set-up of this result.
void expect_next(FrameSource& replay, const Result& result) {
  const std::optional<Frame> frame = replay.next();
  ASSERT_TRUE(frame);
  expect_same_picture(*frame, result.shot.lit);
  EXPECT_EQ(frame->stamp.sequence, result.shot.lit.stamp.sequence);
  EXPECT_EQ(frame->stamp.time, result.shot.lit.stamp.time);
  EXPECT_EQ(frame->stamp.unix_time, result.shot.lit.stamp.unix_time);
  const auto& [rig, background] = *replay.setup();
  EXPECT_TRUE(rig == result.setup->rig);
  ASSERT_EQ(background.has_value(), result.setup->background.has_value());
  if (background) expect_same_picture(*background, *result.setup->background);
}

class Recording : public ::testing::Test {
 protected:
  /// Records the results to `path`. Returns the error message, or an empty string on success.
  std::string record(const std::vector<Result>& results) {
    WarningLog failures;
    Outputs outputs([](const std::string&) {}, log.warn(), failures.warn());
    outputs.open({.recording = path, .overwrite = true}, {.frames_per_s = 30}, {});
    for (const Result& result : results) outputs.write(result);
    outputs.finish();
    return failures.text();
  }

  std::unique_ptr<FrameSource> replay() { return open_recording(path, {.warn = log.warn()}); }

  void expect_replay(std::span<const Result> results) {
    const auto source = replay();
    EXPECT_EQ(source->info().frame_count, std::ssize(results));
    for (const Result& result : results) expect_next(*source, result);
    EXPECT_FALSE(source->next());
  }

  void expect_exact_seeking(std::span<const Result> results) {
    const auto source = replay();
    for (std::size_t from = 0; from < results.size(); ++from) {
      for (std::size_t to = 0; to < results.size(); ++to) {
        for (const std::size_t position : {from, to}) {
          source->seek(static_cast<std::int64_t>(position));
          expect_next(*source, results[position]);
        }
      }
    }
    source->seek(std::ssize(results));
    EXPECT_FALSE(source->next());
  }

  TempFolder folder;
  std::string path = folder / "take.mkv";
  WarningLog log;
};

TEST_F(Recording, KeepsEverySampleOfEveryFormatAtAnySize) {
  for (int format = 0; format <= static_cast<int>(PixelFormat::yuv444); ++format) {
    for (const Size size : {Size{36, 10}, {34, 6}, {37, 9}, {2, 2}, {1, 1}}) {
      FrameLayout layout = FrameLayout::packed(static_cast<PixelFormat>(format), size, 128);
      layout.yuv_matrix = YuvMatrix::bt709;
      layout.yuv_range = YuvRange::full;
      layout.grey16_bits = 12;
      SCOPED_TRACE(::testing::Message() << name_of(layout.format) << ' ' << size.width);
      const std::vector<Result> results = random_results(layout, 2);
      ASSERT_EQ(record(results), "");
      expect_replay(results);
    }
  }
  EXPECT_EQ(log.text(), "");
}

TEST_F(Recording, StoresJpegsUnchanged) {
  std::vector<Result> results = random_results(small_yuyv, 3);
  Decoder decoder({});
  for (Result& result : results) {
    const auto jpeg = std::make_shared<const Bytes>(jpeg_of(result.shot.lit));
    const Stamp stamp = result.shot.lit.stamp;
    result.shot.lit = decoder.decode(*jpeg);
    result.shot.lit.stamp = stamp;
    result.shot.lit.jpeg = jpeg;
  }
  ASSERT_EQ(record(results), "");
  expect_replay(results);
  EXPECT_EQ(*replay()->next()->jpeg, *results[0].shot.lit.jpeg);
}

TEST_F(Recording, SeeksFromAnyFrameToAnyOtherWithItsSetup) {
  std::vector<Result> results = results_with_setup_changes();
  // This interval is shorter than the millisecond in which the container counts.
  results[5].shot.lit.stamp.time = results[4].shot.lit.stamp.time + 1us;
  results[11].shot.lit.stamp.time += 5h;
  ASSERT_EQ(record(results), "");
  expect_exact_seeking(results);
  EXPECT_EQ(log.text(), "");
}

TEST_F(Recording, GivesANewSetupOnlyWhereItChanged) {
  ASSERT_EQ(record(results_with_setup_changes()), "");
  const auto source = replay();
  std::vector<int> changes;
  auto setup = source->setup();
  for (int position = 0; source->next(); ++position) {
    if (std::exchange(setup, source->setup()) != source->setup()) changes.push_back(position);
  }
  EXPECT_EQ(changes, (std::vector{3, 5, 7, 9, 10}));
}

TEST_F(Recording, VersionOneStaysReadable) {
  path = RANGELINE_SOURCE_DIR "/tests/recording/version-1.mkv";
  ASSERT_TRUE(is_recording(path));
  const auto source = replay();
  for (const Result& result : results_with_setup_changes()) {
    const Frame frame = source->next().value();
    expect_same_picture(frame, result.shot.lit);
    EXPECT_EQ(frame.stamp.time, result.shot.lit.stamp.time);
    EXPECT_EQ(source->setup()->rig.settings.laser_hue_deg,
              result.setup->rig.settings.laser_hue_deg);
    EXPECT_EQ(source->setup()->background.has_value(), result.setup->background.has_value());
  }
}

TEST_F(Recording, VersionTwoStaysReadable) {
  path = RANGELINE_SOURCE_DIR "/tests/recording/version-2.mkv";
  const auto source = replay();
  EXPECT_EQ(source->info().frame_count, 2);
  for (const int position : {1, 0}) {
    source->seek(position);
    const Shot shot = source->next_shot().value();
    EXPECT_EQ(shot.lit.stamp.sequence, 2 * position);
    EXPECT_EQ(shot.dark.value().stamp.sequence, 2 * position + 1);
    const Scan scan = Ranger(source->setup()->rig).measure(shot);
    EXPECT_NEAR(scan.centre().value().z_m, 0.5, 0.01);
  }
}

TEST_F(Recording, CanBeReplayedBeforeItIsFinished) {
  const std::vector<Result> results = results_with_setup_changes();
  const auto recorder = open_recorder(path, {}, false, {});
  for (const Result& result : results) recorder->write(result);
  EXPECT_GT(recorder->disk_use().time_left.value_or(0s), 0s);
  expect_exact_seeking(results);
  EXPECT_TRUE(mentions(log.text(), {path, "cut off", "12 whole frames"}));
}

TEST_F(Recording, CutOffAnywhereGivesItsWholeFramesOrAnError) {
  const std::vector<Result> results = results_with_setup_changes();
  ASSERT_EQ(record(results), "");
  const std::string whole = content_of(path);
  std::int64_t most = 0;
  for (std::size_t size = 0; size < whole.size(); size += 331) {
    SCOPED_TRACE(size);
    folder.write("take.mkv", whole.substr(0, size));
    try {
      const std::int64_t count = replay()->info().frame_count.value();
      EXPECT_GE(count, std::exchange(most, count));
      expect_replay(std::span(results).first(static_cast<std::size_t>(count)));
    } catch (const Error& error) {
      EXPECT_EQ(most, 0);
      EXPECT_TRUE(mentions(error.what(), {path}));
    }
  }
  EXPECT_GE(most, 11);
}

TEST_F(Recording, SkipsADamagedPictureAndKeepsTheRigThatCameWithIt) {
  const std::vector<Result> results = results_with_setup_changes();
  ASSERT_EQ(record(results), "");
  std::string bytes = content_of(path);
  bytes.at(bytes.find("frame=9 ") - 200) ^= 1;
  folder.write("take.mkv", bytes);
  const auto source = replay();
  source->seek(3);
  expect_next(*source, results[4]);
  EXPECT_EQ(source->health().damaged, 1);
  EXPECT_TRUE(mentions(log.text(), {path, "frame 3", "damaged"}));
}

TEST_F(Recording, OfALaterVersionIsRefused) {
  ASSERT_EQ(record(random_results(small_yuyv, 1)), "");
  std::string bytes = content_of(path);
  bytes.at(bytes.find('1', bytes.find("RANGELINE_RECORDING"))) = '4';
  folder.write("take.mkv", bytes);
  EXPECT_TRUE(mentions(error_of([&] { replay(); }), {path, "version 4", "newer"}));
}

TEST_F(Recording, OverwritesAFileOnlyWithForce) {
  folder.write("take.mkv", "precious");
  const auto failure = [&](const SourceInfo& source, bool overwrite) {
    return error_of([&] { open_recorder(path, source, overwrite, log.warn())->finish(); });
  };
  EXPECT_TRUE(mentions(failure({}, false), {path, "--force"}));
  EXPECT_TRUE(mentions(failure({.name = path}, true), {"it is the source"}));
  EXPECT_EQ(failure({}, true), "no error");  // No frame is written, so the file is kept.
  EXPECT_EQ(content_of(path), "precious");
  EXPECT_FALSE(is_recording(path));
}

TEST_F(Recording, StaysReadableWhenTheFrameFormatChanges) {
  std::vector<Result> results = random_results(small_yuyv, 3);
  results[2].shot.lit = random_frame(FrameLayout::packed(PixelFormat::grey8, {8, 8}), 0);
  EXPECT_TRUE(mentions(record(results), {path, "8x8 grey", "2 frames"}));
  expect_replay(std::span(results).first(2));
}

TEST_F(Recording, StaysReadableWhenTheFileCannotGrow) {
  const std::vector<Result> results = random_results(small_yuyv, 40);
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{20'000, before.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = record(results);
  ::setrlimit(RLIMIT_FSIZE, &before);

  const std::int64_t count = replay()->info().frame_count.value();
  EXPECT_GT(count, 3);
  EXPECT_TRUE(mentions(message, {path, "ended early", "the " + std::to_string(count) + " frames"}));
  expect_replay(std::span(results).first(static_cast<std::size_t>(count)));
}

TEST_F(Recording, ReportsAFullDisk) {
  std::filesystem::create_symlink("/dev/full", path);
  EXPECT_TRUE(mentions(record(random_results(small_yuyv, 1)), {path, "disk is full"}));
}

TEST_F(Recording, OnASlowDiskLosesLiveFramesButNoChangeOfSetup) {
  // A pipe that is not yet being read stands in for a very slow disk.
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  const Descriptor pipe(::open(path.c_str(), O_RDONLY | O_NONBLOCK));
  std::vector<Result> results =
      random_results(FrameLayout::packed(PixelFormat::grey8, {400, 300}), 41);
  for (std::size_t i = 20; i < results.size(); ++i)
    results[i].setup = i == 20 ? results_with_setup_changes()[3].setup : results[20].setup;
  for (Result& result : results) result.deadline = {};
  Outputs outputs(log.warn(), log.warn(), log.warn());
  outputs.open({.recording = path, .overwrite = true}, {.live = true, .frames_per_s = 10}, {});
  for (std::size_t i = 0; i < 40; ++i) outputs.write(results[i]);
  const std::int64_t lost = outputs.recording()->frames_lost;
  EXPECT_GE(lost, 30);

  std::string bytes;
  std::jthread disk([&] {
    ::fcntl(pipe.get(), F_SETFL, 0);
    std::array<char, 4096> piece{};
    for (ssize_t count = 0; (count = ::read(pipe.get(), piece.data(), piece.size())) > 0;)
      bytes.append(piece.data(), count);
  });
  EXPECT_TRUE(eventually([&] { return outputs.recording()->frames_written == 40 - lost; }));
  outputs.write(results[40]);
  outputs.finish();
  disk.join();
  EXPECT_TRUE(mentions(log.text(), {"too slow", std::to_string(lost) + " of 41 frames"}));
  path = folder.write("copy.mkv", bytes);
  const auto source = replay();
  source->seek(40 - lost);
  expect_next(*source, results[40]);
}

TEST(RecordingStatus, IsFormattedAsOneLine) {
  EXPECT_EQ(to_text(OutputStatus{312, 3, {48'000'000, 7805s}}),
            "312 frames, 48.0 MB, 3 lost, room for 2 h 10 min more");
}

}  // namespace
}  // namespace rangeline::testing
