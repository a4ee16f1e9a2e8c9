// Tests recordings of lasers that take turns, and of frames that have poses.

#include <gtest/gtest.h>

#include "core/sinks/sinks.hpp"
#include "core/sources/sources.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

/// Returns a pose whose numbers need all their digits.
Pose pose_of_frame(std::int64_t frame) {
  const double half_angle_rad = static_cast<double>(frame) / 7;
  return {{static_cast<double>(frame) / 3, -1e-17, 12345.678},
          {0, 0, std::sin(half_angle_rad), std::cos(half_angle_rad)}};
}

/// Makes four results of two lasers in turn. The first has no pose, the third no dark frame, and in
/// the last the left laser is not blinking. version-3.mkv is a recording of these.
std::vector<Result> results_in_turn() {
  const auto setup = std::make_shared<const Setup>(Setup{
      {.lasers = {{.name = "left", .strobe = "gpio:0:17"},
                  {.name = "right", .settings = {{"sensitivity", "2"}}, .strobe = "gpio:0:27"}}}});
  const auto frame_at = [](int number) {
    Frame frame = random_frame(FrameLayout::packed(PixelFormat::yuyv, {16, 8}), number);
    frame.stamp = {.sequence = number, .time = std::chrono::microseconds(33'367 * number)};
    if (number >= 3) frame.stamp.pose = pose_of_frame(number);
    return frame;
  };
  std::vector<Result> results;
  for (int i = 0; i < 4; ++i) {
    Shot shot(frame_at(3 * i), i == 2 ? std::nullopt : std::optional(frame_at(3 * i + 2)));
    shot.turns = {{"left", frame_at(i == 1 ? 4 : 3 * i)},
                  {"right", frame_at(i == 1 ? 3 : 3 * i + 1)}};
    if (i == 3) shot.turns[0].frame.stamp.fault = FrameFault::not_blinking;
    results.push_back(
        {.shot = shot, .scan = {shot.lit.stamp}, .setup = setup, .lacks_pose = i == 0});
  }
  return results;
}

void expect_same_frame(const Frame& replayed, const Frame& original) {
  EXPECT_TRUE(samples_of(replayed) == samples_of(original));
  EXPECT_EQ(replayed.stamp.sequence, original.stamp.sequence);
  EXPECT_EQ(replayed.stamp.time, original.stamp.time);
  EXPECT_EQ(replayed.stamp.fault, original.stamp.fault);
  ASSERT_EQ(replayed.stamp.pose.has_value(), original.stamp.pose.has_value());
  if (original.stamp.pose) {
    EXPECT_EQ(replayed.stamp.pose->position_m, original.stamp.pose->position_m);
    // The fixture's sines may come from another maths library.
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_DOUBLE_EQ(replayed.stamp.pose->quaternion.at(i),
                       original.stamp.pose->quaternion.at(i));
  }
}

void expect_next_shot(FrameSource& replay, const Shot& original) {
  const Shot shot = replay.next_shot().value();
  expect_same_frame(shot.lit, original.lit);
  ASSERT_EQ(shot.dark.has_value(), original.dark.has_value());
  if (shot.dark) expect_same_frame(*shot.dark, *original.dark);
  ASSERT_EQ(shot.turns.size(), original.turns.size());
  for (std::size_t i = 0; i < shot.turns.size(); ++i) {
    EXPECT_EQ(shot.turns[i].laser, original.turns[i].laser);
    expect_same_frame(shot.turns[i].frame, original.turns[i].frame);
  }
}

class RecordedTurns : public ::testing::Test {
 protected:
  void record() {
    const auto recorder = open_recorder(path, {.frames_per_s = 30}, true, {});
    for (const Result& result : results) recorder->write(result);
    recorder->finish();
  }

  void expect_whole_replay() {
    const auto replay = open_recording(path, {});
    EXPECT_EQ(replay->info().frame_count, 4);
    EXPECT_TRUE(replay->info().has_poses);
    for (const Result& result : results) expect_next_shot(*replay, result.shot);
    EXPECT_FALSE(replay->next_shot());
    for (const int position : {2, 0, 3, 1}) {
      replay->seek(position);
      expect_next_shot(*replay, results[position].shot);
    }
  }

  TempFolder folder;
  std::string path = folder / "turns.mkv";
  std::vector<Result> results = results_in_turn();
};

TEST_F(RecordedTurns, KeepEveryFrameAndPoseButNoSwitch) {
  record();
  expect_whole_replay();
  Rig expected = results[0].setup->rig;
  expected.camera.strobe = "external";
  for (Laser& laser : expected.lasers) laser.strobe.reset();
  EXPECT_TRUE(open_recording(path, {})->setup()->rig == expected);
}

TEST_F(RecordedTurns, VersionThreeStaysReadable) {
  path = RANGELINE_SOURCE_DIR "/tests/recording/version-3.mkv";
  expect_whole_replay();
  EXPECT_EQ(open_recording(path, {})->setup()->rig.of_laser(1).settings.sensitivity, 2);
}

TEST_F(RecordedTurns, PosesAloneNeedNoNewVersion) {
  for (Result& result : results) result.shot = Shot(result.shot.lit);
  record();
  expect_whole_replay();
  const std::string bytes = content_of(path);
  EXPECT_EQ(bytes.at(bytes.find_first_of("123", bytes.find("RANGELINE_RECORDING"))), '1');
  results.erase(results.begin() + 1, results.end());
  results[0].lacks_pose = false;
  record();
  EXPECT_FALSE(open_recording(path, {})->info().has_poses);
}

TEST_F(RecordedTurns, CutOffAnywhereGivesOnlyWholeShots) {
  record();
  const std::string whole = content_of(path);
  std::int64_t most_shots = 0;
  for (std::size_t size = 0; size < whole.size(); size += 97) {
    folder.write("turns.mkv", whole.substr(0, size));
    std::unique_ptr<FrameSource> replay;
    if (error_of([&] { replay = open_recording(path, {}); }) != "no error") {
      EXPECT_EQ(most_shots, 0) << size;
      continue;
    }
    EXPECT_TRUE(replay->info().has_poses);
    most_shots = replay->info().frame_count.value();
    for (const Result& result : std::span(results).first(most_shots))
      expect_next_shot(*replay, result.shot);
  }
  EXPECT_EQ(most_shots, 4);
}

TEST_F(RecordedTurns, ADamagedFrameCostsOnlyItsShot) {
  record();
  std::string bytes = content_of(path);
  bytes.at(bytes.find("frame=4 ") + 6) = '5';
  folder.write("turns.mkv", bytes);
  WarningLog log;
  const auto replay = open_recording(path, {.warn = log.warn()});
  for (const int position : {0, 2, 3}) expect_next_shot(*replay, results[position].shot);
  EXPECT_TRUE(mentions(log.text(), {"skipped frame 1", "damaged"}));
}

}  // namespace
}  // namespace rangeline::testing
