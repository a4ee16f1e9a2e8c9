#include <sys/resource.h>

#include "core/sim/scenes.hpp"
#include "rangeline/rig.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/mock_controller.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

/// Runs the program against a mock of a scanner's controller on a serial port. "M71 T1" switches
/// the laser on, and "M70 T1" switches it off.
class StrobedProgram : public ::testing::Test {
 protected:
  /// Everything that the controller has received so far.
  std::string heard() { return controller.heard(); }

  /// Returns the command that scans a simulated scene, with `more` options.
  static std::vector<std::string> scan_sim_command(const std::string& scene,
                                                   std::vector<std::string> more) {
    more.insert(more.begin(), {rangeline_program, "scan", "sim:" + scene, "--size", "320x180"});
    return more;
  }

  /// Returns the rig of sim:crossed, with its two lasers on the controller.
  std::string rig_with_two_switches() {
    Rig rig = sim::make_scene("crossed", {320, 180}).rig;
    rig.lasers[0].strobe = "serial:" + port + ":ciclop";
    rig.lasers[1].strobe = "serial:" + port + ":ciclop2";
    save_rig(rig, folder / "two.yaml");
    return folder / "two.yaml";
  }

  TempFolder folder;
  MockController controller;
  std::string port = controller.port();
  std::string strobe = "serial:" + port + ":M71 T1:M70 T1";
};

TEST_F(StrobedProgram, ARecordingReplaysExactlyAndTouchesNoSwitch) {
  const std::string rig = folder.write("rig.yaml", "camera: {strobe: '" + strobe + "'}");
  const Outcome live = Process(scan_sim_command("room", {"--rig", rig, "--frames", "24", "--record",
                                                         folder / "a.mkv"}))
                           .wait();
  ASSERT_EQ(live.status, 0) << live.err;
  EXPECT_GT(std::ranges::count(live.out, '\n'), 6 * 320);
  const std::string sent = heard();
  EXPECT_TRUE(sent.starts_with("M70 T1\nM71 T1\nM70 T1\nM71 T1\n"));
  EXPECT_TRUE(sent.ends_with("M70 T1\n"));

  EXPECT_TRUE(run_rangeline({"scan", folder / "a.mkv"}).out == live.out);
  EXPECT_TRUE(run_rangeline({"scan", folder / "a.mkv", "--rig", rig}).out == live.out);
  ffmpeg(folder, "-i a.mkv -map 0:v" + keep_times + "-c:v ffv1 both.avi");
  EXPECT_TRUE(mentions(
      Process({rangeline_program, "scan", "-", "--rig", rig}, folder / "both.avi").wait().out,
      {",ok,"}));
  ASSERT_EQ(run_rangeline({"tune", folder / "a.mkv", "--out", folder / "tuned.yaml"}).status, 0);
  EXPECT_EQ(load_rig(folder / "tuned.yaml").camera.strobe, "external");
  EXPECT_EQ(heard(), sent);
}

TEST_F(StrobedProgram, TheLaserGoesOffWhicheverSignalEndsTheProgram) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGSEGV, SIGABRT, SIGUSR1, SIGVTALRM,
                           SIGPWR, SIGRTMIN, SIGKILL}) {
    Process scan(
        scan_sim_command("wall:1m", {"--strobe", strobe, "--frames", "99999999", "--summary"}));
    ASSERT_TRUE(scan.await_output("ok=320"));
    const std::size_t before = heard().size();
    // Pause the program again and again, until it is caught with the laser on.
    ASSERT_TRUE(eventually([&] {
      scan.pause();
      if (heard().size() > before && heard().ends_with("M71 T1\n")) return true;
      scan.signal(SIGCONT);
      return false;
    }));
    if (signal == SIGKILL) {
      EXPECT_TRUE(eventually([&] { return heard().ends_with("M70 T1\n"); }))
          << "the laser must go off while the process is paused, as after Ctrl-Z";
      scan.signal(SIGCONT);
    }
    scan.signal(signal);
    scan.signal(SIGCONT);
    const Outcome outcome = scan.wait();
    EXPECT_TRUE(outcome.status == 0 || outcome.status == 128 + signal) << signal << outcome.err;
    // The port is free once the watchdog has ended.
    ASSERT_TRUE(
        eventually([&] { return Descriptor(::open(port.c_str(), O_RDWR | O_NOCTTY)).try_lock(); }));
    EXPECT_TRUE(eventually([&] { return heard().ends_with("M70 T1\n"); })) << signal;
  }
}

