#include "calib/methods/turntable_calibration.hpp"
#include "calib/turntable/board_turn.hpp"
#include "calib/turntable/table_top.hpp"
#include "core/sim/scanner_scenes.hpp"
#include "core/sim/scene_parts.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

constexpr Size turn_size{320, 240};

Eigen::Vector3d vector_from(const std::array<double, 3>& values) {
  return Eigen::Vector3d(values.data());
}

/// The simulator's marked table, with one laser on or none. Its rig's step is 3°.
sim::Scene marked_table(bool laser_on = true) {
  sim::Scene scene = sim::make_scene("turntable-marks", turn_size);
  scene.rig.lasers.resize(1);
  if (!laser_on) sim::scale_power(scene, 0);
  return scene;
}

/// Calibrates from every `stride`th frame of a scene, with a rig that has the `earlier` motion.
Report calibrate_turn(const sim::Scene& scene, int frames, int stride,
                      const TurntableOptions& given = {}, const RigMotion& earlier = {}) {
  Rig rig = scene.rig;
  rig.motion = earlier;
  TurntableCalibration calibration({rig}, given);
  sim::Simulator simulator(scene);
  for (int i = 0; i < frames; ++i) {
    Frame frame = simulator.render(120 + i * stride);
    frame.stamp.sequence = i;
    calibration.see(frame);
  }
  return calibration.fit();
}

void expect_turntable(const Report& report, const sim::Scene& scene, double step_deg) {
  ASSERT_TRUE(report.rig) << details_text(report) << report.verdict;
  const Turntable found = report.rig->motion.turntable.value();
  const Turntable truth = scene.rig.motion.turntable.value();
  EXPECT_GT(vector_from(found.axis).dot(vector_from(truth.axis)), std::cos(0.2 * rad_per_deg));
  EXPECT_LT((vector_from(found.point_m) - vector_from(truth.point_m)).norm(), 0.0003);
  EXPECT_NEAR(found.step_deg, step_deg, 0.01);
}

TEST(TurntableMarks, GiveTheAxisAndAClockwiseStepWithTheStripesScale) {
  sim::Scene scene = marked_table();
  scene.rig.lasers[0].zero = Zero{};
  const Report report = calibrate_turn(scene, 20, -3);
  expect_turntable(report, scene, -9);
  EXPECT_EQ(report.grade, Grade::good) << details_text(report);
  EXPECT_EQ(report.rig.value().lasers, scene.rig.lasers);
}

TEST(TurntableMarks, NeedAScale) {
  const sim::Scene scene = marked_table(false);
  // An earlier axis that the marks contradict gives no scale.
  const Turntable wrong{.point_m = {0, 0.02, 0.36}, .axis = {0, -1, 0}};
  EXPECT_TRUE(is_refused(calibrate_turn(scene, 7, 3), "--distance"));
  EXPECT_TRUE(is_refused(calibrate_turn(scene, 7, 3, {}, {.turntable = wrong}), "--distance"));
  const double distance_m = vector_from(scene.rig.motion.turntable->point_m).norm();
  expect_turntable(calibrate_turn(scene, 12, 3, {.distance_m = distance_m}), scene, 9);
}

TEST(TurntableMarks, RefuseAStillTableAndAMovingCamera) {
  sim::Scene scene = marked_table();
  EXPECT_TRUE(is_refused(calibrate_turn(scene, 4, 0), "nothing turns"));
  scene.camera_motion = [](double time_s) {
    return sim::pose_at({0, time_s > 4.22 ? 0.004 : 0, 0});
  };
  EXPECT_TRUE(is_refused(calibrate_turn(scene, 6, 2), "the camera moves"));
}

TEST(TurntableMarks, ThatRepeatAroundTheAxisDoNotAliasTheStep) {
  for (const bool has_odd_mark : {false, true}) {
    sim::Scene scene = marked_table();
    scene.bodies.back().texture = [=](float u_m, float v_m) {
      // A ring has a dot every 15°, so a step of 9° also looks like one of -6°.
      constexpr auto pitch_rad = static_cast<float>(15 * rad_per_deg);
      const float along_m = 0.07F * std::remainder(std::atan2(v_m, u_m), pitch_rad);
      const bool is_ink =
          std::hypot(along_m, std::hypot(u_m, v_m) - 0.07F) < 0.004F ||
          (has_odd_mark && std::hypot(std::abs(u_m) - 0.035F, v_m - 0.01F) < 0.004F);
      return sim::Rgb(sim::Rgb::Constant(is_ink ? 0.05F : 0.6F));
    };
    const Report report = calibrate_turn(scene, 12, 3);
    if (has_odd_mark) {
      ASSERT_TRUE(report.rig) << report.verdict;
      EXPECT_NEAR(report.rig->motion.turntable.value().step_deg, 9, 0.05);
    } else {
      EXPECT_TRUE(is_refused(report, "repeat around the axis"));
    }
  }
}

