// Tests a whole 3D scan in a session: its runs, its mesh, and that it is never lost unasked.

#include "app/model/sweep_actions.hpp"
#include "tests/strobe/ciclop_camera.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

class Scanning : public OpenSession {
 protected:
  /// Starts on the first frames of a small simulated scanner, and waits for their preview.
  void start_preview(const std::string& source, std::int64_t frames) {
    Launch launch = launch_of(source);
    launch.pipeline.camera.size = Size{160, 120};
    launch.pipeline.frames = {0, frames};
    start(launch);
    ASSERT_TRUE(completes_run(1));
  }

  [[nodiscard]] const SweepStatus& status() const { return session->sweep.status(); }
  [[nodiscard]] bool completes_run(std::size_t runs, bool is_preview = true) const {
    return update_until([&] {
      return status().state == RunState::complete && status().runs == runs &&
             status().is_preview == is_preview;
    });
  }
};

TEST_F(Scanning, TheTabIsHiddenAndNothingIsAskedWithoutPoses) {
  start_still();
  EXPECT_EQ(session->view.page, Page::ranges);
  EXPECT_FALSE(has_scan_page(*session));
  start_new_scan(*session);
  EXPECT_TRUE(has_notice(Severity::error, "needs a pose"));
  press_key(*session, "q");
  EXPECT_TRUE(session->quitting());
}

TEST_F(Scanning, SeekingAndTuningAddNoFrameTwiceAndAnotherSourceReplacesOnlyAPreview) {
  start_preview("sim:turntable", 6);
  EXPECT_EQ(session->view.page, Page::scan);
  const SweepStatus whole = status();
  EXPECT_EQ(whole.revision.scans, 6U);
  session->player()->seek(2);
  ASSERT_TRUE(shows_frame(2));
  set_setting(*session, "smoothing", "2");
  ASSERT_TRUE(
      shows([](const Result& shown) { return shown.setup->rig.settings.smoothing_lines == 2; }));
  EXPECT_EQ(status(), whole);

  press_key(*session, "n");
  ASSERT_TRUE(completes_run(1, false));
  const SweepStatus kept = status();
  EXPECT_EQ(kept.revision.scans, 6U);
  session->open({"sim:arm"});
  ASSERT_TRUE(shows([&](const Result&) { return session->source().name == "sim:arm"; }));
  EXPECT_EQ(status(), kept);
  add_run(*session);
  EXPECT_TRUE(has_notice(Severity::error, "a run cannot be added"));

  clear_scan(*session);
  ASSERT_EQ(session->view.dialog, Dialog::unsaved_scan);
  press_key(*session, "d");
  ASSERT_TRUE(update_until([&] { return status().is_preview && status().points > 0; }));
  session->open({"sim:wall"});
  EXPECT_TRUE(has_notice(Severity::info, "preview has started again"));
  EXPECT_EQ(status().points, 0U);
}

TEST_F(Scanning, ARunOfOneLaserLeavesTheRigWholeAndTheTablesStepTrue) {
  start_preview("sim:scanner", 6);
  Rig rig = session->rig();
  rig.sweep.clean = false;
  session->apply(rig);
  session->view.run_laser = "right";
  add_run(*session);
  ASSERT_TRUE(completes_run(2, false));
  EXPECT_EQ(laser_names_of(session->document().whole_rig()), laser_names_of(rig));
  EXPECT_TRUE(session->document().unsaved());

  const SweepProfiles sweep = session->sweep.collector.snapshot().profiles;
  std::vector<Eigen::Matrix3d> rotations;
  for (const auto& profile : sweep.profiles) {
    if (profile->run == 0) continue;
    EXPECT_EQ(sweep.lasers.at(profile->laser), "right");
    rotations.emplace_back(profile->fixed_from_optical.linear());
  }
  ASSERT_GE(rotations.size(), 2U);
  const Eigen::AngleAxisd step(Eigen::Matrix3d(rotations[0].transpose() * rotations[1]));
  EXPECT_NEAR(step.angle() * deg_per_rad, 3, 1e-6);

  rig = session->rig();
  rig.motion.turntable.value().point_m[0] += 0.001;
  session->apply(rig);
  add_run(*session);
  EXPECT_TRUE(has_notice(Severity::error, "a run cannot be added"));
}

