// Tests editing the settings, saving the rig, and changing the source.

#include "core/media/picture.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

using TuningByHand = OpenSession;

TEST_F(TuningByHand, TakesEffectAtOnceWhenPausedAndADragIsOneStepToUndo) {
  start_still();
  ASSERT_TRUE(shows(sees_stripe));
  for (const char* hues : {"20:60", "60:100", "100:140"}) set_setting(*session, "hue", hues);
  session->end_edit();
  EXPECT_TRUE(shows(sees_nothing));
  EXPECT_EQ(session->shown()->result().scan.stamp.sequence, 0);
  EXPECT_EQ(window_title(*session).front(), '*');

  press_key(*session, "Ctrl+Z");
  EXPECT_TRUE(shows(sees_stripe));
  EXPECT_FALSE(session->document().unsaved());
  press_key(*session, "Ctrl+Y");
  EXPECT_EQ(session->rig().settings.get("hue"), "100:140");
  reset_settings(*session);
  EXPECT_EQ(session->rig().settings, Settings{});
}

TEST_F(TuningByHand, ResetKeepsTheGuardAndWhatItCountsAsAnObstacle) {
  start_still(launch_of("sim:floor"));
  set_setting(*session, "guard", "0.7");
  set_setting(*session, "height", "0.03:0.5");
  set_setting(*session, "drop", "0.04");
  set_setting(*session, "sensitivity", "3");
  const Settings before = session->rig().settings;
  reset_settings(*session);
  const Settings& after = session->rig().settings;
  EXPECT_EQ(after.sensitivity, 1);
  EXPECT_EQ(after.guard_m, 0.7);
  EXPECT_EQ(after.get("height"), "0.03:0.5");
  EXPECT_EQ(after.drop_m, 0.04);
  EXPECT_EQ(after.coordinates, before.coordinates);
}

TEST_F(TuningByHand, AutoDoesNotTakeBackAnEditThatWasMadeWhileItRan) {
  start_still();
  tune_automatically(*session);
  set_setting(*session, "guard", "0.7");
  EXPECT_TRUE(has_notice(Severity::error, "changed while Auto ran"));
  EXPECT_EQ(session->rig().settings.guard_m, 0.7);
}

TEST_F(TuningByHand, RefusesAnImpossibleValueAndKeepsTheRig) {
  start_still();
  set_setting(*session, "saturation", "2");
  EXPECT_TRUE(has_notice(Severity::warning, "saturation"));
  Rig lensless = session->rig();
  lensless.lens.reset();
  session->apply(lensless);
  EXPECT_TRUE(has_notice(Severity::warning, "camera_matrix"));
  EXPECT_FALSE(session->document().can_undo());
}

TEST_F(TuningByHand, FindsTheLaserAgainByAutoAndByAClick) {
  start_still();
  ASSERT_TRUE(shows(sees_stripe));
  const Point point = session->shown()->result().scan.nearest().value();
  set_setting(*session, "laser", "blue");
  ASSERT_TRUE(shows(sees_nothing));
  take_colour(*session, {static_cast<int>(point.u_px), static_cast<int>(std::lround(point.v_px))});
  EXPECT_TRUE(shows(sees_stripe));
  session->undo();
  ASSERT_TRUE(shows(sees_nothing));
  press_key(*session, "a");
  EXPECT_TRUE(shows(sees_stripe));
}

TEST_F(TuningByHand, SubtractsTheBackgroundThatWasTaken) {
  start_still();
  press_key(*session, "b");
  EXPECT_TRUE(shows(sees_nothing));
  session->set_background(std::nullopt);
  EXPECT_TRUE(shows(sees_stripe));
}

TEST_F(TuningByHand, ExplainsTheSelectedLine) {
  start_still();
  const Point point = session->shown()->result().scan.nearest().value();
  const auto line = static_cast<int>(point.u_px);
  select_line(*session, line);
  press_key(*session, "F2");
  set_setting(*session, "lightness", "0.99:1");
  ASSERT_TRUE(shows([&](const Result& result) {
    return result.setup->rig.settings.gate() == session->rig().settings.gate() &&
           session->shown()->request.line == line;
  }));
  EXPECT_FALSE(session->shown()->cross_section.empty());
  EXPECT_TRUE(std::ranges::any_of(*session->shown()->candidates, [&](const Candidate& each) {
    return each.line == line && each.verdict == Verdict::wrong_lightness;
  }));
}

using Saving = OpenSession;