TEST(TurntableBoard, AThickBoardIsNotTakenForATableThatShowsBesideIt) {
  constexpr Board board{.grid = {5, 4}, .square_m = 0.016};
  constexpr double thickness_m = 0.006;
  sim::Scene scene = sim::turntable_board_scene(
      {.columns = 5, .rows = 4, .square_m = board.square_m, .margin_m = 0}, 0, {480, 360});
  sim::scale_power(scene, 0);
  sim::Body& face = scene.bodies.back();
  face.pose = [=, lying = face.pose](double time_s) {
    return sim::pose_at({0, 0, thickness_m}) * lying(time_s);
  };
  scene.bodies.end()[-2] = marked_table().bodies.back();
  const Report report = calibrate_turn(scene, 10, 3, {.board = board});
  expect_turntable(report, scene, 9);
  EXPECT_TRUE(mentions(details_text(report), {"marks beside the board"}));
}

TEST(TurntableMarks, NeedALens) {
  EXPECT_TRUE(mentions(error_of([] { TurntableCalibration({}, {}); }), {"calibrate board"}));
}

TEST(TurntableMarks, NeedFramesOfTheCalibratedSizeEvenIfNoLaserIsCalibrated) {
  const Frame frame = sim::Simulator(marked_table()).render(0);
  for (const auto size : {std::optional(Size{640, 480}), std::optional<Size>()}) {
    TurntableCalibration calibration({Rig{.image_size = size, .lens = Lens{700, 700, 320, 240}}},
                                     {});
    EXPECT_TRUE(mentions(error_of([&] { calibration.see(frame); }), {"delivers 320x240"}));
  }
}

const TableAxis true_axis = [] {
  const Eigen::Vector3d direction = Eigen::Vector3d(0.03, -0.9, -0.42).normalized();
  const Eigen::Vector3d point_m(0.004, 0.025, 0.3);
  return TableAxis{point_m - point_m.dot(direction) * direction, direction};
}();
constexpr double true_top_m = -0.15;
constexpr Lens turn_lens{700, 700, 320, 240};
constexpr Board turn_board{.grid = {6, 4}, .square_m = 0.013};

/// Exact views of a board that is centred on the axis. Every third view is numbered from the
/// opposite corner, and every fourth lacks a column.
std::vector<TurningBoard> board_views(const std::vector<FrameAngle>& angles, double lean_deg,
                                      double knock_m = 0) {
  const Eigen::Matrix3d table =
      UnitAxis::through(true_axis.origin_m, true_axis.direction).optical_from_table;
  std::vector<TurningBoard> views;
  for (const auto& [number, angle_deg] : angles) {
    const bool is_knocked = 2 * views.size() >= angles.size();
    const Eigen::Isometry3d pose =
        Eigen::Translation3d(true_axis.at_height(true_top_m) +
                             Eigen::Vector3d(is_knocked ? knock_m : 0, 0, 0)) *
        Eigen::Isometry3d(table) *
        Eigen::AngleAxisd(angle_deg * rad_per_deg, Eigen::Vector3d::UnitZ()) *
        Eigen::AngleAxisd(-lean_deg * rad_per_deg, Eigen::Vector3d::UnitY());
    BoardObservation seen{.grid = {views.size() % 4 == 3 ? 5 : 6, 4}};
    const double sign = views.size() % 3 == 1 ? -1 : 1;
    for (int i = 0; i < seen.grid.count(); ++i) {
      const Eigen::Vector2d at_m =
          turn_board.position_m(i % seen.grid.columns, i / seen.grid.columns);
      const Eigen::Vector2d centred_m = sign * (at_m - turn_board.position_m(5, 3) / 2);
      seen.marks.push_back(
          {at_m, project(turn_lens, pose * Eigen::Vector3d(centred_m.y(), centred_m.x(), 0))});
    }
    views.push_back(turning_board(seen, turn_board, turn_lens, {640, 480}).value());
    views.back().number = number;
  }
  return views;
}

std::vector<FrameAngle> even_angles(std::initializer_list<int> numbers, double step_deg) {
  std::vector<FrameAngle> angles;
  for (const int number : numbers) angles.push_back({number, number * step_deg});
  return angles;
}