TEST_F(Scanning, QuittingAsksAndWaitsForTheMeshToBeSaved) {
  Launch launch = launch_of("sim:turntable");
  launch.pipeline.camera = {.size = Size{160, 120}, .frames_per_s = 10};
  start(launch);
  session->player()->set_speed(100);
  ASSERT_TRUE(completes_run(1));
  press_key(*session, "Space");
  EXPECT_EQ(status().revision.scans, 60U);
  Rig rig = session->rig();
  rig.sweep = {.refine = false, .resolution_m = 0.005};
  session->apply(rig);

  const auto quit_and_save = [&](const std::string& name) {
    press_key(*session, "q");
    EXPECT_EQ(session->view.dialog, Dialog::unsaved_scan);
    session->save_scan_as(folder / name, SweepProduct::mesh);
  };
  quit_and_save("missing/part.stl");
  ASSERT_TRUE(has_notice(Severity::error, "part.stl"));
  ASSERT_TRUE(update_until([&] { return !session->sweep.progress(); }));
  EXPECT_EQ(session->view.dialog, Dialog::none);
  ASSERT_TRUE(session->sweep.has_current_mesh(rig.sweep));
  const auto mesh = session->sweep.outcome().mesh;
  EXPECT_EQ(session->sweep.display()->triangles, mesh->triangles);

  quit_and_save("part.stl");
  ASSERT_TRUE(update_until([&] { return session->view.dialog == Dialog::unsaved; }));
  EXPECT_EQ(session->sweep.outcome().mesh, mesh);
  EXPECT_EQ(std::filesystem::file_size(folder / "part.stl"), 84 + 50 * mesh->triangles.size());
  press_key(*session, "d");
  EXPECT_TRUE(session->quitting());
}

TEST_F(Scanning, ACiclopTurnsOnlyDuringARunAndAForcedExitWritesItsPoints) {
  testing::FakeCiclop controller;
  testing::CiclopCamera camera(controller);
  Rig rig{.image_size = testing::turn_size,
          .lens = Lens{.fx_px = 200, .fy_px = 200, .cx_px = 80, .cy_px = 60},
          .lasers = {{.name = "left",
                      .plane = LaserPlane{.normal = {0.8, 0, 0.6}, .distance_m = 0.15},
                      .strobe = "serial:" + controller.port() + ":ciclop"},
                     {.name = "right",
                      .plane = LaserPlane{.normal = {-0.8, 0, 0.6}, .distance_m = 0.15},
                      .strobe = "serial:" + controller.port() + ":ciclop2"}}};
  rig.set("lines", "rows");
  start({.pipeline = {.sources = {"0"}, .rig = rig}},
        [&](const auto& /*names*/, const SourceOptions& source) {
          return strobed(open_camera("0", source, camera.kernel),
                         plan_strobe(source, nullptr, StrobeTarget::live), source);
        });
  const auto shows_any = [&] { return shows([](const Result&) { return true; }); };
  EXPECT_TRUE(shows_any());
  rig = session->rig();
  rig.motion.turntable = {{0, 0.025, 0.3}, {0, -0.9063, -0.4226}, 3};
  session->apply(rig);
  EXPECT_TRUE(shows([](const Result& shown) { return shown.scan.stamp.pose.has_value(); }));
  EXPECT_EQ(status().state, RunState::none) << "since the table stands still";
  EXPECT_EQ(status().revision.scans, 0U);
  EXPECT_TRUE(controller.heard("M17").empty());

  start_new_scan(*session);
  EXPECT_TRUE(update_until([&] { return status().revision.scans >= 2; }));
  EXPECT_TRUE(controller.state().motor);
  stop_run(*session);
  EXPECT_TRUE(update_until([&] { return !controller.state().motor; }));
  EXPECT_TRUE(shows_any());
  EXPECT_EQ(status().state, RunState::stopped);
  EXPECT_EQ(controller.heard("M17").size(), 1U);

  session->finish();
  rescue_scan(*session, folder.path());
  EXPECT_EQ(files_ending(".ply").size(), 1U);
  session.reset();
}

}  // namespace
}  // namespace rangeline::ui
