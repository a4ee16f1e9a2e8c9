// Tests the window's model on rigs with several lasers.

#include <cmath>
#include <set>

#include "core/media/picture.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

using OwnSettings = std::map<std::string, std::string>;

class SeveralLasers : public OpenSession {
 protected:
  /// The scenes "two-lasers" and "two-colours" have these lasers.
  static constexpr std::size_t upper = 0;
  static constexpr std::size_t lower = 1;

  [[nodiscard]] double share_of(std::size_t laser) const {
    return share_found(session->shown()->result().scan.of_laser(laser));
  }
  [[nodiscard]] const OwnSettings& own(std::size_t laser) const {
    return session->rig().lasers.at(laser).settings;
  }
  [[nodiscard]] bool shows_laser(std::size_t laser) const {
    return shows([&](const Result&) { return session->shown()->request.laser == laser; });
  }
  [[nodiscard]] PixelAt pixel_on(std::size_t laser) const {
    const Point point = session->shown()->result().scan.of_laser(laser).centre().value();
    return {static_cast<int>(point.u_px), static_cast<int>(std::lround(point.v_px))};
  }

  /// Starts on a picture of the scene "two-colours", with this rig in a file.
  void start_on_picture(const Rig& rig, const std::vector<std::string>& only = {}) {
    write_png(simulator.render(0), folder / "room.png");
    save_rig(rig, folder / "rig.yaml");
    start({.pipeline = {.sources = {folder / "room.png"},
                        .rig_file = folder / "rig.yaml",
                        .only_lasers = only}});
    ASSERT_TRUE(shows_frame(0));
  }

  sim::Simulator simulator{sim::make_scene("two-colours", frame_size)};
};

TEST_F(SeveralLasers, AnEditGoesToTheSelectedLaserUnlessAllAreChosen) {
  start_still(launch_of("sim:two-lasers"));
  press_key(*session, "l");
  set_setting(*session, "saturation", "0:0.1");
  session->end_edit();
  EXPECT_EQ(own(upper), OwnSettings{});
  EXPECT_EQ(own(lower), (OwnSettings{{"saturation", "0:0.1"}}));
  ASSERT_TRUE(update_until([&] { return has_banner("lower: the greatest saturation"); }));
  EXPECT_GT(share_of(upper), 0.6);
  EXPECT_LT(share_of(lower), 0.1);

  session->view.tunes_all_lasers = true;
  set_setting(*session, "saturation", "0.05:1");
  session->end_edit();
  EXPECT_EQ(own(lower), OwnSettings{});
  EXPECT_EQ(session->rig().of_laser(upper).settings.get("saturation"), "0.05:1");
  session->undo();
  EXPECT_TRUE(own(lower).contains("saturation"));
  use_shared_setting(*session, "saturation");
  EXPECT_FALSE(session->document().unsaved());
}

TEST_F(SeveralLasers, ResetKeepsEachColourAndLeavesTheOtherLaserAlone) {
  start_still(launch_of("sim:two-colours"));
  set_setting(*session, "smoothing", "3");
  select_laser(*session, lower);
  set_setting(*session, "smoothing", "4");
  reset_settings(*session);
  EXPECT_EQ(own(lower), (OwnSettings{{"laser", "green"}}));
  EXPECT_EQ(own(upper).at("smoothing"), "3");
}

TEST_F(SeveralLasers, AutoAndTakeColourTuneOnlyTheSelectedLaser) {
  start_still(launch_of("sim:two-colours"));
  const PixelAt on_green = pixel_on(lower);
  for (const std::size_t laser : {upper, lower}) {
    const Rig before = session->rig();
    select_laser(*session, laser);
    press_key(*session, "a");
    ASSERT_TRUE(update_until([&] { return session->tasks.labels().empty(); }));
    EXPECT_TRUE(own(laser).contains("width"));
    EXPECT_EQ(session->laser_rig().settings.get("laser"), laser == upper ? "red" : "green");
    EXPECT_EQ(own(1 - laser), before.lasers[1 - laser].settings);
  }
  set_setting(*session, "laser", "blue");
  take_colour(*session, on_green);
  EXPECT_TRUE(update_until([&] { return session->laser_rig().settings.get("laser") == "green"; }));
  EXPECT_EQ(session->rig().of_laser(upper).settings.get("laser"), "red");
}

TEST_F(SeveralLasers, AClickOnAStripeSelectsItsLaserAndTheReadingFollows) {
  start_still(launch_of("sim:two-lasers"));
  const PixelAt pixel = pixel_on(lower);
  select_at(*session, pixel, 3);
  EXPECT_EQ(session->laser(), lower);
  EXPECT_EQ(session->selected_line(), pixel.x);
  EXPECT_NEAR(session->reading().points.at(pixel.x).v_px, pixel.y, 0.5);
  select_at(*session, {10, 0}, 3);
  EXPECT_EQ(session->laser(), lower);
  EXPECT_EQ(session->selected_line(), 10);
}

