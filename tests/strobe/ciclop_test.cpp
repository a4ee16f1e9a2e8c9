// Tests a turntable that rangeline turns, with a fake controller and the fake camera.

#include <gtest/gtest.h>

#include <future>

#include "core/poses/rig_motion.hpp"
#include "core/rig/geometry.hpp"
#include "core/sinks/sinks.hpp"
#include "tests/strobe/ciclop_camera.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using Commands = std::vector<std::string>;
using Failure = CiclopQuirks::Failure;

/// A Ciclop with its camera, and the options to scan with it.
struct FakeScanner {
  explicit FakeScanner(const CiclopQuirks& quirks = {}) : controller(quirks) {
    rig().lasers[0].strobe = "serial:" + controller.port() + ":ciclop";
    rig().lasers[1].strobe = "serial:" + controller.port() + ":ciclop2";
    rig().motion.turntable = {{0, 0.025, 0.3}, {0, -0.9063, -0.4226}, 3};
    rig().set("lines", "rows");
  }

  Rig& rig() { return options.rig.value(); }
  Turntable& table() { return rig().motion.turntable.value(); }

  Pipeline open() {
    return {options, [&](const auto& /*names*/, const SourceOptions& source) {
              return strobed(open_camera("0", source, camera.kernel),
                             plan_strobe(source, nullptr, StrobeTarget::live), source);
            }};
  }

  /// Checks that each frame shows its own laser alone, with the table at rest where the pose says.
  /// Returns the table's angle in microsteps.
  int checked(const Result& result) {
    const int microsteps = CiclopCamera::note_in(result.shot.lit).top.microsteps;
    const auto expect_only = [&](const Frame& frame, unsigned lasers) {
      const CiclopCamera::Note note = CiclopCamera::note_in(frame);
      for (const FakeCiclop::State& state : {note.top, note.bottom}) {
        if (!camera.hides_left_stripe || lasers != 1) {
          EXPECT_EQ(state.lasers, lasers);
        }
        EXPECT_TRUE(state.motor && !state.is_turning);
        EXPECT_EQ(state.microsteps, microsteps);
      }
    };
    expect_only(result.shot.dark.value(), 0);
    if (result.shot.turns.empty()) expect_only(result.shot.lit, 1);
    for (const Turn& turn : result.shot.turns)
      expect_only(turn.frame, turn.laser == "left" ? 1 : 2);
    Rig upright = rig();
    upright.motion.turntable.value().axis = {0, -0.9063, -0.4226};
    const Pose truth = pose_at_angle(upright, microsteps / FakeCiclop::microsteps_per_deg);
    EXPECT_TRUE(to_isometry(result.scan.stamp.pose.value()).isApprox(to_isometry(truth), 1e-9));
    return microsteps;
  }

  /// Returns the angle of each remaining scan, in microsteps.
  std::vector<int> run(Pipeline& pipeline) {
    std::vector<int> angles;
    while (const std::optional<Result> result = pipeline.next()) angles.push_back(checked(*result));
    EXPECT_TRUE(controller.state().is_off());
    return angles;
  }
  std::vector<int> run() {
    Pipeline pipeline = open();
    return run(pipeline);
  }

  FakeCiclop controller;
  CiclopCamera camera{controller};
  WarningLog log;
  PipelineOptions options{.sources = {"0"},
                          .rig = rig_of_twins(),
                          .frames = {0, 3},
                          .warn = log.warn(),
                          .turns_table = true};
};

TEST(Ciclop, ARevolutionEndsByItselfAndTheMotorMustShowInThePictures) {
  FakeScanner scanner;
  scanner.table().step_deg = 89.99;
  scanner.options.frames = {};
  Pipeline pipeline = scanner.open();
  EXPECT_EQ(pipeline.source().info().frame_count, 4);
  EXPECT_EQ(scanner.controller.heard("M17"), Commands()) << "until a scan is asked for";
  EXPECT_EQ(scanner.run(pipeline), (std::vector{0, 800, 1600, 2400}));
  EXPECT_EQ(scanner.controller.heard("G"),
            (Commands{"G1 F180", "G50", "G1 X90.0000", "G1 X180.0000", "G1 X270.0000"}));
  EXPECT_TRUE(mentions(scanner.log.text(), {"pictures have not changed", "12 V"}));
}

