// Tests lasers that rangeline switches in turn, through a mock controller on a pseudo-terminal.

#include <gtest/gtest.h>

#include <functional>
#include <set>

#include "core/sources/exposure/metering.hpp"
#include "core/sources/strobe/lag_meter.hpp"
#include "tests/strobe/turn_frames.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/mock_controller.hpp"

namespace rangeline::testing {
namespace {

struct CameraFaults {
  /// From a command to the first frame that shows it, by the number of that frame.
  std::function<std::size_t(std::int64_t)> lag_frames = [](std::int64_t) { return 2; };
  bool rolling = false;  ///< That frame shows the command only in its lower half.
  bool is_late_once = false;
  bool left_is_dead = false;
  bool right_is_dead = false;
  bool left_is_stuck_on = false;
  std::set<std::int64_t> dropped;
  double sway_px = 0;  ///< The stripes move to and fro by this much, at 0.6 px a frame.
};

/// A camera that sees the lasers as they are commanded. It notes what each frame shows.
class LaggingCamera final : public FrameSource {
 public:
  static constexpr std::size_t frame_count = 120;

  LaggingCamera(CameraFaults faults, std::vector<RowsLit>& shown)
      : faults_(std::move(faults)), shown_(shown) {}
  std::optional<Frame> next() override {
    while (shown_.size() < frame_count) {
      const std::int64_t number = std::ssize(shown_);
      commands_.push_back(on_);
      const std::size_t lag = faults_.lag_frames(number);
      const auto commanded = [&](std::size_t ago) {
        return ago > commands_.size() ? 'o' : commands_[commands_.size() - ago];
      };
      shown_.push_back({commanded(faults_.rolling ? lag + 1 : lag), commanded(lag)});
      const double shift_px =
          faults_.sway_px == 0
              ? 0
              : std::abs(std::remainder(0.6 * static_cast<double>(number), 2 * faults_.sway_px));
      if (!faults_.dropped.contains(number)) return turn_frame(shown_.back(), number, shift_px);
    }
    return std::nullopt;
  }
  void switch_simulated_lasers(LaserSet on) override {
    on_ = on[0] && !faults_.left_is_dead ? 'L' : on[1] && !faults_.right_is_dead ? 'R' : 'o';
    if (faults_.left_is_stuck_on) on_ = on[1] ? 'B' : 'L';
  }
  void stop() override {}
  SourceInfo info() const override { return {.name = "the camera"}; }

 private:
  CameraFaults faults_;
  std::vector<RowsLit>& shown_;
  std::string commands_;  ///< The command that was in force when each frame was taken.
  char on_ = 'o';
};

class SwitchedLasers : public ::testing::Test {
 protected:
  SwitchedLasers() {
    rig.lasers[0].strobe = "serial:" + controller.port() + ":ciclop";
    rig.lasers[1].strobe = "serial:" + controller.port() + ":ciclop2";
  }

  [[nodiscard]] StrobePlan plan(StrobeTarget target = StrobeTarget::live) const {
    SourceOptions options = source_options_for(rig);
    options.only_lasers = only;
    return plan_strobe(options, nullptr, target);
  }

  /// Runs the camera to its end. It checks that no frame has another step's light in any row.
  std::vector<Shot> run(const CameraFaults& faults) {
    std::vector<RowsLit> shown;
    const auto source =
        strobed(std::make_unique<LaggingCamera>(faults, shown), plan(), {.warn = log.warn()});
    const auto expect_only = [&](const Frame& frame, char on) {
      RowsLit rows = shown.at(frame.stamp.sequence);
      // Rows that a late laser leaves dark give no points, and so no wrong ones.
      if (faults.is_late_once && rows.top == 'o') rows.top = on;
      EXPECT_EQ((std::string{rows.top, rows.bottom}), std::string(2, on)) << frame.stamp.sequence;
    };
    std::vector<Shot> shots;
    while (const std::optional<Shot> shot = source->next_shot()) {
      shots.push_back(*shot);
      if (shot->lit.stamp.fault != FrameFault::none) continue;
      expect_only(shot->turns.at(0).frame, faults.left_is_dead ? 'o' : 'L');
      expect_only(shot->turns.at(1).frame, faults.right_is_dead ? 'o' : 'R');
      if (shot->dark) expect_only(*shot->dark, 'o');
    }
    return shots;
  }