TEST_F(SeveralLasers, ToolsAndTheZeroBelongToTheSelectedLaser) {
  start_still(launch_of("sim:two-lasers"));
  select_laser(*session, lower);
  begin_tool(*session, Tool::Kind::flatness);
  add_tool_window(*session, {{-0.1, 0.1}});
  press_key(*session, "z");
  EXPECT_EQ(session->rig().measuring.tools.at(0).laser, "lower");
  EXPECT_FALSE(session->rig().lasers[upper].zero);
  ASSERT_TRUE(update_until([&] { return session->gauge().rig().measuring.zero.has_value(); }));
  const Scan scan = session->reading();
  const Point nearest = scan.nearest().value();
  EXPECT_NEAR(zero_of_point(session->gauge().rig(), scan, nearest), nearest.range_m, 1e-6);

  Rig rig = session->rig();
  rename_laser(rig, lower, "low");
  remove_laser(rig, upper);
  session->apply(rig);
  EXPECT_EQ(session->rig().measuring.tools.at(0).laser, "low");
  EXPECT_TRUE(session->rig().lasers.at(0).zero);
  EXPECT_TRUE(shows([](const Result& result) { return result.scan.parts.size() == 1; }));
  rig.lasers[0].plane->distance_m *= 1.1;
  session->apply(rig);
  EXPECT_FALSE(session->rig().lasers.at(0).zero);
}

TEST_F(SeveralLasers, TheComparisonCountsOnlyTheSelectedLasersPoints) {
  start_still(launch_of("sim:two-lasers"));
  press_key(*session, "g");
  set_setting(*session, "roi", "0,0,160,180");
  ASSERT_TRUE(shows([&](const Result&) { return share_of(upper) <= 0.5; }));
  EXPECT_GT(session->shown()->comparison->lost.size(), 100U);
  select_laser(*session, lower);
  ASSERT_TRUE(shows_laser(lower));
  EXPECT_EQ(session->shown()->comparison->lost.size(), 0U);
}

TEST_F(SeveralLasers, SavingWithOnlyKeepsTheOtherLasersAndTheirTools) {
  Rig rig = simulator.rig();
  rig.measuring.tools = {
      {.name = "on upper", .kind = Tool::Kind::flatness, .windows = {{{-0.1, 0.1}}}}};
  start_on_picture(rig, {"lower"});
  rig = load_rig(folder / "rig.yaml");
  EXPECT_EQ(session->shown()->result().scan.parts.size(), 1U);
  EXPECT_TRUE(has_banner("Not in use: upper"));
  set_setting(*session, "smoothing", "3");
  press_key(*session, "Ctrl+S");
  rig.set("lower.smoothing", "3");
  EXPECT_EQ(load_rig(folder / "rig.yaml"), rig);

  Rig clashing = session->rig();
  rename_laser(clashing, 0, "upper");
  session->apply(clashing);
  EXPECT_TRUE(has_notice(Severity::warning, "same name"));

  write_png(simulator.render(1), folder / "next.png");
  session->open({folder / "next.png"});
  ASSERT_TRUE(shows([&](const Result&) { return session->source().name == folder / "next.png"; }));
  EXPECT_EQ(session->document().whole_rig(), rig);
}

TEST_F(SeveralLasers, ANewColourResetsOnlyThatLasersHueWindow) {
  Rig rig = simulator.rig();
  rig.set("hue", "340:20");
  edit_setting(rig, "upper.laser", "red");
  EXPECT_TRUE(rig.of_laser(upper).settings.gate().hue_deg);
  edit_setting(rig, "upper.laser", "blue");
  EXPECT_FALSE(rig.of_laser(upper).settings.gate().hue_deg);
  EXPECT_TRUE(rig.of_laser(lower).settings.gate().hue_deg);
}

TEST_F(SeveralLasers, RemovingTheMountingReachesUnusedLasersAndKeepsTheGuards) {
  Rig rig = simulator.rig();
  rig.mounting = Mounting{.height_m = 0.3};
  rig.set("upper.height", "0.02:1");
  rig.set("guard", "0.5");
  rig.set("lower.guard", "0.3");
  start_on_picture(rig, {"lower"});
  rig = session->rig();
  remove_mounting(rig);
  session->apply(rig);
  const Rig whole = session->document().whole_rig();
  EXPECT_FALSE(whole.mounting);
  EXPECT_EQ(whole.of_laser(upper).settings.guard_m, 0.5);
  EXPECT_EQ(whole.of_laser(lower).settings.guard_m, 0.3);
  session->undo();
  EXPECT_TRUE(session->document().whole_rig().of_laser(upper).settings.height_m);
}

TEST_F(SeveralLasers, SavingTheSimulatorsRigWithOnlyKeepsItsOtherLaser) {
  Launch launch = launch_of("sim:two-lasers");
  launch.pipeline.only_lasers = {"upper"};
  start_still(launch);
  session->save_as(folder / "rig.yaml");
  EXPECT_EQ(laser_names_of(load_rig(folder / "rig.yaml")),
            (std::vector<std::string>{"upper", "lower"}));
}

