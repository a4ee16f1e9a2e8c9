// These views are computed and not rendered, so that a test can spoil one thing at a time.
#include <random>

#include "calib/fit/hand_eye.hpp"
#include "calib/guide/guide.hpp"
#include "calib/methods/hand_eye_calibration.hpp"
#include "core/base/angles.hpp"
#include "core/gauge/floor.hpp"
#include "core/sim/scenes.hpp"
#include "tests/calib/calib_support.hpp"
#include "tests/support/program.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector3d;

/// An arm with a camera, which looks at a board from about 30 cm.
class ArmCell {
 public:
  /// The view from a pose in which the camera sees the board's middle at `camera_from_board`. The
  /// marks are numbered from a random corner, along the rows or the columns.
  ArmView view_of(const Isometry3d& camera_from_board, Grid part) {
    const bool is_transposed = random_() % 2 == 0;
    const Eigen::Array2d sign(random_() % 2 == 0 ? 1 : -1, random_() % 2 == 0 ? 1 : -1);
    const Eigen::Array2d part_m = board.position_m(part.columns - 1, part.rows - 1);
    const Eigen::Vector2d middle_m =
        board.position_m(board.grid.columns - 1, board.grid.rows - 1) / 2;
    BoardView picture{"view " + std::to_string(count_++),
                      rig.image_size.value(),
                      {is_transposed ? Grid{part.rows, part.columns} : part}};
    for (int i = 0; i < part.count(); ++i) {
      const Eigen::Vector2d at = board.position_m(i % part.columns, i / part.columns);
      const Eigen::Vector2d numbered = part_m / 2 + sign * (at.array() - part_m / 2);
      const Vector3d point(at.x() - middle_m.x(), at.y() - middle_m.y(), 0);
      picture.board.marks.push_back(
          {is_transposed ? numbered.reverse() : numbered,
           project(rig.lens.value(), camera_from_board * (print_scale * point)) +
               noise(0.1).head<2>()});
    }
    const Isometry3d flange = base_from_board * (camera * camera_from_board).inverse();
    const Vector3d turn = noise(arm_error_m);  // As for an arm of 1 m.
    return {picture, flange * Pose{turn, noise(arm_error_m)}.transform()};
  }

  /// The board's pose at the arm's stop `i`. The tilts scale with `tilt`.
  static Isometry3d stop(int i, double tilt = 1) {
    return Eigen::Translation3d(0.07 * std::cos(1.9 * i), 0.03 * std::sin(2.7 * i),
                                0.3 + 0.05 * std::sin(1.1 * i)) *
           Eigen::AngleAxisd(0.45 * tilt * std::sin(2.3 * i), Vector3d::UnitX()) *
           Eigen::AngleAxisd(0.45 * tilt * std::cos(1.3 * i), Vector3d::UnitY()) *
           Eigen::AngleAxisd(1.7 * std::sin(0.9 * i), Vector3d::UnitZ());
  }

  std::vector<ArmView> views(int count = 10, double tilt = 1) {
    std::vector<ArmView> all;
    all.reserve(count);
    for (int i = 0; i < count; ++i) all.push_back(view_of(stop(i, tilt), board.grid));
    return all;
  }

  [[nodiscard]] Report calibrate(const std::vector<ArmView>& all) const {
    return calibrate_hand_eye(all, board, {rig});
  }

  /// Calibrates with `change` applied to each of the arm's poses.
  Report calibrate_with(const std::function<Isometry3d(const Isometry3d&)>& change) {
    std::vector<ArmView> all = views();
    for (ArmView& view : all) view.base_from_flange = change(view.base_from_flange.value());
    return calibrate(all);
  }

  /// How far the fitted mounting moves the lens, or a point 30 cm ahead if that is farther.
  [[nodiscard]] double error_m(const Report& report) const {
    if (!report.rig) ADD_FAILURE() << details_text(report) << report.verdict;
    const Isometry3d gap = camera.inverse() * posed_from_optical(report.rig.value());
    return std::max(gap.translation().norm(), 0.3 * Eigen::AngleAxisd(gap.linear()).angle());
  }

  Rig rig = sim::demo_rig();
  Board board{.grid = {6, 4}, .square_m = 0.02};
  double print_scale = 1;
  double arm_error_m = 0.0001;
  Isometry3d camera = robot_from_optical({0.05, -0.02, -0.08, 25, 90, -140});
  Isometry3d base_from_board = Pose{{3, 0.4, 0}, {0.6, 0.1, 0.05}}.transform();

 private:
  Vector3d noise(double sigma) {
    std::normal_distribution<double> normal(0, sigma);
    return Vector3d(std::array{normal(random_), normal(random_), normal(random_)}.data());
  }

  int count_ = 0;
  std::mt19937 random_{static_cast<unsigned>(count_)};
};

Isometry3d with_positions_times(double factor, Isometry3d pose) {
  pose.translation() *= factor;
  return pose;
}

