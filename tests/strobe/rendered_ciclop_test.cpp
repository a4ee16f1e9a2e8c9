// Tests a turntable that rangeline turns, on the simulator's pictures.

#include <gtest/gtest.h>

#include "core/rig/geometry.hpp"
#include "core/sim/scanner_scenes.hpp"
#include "core/sim/simulator.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_ciclop.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

/// The simulator, with a motor whose plug may have been turned round.
class WiredSimulator final : public SourceWrapper {
 public:
  WiredSimulator(std::unique_ptr<FrameSource> simulator, double motor_sign)
      : SourceWrapper(std::move(simulator)), motor_sign_(motor_sign) {}
  void switch_simulated_lasers(LaserSet on) override { inner().switch_simulated_lasers(on); }
  void turn_simulated_table(double angle_deg) override {
    inner().turn_simulated_table(motor_sign_ * angle_deg);
  }

 private:
  double motor_sign_;
};

class RenderedCiclop : public ::testing::Test {
 protected:
  static constexpr Size size{320, 240};

  Pipeline open(const std::string& scene, double motor_sign, FrameRange frames) {
    rig.lasers[0].strobe = "serial:" + controller.port() + ":ciclop";
    rig.lasers[1].strobe = "serial:" + controller.port() + ":ciclop2";
    return {
        {.sources = {scene}, .rig = rig, .frames = frames, .warn = log.warn(), .turns_table = true},
        [&](const auto& /*names*/, const SourceOptions& options) {
          auto frames_of_scene =
              std::make_unique<WiredSimulator>(open_sim_source(scene, options), motor_sign);
          const StrobePlan plan =
              plan_strobe(options, frames_of_scene->setup(), StrobeTarget::simulator);
          return strobed(std::move(frames_of_scene), plan, options);
        }};
  }

  const sim::Scene scanner = sim::make_scene("scanner", size);
  Rig rig = scanner.rig;
  FakeCiclop controller;
  WarningLog log;
};

TEST_F(RenderedCiclop, EveryScanLiesOnThePart) {
  rig.motion.turntable.value().step_deg = -25;
  const Eigen::Isometry3d table_from_fixed = to_isometry(sim::Simulator(scanner).pose(0));
  Pipeline pipeline = open("sim:scanner", 1, {0, 3});
  int scans = 0;
  for (; const std::optional<Result> result = pipeline.next(); ++scans) {
    const Eigen::Isometry3d table_from_optical =
        table_from_fixed * to_isometry(result->scan.stamp.pose.value());
    int above_table = 0;
    int on_part = 0;
    for (const Point& point : result->scan.points) {
      const Eigen::Vector3d at_m = table_from_optical * position_of(point);
      if (point.status != Status::ok || at_m.z() < 0.003 || at_m.head<2>().norm() > 0.05) continue;
      ++above_table;
      on_part += std::abs(sim::scanner_part_distance_m(at_m)) < 0.001 ? 1 : 0;
    }
    EXPECT_GT(above_table, 50);
    EXPECT_GT(on_part, 0.95 * above_table) << scans;
  }
  EXPECT_EQ(scans, 3);
  EXPECT_EQ(log.text(), "");
}

TEST_F(RenderedCiclop, AMotorThatTurnsTheOtherWayIsReversed) {
  rig.motion.turntable.value().step_deg = 4.5;
  for (const double motor_sign : {1, -1}) {
    Pipeline pipeline = open("sim:turntable-marks", motor_sign, {0, 3});
    for (const int scan : {0, 1, 2}) EXPECT_EQ(pipeline.next().value().scan.stamp.sequence, scan);
    EXPECT_EQ(mentions(log.text(), {"reverses the motor"}), motor_sign < 0);
  }
  EXPECT_EQ(controller.heard("G1 X"),
            (std::vector<std::string>{"G1 X4.5000", "G1 X9.0000", "G1 X4.5000", "G1 X-4.5000",
                                      "G1 X-9.0000"}));

  Pipeline late = open("sim:turntable-marks", -1, {1, 4});
  late.next();
  EXPECT_TRUE(fails_with([&] { late.next(); }, {"scans so far are wrong", "plug"}));
}

}  // namespace
}  // namespace rangeline::testing
