// Tests the Belt tab's state and actions on the simulated belt.

#include "app/model/belt_actions.hpp"
#include "app/model/part_text.hpp"
#include "app/model/tool_edits.hpp"
#include "core/settings/tool_text.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

/// Makes the simulator look like a camera that is lost after some frames.
class FailingBeltCamera final : public FrameSource {
 public:
  FailingBeltCamera(std::unique_ptr<FrameSource> simulator, std::int64_t frames,
                    const std::atomic<bool>& lost)
      : simulator_(std::move(simulator)), frames_left_(frames), lost_(lost) {}

  std::optional<Frame> next() override {
    if (frames_left_-- > 0) return simulator_->next();
    testing::eventually([&] { return stopped_.load(); });
    return std::nullopt;
  }
  void stop() override { stopped_ = true; }
  [[nodiscard]] SourceInfo info() const override {
    return {SourceKind::camera, "belt camera", "", true};
  }
  [[nodiscard]] SourceHealth health() const override {
    return {.lost = lost_ ? std::optional("it was unplugged") : std::nullopt};
  }

 private:
  std::unique_ptr<FrameSource> simulator_;
  std::int64_t frames_left_;
  const std::atomic<bool>& lost_;
  std::atomic<bool> stopped_ = false;
};

class Belt : public OpenSession {
 protected:
  void TearDown() override { session.reset(); }
  [[nodiscard]] const std::vector<Tool>& tools() const { return session->rig().measuring.tools; }

  std::atomic<bool> lost = false;
};

TEST_F(Belt, PartsAreCountedWhileNobodyDrawsAndALostCameraEndsTheirVerdict) {
  constexpr std::int64_t frames = 85;  // The first block has passed by then.
  Launch launch = launch_of("sim:belt-blocks");
  start(launch);
  launch.pipeline.rig = session->rig();
  start(launch, [&](const auto& names, const auto& options) {
    return std::make_unique<FailingBeltCamera>(open_frame_source(names, options), frames, lost);
  });
  EXPECT_EQ(session->view.page, Page::belt);
  ASSERT_TRUE(
      testing::eventually([&] { return session->player()->playback().position == frames - 1; }));
  session->update();
  EXPECT_EQ(session->belt.status().counts.total(), 1);
  EXPECT_EQ(session->sweep.status().points, 0U);
  ASSERT_NE(present_verdict(*session).part, nullptr);
  EXPECT_NEAR(shown_part(*session)->part.values.at(0).value.value(), 0.01, 0.0005);

  press_key(*session, "e");
  ASSERT_EQ(session->view.dialog, Dialog::save_map);
  save_map_as(*session, folder.path() / "map.tiff");
  EXPECT_TRUE(has_notice(Severity::info, "map.tiff"));
  EXPECT_EQ(files_ending(".tiff").size(), 1U);

  lost = true;
  session->update();
  EXPECT_TRUE(is_belt_stale(*session));
  EXPECT_EQ(present_verdict(*session).note, "Camera lost.");
  lost = false;
  session->update();
  EXPECT_EQ(present_verdict(*session).title, "No verdict");
  EXPECT_EQ(shown_part(*session), nullptr);
  EXPECT_EQ(session->belt.status().counts.total(), 1);
}

TEST_F(Belt, ToolsAndSettingsAreEditedUndoneAndSavedWithTheRig) {
  start_still(launch_of("sim:belt"));
  const Rig before = session->rig();
  const std::size_t first = tools().size();
  add_part_tool(*session, Tool::Kind::volume);
  EXPECT_EQ(selected_part_tool(*session)->name, "volume 2");
  set_limits(*session, first, {"4000", "5 ml"});
  EXPECT_EQ(limit_texts(*session, tools().at(first)),
            (std::array<std::string, 2>{"4000 mm³", "5000 mm³"}));
  set_limits(*session, first, {"4000", "5 mm"});
  EXPECT_TRUE(has_notice(Severity::warning, "not a volume"));
  EXPECT_NEAR(tools().at(first).limit.value().max, 5e-6, 1e-15);
  add_part_tool(*session, Tool::Kind::step);
  EXPECT_TRUE(tools().back().anchor);
  const PartSettingSpec& area = part_setting_specs()[1];
  set_part_setting(*session, area, "20");
  EXPECT_EQ(part_setting_text(*session, area), "20 mm²");
  remove_tool(*session, 0);

  session->save_as(folder.path() / "rig.yaml");
  EXPECT_EQ(load_rig(folder.path() / "rig.yaml").measuring, session->rig().measuring);
  for (int edit = 0; edit < 5; ++edit) session->undo();
  EXPECT_EQ(session->rig(), before);
}

TEST_F(Belt, ATypedStepLosesTheErrorOfTheCalibratedOne) {
  start_still(launch_of("sim:belt"));
  RigMotion motion = session->rig().motion;
  motion.travel_error = 0.004;
  set_typed_motion(*session, motion);
  EXPECT_EQ(session->rig().motion, motion);
  motion.step_m = {0, -0.002, 0};
  set_typed_motion(*session, motion);
  EXPECT_EQ(session->rig().motion, RigMotion{.step_m = motion.step_m});
}

TEST_F(Belt, SaysWhatIsMissing) {
  start_still();
  EXPECT_FALSE(has_belt_page(*session));
  EXPECT_EQ(belt_obstacle(*session).value().title, "The belt's motion is not known");
  Rig rig = session->rig();
  rig.motion.step_m = {0, 0.001, 0};
  session->apply(rig);
  EXPECT_TRUE(has_belt_page(*session));
  belt_obstacle(*session).value().remedy(*session);
  EXPECT_TRUE(session->rig().measuring.parts.enabled);
  session->apply({});
  EXPECT_EQ(belt_obstacle(*session).value().title, "The rig is not calibrated");
}

}  // namespace
}  // namespace rangeline::ui
