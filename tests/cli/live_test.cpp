// Tests of the program with streams on standard input, and with recordings.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "core/sources/sources.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

class LiveProgram : public ::testing::Test {
 protected:
  /// Records six frames of the simulator in demo.mkv, and returns the CSV of that run.
  std::string record_demo(const std::vector<std::string>& more = {}) {
    std::vector<std::string> words{"scan",     "sim", "--size",   "320x180",
                                   "--frames", "6",   "--record", demo};
    words.insert(words.end(), more.begin(), more.end());
    const Outcome outcome = run_rangeline(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  /// Converts demo.mkv with ffmpeg, and returns the new file's path.
  std::string convert(const std::string& name, const std::string& codec) {
    EXPECT_EQ(
        Process({"ffmpeg", "-i", demo, "-c:v", codec, "-bf", "0", folder / name}).wait().status, 0);
    return folder / name;
  }

  TempFolder folder;
  std::string demo = folder / "demo.mkv";
};

TEST_F(LiveProgram, ARecordingReplaysByteForByteOrWithOtherOptions) {
  const std::string csv = record_demo({"--lines", "columns:40", "--range", "30cm:4m"});
  EXPECT_TRUE(mentions(csv, {",ok,"}));
  EXPECT_EQ(run_rangeline({"scan", demo}).out, csv);

  const std::string tail = run_rangeline({"scan", demo, "--frames", "4:6"}).out;
  EXPECT_EQ(tail.substr(tail.find('\n')), csv.substr(csv.find("\n4,")));
  EXPECT_EQ(std::ranges::count(run_rangeline({"scan", demo, "--lines", "columns:3"}).out, '\n'),
            1 + 6 * 3);

  const Outcome again = run_rangeline({"scan", "sim", "--record", demo});
  EXPECT_EQ(again.status, 1);
  EXPECT_TRUE(mentions(again.err, {demo, "--force"}));
  EXPECT_FALSE(is_recording(convert("converted.mkv", "ffv1")));
}

TEST_F(LiveProgram, APipedStreamIsRangedAndItsRecordingReplaysExactly) {
  record_demo();
  for (const auto& [name, codec] : {std::pair{"clip.mjpeg", "mjpeg"}, {"clip.h264", "libx264"}}) {
    SCOPED_TRACE(name);
    const std::string recording = folder / (std::string(name) + ".mkv");
    const Outcome live = Process({"sh", "-c", R"(cat "$0" | "$1" scan - --record "$2")",
                                  convert(name, codec), rangeline_program, recording})
                             .wait();
    EXPECT_EQ(live.status, 0);
    EXPECT_TRUE(mentions(live.err, {"standard input delivers 320x180"}));
    EXPECT_TRUE(mentions(live.out, {",ok,"}));
    EXPECT_TRUE(run_rangeline({"scan", recording}).out == live.out);
  }
}

TEST_F(LiveProgram, PipedMultipartJpegAndPngStreamsEndWithoutError) {
  record_demo();
  for (const auto& [format, codec] : {std::pair{"mpjpeg", "mjpeg"}, {"image2pipe", "png"}}) {
    const Outcome outcome =
        Process({"sh", "-c", R"(ffmpeg -i "$0" -c:v "$1" -f "$2" - | "$3" scan -)", demo, codec,
                 format, rangeline_program})
            .wait();
    EXPECT_EQ(outcome.status, 0) << format;
    EXPECT_TRUE(mentions(outcome.out, {",ok,"})) << format;
  }
}

TEST_F(LiveProgram, AFileGivesTheSameScansOnStandardInputAsByName) {
  record_demo();
  const std::string clip = convert("clip.mp4", "libx264");
  const std::string by_name = run_rangeline({"scan", clip}).out;
  EXPECT_TRUE(mentions(by_name, {"\n5,"}));
  EXPECT_TRUE(Process({rangeline_program, "scan", "-"}, clip).wait().out == by_name);
}

TEST_F(LiveProgram, EmptyOrInvalidStandardInputIsRefused) {
  const auto scan = [&](const std::string& content) {
    const Outcome outcome =
        Process({rangeline_program, "scan", "-"}, folder.write("input", content)).wait();
    EXPECT_EQ(outcome.status, 1);
    return outcome.err;
  };
  EXPECT_TRUE(mentions(scan(""), {"standard input is empty"}));
  EXPECT_TRUE(mentions(scan(std::string(5000, 'x')), {"standard input", "Invalid data"}));
}

TEST_F(LiveProgram, ARecordingSurvivesAnInterruptOrAKill) {
  for (const int signal : {SIGINT, SIGKILL}) {
    Process scan({rangeline_program, "scan", "sim", "--size", "320x180", "--lines", "columns:8",
                  "--frames", "1000000", "--record", demo, "--force"});
    ASSERT_TRUE(scan.await_output("\n20,"));
    scan.signal(signal);
    const Outcome live = scan.wait();
    const Outcome replay = run_rangeline({"scan", demo});
    EXPECT_EQ(replay.status, 0);
    EXPECT_EQ(static_cast<bool>(mentions(replay.err, {"cut off"})), signal == SIGKILL);
    EXPECT_TRUE(mentions(replay.out, {"\n15,"}));
    // The recording may be a frame ahead of standard output when both are cut short.
    EXPECT_TRUE(live.out.starts_with(replay.out) || replay.out.starts_with(live.out));
    if (signal == SIGKILL) continue;
    EXPECT_EQ(live.status, 0);
    EXPECT_EQ(replay.out.size(), live.out.size());
  }
}

TEST_F(LiveProgram, ADamagedFrameKeepsItsPlaceInARecording) {
  const std::string csv = record_demo({"--lines", "columns:8"});
  std::string bytes = content_of(demo);
  bytes.at(bytes.find("frame=1 ") - 1000) ^= 1;
  const Outcome replay = run_rangeline({"scan", folder.write("demo.mkv", bytes), "--frames", "3"});
  EXPECT_EQ(replay.status, 1);
  const auto before = [&](const char* frame) { return csv.find(frame) + 1; };
  EXPECT_EQ(replay.out, csv.substr(0, before("\n1,")) +
                            csv.substr(before("\n2,"), before("\n3,") - before("\n2,")));
}

TEST_F(LiveProgram, AStreamIsStillRangedWhenTheDiskIsFull) {
  record_demo();
  std::filesystem::create_symlink("/dev/full", folder / "full.mkv");
  const Outcome outcome =
      Process({rangeline_program, "scan", "-", "--record", folder / "full.mkv", "--force"}, demo)
          .wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"full.mkv", "the disk is full"}));
  EXPECT_TRUE(mentions(outcome.out, {"\n5,"}));
}

TEST_F(LiveProgram, DevicesListsCamerasAndOpenClDevices) {
  const Outcome outcome = run_rangeline({"devices"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out, {"Cameras", "OpenCL devices", "compute units"}));
  // Only a build that has the window may suggest it.
  const std::string texts = outcome.out + run_rangeline({"--help"}).out;
  EXPECT_NE(texts.find("rangeline view") == std::string::npos,
            texts.find("has no window") == std::string::npos);
}

}  // namespace
}  // namespace rangeline::testing
