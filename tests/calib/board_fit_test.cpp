// These views are computed and not rendered, so that a test can spoil one thing at a time.
#include <random>

#include "calib/methods/methods.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

const Board fit_board{.square_m = 0.03};

/// Projects a board and its stripe through the rig `truth`, and adds 0.1 px of noise.
class ViewGenerator {
 public:
  explicit ViewGenerator(unsigned seed = 1) : random_(seed) {}

  /// A view of the board in this pose. The stripe lies on the board's paper, and beyond the paper
  /// on a wall 2 m away.
  BoardView view(const Eigen::Isometry3d& pose) {
    BoardView seen{"view " + std::to_string(++count_), truth.image_size.value(), {fit_board.grid}};
    for (int i = 0; i < fit_board.grid.count(); ++i) {
      const Eigen::Vector2d at = fit_board.position_m(i % 9, i / 9);
      seen.board.marks.push_back({at, noisy_pixel(pose * Vector3d(at.x(), at.y(), 0))});
    }
    const Vector3d normal = pose.linear().col(2);
    const Vector3d sheet = normal / normal.dot(pose.translation());
    const Eigen::AlignedBox2d paper(Eigen::Vector2d(-0.05, -0.05), Eigen::Vector2d(0.29, 0.2));
    for (int step = -450; step <= 450; ++step) {
      const double x = step / 800.0;
      const Vector3d line = laser_of(truth) - sheet;
      Vector3d point(x, -(line.x() * x + line.z() + bow_per_m_of(truth) * x * x) / line.y(), 1);
      point /= sheet.dot(point);
      if (!paper.contains((pose.inverse() * point).head<2>())) point = on_laser(truth, 2 * x, 2);
      seen.laser.points.push_back(noisy_pixel(point));
    }
    seen.laser.strength = 400;
    seen.laser.hue_deg = 0;
    return seen;
  }

  std::vector<BoardView> good_views() {
    std::vector<BoardView> views;
    for (const auto& pose : sim::good_board_poses({}, sim::demo_rig())) views.push_back(view(pose));
    return views;
  }

  Rig truth = sim::demo_rig();

 private:
  Pixel noisy_pixel(const Vector3d& point) {
    std::normal_distribution<double> noise(0, 0.1);
    const double across = noise(random_);
    return project(truth.lens.value(), point) + Pixel(across, noise(random_));
  }

  std::mt19937 random_;
  int count_ = 0;
};

Eigen::Isometry3d pose_at(const Vector3d& origin_m, double pitch_rad = 0, double yaw_rad = 0) {
  return Eigen::Translation3d(origin_m) * Eigen::AngleAxisd(pitch_rad, Vector3d::UnitX()) *
         Eigen::AngleAxisd(yaw_rad, Vector3d::UnitY());
}

CalibrationOptions job_with_true_lens(const Rig& truth) {
  return {.camera = CameraFile{"camera.yaml", truth.lens.value(), truth.image_size}};
}

TEST(BoardFit, RecoversTheRigAndIgnoresTheStripeOnTheBackground) {
  ViewGenerator generator;
  CalibrationOptions options;
  options.rig.settings.sensitivity = 2;
  options.rig.mounting = Mounting{.height_m = 0.3};
  options.rig.angular = AngularModel{};
  const Report report = calibrate_board(generator.good_views(), fit_board, options);
  EXPECT_LT(worst_range_error(report, generator.truth, 2), 0.003);
  EXPECT_EQ(report.grade, Grade::good);
  EXPECT_EQ(report.rig->settings, options.rig.settings);
  EXPECT_EQ(report.rig->mounting, options.rig.mounting);
  EXPECT_FALSE(report.rig->angular);
  EXPECT_TRUE(mentions(details_text(report), {"Held out", "Expected error", "above the lens"}));
}

TEST(BoardFit, FitsABowOnlyIfTheLineIsAnArc) {
  for (const double bow : {0.0, 0.006, -0.012}) {
    SCOPED_TRACE(bow);
    ViewGenerator generator;
    generator.truth.laser_plane->bow = bow;
    const Report report = calibrate_board(generator.good_views(), fit_board, {});
    EXPECT_LT(worst_range_error(report, generator.truth, 2), 0.004);
    EXPECT_NEAR(bow_per_m_of(report.rig.value()), bow_per_m_of(generator.truth),
                0.1 * std::abs(bow_per_m_of(generator.truth)));
    EXPECT_EQ(static_cast<bool>(mentions(details_text(report), {"the line is an arc"})), bow != 0);
  }
}

