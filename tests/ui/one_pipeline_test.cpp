// The program, the window, C++ and Python must give the same scans and warnings.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <bit>
#include <cstring>

#include "rangeline/rangeline.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/program.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

using ::testing::HasSubstr;

/// What a run over the recording gave. Each warning is a line.
struct RunOutcome {
  std::string scans;
  std::string warnings;
};

/// Makes a strobed recording that is hard to replay right. A scan needs the dark frame, since the
/// laser is taken to have no colour and the room is cluttered. The rig changes halfway, it names no
/// frame size, and the end of the file is cut off. The last two each cause a warning.
class OnePipeline : public OpenSession {
 protected:
  OnePipeline() {
    Pipeline live({.sources = {"sim:clutter"},
                   .settings = {{"laser", "mono"}, {"lines", "columns:80"}},
                   .camera = {.size = frame_size, .strobe = "external"},
                   .endless = true});
    rangeline::Setup setup = *live.setup();
    setup.rig.image_size.reset();
    live.replace_setup(std::make_shared<const rangeline::Setup>(setup));
    Outputs outputs(ignore, ignore, print_warning);
    outputs.open({.recording = recording}, live.source().info(), setup.rig);
    for (int shot = 0; shot < 9; ++shot) {
      if (shot == 4) {
        setup.rig.settings.set("lines", "columns:40");
        live.replace_setup(std::make_shared<const rangeline::Setup>(setup));
      }
      outputs.write(live.next().value());
    }
    outputs.finish();
    std::filesystem::resize_file(recording, std::filesystem::file_size(recording) * 9 / 10);
  }

  static void ignore(const std::string& /*message*/) {}

  /// The program's CSV, and what it prints besides its closing summary.
  [[nodiscard]] RunOutcome by_program(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"scan", recording});
    const testing::Outcome outcome = testing::run_rangeline(options);
    RunOutcome run{outcome.out};
    for (std::string_view rest = outcome.err; !rest.empty();) {
      const std::string_view line = take_line(rest).substr(std::strlen("rangeline: "));
      if (!rest.empty()) run.warnings.append(line).append("\n");
    }
    return run;
  }

  /// Writes the scans that `next` gives as the program would.
  [[nodiscard]] std::string csv_of(const std::function<std::optional<Result>()>& next) const {
    Outputs outputs(ignore, ignore, print_warning);
    const testing::TempFolder own;
    outputs.open({.files = {own / "scans.csv"}}, {}, {});
    while (const auto result = next()) outputs.write(*result);
    outputs.finish();
    return testing::content_of(own / "scans.csv");
  }

  [[nodiscard]] RunOutcome by_pipeline(const Rig& rig) const {
    testing::WarningLog log;
    Pipeline pipeline(recording, rig, log.warn());
    return {csv_of([&] { return pipeline.next(); }), log.text()};
  }

  /// The loop of the first release's README, which knows nothing of strobes or recordings.
  [[nodiscard]] RunOutcome by_frames_and_ranger(const Rig& rig) const {
    testing::WarningLog log;
    Ranger ranger(rig);
    const auto source = open_source(recording, rig, ranger.pool(), log.warn());
    const auto next = [&]() -> std::optional<Result> {
      const auto frame = source->next();
      if (!frame) return std::nullopt;
      return Result{*frame, ranger.measure(*frame), std::make_shared<const rangeline::Setup>()};
    };
    return {csv_of(next), log.text()};
  }

  const std::string recording = folder / "strobed.mkv";
};

TEST_F(OnePipeline, TheLibraryGivesTheProgramsScansAndWarnings) {
  const RunOutcome expected = by_program();
  EXPECT_THAT(expected.scans, HasSubstr(",ok,"));
  EXPECT_THAT(expected.warnings, HasSubstr("cut off"));
  EXPECT_THAT(expected.warnings, HasSubstr("image_width"));
  for (const RunOutcome& run : {by_pipeline({}), by_frames_and_ranger({})}) {
    EXPECT_TRUE(run.scans == expected.scans);
    EXPECT_EQ(run.warnings, expected.warnings);
  }
}

TEST_F(OnePipeline, ARigOverridesTheRecordingsAsARigFileDoes) {
  // Red is the default, and must override the recording's mono all the same.
  const std::string file = folder.write("rig.yaml", "detection: {laser: red, range: [0.2, 2]}");
  const RunOutcome expected = by_program({"--rig", file});
  EXPECT_FALSE(expected.scans == by_program({"--range", "0.2:2"}).scans);
  EXPECT_TRUE(by_pipeline(load_rig(file)).scans == expected.scans);
  EXPECT_TRUE(by_frames_and_ranger(load_rig(file)).scans == expected.scans);
}

TEST_F(OnePipeline, TheWindowGivesTheProgramsScansAndWarnings) {
  testing::WarningLog log;
  start({.pipeline = {.sources = {recording}, .warn = log.warn()},
         .outputs = {.files = {folder / "window.csv"}}});
  ASSERT_TRUE(
      update_until([&] { return session->playback().position == session->playback().last; }));
  const std::string warnings = log.text();
  ASSERT_TRUE(session->finish());
  session.reset();
  const RunOutcome expected = by_program();
  EXPECT_TRUE(testing::content_of(folder / "window.csv") == expected.scans);
  EXPECT_EQ(warnings, expected.warnings);
}

#ifdef RANGELINE_PYTHON
TEST_F(OnePipeline, PythonGivesTheSameScansAndWarnings) {
  std::string range_bits;
  Pipeline pipeline(recording, {}, ignore);
  while (const auto result = pipeline.next()) {
    for (const Point& point : result->scan.points) {
      if (point.status == Status::ok)
        range_bits += fmt::format("{}\n", std::bit_cast<std::uint32_t>(point.range_m));
    }
  }
  const std::string warnings = by_program().warnings;
  for (const char* scans :
       {"(result.scan for result in rangeline.Pipeline(sys.argv[1]))",
        "map(rangeline.Ranger().measure, rangeline.open_source(sys.argv[1]))"}) {
    const std::string script = fmt::format(R"(
import sys, warnings, rangeline
warnings.showwarning = lambda message, *rest: print(message, file=sys.stderr)
for scan in {}:
    for bits in scan.points["range_m"][scan.points["status"] == "ok"].astype("f4").view("u4"):
        print(bits)
)",
                                           scans);
    const testing::Outcome outcome =
        testing::Process({"env", "PYTHONPATH=" RANGELINE_BINARY_DIR "/python", RANGELINE_PYTHON,
                          "-B", "-c", script, recording})
            .wait();
    EXPECT_TRUE(outcome.out == range_bits) << scans;
    EXPECT_EQ(outcome.err, warnings) << scans;
  }
}
#endif

}  // namespace
}  // namespace rangeline::ui
