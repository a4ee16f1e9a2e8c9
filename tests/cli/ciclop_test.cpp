// Tests `rangeline sweep` with a Ciclop's controller, which turns the simulator's table.

#include <gtest/gtest.h>

#include "core/sim/scenes.hpp"
#include "rangeline/rig.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_ciclop.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

class CiclopProgram : public ::testing::Test {
 protected:
  CiclopProgram() {
    Rig rig = sim::make_scene("scanner", {160, 120}).rig;
    rig.lasers[0].strobe = "serial:" + controller.port() + ":ciclop";
    rig.lasers[1].strobe = "serial:" + controller.port() + ":ciclop2";
    save_rig(rig, folder / "rig.yaml");
  }

  /// Returns the command that sweeps a source into NAME.ply.
  [[nodiscard]] std::vector<std::string> sweep(const std::string& source, const std::string& name,
                                               std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {rangeline_program, "sweep", source, "--rig", folder / "rig.yaml",
                               "--clean", "off", "--out", folder / (name + ".ply")});
    return more;
  }

  TempFolder folder;
  FakeCiclop controller;
};

TEST_F(CiclopProgram, ARecordingGivesTheSameCloudAndOnlyALiveSweepTurnsTheTable) {
  const Outcome live =
      Process(sweep("sim:scanner", "live", {"--frames", "6", "--record", folder / "a.mkv"})).wait();
  ASSERT_EQ(live.status, 0) << live.err;
  EXPECT_TRUE(mentions(live.err, {"6 scans"}));
  EXPECT_EQ(controller.heard("G1 X").size(), 5U);
  EXPECT_TRUE(controller.state().is_off());

  const std::vector<std::string> heard = controller.heard();
  const Outcome replay = Process(sweep(folder / "a.mkv", "replay")).wait();
  ASSERT_EQ(replay.status, 0) << replay.err;
  EXPECT_TRUE(content_of(folder / "replay.ply") == content_of(folder / "live.ply"));
  EXPECT_EQ(controller.heard(), heard);

  EXPECT_EQ(
      run_rangeline({"scan", "sim:scanner", "--rig", folder / "rig.yaml", "--frames", "24"}).status,
      0);
  EXPECT_GT(controller.heard().size(), heard.size());
  EXPECT_EQ(controller.heard("M17").size(), 1U);
  EXPECT_EQ(controller.heard("G1 X").size(), 5U);
}

TEST_F(CiclopProgram, AnInterruptKeepsTheScansAndEvenAKillSwitchesEverythingOff) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::size_t turns_before = controller.heard("G1 X").size();
    Process run(sweep("sim:scanner", "part", {"--frames", "9999"}));
    ASSERT_TRUE(eventually([&] { return controller.heard("G1 X").size() >= turns_before + 5; }));
    // Pause the program again and again, until it is caught with a laser on.
    ASSERT_TRUE(eventually([&] {
      run.pause();
      if (controller.state().lasers.any()) return true;
      run.signal(SIGCONT);
      return false;
    }));
    EXPECT_TRUE(controller.state().motor);
    run.signal(signal);
    run.signal(SIGCONT);
    const Outcome outcome = run.wait();
    EXPECT_TRUE(eventually([&] { return controller.state().is_off(); })) << signal;
    if (signal == SIGKILL) continue;
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(mentions(content_of(folder / "part.ply"), {"element vertex"}));
  }
}

}  // namespace
}  // namespace rangeline::testing