TEST(Ciclop, PosesAreWholeMicrostepsWhateverTheCameraDropsOrLags) {
  for (const std::size_t lag : {0U, 8U}) {
    FakeScanner scanner;
    scanner.camera.lag_frames = lag;
    scanner.camera.drops_frames = true;
    EXPECT_EQ(scanner.run(), (std::vector{0, 27, 53}));
    EXPECT_EQ(scanner.log.text(), "");
  }
}

TEST(Ciclop, AGrowingLagOrAHiddenStripeGivesNoLaserAnothersFrame) {
  for (const bool is_hidden : {false, true}) {
    FakeScanner scanner;
    scanner.camera.lag_frames = 1;
    Pipeline pipeline = scanner.open();
    scanner.checked(pipeline.next().value());
    scanner.camera.lag_frames = 10;
    scanner.camera.hides_left_stripe = is_hidden;
    EXPECT_EQ(scanner.run(pipeline), (std::vector{27, 53}));
  }
}

TEST(Ciclop, TheStepIsByTheRightHandRuleAndZeroMeansTheDefault) {
  FakeScanner scanner;
  scanner.options.frames = {1, 2};
  scanner.table().step_deg = 0;
  EXPECT_EQ(scanner.run(), std::vector{8});
  for (const auto& [axis_sign, step_deg, microsteps] :
       {std::tuple{1.0, -9.0, -80}, {-1.0, 9.0, -80}}) {
    FakeScanner other;
    other.options.frames = {1, 2};
    for (double& component : other.table().axis) component *= axis_sign;
    other.table().step_deg = step_deg;
    EXPECT_EQ(other.run(), std::vector{microsteps});
  }
  scanner.table().step_deg = 0.05;
  EXPECT_TRUE(fails_with([&] { scanner.open(); }, {"0.05", "at least 0.1125"}));
}

TEST(Ciclop, OneLaserGivesPairs) {
  FakeScanner scanner;
  scanner.options.only_lasers = {"left"};
  EXPECT_EQ(scanner.run(), (std::vector{0, 27, 53}));
  EXPECT_EQ(scanner.controller.heard("M71 T2"), Commands());

  FakeScanner single;
  single.options.camera.strobe = single.rig().lasers[0].strobe;
  single.rig().lasers.clear();
  single.options.frames = {0, 2};
  EXPECT_EQ(single.run(), (std::vector{0, 27}));
}

TEST(Ciclop, AControllerThatSaysOkTooEarlyIsWaitedFor) {
  FakeScanner scanner({.only_says_ok = true});
  scanner.table().step_deg = 9;
  EXPECT_EQ(scanner.run(), (std::vector{0, 80, 160}));
}

TEST(Ciclop, AControllerThatWasNotResetStartsFromZeroEvenWithoutG50) {
  for (const bool lacks_g50 : {false, true}) {
    FakeScanner scanner({.lacks_g50 = lacks_g50, .start_deg = 9});
    Pipeline pipeline = scanner.open();
    const int start = CiclopCamera::note_in(pipeline.next().value().shot.lit).top.microsteps;
    EXPECT_EQ(CiclopCamera::note_in(pipeline.next().value().shot.lit).top.microsteps - start, 27);
  }
}

TEST(Ciclop, AFailingControllerEndsTheRunAfterTheGoodScans) {
  for (const auto& [failure, command, scans, message] :
       {std::tuple{Failure::error, "G1 X5", 2, "'G1 X5.9625': it has answered 'error: Bad number"},
        {Failure::restart, "G1 X5", 2, "it has restarted"},
        {Failure::silence, "G1 X5", 2, "it does not answer"},
        {Failure::error, "M71 T2", 0, "it has answered with an error"},
        {Failure::restart, "M71 T2", 0, "it has restarted"}}) {
    FakeScanner scanner({.failure = failure, .failing_command = command});
    Pipeline pipeline = scanner.open();
    for (int scan = 0; scan < scans; ++scan) scanner.checked(pipeline.next().value());
    EXPECT_TRUE(fails_with([&] { pipeline.next(); }, {message}));
    EXPECT_TRUE(eventually([&] { return scanner.controller.state().is_off(); }));
    EXPECT_FALSE(pipeline.next());
    EXPECT_EQ(mentions(scanner.log.text(), {"may still be on"}), failure == Failure::silence);
  }
}

