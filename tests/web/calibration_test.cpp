// Tests calibrating through the page's JSON, with a camera that shows the pictures a test chooses.

#include <nlohmann/json.hpp>

#include "app/model/calibration/calibration.hpp"
#include "app/web/api/calibration_api.hpp"
#include "core/sim/scenes.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::web {
namespace {

using nlohmann::json;
using testing::fails_with;
using testing::mentions;

Rig board_camera_rig() {
  Rig rig = sim::demo_rig({480, 270});
  rig.practice = false;
  return rig;
}

Eigen::Isometry3d board_pose(std::size_t number) {
  return sim::good_board_poses({}, board_camera_rig()).at(number);
}

/// What a test does with a BoardCamera. It also serves as that camera's only control, the focus.
struct BoardCameraScript final : CameraControls {
  [[nodiscard]] std::vector<Control> list() const override {
    return {{.name = "focus_absolute", .value = focus}};
  }
  std::string set(std::string_view /*name*/, std::string_view value) override {
    focus = std::stoi(std::string(value));
    return std::string(value);
  }
  [[nodiscard]] std::map<std::string, std::string> chosen() const override {
    return {{"focus_absolute", std::to_string(focus)}};
  }

  std::atomic<int> focus = 10;
  std::atomic<std::size_t> pose = 0;
  std::atomic<double> wall_m = 0;  ///< If set, a wall at this distance takes the board's place.
  std::atomic<bool> unplugged = false;
  std::atomic<std::int64_t> frames = 0;
};

/// A live camera in front of which the simulator's board is held in the script's pose.
class BoardCamera final : public FrameSource {
 public:
  explicit BoardCamera(BoardCameraScript& script) : script_(script) {}

  std::optional<Frame> next() override {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // An arbitrary frame period.
    testing::eventually([&] { return stopped_ || !script_.unplugged; });
    if (stopped_) return std::nullopt;
    const std::int64_t number = script_.frames++;
    const std::pair<std::size_t, double> view(script_.pose, script_.wall_m);
    if (!pictures_.contains(view)) {
      const auto [pose, wall_m] = view;
      const sim::Scene scene = wall_m > 0
                                   ? sim::wall_scene(wall_m, board_camera_rig())
                                   : sim::board_scene({}, board_pose(pose), board_camera_rig());
      pictures_.emplace(view, sim::Simulator(scene).render(0));
    }
    Frame frame = pictures_.at(view);
    // The stamps are a second apart, so that two frames count as holding the board still.
    frame.stamp = {number, std::chrono::seconds(number)};
    return frame;
  }
  void stop() override { stopped_ = true; }
  [[nodiscard]] SourceInfo info() const override { return {SourceKind::camera, "board", "", true}; }
  [[nodiscard]] SourceHealth health() const override {
    return {.lost = script_.unplugged ? std::optional("it was unplugged") : std::nullopt};
  }
  [[nodiscard]] CameraControls* controls() override { return &script_; }

 private:
  BoardCameraScript& script_;
  std::map<std::pair<std::size_t, double>, Frame> pictures_;
  std::atomic<bool> stopped_ = false;
};

class PageCalibration : public ui::OpenSession {
 protected:
  void open_camera(const Rig& rig = {}, const std::vector<std::string>& only_lasers = {}) {
    ui::Launch launch{.pipeline = {.sources = {"board"}, .rig = rig}};
    launch.pipeline.only_lasers = only_lasers;
    start(launch,
          [this](const auto&, const auto&) { return std::make_unique<BoardCamera>(script); });
    ASSERT_TRUE(shows([](const Result&) { return true; }));
  }
  void TearDown() override { session.reset(); }

  [[nodiscard]] json state() const { return calibration_state(*session); }
  void ask(const std::string& action, json request = json::object()) const {
    request["action"] = "calibration." + action;
    perform_calibration_action(*session, request);
  }
  void ask_with_fields(const std::string& action, const char* fields) const {
    ask(action, {{"fields", json::parse(fields)}});
  }
  [[nodiscard]] bool reaches(const std::string& stage) const {
    return update_until([&] { return state()["stage"] == stage; });
  }
  [[nodiscard]] bool has_views(std::size_t count) const {
    return update_until([&] { return state()["views"].size() == count; });
  }
  [[nodiscard]] bool hints_at(const std::string& words) const {
    return update_until(
        [&] { return static_cast<bool>(mentions(state()["hint"].dump(), {words})); });
  }
  void capture_poses(std::initializer_list<std::size_t> poses) {
    ask_with_fields("start", R"({"square": "30mm"})");
    for (std::size_t count = 0; const std::size_t pose : poses) {
      script.pose = pose;
      ASSERT_TRUE(has_views(++count));
    }
  }

