// Tests of `rangeline measure --parts`.

#include "core/base/text.hpp"
#include "core/media/picture.hpp"
#include "tests/cli/on_belt.hpp"

namespace rangeline::testing {
namespace {

using MeasureParts = OnBelt;

/// Returns the cells of each row of a CSV, after its header.
std::vector<std::vector<std::string>> cells_after_header(std::string_view text) {
  std::vector<std::vector<std::string>> rows;
  for (take_line(text); !text.empty();) {
    const std::vector<std::string_view> cells = split(take_line(text), ',');
    rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

TEST_F(MeasureParts, WritesARowForEachPartAndToolToEveryOutput) {
  const Outcome outcome = run("rangeline measure" + two_blocks + options +
                              "--tool v=volume --limit h=4mm:11mm --out - --out a.csv");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(outcome.out.starts_with("frame,time_s,name,value,sigma,unit,verdict\n"));
  EXPECT_EQ(content_of(folder / "a.csv"), outcome.out);
  EXPECT_TRUE(mentions(outcome.err,
                       {"2 parts: 2 passed, 0 failed, 0 cut off.", "v: 2 of 2 measured", "mm³"}));
  const auto rows = cells_after_header(outcome.out);
  ASSERT_EQ(rows.size(), 4);
  const std::size_t high = std::stod(rows[0][3]) > std::stod(rows[2][3]) ? 0 : 2;
  EXPECT_NEAR(std::stod(rows[high][3]), 0.010, 1e-4);
  EXPECT_NEAR(std::stod(rows[2 - high][3]), 0.005, 1e-4);
  EXPECT_EQ(rows[high][6], "pass");
  // At the height of its top, the block's 30 pixels are 29 mm.
  const std::vector<std::string>& volume = rows[high + 1];
  EXPECT_NEAR(std::stod(volume[3]), 29 * 20 * 10e-9, 0.3e-6);
  EXPECT_GT(std::stod(volume[4]), 0);
  EXPECT_EQ(volume[2] + "," + volume[5] + "," + volume[6], "v,m3,");
}

TEST_F(MeasureParts, APartThatIsCutOffHasNoValueAndFails) {
  const Outcome outcome = run("rangeline measure" + two_blocks + frames_of("two", 10) + options +
                              "--limit h=9mm:11mm --part-columns");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(mentions(outcome.out, {"verdict,part,part_verdict,cut_off,centre_x_m,centre_y_m\n",
                                     ",h,,,m,fail,3,fail,end,", ",h,,,m,fail,4,fail,end,"}));
  EXPECT_TRUE(mentions(outcome.err,
                       {"part 3, at frame 65, has no values, because it was still under the stripe",
                        "4 parts: 1 passed, 1 failed, 2 cut off (end: 2)."}));
}

TEST_F(MeasureParts, ARunWithLimitsAndNoPartFailsAndItsSettingsAreSaved) {
  const Outcome outcome = run("rangeline measure" + two_blocks + options +
                              "--limit h=9mm:11mm --part-height 15mm --save saved.yaml");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "frame,time_s,name,value,sigma,unit,verdict\n");
  EXPECT_TRUE(mentions(outcome.err, {"no part was seen in 56 scans"}));
  EXPECT_TRUE(mentions(content_of(folder / "saved.yaml"),
                       {"enabled: true", "min_height_m: 0.015", "step_m"}));

  const Outcome of_scans =
      run("rangeline measure two.ppm --rig saved.yaml --no-parts --tool s=step:5px:25px:35px:55px");
  EXPECT_EQ(of_scans.status, 0) << of_scans.err;
  EXPECT_TRUE(mentions(of_scans.out, {"\n0,0.000000,s,0.01"}));
}

TEST_F(MeasureParts, ARecordingKeepsTheTravelAndTheTools) {
  const Outcome outcome =
      run("echo 'motion: {step_m: [0, -1, 0], speed_m_per_s: 30mm/s}' >> belt.yaml && "
          "echo 'measuring: {parts: {enabled: true, min_height_m: 7mm}, tools: [{name: b, tool: "
          "breadth}]}' >> belt.yaml && "
          "rangeline scan" +
          two_blocks +
          " --rig belt.yaml --fps 30 --record belt.mkv > /dev/null && rangeline measure belt.mkv");
  const auto rows = cells_after_header(outcome.out);
  ASSERT_EQ(rows.size(), 1) << outcome.err;
  EXPECT_NEAR(std::stod(rows[0][3]), 0.020, 0.001);
}

TEST_F(MeasureParts, SaysWhatIsMissing) {
  const auto refusal_of = [&](const std::string& arguments) {
    const Outcome outcome = run("rangeline measure bed.ppm --tool h=top " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    return outcome.err;
  };
  EXPECT_TRUE(mentions(refusal_of("--rig belt.yaml"), {"'h'", "--parts"}));
  EXPECT_TRUE(mentions(refusal_of("--parts"), {"calibrated rig"}));
  EXPECT_TRUE(mentions(refusal_of("--parts --rig belt.yaml"), {"motion", "--step"}));
  EXPECT_TRUE(mentions(refusal_of("--parts --average 2"), {"--average"}));
  EXPECT_TRUE(mentions(refusal_of("--parts --part-area 20"), {"--part-area", "unit"}));
  EXPECT_TRUE(mentions(refusal_of("--parts --no-parts"), {"not both"}));
}

TEST_F(MeasureParts, TheRowsOfALiveSourceAppearAtOnce) {
  const Descriptor input = make_pipe("in");
  const Process measure(shell("exec rangeline measure in" + options + "--out live.csv"));
  const auto jpeg_from = [&](const char* name) {
    return encode_jpeg(read_picture(folder / name, {}, {}), 90);
  };
  // The blocks come again and again, so it does not matter if frames are dropped.
  const std::jthread camera(
      [&, bed = jpeg_from("bed.ppm"), two = jpeg_from("two.ppm")](const std::stop_token& stop) {
        for (int i = 0; !stop.stop_requested(); ++i) {
          const std::string& jpeg = i % 30 < 20 ? bed : two;
          int waiting = 0;
          ::ioctl(input.get(), FIONREAD, &waiting);
          if (waiting < 16'000) std::ignore = ::write(input.get(), jpeg.data(), jpeg.size());
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
      });
  EXPECT_TRUE(
      eventually([&] { return content_of(folder / "live.csv").find(",h,") != std::string::npos; }));
}

}  // namespace
}  // namespace rangeline::testing