TEST(BoardFit, TheStoredUncertaintyMatchesTheTrueErrors) {
  double sum_of_squares = 0;
  constexpr int runs = 8;
  for (unsigned seed = 1; seed <= runs; ++seed) {
    ViewGenerator generator(seed);
    const Rig rig = calibrate_board(generator.good_views(), fit_board, {}).rig.value();
    for (const Vector3d& point :
         {on_laser(generator.truth, 0.1, 0.5), on_laser(generator.truth, -0.8, 3)}) {
      const Eigen::Matrix3d covariance(rig.laser_plane->covariance.data());
      const double sigma_m = point.norm() * std::sqrt(point.dot(covariance * point));
      sum_of_squares += std::pow(range_error_m(rig, generator.truth, point) / sigma_m, 2);
    }
  }
  const double error_in_sigmas = std::sqrt(sum_of_squares / (2 * runs));
  EXPECT_GT(error_in_sigmas, 0.35);
  EXPECT_LT(error_in_sigmas, 1.6);
}

TEST(BoardFit, FollowsStrongDistortion) {
  for (const Lens& lens :
       {Lens{800, 800, 650, 350, DistortionModel::plumb_bob, {-0.42, 0.24, 0.001, 0, -0.07}},
        Lens{430, 430, 630, 365, DistortionModel::equidistant, {-0.04, 0.01}},
        Lens{1100, 1100, 640, 360, DistortionModel::plumb_bob, {0.2, -0.3}}}) {
    ViewGenerator generator;
    generator.truth.lens = lens;
    EXPECT_LT(
        worst_range_error(calibrate_board(generator.good_views(), fit_board, {}), generator.truth),
        0.004)
        << lens.fx_px;
  }
}

TEST(BoardFit, FindsALongFocalLengthFromAWideGuess) {
  ViewGenerator generator;
  generator.truth.lens = Lens{3500, 3500, 640, 360};
  std::vector<BoardView> views;
  for (int i = 0; i < 8; ++i) {
    const Vector3d origin_m(-0.12 + 0.15 * std::cos(2.0 * i), -0.13, 1.6 + 0.1 * i);
    views.push_back(
        generator.view(pose_at(origin_m, 0.4 * std::sin(0.8 * i), 0.4 * std::cos(0.8 * i))));
  }
  const Report report = calibrate_board(views, fit_board, {});
  EXPECT_NEAR(report.rig.value().lens.value().fx_px, 3500, 50);
  EXPECT_EQ(std::ranges::count(report.views, true, &ViewReport::used), 8);
}

TEST(BoardFit, NamesABentBoardAndAWrongStripeAndFitsWithoutThem) {
  ViewGenerator generator;
  std::vector<BoardView> views = generator.good_views();
  for (Mark& mark : views[1].board.marks) mark.pixel.y() += 3 * std::sin(30 * mark.on_board_m.x());
  views[2].board.marks[7].pixel.x() += 200;
  for (Pixel& pixel : views[0].laser.points) pixel.y() += 2.5;
  const Report report = calibrate_board(views, fit_board, {});
  EXPECT_LT(worst_range_error(report, generator.truth), 0.002);
  EXPECT_FALSE(report.views[1].used);
  EXPECT_LT(report.views[2].marks_px.value(), 0.2);
  EXPECT_TRUE(mentions(report.views[1].note, {"bent"}));
  EXPECT_TRUE(mentions(report.views[0].note, {"lens only"}));
}

TEST(BoardFit, JoinsLaserOffAndLaserOnPicturesInAnyOrder) {
  for (const bool on_shows_board : {true, false}) {
    for (const int order : {0, 1, 2}) {
      ViewGenerator generator;
      std::vector<BoardView> views;
      for (BoardView on : generator.good_views()) {
        BoardView off = on;
        off.laser = {};
        if (!on_shows_board) on.board = {};
        if (order == 0) views.insert(views.end(), {off, on});
        if (order == 1) views.insert(views.end(), {on, off});
        if (order == 2) views.insert(views.begin() + std::ssize(views) / 2, off);
        if (order == 2) views.push_back(on);
      }
      const Report report = calibrate_board(views, fit_board, {});
      EXPECT_LT(worst_range_error(report, generator.truth), 0.002);
      EXPECT_EQ(std::ranges::count(report.views, false, &ViewReport::used), 0);
    }
  }
}