  BoardCameraScript script;
};

TEST_F(PageCalibration, RefusesFilesSourcesAndBadInputAndChangesNothing) {
  open_camera();
  const json before = state();
  const auto start_fails = [&](const std::string& fields, std::string_view words) {
    return fails_with([&] { ask_with_fields("start", fields.c_str()); }, {words});
  };
  EXPECT_TRUE(start_fails(R"({"square": "30mm", "camera_file": "lens.yaml"})", "no field"));
  EXPECT_TRUE(start_fails(R"({"method": "Table"})", "not a method"));
  EXPECT_TRUE(start_fails(R"({"method": "Floor"})", "Use Board or Wall first"));
  EXPECT_TRUE(start_fails(R"({"lasers": "5"})", "not one of 1, 2, 3, 4"));
  EXPECT_TRUE(start_fails(R"({"count": "9x6000"})", "Count"));
  EXPECT_TRUE(start_fails(R"({"square": "25"})", "Give its unit"));
  EXPECT_TRUE(start_fails(R"({"square": 25})", "must be a text"));
  EXPECT_TRUE(start_fails(json{{"square", std::string(65, '1')}}.dump(), "at most 64 bytes"));
  EXPECT_TRUE(start_fails("[]", "must be an object"));
  EXPECT_TRUE(fails_with([&] { ask("practise"); }, {"no action"}));
  EXPECT_TRUE(fails_with([&] { ask("use"); }, {"not possible"}));
  EXPECT_TRUE(fails_with([&] { ask("remove", {{"view", "view 1"}}); }, {"no captured view"}));
  EXPECT_EQ(state(), before);
  EXPECT_FALSE(mentions(before.dump(), {"camera_file"}));
  EXPECT_FALSE(mentions(before.dump(), {"Practise"}));
}

TEST_F(PageCalibration, KeepsItsViewsThroughALostCameraAndRemovesAnyOfThem) {
  open_camera();
  capture_poses({0, 1, 2});
  EXPECT_TRUE(fails_with([&] { ask("start"); }, {"not possible"}));
  EXPECT_TRUE(fails_with([&] { ask_with_fields("set", R"({"square": "1cm"})"); }, {"no field"}));
  EXPECT_GT(state()["board"]["marks_px"].size(), 40U);

  script.unplugged = true;
  ASSERT_TRUE(hints_at("Camera lost"));
  EXPECT_FALSE(state().contains("board"));
  ask("remove", {{"view", "view 2"}});
  ASSERT_TRUE(has_views(2));
  script.pose = 3;
  script.unplugged = false;
  ASSERT_TRUE(has_views(3));
  const json views = state()["views"];
  EXPECT_EQ(views[1]["name"], "view 3");
  EXPECT_EQ(views[2]["name"], "view 4");

  ask("discard");
  ask("start");
  EXPECT_LE(state()["views"].size(), 1U);
}

TEST_F(PageCalibration, PausesWhileTheFocusIsChanged) {
  open_camera();
  capture_poses({0});
  ui::set_camera_control(*session, "focus_absolute", "40");
  ASSERT_TRUE(hints_at("The focus has changed"));
  EXPECT_FALSE(state().contains("board"));
  ui::set_camera_control(*session, "focus_absolute", "10");
  script.pose = 1;
  EXPECT_TRUE(has_views(2));
}

TEST_F(PageCalibration, ABoardsResultKeepsTheEditsMadeMeanwhileAndCanBeUndone) {
  open_camera({.mounting = Mounting{.height_m = 0.2}});
  capture_poses({0, 1, 2, 3, 4, 5, 6});
  Rig edited = session->rig();
  edited.mounting.value().height_m = 0.3;
  session->apply(edited);
  ask("fit");
  ASSERT_TRUE(reaches("result"));
  ASSERT_NE(state()["report"]["grade"], "refused") << state()["hint"];

  ask("use");
  const Rig truth = board_camera_rig();
  EXPECT_NEAR(session->rig().lens.value().fx_px / truth.lens.value().fx_px, 1, 0.02);
  EXPECT_EQ(session->rig().mounting, edited.mounting);
  EXPECT_TRUE(mentions(state()["saving"].dump(), {"In use, but not saved"}));
  session->undo();
  EXPECT_FALSE(session->rig().calibrated());
  EXPECT_EQ(state()["buttons"][0]["action"], "calibration.use");
}

TEST_F(PageCalibration, FindsTheFloorByABoardOnlyForTheLensThatItBeganWith) {
  const Rig rig = board_camera_rig();
  open_camera(rig);
  ask_with_fields("start", R"({"method": "Floor", "floor_from": "Board", "square": "30mm"})");
  ASSERT_TRUE(reaches("result"));
  Rig edited = session->rig();
  edited.lens.value().fx_px *= 1.1;
  session->apply(edited);
  EXPECT_TRUE(fails_with([&] { ask("use"); }, {"lens", "has changed"}));

  session->undo();
  ask("use");
  const Eigen::Isometry3d pose = board_pose(0);
  EXPECT_NEAR(session->rig().mounting.value().height_m,
              std::abs(pose.linear().col(2).dot(pose.translation())), 0.003);
}

/// Calibrates under --only. The rig's laser "on" is the one in view, and its plane is 10% off.
class PageCalibrationOfOneLaser : public PageCalibration {
 protected:
  void SetUp() override {
    const LaserPlane truth = whole.laser_plane.value();
    whole.laser_plane.reset();
    whole.lasers = {{.name = "other", .plane = truth}, {.name = "on", .plane = truth}};
    whole.lasers[0].plane.value().distance_m *= 2;
    whole.lasers[1].plane.value().distance_m *= 1.1;
    open_camera(whole, {"on"});
  }