TEST_F(SeveralLasers, AnAddedLaserIsAmbiguousUntilItHasItsOwnColour) {
  start_on_picture(Rig{});
  Rig rig = session->rig();
  add_laser(rig, {});
  session->apply(rig);
  EXPECT_TRUE(
      update_until([&] { return has_banner("laser1, laser2: ambiguous. Narrow the range"); }));
  select_laser(*session, 1);
  set_setting(*session, "laser", "blue");
  EXPECT_TRUE(update_until([&] { return has_banner("laser2: no stripe"); }));
  set_setting(*session, "laser", "green");
  // The green stripe covers part of the red one, since the sheets cross near the far wall.
  EXPECT_TRUE(shows([&](const Result&) { return share_of(0) > 0.4 && share_of(1) > 0.6; }));
  EXPECT_FALSE(has_banner("laser"));
}

TEST_F(SeveralLasers, TheGuardNamesTheLaserThatStopsOrIsBlind) {
  Launch launch = launch_of("sim:two-colours");
  launch.pipeline.settings = {{"lower.guard", "10"}};
  start_still(launch);
  EXPECT_TRUE(has_banner("Guard: stop (lower)"));
  set_setting(*session, "guard", "0.1");
  set_setting(*session, "laser", "blue");
  EXPECT_TRUE(update_until([&] { return has_banner("Guard: stop (lower), blind (upper)"); }));
}

TEST_F(SeveralLasers, TheRigTabSetsTheGuardOfEveryLaserByDefault) {
  start_still(launch_of("sim:two-lasers"));
  press_key(*session, "F4");
  set_setting(*session, "guard", "0.5");
  EXPECT_EQ(session->rig().of_laser(lower).settings.guard_m, 0.5);
}

/// A source that gives the same shot for ever.
class RepeatedShot final : public FrameSource {
 public:
  explicit RepeatedShot(Shot shot) : shot_(std::move(shot)) {}
  std::optional<Frame> next() override { return shot_.lit; }
  std::optional<Shot> next_shot() override { return shot_; }
  void stop() override {}
  [[nodiscard]] SourceInfo info() const override { return {SourceKind::images, "turns"}; }

 private:
  Shot shot_;
};

TEST_F(SeveralLasers, WithTurnsThePictureIsTheSelectedLasersFrame) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::bgr, frame_size);
  Shot shot(simulator.render(0, layout, {}, {.lasers_on = 0b01}));
  shot.turns = {{"upper", shot.lit},
                {"lower", simulator.render(0, layout, {}, {.lasers_on = 0b10})}};
  start({.pipeline = {.sources = {"turns"}, .rig = simulator.rig()}},
        [&](const auto&, const auto&) { return std::make_unique<RepeatedShot>(shot); });
  ASSERT_TRUE(shows_laser(upper));
  session->view.hovered = pixel_on(lower);
  const auto green_level = [&](std::size_t laser) {
    select_laser(*session, laser);
    EXPECT_TRUE(shows([&](const Result&) {
      return session->shown()->request.laser == laser && session->shown()->pixel;
    }));
    return session->shown()->pixel.value().rgb[1];
  };
  EXPECT_GT(green_level(lower), green_level(upper) + 0.1);
}

/// Returns the scan lines on which the inspector gives each verdict for one laser of the scene
/// "crossed", and checks that it chooses exactly the points that a Ranger gives that laser.
std::map<Verdict, std::set<int>> lines_by_verdict(std::size_t laser, std::string_view range) {
  sim::Simulator simulator(sim::make_scene("crossed", {640, 360}));
  Rig rig = simulator.rig();
  rig.set("range", range);
  const Shot shot(simulator.render(0));
  const Scan own = Ranger(rig).measure(shot).of_laser(laser);
  Inspector inspector;
  inspector.look_at(shot, rig, {}, laser);
  std::map<Verdict, std::set<int>> lines;
  for (const Candidate& candidate : inspector.candidates()) {
    lines[candidate.verdict].insert(candidate.line);
    if (candidate.verdict == Verdict::chosen) {
      EXPECT_NEAR(candidate.u_px, own.points.at(candidate.line).u_px, 3);
    }
  }
  return lines;
}

TEST(InspectorWithSeveralLasers, DoesNotChooseAStripeThatMayBeAnotherLasers) {
  for (const std::size_t laser : {0, 1}) {
    auto lines = lines_by_verdict(laser, "all");
    EXPECT_GT(lines[Verdict::contested].size(), 340U);
    EXPECT_LT(lines[Verdict::chosen].size(), 20U);
  }
}

TEST(InspectorWithSeveralLasers, ChoosesOnlyTheSelectedLasersStripeOnceTheRangeDecides) {
  for (const std::size_t laser : {0, 1}) {
    auto lines = lines_by_verdict(laser, "0:0.3");
    EXPECT_GT(lines[Verdict::chosen].size(), 200U);
    EXPECT_GT(lines[Verdict::other_laser].size(), 200U);
  }
}

}  // namespace
}  // namespace rangeline::ui