TEST_F(Saving, QuittingAsksAboutChangesAndAFailedSaveDoesNotQuit) {
  start_still();
  set_setting(*session, "smoothing", "2");
  press_key(*session, "q");
  EXPECT_EQ(session->view.dialog, Dialog::unsaved);
  press_key(*session, "Esc");
  EXPECT_FALSE(session->quitting());

  press_key(*session, "Esc");
  press_key(*session, "Enter");
  ASSERT_EQ(session->view.dialog, Dialog::save_rig);
  session->save_as(folder / "missing/rig.yaml");
  EXPECT_TRUE(has_notice(Severity::error, "missing/rig.yaml"));
  EXPECT_FALSE(session->quitting());

  press_key(*session, "q");
  session->save_as(folder / "rig.yaml");
  EXPECT_TRUE(session->quitting());
  EXPECT_EQ(load_rig(folder / "rig.yaml").settings.smoothing_lines, 2);
}

TEST_F(Saving, KeepsKeysThatItDoesNotKnow) {
  Launch launch = launch_of("sim");
  launch.pipeline.rig_file = folder.write("rig.yaml", "robot_name: Marvin\ndetection: {}\n");
  start_still(launch);
  set_setting(*session, "peak", "nearest");
  press_key(*session, "Ctrl+S");
  EXPECT_TRUE(testing::mentions(testing::content_of(folder / "rig.yaml"), {"Marvin", "nearest"}));
  press_key(*session, "q");
  EXPECT_TRUE(session->quitting());
}

TEST_F(Saving, SnapshotsNeverReplaceEachOther) {
  start_still();
  for (std::size_t count = 1; count <= 2; ++count) {
    take_snapshot(*session, folder.path());
    ASSERT_TRUE(update_until([&] { return session->tasks.labels().empty(); }));
    EXPECT_EQ(files_ending(".csv").size(), count);
    EXPECT_EQ(files_ending("-annotated.png").size(), count);
    EXPECT_EQ(files_ending(".png").size(), 2 * count);
  }
}

class ChangingSource : public OpenSession {
 protected:
  /// Writes a picture of the simulated room, and returns its path.
  std::string photo(const std::string& name, Size size = frame_size) {
    write_png(sim::Simulator(sim::make_scene("room", size)).render(0), folder / name);
    return folder / name;
  }
  [[nodiscard]] bool opens(const std::string& source) const {
    open_files(*session, {source});
    return shows([&](const Result&) { return session->source().name == source; });
  }
};

TEST_F(ChangingSource, DropsTheSimulatorsRig) {
  start_still();
  ASSERT_TRUE(session->rig().calibrated());
  ASSERT_TRUE(opens(photo("real.png")));
  EXPECT_FALSE(session->shown()->result().setup->rig.calibrated());
}

TEST_F(ChangingSource, KeepsTheUsersChangesAndAsksBeforeDroppingThem) {
  start(launch_of(photo("a.png")));
  set_setting(*session, "lines", "columns:16");
  ASSERT_TRUE(opens(photo("b.png")));
  EXPECT_EQ(session->shown()->result().scan.points.size(), 16U);
  EXPECT_TRUE(session->document().unsaved());
  session->open({"sim"});
  EXPECT_EQ(session->view.dialog, Dialog::unsaved);
}

TEST_F(ChangingSource, OpensBothARigAndASourceThatAreDroppedOnUnsavedChanges) {
  save_rig(sim::demo_rig(frame_size), folder / "rig.yaml");
  start(launch_of(photo("a.png")));
  set_setting(*session, "lines", "columns:16");
  open_files(*session, {folder / "rig.yaml", "sim"});
  ASSERT_EQ(session->view.dialog, Dialog::unsaved);
  session->run_pending_action();
  EXPECT_EQ(session->rig().settings.get("lines"), "auto");
  EXPECT_TRUE(update_until([&] { return session->source().kind == SourceKind::simulator; }));
}

TEST_F(ChangingSource, KeepsTheOldSourceIfTheNewOneIsBad) {
  start_still();
  open_files(*session, {folder.write("notes.jpg", "not a picture")});
  EXPECT_TRUE(has_notice(Severity::error, "notes.jpg"));
  press_key(*session, "Right");
  EXPECT_TRUE(shows_frame(1));
}

TEST_F(ChangingSource, ARigForAnotherSizeGivesNoRangesUntilTheRightOneIsDropped) {
  save_rig(sim::demo_rig({640, 360}), folder / "large.yaml");
  save_rig(sim::demo_rig(frame_size), folder / "small.yaml");
  start(launch_of(photo("a.png")));
  ASSERT_TRUE(shows(sees_stripe));
  open_files(*session, {folder / "large.yaml"});
  ASSERT_TRUE(update_until([&] { return session->ranging_problem().has_value(); }));
  EXPECT_TRUE(testing::mentions(*session->ranging_problem(), {"640x360", "320x180"}));
  EXPECT_TRUE(session->reading().points.empty());
  open_files(*session, {folder / "small.yaml"});
  EXPECT_TRUE(update_until([&] { return session->reading().nearest().has_value(); }));
}

}  // namespace
}  // namespace rangeline::ui