  MockController controller;
  Rig rig = rig_of_twins();
  std::vector<std::string> only;
  WarningLog log;
};

TEST_F(SwitchedLasers, AnyLagIsMeasuredAndHalfLitFramesAreLeftOut) {
  for (const bool rolling : {false, true}) {
    for (const std::size_t lag : {1U, 2U, 5U}) {
      SCOPED_TRACE(fmt::format("{} {}", lag, rolling));
      const auto shots = run({.lag_frames = [=](std::int64_t) { return lag; }, .rolling = rolling});
      EXPECT_GE(shots.size(), rolling ? 17U : 34U);
      EXPECT_TRUE(shots.at(0).dark);
    }
  }
  EXPECT_EQ(log.text(), "");
}

TEST_F(SwitchedLasers, OnePortSwitchesBothAndNeverHasTwoOnAtOnce) {
  run({});
  LaserSet on;
  int switched_on = 0;
  const std::string heard = controller.heard();
  for (const std::string_view command : split(trim(heard), '\n')) {
    on[command.ends_with("T1") ? 0 : 1] = command.starts_with("M71");
    switched_on += command == "M71 T2" ? 1 : 0;
    ASSERT_LE(on.count(), 1U);
  }
  EXPECT_GT(switched_on, 30);
  EXPECT_TRUE(heard.starts_with("M70 T1\nM70 T2\n"));
  EXPECT_TRUE(heard.ends_with("M70 T1\nM70 T2\n"));
}

TEST_F(SwitchedLasers, TheDarkFrameCanBeLeftOut) {
  rig.camera.strobe = "turns:right,left";
  const std::vector<Shot> shots = run({.rolling = true});
  EXPECT_GE(shots.size(), 24U);
  EXPECT_FALSE(shots.at(0).dark);
  EXPECT_EQ(shots.at(0).lit.stamp.sequence, shots.at(0).turns.at(1).frame.stamp.sequence);
}

TEST_F(SwitchedLasers, DroppedFramesAndAChangeOfLagNeverShiftTheLasers) {
  for (const char* strobe : {"turns", "turns:left,right"}) {
    rig.camera.strobe = strobe;
    EXPECT_GE(run({.dropped = {30, 41, 42, 70}}).size(), 25U);
    const auto shots = run({.lag_frames = [](std::int64_t frame) { return frame < 40 ? 2U : 3U; }});
    EXPECT_GT(shots.back().lit.stamp.sequence, 110);
    EXPECT_EQ(shots.back().lit.stamp.fault, FrameFault::none);
  }
  EXPECT_TRUE(mentions(log.text(), {"was dropped", "lag has changed"}));
}

TEST_F(SwitchedLasers, AFrameThatALateCommandLeavesHalfLitIsNotUsed) {
  for (const char* strobe : {"turns", "turns:left,right"}) {
    rig.camera.strobe = strobe;
    for (std::int64_t late = 40; late < 46; ++late) {
      const auto lag_frames = [=](std::int64_t frame) { return frame == late ? 3U : 2U; };
      for (const double sway_px : {0.0, 36.0}) {
        EXPECT_GE(run({.lag_frames = lag_frames,
                       .rolling = true,
                       .is_late_once = true,
                       .sway_px = sway_px})
                      .size(),
                  16U);
      }
    }
  }
  EXPECT_TRUE(mentions(log.text(), {"shows two steps"}));
}

TEST_F(SwitchedLasers, AFlashThatShowsTooLateIsNotTakenForTheNextOne) {
  for (const std::size_t lag : {15U, 26U}) {
    LagMeter meter({.lasers = 0b11});
    std::string shown(lag, 'o');
    for (std::int64_t number = 0; number < 100; ++number) {
      const LaserSet on = meter.next_command(number);
      shown += on[0] ? 'L' : on[1] ? 'R' : 'o';
      ASSERT_FALSE(meter.take(turn_frame({shown[number], shown[number]}, number))) << lag;
    }
  }
}

TEST_F(SwitchedLasers, ADeadLaserIsNamedAndTheOtherGoesOn) {
  const Shot last = run({.left_is_dead = true}).back();
  EXPECT_EQ(last.turns.at(0).frame.stamp.fault, FrameFault::not_blinking);
  EXPECT_EQ(last.turns.at(1).frame.stamp.fault, FrameFault::none);
  EXPECT_TRUE(mentions(log.text(), {"'left' is not blinking in the camera", "its power"}));

  const std::vector<Shot> shots = run({.left_is_dead = true, .right_is_dead = true});
  EXPECT_LE(shots.at(0).lit.stamp.sequence, 30);
  for (const Shot& shot : shots) EXPECT_EQ(shot.lit.stamp.fault, FrameFault::not_blinking);
}

TEST_F(SwitchedLasers, WithoutADarkFrameALaserThatIsStuckOnIsNotRangedAsTheOther) {
  rig.camera = {.strobe = "turns:left,right"};
  rig.set("lines", "rows");
  std::vector<RowsLit> shown;
  Pipeline pipeline({.sources = {"the camera"}, .rig = rig, .warn = log.warn()},
                    [&](const auto& /*names*/, const SourceOptions& options) {
                      return strobed(std::make_unique<LaggingCamera>(
                                         CameraFaults{.left_is_stuck_on = true}, shown),
                                     plan(), options);
                    });
  int right_points = 0;
  while (const std::optional<Result> result = pipeline.next()) {
    const Scan right = result->scan.of_laser(1);
    for (const Point& point : right.points) {
      if (std::isnan(point.u_px)) continue;
      ++right_points;
      ASSERT_NEAR(point.u_px, 110, 1);
    }
  }
  EXPECT_GT(right_points, 10 * turn_size.height);
  EXPECT_TRUE(mentions(log.text(), {"'left' is not blinking", "stuck on"}));
}

TEST_F(SwitchedLasers, TheCamerasStrobeOverridesTheLasersOwn) {
  EXPECT_EQ(plan().cycle, (Cycle{0, 1, dark_step}));
  EXPECT_TRUE(plan(StrobeTarget::file).wires.empty());
  rig.camera.strobe = "off";
  EXPECT_EQ(plan().kind, StrobePlan::Kind::steady);
  rig.camera.strobe = "external";
  EXPECT_TRUE(plan().wires.empty());
  rig.camera.strobe = "gpio:0:17";
  EXPECT_EQ(plan().kind, StrobePlan::Kind::together);
  rig.camera.strobe_from_file = rig.camera.strobe;
  EXPECT_TRUE(fails_with([&] { std::ignore = plan(); }, {"Keep one kind"}));
}

TEST_F(SwitchedLasers, EveryLaserThatIsOnNeedsASwitch) {
  rig.lasers[1].strobe.reset();
  EXPECT_TRUE(fails_with([&] { std::ignore = plan(); }, {"'right' has no switch", "--only"}));
  only = {"left"};
  EXPECT_EQ(plan().kind, StrobePlan::Kind::together);
  only = {};
  rig.lasers[1].strobe = rig.lasers[0].strobe;
  EXPECT_EQ(plan().kind, StrobePlan::Kind::together) << "they have the same switch";
  rig.lasers.pop_back();
  EXPECT_EQ(plan().kind, StrobePlan::Kind::together) << "a list of one laser";
  EXPECT_EQ(plan().wires.size(), 1U);
}

TEST_F(SwitchedLasers, ALaserThatIsLeftOutMustNotShareAWantedOnesSwitch) {
  const auto is_refused = [&](std::vector<std::string> names) {
    only = std::move(names);
    return fails_with([&] { std::ignore = plan(); }, {"cannot be kept off", "'left'"});
  };
  rig.lasers.push_back(rig.lasers[0]);
  rig.lasers[2].name = "third";
  EXPECT_TRUE(is_refused({"left", "right"}));
  EXPECT_TRUE(is_refused({"left"}));
  only = {"right"};
  EXPECT_EQ(plan().kind, StrobePlan::Kind::together);
  rig.camera.strobe = "gpio:0:17";
  EXPECT_TRUE(is_refused({"left"}));
  EXPECT_TRUE(plan(StrobeTarget::file).wires.empty());
}

TEST_F(SwitchedLasers, CustomCommandsFromARigFileAreRefusedForAnyLaser) {
  rig.lasers[1].strobe = rig.lasers[1].strobe_from_file = "serial:" + controller.port() + ":G28:M5";
  for (const auto& names : std::vector<std::vector<std::string>>{{}, {"left"}}) {
    only = names;
    EXPECT_TRUE(
        fails_with([&] { std::ignore = plan(); }, {"known controller", "turns:NAME=SWITCH"}));
  }
  only = {};
  rig.camera.strobe = "turns:left,right=" + *rig.lasers[1].strobe + ",off";
  EXPECT_EQ(std::get<SerialLine>(plan().wires.at(1)).on_text, "G28\n");
  rig.camera.strobe_from_file = rig.camera.strobe;
  EXPECT_TRUE(fails_with([&] { std::ignore = plan(); }, {"known controller"}));
}

TEST_F(SwitchedLasers, NoCycleIsLostOnADrivingRobot) {
  rig.lasers[0].name = "floor";
  rig.lasers[1].name = "level";
  rig.set("level.laser", "green");
  rig.camera.size = Size{480, 270};
  SourceOptions options = source_options_for(rig);
  options.warn = log.warn();
  const auto source = open_frame_source({"sim:floor-and-level"}, options);
  source->seek(30);
  for (int cycle = 0; cycle < 6; ++cycle) {
    const Shot shot = source->next_shot().value();
    EXPECT_EQ(shot.lit.stamp.fault, FrameFault::none);
    EXPECT_EQ(shot.turns.at(1).frame.stamp.sequence - shot.lit.stamp.sequence, 3)
        << "the stripes are level";
  }
  EXPECT_EQ(log.text(), "");
}

TEST(TurnExposure, EachStripeIsMeteredInItsOwnFrame) {
  Pipeline pipeline({.sources = {"sim:crossed"},
                     .camera = {.size = Size{320, 180}, .strobe = "external", .exposure = "auto"},
                     .frames = {0, 45}});
  std::optional<Result> last;
  while (auto result = pipeline.next()) last = std::move(result);
  const Shot& shot = last.value().shot;
  const auto level_of = [&](std::size_t laser) {
    return measure_exposure(shot.turns.at(laser).frame, last->scan.of_laser(laser))
        .stripe_level.value();
  };
  const double level = measure_exposure(shot, last->scan).stripe_level.value();
  EXPECT_EQ(level, std::max(level_of(0), level_of(1)));
  EXPECT_GE(level, 185);
  EXPECT_LE(level, 242);
}

}  // namespace
}  // namespace rangeline::testing