TEST_F(StrobedProgram, LasersInTurnReplayExactlyAndOnlyALiveRunSwitchesThem) {
  const std::string rig = rig_with_two_switches();
  const auto scan = [&](std::vector<std::string> more) {
    more.insert(more.end(), {"--rig", rig, "--frames", "36"});
    return Process(scan_sim_command("crossed", more)).wait();
  };
  const Outcome live = scan({"--record", folder / "a.mkv"});
  ASSERT_EQ(live.status, 0) << live.err;
  EXPECT_TRUE(mentions(live.out, {",ok,"}));
  const std::string sent = heard();
  EXPECT_TRUE(mentions(sent, {"M71 T1\nM70 T1\nM71 T2\nM70 T2\n"}));
  EXPECT_TRUE(run_rangeline({"scan", folder / "a.mkv"}).out == live.out);
  EXPECT_TRUE(run_rangeline({"scan", folder / "a.mkv", "--rig", rig}).out == live.out);
  ffmpeg(folder, "-i a.mkv -map 0:v" + keep_times + "-c:v ffv1 all.avi");
  EXPECT_TRUE(mentions(run_rangeline({"scan", folder / "all.avi", "--rig", rig}).out, {",ok,"}));
  for (const char* strobe_option : {"off", "external"})
    EXPECT_EQ(scan({"--strobe", strobe_option}).status, 0);
  EXPECT_EQ(heard(), sent);

  EXPECT_TRUE(mentions(scan({"--only", "right"}).out, {",ok,"}));
  EXPECT_EQ(heard().find("M71 T1", sent.size()), std::string::npos);
  EXPECT_NE(heard().find("M71 T2", sent.size()), std::string::npos);
}

TEST_F(StrobedProgram, AllLasersGoOffWhenTheProgramIsKilled) {
  Process scan(scan_sim_command(
      "crossed", {"--rig", rig_with_two_switches(), "--frames", "99999999", "--summary"}));
  ASSERT_TRUE(scan.await_output("ok="));
  ASSERT_TRUE(eventually([&] {
    scan.pause();
    if (heard().ends_with("M71 T2\n")) return true;
    scan.signal(SIGCONT);
    return false;
  }));
  scan.signal(SIGKILL);
  scan.wait();
  ASSERT_TRUE(
      eventually([&] { return Descriptor(::open(port.c_str(), O_RDWR | O_NOCTTY)).try_lock(); }));
  EXPECT_TRUE(eventually([&] { return heard().ends_with("M70 T1\nM70 T2\n"); }));
}

TEST_F(StrobedProgram, ALaserThatCannotBeSwitchedOffIsAFailure) {
  Process scan(
      scan_sim_command("wall:1m", {"--strobe", strobe, "--frames", "99999999", "--summary"}));
  ASSERT_TRUE(scan.await_output("ok=320"));
  scan.pause();
  scan.signal(SIGINT);
  controller.unplug();
  scan.signal(SIGCONT);
  const Outcome outcome = scan.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"may still be on"}));
}

TEST_F(StrobedProgram, ARigFileMayNameAKnownControllerButNotCustomCommands) {
  const auto with_rig = [&](const std::string& switching, std::vector<std::string> more = {}) {
    const std::string rig =
        folder.write("rig.yaml", "camera: {strobe: 'serial:" + port + ":" + switching + "'}");
    more.insert(more.end(), {"--rig", rig, "--frames", "12", "--summary"});
    return Process(scan_sim_command("wall:1m", more)).wait();
  };
  const Outcome refused = with_rig("M104 S300:G28");
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(mentions(refused.err, {"known controller", "--strobe"}));
  EXPECT_EQ(heard(), "");
  EXPECT_EQ(with_rig("ciclop").status, 0);
  EXPECT_TRUE(heard().starts_with("M70 T1\nM71 T1\n"));
  EXPECT_EQ(with_rig("on:off", {"--strobe", "serial:" + port + ":on:off"}).status, 0);
  EXPECT_TRUE(heard().ends_with("\noff\n"));
}

