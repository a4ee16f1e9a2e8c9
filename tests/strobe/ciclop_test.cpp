// Tests a turntable that rangeline turns, with a fake controller and the fake camera.

#include <gtest/gtest.h>

#include <future>

#include "core/poses/rig_motion.hpp"
#include "core/rig/geometry.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sources/source_wrapper.hpp"
#include "tests/strobe/ciclop_camera.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using Commands = std::vector<std::string>;
using Failure = CiclopQuirks::Failure;

/// Runs a test for each of the cases at once, since a scanner spends most of its time waiting.
template <typename Case, typename Test>
void for_each_at_once(std::initializer_list<Case> cases, const Test& test) {
  std::vector<std::future<void>> runs;
  for (const Case& each : cases) runs.push_back(std::async(std::launch::async, test, each));
  for (std::future<void>& run : runs) run.get();
}

/// A camera that always seems to have frames waiting, as a fast one has. A pipeline must not turn
/// the table ahead of its caller for that.
class BackloggedCamera final : public SourceWrapper {
 public:
  using SourceWrapper::SourceWrapper;
  std::size_t frames_waiting() const override { return 1; }
};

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
              return strobed(
                  std::make_unique<BackloggedCamera>(open_camera("0", source, camera.kernel)),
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
    EXPECT_EQ(result.deadline, Clock::time_point::max()) << "or the recorder may drop the scan";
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

void a_revolution_ends_by_itself_and_the_motor_must_show_in_the_pictures() {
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

void poses_are_whole_microsteps_whatever_the_camera_drops_or_lags() {
  for_each_at_once({0U, 8U}, [](std::size_t lag) {
    FakeScanner scanner;
    scanner.camera.lag_frames = lag;
    scanner.camera.drops_frames = true;
    EXPECT_EQ(scanner.run(), (std::vector{0, 27, 53}));
    EXPECT_EQ(scanner.log.text(), "");
  });
}

void a_growing_lag_or_a_hidden_stripe_gives_no_laser_anothers_frame() {
  for_each_at_once({false, true}, [](bool is_hidden) {
    FakeScanner scanner;
    scanner.camera.lag_frames = 1;
    Pipeline pipeline = scanner.open();
    scanner.checked(pipeline.next().value());
    scanner.camera.lag_frames = 10;
    scanner.camera.hides_left_stripe = is_hidden;
    EXPECT_EQ(scanner.run(pipeline), (std::vector{27, 53}));
  });
}

void the_step_is_by_the_right_hand_rule_and_zero_means_the_default() {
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

void one_laser_gives_pairs() {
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

void a_controller_that_says_ok_too_early_is_waited_for() {
  FakeScanner scanner({.only_says_ok = true});
  scanner.table().step_deg = 9;
  EXPECT_EQ(scanner.run(), (std::vector{0, 80, 160}));
}

void a_controller_that_was_not_reset_starts_from_zero_even_without_g50() {
  for_each_at_once({false, true}, [](bool lacks_g50) {
    FakeScanner scanner({.lacks_g50 = lacks_g50, .start_deg = 9});
    Pipeline pipeline = scanner.open();
    const int start = CiclopCamera::note_in(pipeline.next().value().shot.lit).top.microsteps;
    EXPECT_EQ(CiclopCamera::note_in(pipeline.next().value().shot.lit).top.microsteps - start, 27);
  });
}

void a_failing_controller_ends_the_run_after_the_good_scans() {
  using Case = std::tuple<Failure, const char*, int, const char*>;
  const std::initializer_list<Case> cases{
      {Failure::error, "G1 X5", 2, "'G1 X5.9625': it has answered 'error: Bad number"},
      {Failure::restart, "G1 X5", 2, "it has restarted"},
      {Failure::silence, "G1 X5", 2, "it does not answer"},
      {Failure::error, "M71 T2", 0, "it has answered with an error"},
      {Failure::restart, "M71 T2", 0, "it has restarted"}};
  for_each_at_once(cases, [](const Case& each) {
    const auto [failure, command, scans, message] = each;
    FakeScanner scanner({.failure = failure, .failing_command = command});
    Pipeline pipeline = scanner.open();
    for (int scan = 0; scan < scans; ++scan) scanner.checked(pipeline.next().value());
    EXPECT_TRUE(fails_with([&] { pipeline.next(); }, {message}));
    EXPECT_TRUE(eventually([&] { return scanner.controller.state().is_off(); }));
    EXPECT_FALSE(pipeline.next());
    EXPECT_EQ(mentions(scanner.log.text(), {"may still be on"}), failure == Failure::silence);
  });
}

void a_device_that_never_answers_is_not_told_to_turn() {
  FakeScanner scanner({.failure = Failure::silence});
  EXPECT_TRUE(fails_with([&] { scanner.open(); }, {"nothing answers", "115200"}));
  EXPECT_EQ(scanner.controller.heard(), scanner.controller.heard("M70 T1"));
}

void stopping_switches_everything_off_whether_or_not_a_scan_is_awaited() {
  for_each_at_once({false, true}, [](bool is_awaited) {
    FakeScanner scanner;
    scanner.options.frames = {};
    Pipeline pipeline = scanner.open();
    for (int scan = 0; scan < 2; ++scan) scanner.checked(pipeline.next().value());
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
  });
}

void a_lost_camera_ends_the_run() {
  FakeScanner scanner;
  Pipeline pipeline = scanner.open();
  scanner.checked(pipeline.next().value());
  scanner.camera.kernel.unplug();
  EXPECT_TRUE(fails_with([&] { pipeline.next(); }, {"/dev/video0", "after 1 of 3 scans"}));
  EXPECT_TRUE(eventually([&] { return scanner.controller.state().is_off(); }));
}

void the_motor_is_left_alone_unless_the_run_is_to_turn_a_turntable() {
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

void a_replay_keeps_the_angles_even_with_a_better_axis() {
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

// The cases wait for the real settling times and timeouts, which would add up to half a minute.
// Each has its own controller and camera, so they can all wait at once.
TEST(Ciclop, AllCasesAtOnce) {
  for_each_at_once(
      {&a_revolution_ends_by_itself_and_the_motor_must_show_in_the_pictures,
       &poses_are_whole_microsteps_whatever_the_camera_drops_or_lags,
       &a_growing_lag_or_a_hidden_stripe_gives_no_laser_anothers_frame,
       &the_step_is_by_the_right_hand_rule_and_zero_means_the_default, &one_laser_gives_pairs,
       &a_controller_that_says_ok_too_early_is_waited_for,
       &a_controller_that_was_not_reset_starts_from_zero_even_without_g50,
       &a_failing_controller_ends_the_run_after_the_good_scans,
       &a_device_that_never_answers_is_not_told_to_turn,
       &stopping_switches_everything_off_whether_or_not_a_scan_is_awaited,
       &a_lost_camera_ends_the_run, &the_motor_is_left_alone_unless_the_run_is_to_turn_a_turntable,
       &a_replay_keeps_the_angles_even_with_a_better_axis},
      [](void (*test_case)()) { test_case(); });
}

}  // namespace
}  // namespace rangeline::testing
