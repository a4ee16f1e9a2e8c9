// Tests the text formats, the checks on the output options, and how outputs fail or stall.
#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "core/files/descriptor.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sinks/text_buffer.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

const std::string csv_heading =
    "frame,time_s,line,status,u_px,v_px,x_m,y_m,z_m,range_m,bearing_rad,sigma_m,intensity,width_px,"
    "clipped,probability,sigma_px,laser\n";

/// Returns frame 31 with three scan lines: one without a point, one `ok`, and one `too_near`.
Result mixed_result() {
  return result_of({Point{}, point_at(60, 2), point_without_metres(70, Status::too_near)}, 31);
}

std::string rounded(double value, int decimals) {
  TextBuffer text;
  text.add_rounded(value, decimals, "?");
  return std::string(text.text());
}

TEST(TextBuffer, AgreesWithPrintf) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const double value = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), i % 20);
    std::array<char, 64> expected{};
    std::snprintf(expected.data(), expected.size(), "%.*f", i % 7, value);
    if (std::stod(expected.data()) != 0) {
      ASSERT_EQ(rounded(value, i % 7), expected.data());
    }
  }
}

TEST(TextBuffer, WritesEveryGroupOfDigitsAndTheLargestNumbers) {
  for (std::int64_t group = 0; group < 10'000; ++group) {
    for (const std::int64_t number :
         {group, group * 10'001, INT64_MAX - group, INT64_MIN + group}) {
      TextBuffer text;
      text.add_scaled(number);
      ASSERT_EQ(text.text(), std::to_string(number));
    }
  }
  EXPECT_EQ(rounded(-0.0000012, 7), "-0.0000012");
}

TEST(TextBuffer, HasNoNegativeZeroAndNoInfinity) {
  EXPECT_EQ(rounded(-1e-9, 3), "0.000");
  EXPECT_EQ(rounded(0.99999, 3), "1.000");
  for (const double value : {HUGE_VAL, -HUGE_VAL, 1e30, std::nan("")})
    EXPECT_EQ(rounded(value, 6), "?");
}

TEST(Csv, LeavesUnknownValuesEmpty) {
  const TempFolder folder;
  write_all({.files = {folder / "a.CSV"}}, {mixed_result()});
  EXPECT_EQ(content_of(folder / "a.CSV"),
            csv_heading +
                "31,1.033323,0,no_laser,,,,,,,,,,,,,,\n"
                "31,1.033323,1,ok,60.000,25.000,0.200000,-0.100000,2.000000,2.012461,-0.099669,"
                "0.0010000,0.500,2.00,0,0.875,0.062,\n"
                "31,1.033323,2,too_near,70.000,2.000,,,,,,,1.000,4.00,0,,,\n");
}

TEST(Csv, ReplacesAFileOnlyAtTheEndUnlessLive) {
  for (const bool live : {false, true}) {
    const TempFolder folder;
    const std::string path = folder.write("a.csv", "old");
    const auto sink = open_sink({path, OutputKind::csv}, {}, {.live = live}, {});
    EXPECT_EQ(content_of(path), "old");
    sink->write(mixed_result());
    EXPECT_EQ(content_of(path).starts_with(csv_heading), live);
  }
}

TEST(JsonLines, IsReadableAfterEachFrameWithNullForTheUnknown) {
  const TempFolder folder;
  const auto sink = open_jsonl_sink(folder / "a.jsonl");
  Result result = mixed_result();
  result.scan.stamp.unix_time = std::chrono::microseconds(1'700'000'000'000'042);
  sink->write(result);
  EXPECT_TRUE(mentions(
      content_of(folder / "a.jsonl"),
      {R"({"frame":31,"time_s":1.033323,"unix_time_s":1700000000.000042,)",
       R"("centre_range_m":2.012461,"nearest_range_m":2.012461,)",
       R"("status":["no_laser","ok","too_near"],"u_px":[null,60.000,70.000],)",
       R"("z_m":[null,2.000000,null])", "\"clipped\":[null,0,0],\"probability\":[null,0.875,null],",
       "\"sigma_px\":[null,0.062,null]}\n"}));
  sink->write(result_of({Point{}}));
  EXPECT_TRUE(mentions(content_of(folder / "a.jsonl"),
                       {R"("unix_time_s":null,"centre_range_m":null,"nearest_range_m":null)"}));
}

TEST(Summary, IsOneShortLineAFrame) {
  const TempFolder folder;
  const auto sink = open_summary_sink(folder / "a");
  sink->write(mixed_result());
  sink->write(result_of({Point{}}));
  EXPECT_EQ(
      content_of(folder / "a"),
      "frame=31 time_s=1.033 centre_m=2.0125 nearest_m=2.0125 bearing_deg=-5.7 ok=1 too_near=1\n"
      "frame=0 time_s=0.000 centre_m=nan nearest_m=nan bearing_deg=nan ok=0 too_near=0\n");
}

TEST(Outputs, AFailedOutputDoesNotAffectTheOthers) {
  const TempFolder folder;
  LoggedOutputs logged({.files = {"/dev/full", folder / "a.csv"}, .format = "jsonl"});
  logged.outputs.write(mixed_result());
  ASSERT_TRUE(logged.log.awaits("/dev/full: No space"));
  logged.outputs.write(result_of({Point{}}, 32));
  logged.outputs.finish();
  EXPECT_TRUE(logged.outputs.failed());
  EXPECT_TRUE(mentions(content_of(folder / "a.csv"), {"too_near", "\n32,"}));
}

TEST(Outputs, AStalledOutputBlocksNeitherALiveSourceNorTheOthers) {
  const TempFolder folder;
  const std::string fifo = folder / "stalled.jsonl";
  ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
  std::optional<Descriptor> reader(std::in_place, ::open(fifo.c_str(), O_RDONLY | O_NONBLOCK));
  LoggedOutputs logged({.files = {fifo, folder / "a.csv"}}, {.live = true});
  for (int frame = 0; frame < 100; ++frame) {
    Result result = result_of(wall_points(1), frame);
    result.deadline = {};  // The deadline has passed, so write() does not wait for room.
    logged.outputs.write(result);
    ASSERT_TRUE(eventually(
        [&] { return mentions(content_of(folder / "a.csv"), {fmt::format("\n{},", frame)}); }));
  }
  EXPECT_TRUE(mentions(logged.log.text(), {"stalled.jsonl is too slow"}));
  reader.reset();
  logged.outputs.finish();
  EXPECT_TRUE(logged.outputs.reader_left());
  EXPECT_FALSE(logged.outputs.failed());
}

TEST(Sinks, RefuseMalformedOrContradictoryOptions) {
  const auto refused = [](const OutputOptions& options, std::string_view words) {
    return mentions(error_of([&] { chosen_outputs(options); }), {words});
  };
  EXPECT_TRUE(refused({.files = {"a.json"}}, "Did you mean '.jsonl'"));
  EXPECT_TRUE(refused({.files = {"a.csv", "./a.csv"}}, "twice"));
  EXPECT_TRUE(refused({.format = "ply"}, "ending of --out"));
  EXPECT_TRUE(refused({.format = "csv", .summary = true}, "not both"));
}

TEST(Sinks, FailAtOnceWhereTheyCannotWrite) {
  const TempFolder folder;
  for (const char* name : {"no/a.csv", "no/a.jsonl", "no/a.ply", "no/a.mcap", "no/a.png"}) {
    EXPECT_TRUE(
        mentions(error_of([&] { write_all({.files = {folder / name}}, {}); }), {name, "folder"}));
  }
}

}  // namespace
}  // namespace rangeline::testing