TEST_F(StrobedProgram, WaitsForAControllerThatResetsWhenItsPortOpens) {
  MockController arduino(std::chrono::milliseconds(700));
  const Outcome outcome =
      Process(scan_sim_command("wall:1m", {"--strobe", "serial:" + arduino.port() + ":ciclop",
                                           "--frames", "24", "--summary"}))
          .wait();
  EXPECT_TRUE(mentions(outcome.out, {"ok=320"}));
  EXPECT_EQ(arduino.missed(), "");
}

TEST_F(StrobedProgram, HalfLitFramesGiveNoFalseObstacle) {
  const Outcome outcome =
      run_rangeline({"scan", "sim:drive", "--strobe", "external", "--summary", "--frames", "16"});
  int scans = 0;
  for (std::size_t at = 0; (at = outcome.out.find("nearest_m=", at + 1)) != std::string::npos;
       ++scans)
    EXPECT_GT(std::stod(outcome.out.substr(at + 10)), 0.9) << outcome.out;
  EXPECT_GE(scans, 3);
  EXPECT_TRUE(outcome.out.ends_with(
      run_rangeline({"scan", "sim:drive", "--strobe", "external", "--summary", "--frames", "8:16"})
          .out.insert(0, "\n")));
}

TEST_F(StrobedProgram, AnUnusableSwitchGivesAnErrorWithARemedy) {
  const std::string file = folder.write("notes.txt", "mine");
  for (const auto& [text, remedy] :
       std::map<std::string, std::string>{{"serial:" + folder / "none" + ":dtr", "Plug it in"},
                                          {"serial:" + file + ":on:off", "is not a serial port"},
                                          {"serial:" + port + ":rts", "has no DTR or RTS"},
                                          {"gpio:" + file + ":17", "gpiodetect"}}) {
    const Outcome outcome = Process(scan_sim_command("wall:1m", {"--strobe", text})).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.err, {remedy}));
  }
  EXPECT_EQ(content_of(file), "mine");
}

TEST_F(StrobedProgram, TwoPicturesInEitherOrderGiveOneScanAndOneGivesNone) {
  const auto picture = [&](const std::string& name, bool lit) {
    return folder.write(name, ppm_of({160, 120}, [&](int x, int y) {
                          return red_stripe(lit && y > 60 ? 90 : 30)(x, y);
                        }));
  };
  const std::string on = picture("on.ppm", true);
  const std::string off = picture("off.ppm", false);
  const auto summary = [](const std::string& first, const std::string& second) {
    return run_rangeline({"scan", first, second, "--strobe", "external", "--summary"});
  };
  EXPECT_TRUE(mentions(summary(on, off).out, {"frame=0 ", "ok=160", "v_px=90.0"}));
  EXPECT_TRUE(mentions(summary(off, on).out, {"frame=1 ", "ok=160", "v_px=90.0"}));
  EXPECT_TRUE(mentions(summary(off, off).out, {"frame=0 ", "ok=0"}));
  EXPECT_TRUE(mentions(summary(off, off).err, {"not blinking"}));
  EXPECT_TRUE(mentions(run_rangeline({"scan", on, "--strobe", "external"}).err, {"--strobe off"}));
}

TEST_F(StrobedProgram, FrameRangesAddUpAndAPointerIsTunedAndRanged) {
  const auto rows = [](const std::string& frames) {
    return Process(scan_sim_command("pointer:1m",
                                    {"--strobe", "external", "--summary", "--frames", frames}))
        .wait()
        .out;
  };
  EXPECT_TRUE(mentions(rows("10"), {"frame=8 ", "centre_m=1.0"}));
  EXPECT_EQ(rows("5") + rows("5:10"), rows("10"));
  const Outcome tuned = run_rangeline({"tune", "sim:pointer:1m", "--size", "320x180", "--strobe",
                                       "external", "--out", folder / "rig.yaml"});
  EXPECT_TRUE(mentions(tuned.err, {"Pointer red", "100%"}));
}

}  // namespace
}  // namespace rangeline::testing