TEST(Ciclop, ADeviceThatNeverAnswersIsNotToldToTurn) {
  FakeScanner scanner({.failure = Failure::silence});
  EXPECT_TRUE(fails_with([&] { scanner.open(); }, {"nothing answers", "115200"}));
  EXPECT_EQ(scanner.controller.heard(), scanner.controller.heard("M70 T1"));
}

TEST(Ciclop, StoppingSwitchesEverythingOffWhetherOrNotAScanIsAwaited) {
  for (const bool is_awaited : {false, true}) {
    FakeScanner scanner;
    scanner.options.frames = {};
    Pipeline pipeline = scanner.open();
    scanner.checked(pipeline.next().value());
    EXPECT_TRUE(scanner.controller.state().motor);
    std::future<std::vector<int>> rest;
    if (is_awaited) {
      rest = std::async(std::launch::async, [&] { return scanner.run(pipeline); });
      EXPECT_TRUE(eventually([&] { return scanner.controller.state().lasers.any(); }));
    }
    pipeline.stop();
    if (is_awaited) rest.get();
    EXPECT_TRUE(eventually([&] { return scanner.controller.state().is_off(); }));
    EXPECT_FALSE(pipeline.next());
    EXPECT_EQ(scanner.log.text(), "");
  }
}

TEST(Ciclop, ALostCameraEndsTheRun) {
  FakeScanner scanner;
  Pipeline pipeline = scanner.open();
  scanner.checked(pipeline.next().value());
  scanner.camera.kernel.unplug();
  EXPECT_TRUE(fails_with([&] { pipeline.next(); }, {"/dev/video0", "after 1 of 3 scans"}));
  EXPECT_TRUE(eventually([&] { return scanner.controller.state().is_off(); }));
}

TEST(Ciclop, TheMotorIsLeftAloneUnlessTheRunIsToTurnATurntable) {
  const std::array<std::function<void(FakeScanner&)>, 3> changes{
      [](FakeScanner& scanner) { scanner.options.turns_table = false; },
      [](FakeScanner& scanner) { scanner.options.step = "1mm,0,0"; },
      [](FakeScanner& scanner) { scanner.options.pose_of = [](const Stamp&) { return Pose{}; }; }};
  for (const auto& change : changes) {
    FakeScanner scanner;
    change(scanner);
    EXPECT_TRUE(scanner.open().next());
    EXPECT_EQ(scanner.controller.heard(), scanner.controller.heard("M7"));
  }
}

TEST(Ciclop, AReplayKeepsTheAnglesEvenWithABetterAxis) {
  const TempFolder folder;
  FakeScanner scanner;
  std::vector<Result> live;
  Pipeline pipeline = scanner.open();
  const auto recorder =
      open_recorder(folder / "a.mkv", pipeline.source().info(), false, scanner.log.warn());
  while (const std::optional<Result> result = pipeline.next())
    recorder->write(live.emplace_back(*result));
  recorder->finish();
  const Commands heard = scanner.controller.heard();

  scanner.options.sources = {folder / "a.mkv"};
  Pipeline same(scanner.options);
  for (const Result& original : live) {
    const Result replayed = same.next().value();
    EXPECT_TRUE(replayed.scan.stamp.pose == original.scan.stamp.pose);
    EXPECT_EQ(samples_of(replayed.shot.lit), samples_of(original.shot.lit));
    scanner.checked(replayed);
  }
  scanner.table() = {{0.002, 0.025, 0.3}, {0, 0.9063, 0.4226}, 1.8};
  Pipeline recalibrated(scanner.options);
  EXPECT_EQ(scanner.run(recalibrated), (std::vector{0, 27, 53}));
  EXPECT_EQ(scanner.controller.heard(), heard);
  EXPECT_EQ(scanner.log.text(), "");
}

}  // namespace
}  // namespace rangeline::testing