TEST(HandEye, FindsTheMountingHoweverTheCornersAreNumberedAndKeepsTheRest) {
  for (const Grid grid : {Grid{6, 4}, Grid{5, 5}}) {
    ArmCell cell;
    cell.board.grid = grid;
    const Report report = cell.calibrate(cell.views());
    EXPECT_LT(cell.error_m(report), 0.0004);
    EXPECT_EQ(report.grade, Grade::good);
    EXPECT_TRUE(std::ranges::all_of(report.views, [](auto& view) { return !!view.held_out_m; }));
    cell.rig.mounting = report.rig.value().mounting;
    EXPECT_EQ(report.rig, cell.rig);
  }
}

TEST(HandEye, FitsTheLensIfThereIsNone) {
  ArmCell cell;
  const Report report = calibrate_hand_eye(cell.views(12), cell.board, {});
  EXPECT_LT(cell.error_m(report), 0.001);
  EXPECT_NEAR(report.rig.value().lens.value().fx_px, cell.rig.lens.value().fx_px, 2);
  EXPECT_EQ(report.rig.value().image_size, cell.rig.image_size);
}

TEST(HandEye, DoesNotReplaceTheLensOfCalibratedLasers) {
  const CalibrationOptions options{sim::demo_rig(), CameraFile{"other.yaml", {800, 800, 640, 360}}};
  EXPECT_TRUE(mentions(error_of([&] { calibrate_hand_eye({}, {}, options); }), {"another lens"}));
}

TEST(HandEye, GradesAnInexactArmByItsHeldOutErrors) {
  ArmCell cell;
  cell.arm_error_m = 0.002;
  const Report report = cell.calibrate(cell.views(14));
  EXPECT_EQ(report.grade, Grade::rough);
  EXPECT_LT(cell.error_m(report), 0.005);
  EXPECT_EQ(std::ranges::count(report.views, false, &ViewReport::used), 0);
  for (const ViewReport& view : report.views) EXPECT_GT(view.held_out_m, view.residual_m);
  cell.arm_error_m = 0.01;
  EXPECT_FALSE(cell.calibrate(cell.views()).rig);
}

TEST(HandEye, AnyOrientationSurvivesTheRigFile) {
  const testing::TempFolder folder;
  for (const double pitch_deg : {0.0, 90.0, -90.0, 89.99999, -89.999, 135.0}) {
    const Isometry3d camera = robot_from_optical({0.1, -0.2, -0.3, 170, pitch_deg, -65});
    save_rig({.mounting = mounting_at(camera)}, folder / "rig.yaml");
    EXPECT_TRUE(posed_from_optical(load_rig(folder / "rig.yaml")).isApprox(camera, 1e-5))
        << pitch_deg;
  }
}

TEST(HandEye, NamesWrongPosesAndUsesPartsOfTheBoard) {
  ArmCell cell;
  std::vector<ArmView> views = cell.views(14);
  views[1].picture.board = {.why_not = "no board"};
  views[2].base_from_flange.reset();
  views[3].base_from_flange.value().rotate(Eigen::AngleAxisd(0.5, Vector3d::UnitX()));
  views[4].base_from_flange.value().translation().x() += 0.004;
  views[5] = cell.view_of(ArmCell::stop(5), {3, 4});
  views[6] = cell.view_of(ArmCell::stop(6), {5, 3});
  views.push_back(views[0]);
  const Report report = cell.calibrate(views);
  EXPECT_LT(cell.error_m(report), 0.0004);
  EXPECT_EQ(std::ranges::count(report.views, true, &ViewReport::used), 10);
  EXPECT_TRUE(mentions(details_text(report), {"no board", "no pose", "wrong pose: view 3, view 4.",
                                              "a part of the board", "the same pose as view 0"}));
}

TEST(HandEye, RefusesPosesThatLeaveTheMountingOpen) {
  ArmCell cell;
  std::vector<ArmView> views = cell.views(8, 0);
  EXPECT_TRUE(is_refused(cell.calibrate(views), "the poses turn about one axis only"));
  views[3].base_from_flange.value().rotate(Eigen::AngleAxisd(1, Vector3d::UnitX()));
  EXPECT_TRUE(is_refused(cell.calibrate(views), "all poses but one turn about one axis"));
  for (int i = 0; i < 8; ++i)
    views[i] = cell.view_of(Isometry3d(Eigen::Translation3d(0.01 * i, 0, 0.3)), cell.board.grid);
  EXPECT_TRUE(is_refused(cell.calibrate(views), "hardly turns"));
  EXPECT_TRUE(is_refused(cell.calibrate(cell.views(4)), "too few views"));
}

TEST(HandEye, NamesAFaultOfTheWholeListAndRefusesIt) {
  ArmCell cell;
  const auto in_mm = [](const Isometry3d& pose) { return with_positions_times(1000, pose); };
  const auto scalar_first = [](const Isometry3d& pose) -> Isometry3d {
    const Eigen::Quaterniond q(pose.linear());
    return to_isometry({to_pose(pose).position_m, {q.w(), q.x(), q.y(), q.z()}});
  };
  EXPECT_TRUE(is_refused(cell.calibrate_with([](auto& pose) { return pose.inverse(); }),
                         "the poses are inverted: "));
  EXPECT_TRUE(is_refused(cell.calibrate_with(in_mm), "are in millimetres"));
  EXPECT_TRUE(is_refused(
      cell.calibrate_with([](auto& pose) { return with_positions_times(39.37, pose); }), "inches"));
  EXPECT_TRUE(is_refused(cell.calibrate_with(scalar_first), "order w,x,y,z"));
  EXPECT_TRUE(
      mentions(cell.calibrate_with([&](auto& pose) { return in_mm(pose.inverse()); }).verdict,
               {"are inverted", "are in millimetres"}));
}