  void expect_fit_to_mend_only_that_laser() {
    ask("fit");
    ASSERT_TRUE(reaches("result"));
    ASSERT_NE(state()["report"]["grade"], "refused") << state()["hint"];
    ask("use");
    EXPECT_EQ(session->rig().lasers.size(), 1U);
    const Rig saved = session->document().whole_rig();
    ASSERT_EQ(saved.lasers.size(), 2U);
    EXPECT_EQ(saved.lens, whole.lens);
    EXPECT_EQ(saved.mounting, whole.mounting);
    EXPECT_EQ(saved.lasers[0], whole.lasers[0]);
    EXPECT_NEAR(saved.lasers[1].plane.value().distance_m /
                    board_camera_rig().laser_plane.value().distance_m,
                1, 0.02);
    EXPECT_TRUE(mentions(state()["saving"].dump(), {"In use"}));
  }

  Rig whole = board_camera_rig();
};

TEST_F(PageCalibrationOfOneLaser, AWallMendsItButBlocksAreRefused) {
  // Blocks would change the mounting, and so falsify the other laser's heights.
  EXPECT_TRUE(
      fails_with([&] { ask_with_fields("start", R"({"method": "Blocks"})"); }, {"other lasers"}));
  ask_with_fields("start", R"({"method": "Wall", "tape_offset": "0"})");
  for (std::size_t count = 0; const double wall_m : {0.5, 0.8, 1.2, 2.0}) {
    script.wall_m = wall_m;
    const std::int64_t first = script.frames;
    ASSERT_TRUE(shows([&](const Result& result) { return result.scan.stamp.sequence >= first; }));
    ask("capture", {{"fields", {{"length", std::to_string(wall_m)}}}});
    ASSERT_TRUE(has_views(++count));
  }
  expect_fit_to_mend_only_that_laser();
}

TEST_F(PageCalibrationOfOneLaser, ABoardMendsIt) {
  capture_poses({0, 1, 2, 3, 10, 13});  // The stripe crosses these boards, both near and far.
  expect_fit_to_mend_only_that_laser();
}

TEST(CalibrationBasis, ARenamedLaserConflictsButTheResultsOwnLasersDoNot) {
  const Rig start = sim::make_scene("two-lasers", {320, 180}).rig;
  Rig renamed = start;
  renamed.lasers.at(0).name = "top";
  ui::RigBasis basis(ui::CalibrationMethod::board, start);
  EXPECT_FALSE(basis.conflict_with(start));
  EXPECT_TRUE(basis.conflict_with(renamed));
  basis.note_use(renamed);
  EXPECT_FALSE(basis.conflict_with(renamed));
}

}  // namespace
}  // namespace rangeline::web
