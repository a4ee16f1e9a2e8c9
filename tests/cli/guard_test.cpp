// Tests of --guard, and of its verdict in the program's outputs.

#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {
namespace {

using GuardOption = InShell;

TEST_F(GuardOption, StopsForWhatIsNearerThanTheRangeInEveryOutput) {
  const Outcome outcome =
      run("rangeline scan sim:wall:35cm --size 320x180 --frames 1 --range 0.5:3 --guard 1m "
          "--summary --out a.jsonl --out a.csv --out a.mcap");
  EXPECT_TRUE(mentions(outcome.out, {"nearest_m=0.36", "ok=0", "guard=stop"}));
  EXPECT_TRUE(mentions(content_of(folder / "a.jsonl"), {R"("guard":"stop")"}));
  EXPECT_TRUE(mentions(content_of(folder / "a.csv"), {"sigma_px,laser,guard\n", ",stop\n"}));
  EXPECT_TRUE(mentions(content_of(folder / "a.mcap"), {"/guard", "std_msgs/msg/String", "stop"}));
}

TEST_F(GuardOption, HonoursTheHeightAndStopsAtStairs) {
  const auto verdict = [&](const std::string& options) {
    const std::string out =
        run("rangeline scan --size 640x360 --frames 1 --summary " + options).out;
    const std::size_t start = out.find("guard=") + 6;
    return out.substr(start, out.find_first_of(" \n", start) - start);
  };
  EXPECT_EQ(verdict("sim:floor --guard 2m --height 50cm:1m"), "clear");
  EXPECT_EQ(verdict("sim:floor --guard 2m --height 2cm:1m"), "stop");
  EXPECT_EQ(verdict("sim:stairs --guard 30cm --height 2cm:1m"), "stop");
  EXPECT_EQ(verdict("sim:wall:80cm --guard 1m --range 0:50cm"), "stop");
  EXPECT_EQ(verdict("sim:wall:2m --guard 1m --range 0:1.2m"), "clear");
  EXPECT_EQ(verdict("sim:wall:2m --guard 1m --laser green"), "blind");
}

TEST_F(GuardOption, NeedsACalibration) {
  const Outcome outcome = run("rangeline scan stripe.ppm --guard 1m");
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, {"guard needs distances"}));
}

TEST_F(GuardOption, IsBlindWhileAStreamIsSilentOrFrozen) {
  const Descriptor input = make_pipe("in");
  const auto verdict_becomes = [&](const std::string& verdict) {
    return eventually([&] {
      const std::string lines = content_of(folder / "lines");
      const std::size_t last = lines.rfind("guard=");
      return last != std::string::npos && lines.compare(last + 6, verdict.size(), verdict) == 0;
    });
  };
  const Process scan(shell("exec rangeline scan in --rig rig.yaml --guard 50cm --summary > lines"));
  std::jthread sending = start_camera(input);
  ASSERT_TRUE(verdict_becomes("clear"));
  sending = {};
  ASSERT_TRUE(verdict_becomes("blind"));
  sending = start_camera(input);
  ASSERT_TRUE(verdict_becomes("clear"));
  sending = {};
  sending = start_camera(input, true);
  ASSERT_TRUE(scan.await_output("is frozen", "err"));
  EXPECT_TRUE(verdict_becomes("blind"));
}

TEST_F(GuardOption, ARecordingOfAFrozenStreamReplaysAsBlind) {
  const Descriptor input = make_pipe("in");
  const std::jthread sending = start_camera(input, true);
  Process scan(
      shell("exec rangeline scan in --rig rig.yaml --guard 50cm --summary --record a.mkv"));
  ASSERT_TRUE(scan.await_output("ok=0 too_near=0 guard=blind"));
  ASSERT_TRUE(scan.await_output("is frozen", "err"));
  const auto recorded_bytes = [&] { return std::filesystem::file_size(folder / "a.mkv"); };
  ASSERT_TRUE(
      eventually([&, before = recorded_bytes()] { return recorded_bytes() > before + 20'000; }));
  scan.signal(SIGINT);
  scan.wait();
  EXPECT_TRUE(
      mentions(run("rangeline scan a.mkv --summary | tail -1").out, {"ok=0", "guard=blind"}));
}

}  // namespace
}  // namespace rangeline::testing