TEST(HandEye, RecognisesAStillCameraAndFitsItWithInvertedPoses) {
  // The roles change: the camera is fixed in the base, and the board on the flange.
  ArmCell cell;
  cell.camera.translation() << 0.7, 0.2, 0.6;
  cell.base_from_board.translation() << 0, 0.02, 0.1;
  EXPECT_TRUE(is_refused(cell.calibrate_with([](auto& pose) { return pose.inverse(); }),
                         "the camera seems to stand still"));
  EXPECT_LT(cell.error_m(cell.calibrate(cell.views())), 0.001);
}

TEST(HandEye, NamesWhereTheListIsShiftedByOne) {
  ArmCell cell;
  for (const std::size_t first : {1, 6, 9}) {
    std::vector<ArmView> views = cell.views(12);
    for (std::size_t i = views.size() - 1; i >= first; --i)
      views[i].base_from_flange = views[i - 1].base_from_flange;
    EXPECT_TRUE(is_refused(cell.calibrate(views),
                           "shifted by one: from " + views[first].picture.name + " to"));
  }
  std::vector<ArmView> views = cell.views();
  for (std::size_t i = 0; i < 5; ++i)
    std::swap(views[i].base_from_flange, views[9 - i / 2].base_from_flange);
  EXPECT_TRUE(is_refused(cell.calibrate(views), "do not fit"));
}

TEST(HandEye, TheArmMeasuresTheSquares) {
  ArmCell cell;
  cell.print_scale = 1.25;
  EXPECT_TRUE(is_refused(cell.calibrate(cell.views()), "--square 25mm"));
  cell.print_scale = 0.99;
  const Report report = cell.calibrate(cell.views());
  EXPECT_LT(cell.error_m(report), 0.0005);
  EXPECT_TRUE(mentions(details_text(report), {"The squares are taken to measure 19."}));
}

TEST(HandEye, ACameraThatCirclesTheBoardCannotMeasureTheSquaresButStillFits) {
  ArmCell cell;
  std::vector<ArmView> views;
  for (int i = 0; i < 10; ++i) {
    Isometry3d pose = ArmCell::stop(i);
    pose.translation() << 0, 0, 0.3;
    views.push_back(cell.view_of(pose, cell.board.grid));
  }
  const Report report = cell.calibrate(views);
  EXPECT_LT(cell.error_m(report), 0.0005);
  EXPECT_TRUE(mentions(details_text(report), {"cannot check", "nearer to the board"}));
  for (ArmView& view : views)
    view.base_from_flange = with_positions_times(1000, view.base_from_flange.value());
  EXPECT_TRUE(is_refused(cell.calibrate(views), "are in millimetres"));
}

TEST(HandEye, AnArmsMountingIsNotTakenForARobotsAboveAFloor) {
  const sim::Scene scene = sim::make_scene("floor", small_size);
  const Scan seen = Ranger(scene.rig).measure(sim::Simulator(scene).render(0));
  const auto warns = [&](const Rig& rig, const std::optional<Isometry3d>& base) {
    Scan scan = seen;
    if (base) scan.stamp.pose = to_pose(*base);
    FloorWatch watch;
    for (int i = 0; i < 20; ++i, scan.stamp.time += std::chrono::milliseconds(100))
      watch.see(scan, rig, small_size);
    return watch.warning().has_value();
  };
  const auto tilted = [](double angle_deg) {
    return Isometry3d(Eigen::AngleAxisd(angle_deg * rad_per_deg, Vector3d::UnitY()));
  };
  Rig rig = scene.rig;
  rig.mounting.value().pitch_deg += 2;
  EXPECT_TRUE(warns(rig, std::nullopt));
  EXPECT_TRUE(warns(rig, tilted(10))) << "a robot on a ramp";
  EXPECT_FALSE(warns(rig, tilted(90)));
  EXPECT_FALSE(warns(rig, tilted(180)));
  rig.motion.turntable = Turntable{.axis = {0, -1, 0}};
  EXPECT_FALSE(warns(rig, std::nullopt));

  // These cameras look away from the flange, whose plane meets the laser's only behind them.
  rig = scene.rig;
  for (int pitch_deg = -90; pitch_deg <= -30; pitch_deg += 15) {
    rig.mounting = Mounting{.height_m = 0.2, .pitch_deg = static_cast<double>(pitch_deg)};
    EXPECT_FALSE(warns(rig, std::nullopt)) << pitch_deg;
  }
}

}  // namespace
}  // namespace rangeline::calib