TEST(TurntableBoard, IsFollowedThroughItsSymmetryAndAcrossMissedFrames) {
  // The flat board's gap is over half a turn, and the standing one faces away for most of its turn.
  for (const auto& [lean_deg, angles] :
       {std::pair(0.0, even_angles({0, 1, 2, 3, 4, 18, 19, 20}, -15)),
        std::pair(70.0, even_angles({0, 1, 2, 3, 21, 22, 23, 24}, -15))}) {
    Report report;
    MeasuredTurn turn =
        measure_board_turn(board_views(angles, lean_deg), turn_board, turn_lens, report);
    point_axis_up(turn, {}, {});
    EXPECT_LT((turn.axis.direction - true_axis.direction).norm(), 1e-4);
    EXPECT_LT((turn.axis.origin_m - true_axis.origin_m).norm(), 2e-5);
    EXPECT_NEAR(span_deg(turn.angles), span_deg(angles), 0.01);
    EXPECT_NEAR(fit_step(turn.angles).step_deg, -15, 1e-3);
    EXPECT_EQ(measured_table_top(turn, {}, {.board = turn_board}).has_value(), lean_deg == 0);
  }
}

TEST(TurntableBoard, RefusesASmallTurnAndAKnockedCamera) {
  const auto refusal = [](double step_deg, double knock_m) {
    const auto views = board_views(even_angles({0, 1, 2, 3, 4, 5, 6, 7}, step_deg), 0, knock_m);
    Report report;
    return error_of([&] { measure_board_turn(views, turn_board, turn_lens, report); });
  };
  EXPECT_TRUE(mentions(refusal(1.5, 0), {"90° or more"}));
  EXPECT_TRUE(mentions(refusal(30, 0.005), {"one axis"}));
}

TEST(TurntableStep, LeavesOutPausesAndMissingFramesAndKnowsAnUnevenTurn) {
  const StepFit broken = fit_step(
      {{0, 0}, {1, 3}, {2, 6}, {3, 9}, {4, 15}, {5, 18}, {6, 21}, {30, 24}, {31, 27}, {32, 30}});
  EXPECT_TRUE(broken.is_even);
  EXPECT_NEAR(broken.step_deg, 3, 1e-9);
  EXPECT_EQ(broken.breaks, (std::vector<std::int64_t>{4, 30}));
  // The table stands for three frames while its lasers take turns.
  EXPECT_NEAR(fit_step({{0, 0}, {1, 0}, {2, 0}, {3, 6}, {4, 6}, {5, 6}, {6, 12}, {9, 18}}).step_deg,
              2, 1e-9);
  EXPECT_FALSE(fit_step({{0, 0}, {1, 4}, {2, 19}, {3, 27}, {4, 55}, {5, 58}}).is_even);
}

/// Ten stripes along a radius of the table. `height_m` takes the radius and the stripe's index.
std::vector<TurnStripe> radial_stripes(const std::function<double(double, int)>& height_m) {
  std::vector<TurnStripe> stripes(10);
  for (int i = 0; i < std::ssize(stripes); ++i) {
    for (int mm = 0; mm < 140; ++mm) {
      const Eigen::Vector3d point_m = true_axis.at_height(true_top_m + height_m(mm * 0.001, i)) -
                                      mm * 0.001 * true_axis.origin_m.normalized();
      stripes[i].points_m.emplace_back(point_m.cast<float>());
    }
  }
  return stripes;
}

MeasuredTurn turn_with_points(double height_m, double rise_m) {
  MeasuredTurn turn{true_axis};
  for (int i = 0; i < 10; ++i)
    turn.points.push_back({0.004 * i, true_top_m + height_m + rise_m * i, rise_m == 0});
  return turn;
}

TEST(TurntableTop, LiesUnderAThickBoardAndAboveTheFloor) {
  const auto stripes = radial_stripes([](double radius_m, int i) {
    return radius_m < 0.045 + 0.003 * i ? 0.004 : radius_m < 0.1 ? 0 : -0.01;
  });
  const MeasuredTurn flat = turn_with_points(0.004, 0);
  EXPECT_NEAR(measured_table_top(flat, stripes, {.board = turn_board}).value().height_m, true_top_m,
              1e-5);
  EXPECT_NEAR(measured_table_top(flat, {}, {turn_board, 0.004}).value().height_m, true_top_m, 1e-5);
  EXPECT_TRUE(
      mentions(measured_table_top(flat, {}, {turn_board}).value().assumption, {"thickness"}));
}

TEST(TurntableTop, IsNeverTheLidOfAPartAndIsNotGuessedTooHigh) {
  const MeasuredTurn can = turn_with_points(0.01, 0.003);
  const auto lid_and_table =
      radial_stripes([](double radius_m, int) { return radius_m < 0.04 ? 0.04 : 0; });
  EXPECT_NEAR(measured_table_top(can, lid_and_table, {}).value().height_m, true_top_m, 1e-5);
  const auto only_lid =
      radial_stripes([](double radius_m, int) { return std::min(0.04, 0.08 - radius_m); });
  EXPECT_FALSE(measured_table_top(can, only_lid, {}));
  const TableTop guessed = assumed_table_top(can, {});
  EXPECT_FALSE(guessed.is_measured);
  EXPECT_LT(guessed.height_m, true_top_m);
}

}  // namespace
}  // namespace rangeline::calib