TEST(BoardFit, AStrayPictureDoesNotShiftThePairsOfDarkPictures) {
  ViewGenerator generator;
  std::vector<BoardView> pairs;
  for (const BoardView& view : generator.good_views()) {
    pairs.emplace_back(view).laser = {};
    pairs.emplace_back(view).board = {};
  }
  const CalibrationOptions options = job_with_true_lens(generator.truth);
  // One pose lacks its laser-on picture, and a stray one follows later, so the counts are equal.
  std::vector<BoardView> views = pairs;
  views.erase(views.begin() + 1);
  views.push_back(pairs[5]);
  views.back().name = "stray";
  const Report report = calibrate_board(views, fit_board, options);
  EXPECT_LT(worst_range_error(report, generator.truth), 0.002);
  for (std::size_t on = 2; on + 1 < views.size(); on += 2)
    EXPECT_EQ(report.views[on].note, "laser on: the stripe for " + views[on].name);
  EXPECT_FALSE(report.views.back().used);

  // With a stray picture first, each stripe could belong to the board before it or after it.
  pairs.insert(pairs.begin(), views.back());
  EXPECT_TRUE(is_refused(calibrate_board(pairs, fit_board, options), "Leave out stray pictures"));
}

TEST(BoardFit, CorrectsAWrongCornerCountAndAWrongLaserColour) {
  ViewGenerator generator;
  std::vector<BoardView> views = generator.good_views();
  for (BoardView& view : views) view.laser.hue_deg = 120;
  const Report report = calibrate_board(views, {Pattern::chessboard, {10, 7}, 0.03}, {});
  EXPECT_LT(worst_range_error(report, generator.truth), 0.002);
  EXPECT_TRUE(mentions(details_text(report), {"9x6 inner corners, not 10x7", "squares", "green"}));
  EXPECT_EQ(report.rig->settings.laser_hue_deg, 120);
}

TEST(BoardFit, RefusesBadViewsAndSaysWhy) {
  ViewGenerator generator;
  const std::vector<BoardView> good = generator.good_views();
  const auto fit = [](const std::vector<BoardView>& views, const CalibrationOptions& options = {}) {
    return calibrate_board(views, fit_board, options);
  };
  EXPECT_TRUE(is_refused(fit({}), "no picture shows a chessboard"));
  EXPECT_TRUE(is_refused(fit({good[0], good[1]}), "too few views"));
  EXPECT_TRUE(is_refused(fit(std::vector(8, good[0])), "too few views"));

  std::vector<BoardView> parallel;
  std::vector<BoardView> one_distance;
  std::vector<BoardView> beneath_the_laser;
  std::vector<BoardView> dark = good;
  for (int i = 0; i < 6; ++i) {
    parallel.push_back(generator.view(pose_at({-0.2 + 0.03 * i, -0.15, 0.5 + 0.08 * i})));
    one_distance.push_back(generator.view(pose_at({-0.25 + 0.05 * i, -0.1, 0.6}, 0.15 * i - 0.4)));
    beneath_the_laser.push_back(
        generator.view(pose_at({-0.1, 0.01, 0.6 + 0.06 * i}, 0.15 * i - 0.4, 0.3 - 0.1 * i)));
  }
  for (BoardView& view : dark) view.laser = {};
  EXPECT_TRUE(is_refused(fit(parallel), "all alike"));
  EXPECT_TRUE(is_refused(fit(one_distance), "single distance"));
  EXPECT_TRUE(is_refused(fit(beneath_the_laser), "only on the background"));
  EXPECT_TRUE(is_refused(fit(dark), "too few views with a stripe"));

  // A known lens needs no tilts, but must be for these pictures.
  CalibrationOptions options = job_with_true_lens(generator.truth);
  EXPECT_LT(worst_range_error(fit(parallel, options), generator.truth), 0.002);
  options.camera->size = Size{640, 480};
  EXPECT_TRUE(is_refused(fit(good, options), "640x480"));
}

TEST(BoardFit, TakesOneViewOfEachPoseFromAVideo) {
  ViewGenerator generator;
  std::vector<BoardView> frames;
  const auto poses = sim::good_board_poses({}, generator.truth);
  for (const auto& pose : poses) {
    for (int i = 0; i < 5; ++i) frames.push_back(generator.view(pose));
    frames.push_back(generator.view(Eigen::Translation3d(0.05, 0, 0) * pose));
  }
  EXPECT_EQ(select_distinct_views(frames).size(), poses.size());
}

TEST(BoardFit, ALineThatKeepsItsPlaceOnTheBoardIsNoLaser) {
  ViewGenerator generator;
  std::vector<BoardView> views;
  for (const auto& pose : sim::good_board_poses({}, generator.truth)) {
    Pixels& points = views.emplace_back(generator.view(pose)).laser.points;
    points.clear();
    for (int mm = 0; mm < 240; ++mm)
      points.push_back(project(*generator.truth.lens, pose * Vector3d(mm / 1000.0, -0.04, 0)));
  }
  EXPECT_TRUE(is_refused(calibrate_board(views, fit_board, {}), "keeps its place on the board"));
}

}  // namespace
}  // namespace rangeline::calib
