#include <gtest/gtest.h>

#include <cmath>

#include "core/rig/geometry.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/measure.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

/// A laser 0.1 m above a pinhole camera, and parallel to its axis. A stripe on row v is at z = 20 /
/// (120 − v) metres.
Rig pinhole_rig() {
  return {.image_size = Size{321, 240},
          .lens = Lens{200, 200, 160, 120},
          .laser_plane = LaserPlane{{0, -1, 0}, 0.1}};
}

Frame stripe_on_row(double row) { return Canvas({321, 240}).stripe(row).frame(); }

TEST(Triangulation, MeetsThePlane) {
  const Scan scan = measure(stripe_on_row(100), {}, pinhole_rig());
  const Point& point = scan.points[60];
  EXPECT_NEAR(point.x_m, -0.5, 1e-4);
  EXPECT_NEAR(point.y_m, -0.1, 1e-4);
  EXPECT_NEAR(point.z_m, 1, 1e-4);
  EXPECT_NEAR(point.range_m, std::sqrt(1.26), 1e-4);
  EXPECT_NEAR(point.bearing_rad, std::atan2(0.5, 1), 1e-5);
  // A pixel moves z by z² / (focal · baseline) = 0.05 m, and x with it.
  EXPECT_NEAR(point.sigma_m / point.sigma_px, 0.05 * 1.25 / std::sqrt(1.26), 1e-4);
  EXPECT_EQ(scan.nearest()->u_px, 160);
  EXPECT_EQ(scan.centre()->u_px, 160);
}

TEST(Triangulation, FollowsABowedSheet) {
  // On a wall at 1 m the sheet lies 0.1 + 0.02 x² m above the axis, which is 200 px a metre.
  Rig rig = pinhole_rig();
  rig.laser_plane->bow = 0.02;
  const auto row = [](int column) { return 100 - 4 * std::pow((column - 160) / 200.0, 2); };
  for (const Point& point : measure(Canvas({321, 240}).stripe(row, 4).frame(), {}, rig).points)
    ASSERT_NEAR(point.z_m, 1, 0.002) << "column " << point.u_px;
}

TEST(Triangulation, AddsTheCalibrationsUncertainty) {
  Rig rig = pinhole_rig();
  rig.laser_plane->covariance[8] = 0.02 * 0.02;
  const Point point = measure(stripe_on_row(110), {}, rig).points[160];
  EXPECT_NEAR(point.sigma_m, std::hypot(2 * 2 * 0.02, 0.2 * point.sigma_px), 5e-4);
}

TEST(Triangulation, UndoesEachDistortionModel) {
  for (const auto& [model, k] :
       {std::pair(DistortionModel::plumb_bob,
                  std::array<double, 8>{-0.3, 0.1, 0.002, -0.003, -0.01}),
        {DistortionModel::rational_polynomial, {0.4, -0.1, 0.001, 0.002, 0.02, 0.7, -0.05, 0.03}},
        {DistortionModel::equidistant, {-0.03, 0.02, -0.01, 0.002}}}) {
    Rig rig = pinhole_rig();
    rig.lens = Lens{200, 205, 158, 121, model, k};
    const Scan scan = measure(stripe_on_row(30.4), {}, rig);

    for (const Point& point : std::span(scan.points).subspan(10, 301)) {
      EXPECT_NEAR(point.y_m, -0.1, 1e-6);
      EXPECT_NEAR(point.bearing_rad, std::atan2(-point.x_m, point.z_m), 1e-6);
      EXPECT_LT((project(*rig.lens, {point.x_m, point.y_m, point.z_m}) -
                 Eigen::Vector2d(point.u_px, point.v_px))
                    .norm(),
                2e-3);
    }
  }
}

TEST(Triangulation, ProjectsAsOpenCvDefinesIt) {
  // r² = 0.3125, so the radial factor is 1 − 0.0625 + 0.009765625.
  const Eigen::Vector2d pixel =
      project({100, 100, 0, 0, DistortionModel::plumb_bob, {-0.2, 0.1, 0.01, 0.02}}, {1, 0.5, 2});
  EXPECT_NEAR(pixel.x(), 47.36328125 + 0.25 + 1.625, 1e-9);
  EXPECT_NEAR(pixel.y(), 23.681640625 + 0.4375 + 0.5, 1e-9);
  EXPECT_NEAR(project({100, 100, 0, 0, DistortionModel::equidistant}, {1, 0, 1}).x(), 25 * M_PI,
              1e-9);
}

TEST(Triangulation, GivesNoRangeWhereTheLensModelFoldsBack) {
  Rig rig = pinhole_rig();
  rig.lens->distortion = {-0.5};
  const Scan scan = measure(stripe_on_row(100), {}, rig);
  EXPECT_EQ(scan.points[160].status, Status::ok);
  EXPECT_EQ(scan.points[5].status, Status::no_laser);
}

TEST(Triangulation, SaysTooNearWithMetresAndTooFarWithout) {
  const auto middle = [](double row, Options options) {
    return measure(stripe_on_row(row), options, pinhole_rig()).points[160];
  };
  const Point near = middle(100, {{"range", "1.5:3"}});
  EXPECT_EQ(near.status, Status::too_near);
  EXPECT_NEAR(near.v_px, 100, 0.01);
  EXPECT_NEAR(near.z_m, 1, 1e-3);
  EXPECT_GT(near.sigma_m, 0);
  EXPECT_NEAR(
      measure(stripe_on_row(100), {{"range", "1.5:3"}}, pinhole_rig()).nearest().value().z_m, 1,
      1e-3);
  EXPECT_TRUE(std::isnan(middle(100, {{"range", "0:50cm"}}).range_m));
  EXPECT_EQ(middle(100, {{"range", "0:50cm"}}).status, Status::too_far);
  EXPECT_EQ(middle(117.5, {}).status, Status::ok);
  EXPECT_EQ(middle(118.5, {}).status, Status::too_far);
  EXPECT_EQ(middle(180, {}).status, Status::no_laser);
}

TEST(Triangulation, PrefersAStripeWithinTheRange) {
  const Frame frame = Canvas({321, 240}).stripe(20).stripe(100, 4, 0.5 * Canvas::red_light).frame();
  EXPECT_NEAR(measure(frame, {}, pinhole_rig()).points[160].z_m, 0.2, 1e-3);
  EXPECT_NEAR(measure(frame, {{"range", "0.5:2"}}, pinhole_rig()).points[160].z_m, 1, 1e-3);
  EXPECT_NEAR(measure(frame, {{"peak", "farthest"}}, pinhole_rig()).points[160].z_m, 1, 1e-3);
}

TEST(Triangulation, DoesNotLetAFaintReflectionHideAnObstacleThatIsTooNear) {
  const Frame frame =
      Canvas({321, 240}).stripe(20).stripe(100, 4, 0.15 * Canvas::red_light).frame();
  EXPECT_EQ(measure(frame, {{"range", "0.5:2"}}, pinhole_rig()).points[160].status,
            Status::too_near);
}

TEST(Triangulation, KeepsTheFloorOutOfTheObstacles) {
  Rig rig = pinhole_rig();
  rig.mounting = Mounting{.height_m = 0.4, .pitch_deg = 30};
  // At z = 1 m the sheet is 0.4 − sin 30° + 0.1 cos 30° = −0.013 m above the ground; at 0.5 m,
  // 0.237 m.
  const Scan floor = measure(stripe_on_row(100), {{"height", "5cm:1m"}}, rig);
  EXPECT_EQ(count_status(floor, Status::out_of_height), 321);
  EXPECT_NEAR(floor.points[160].z_m, 1, 1e-3);
  EXPECT_FALSE(floor.nearest());
  EXPECT_EQ(count_status(measure(stripe_on_row(80), {{"height", "0.23:0.24"}}, rig), Status::ok),
            321);
}

TEST(Triangulation, FollowsTheAngularModelInEveryDirection) {
  const auto z_m = [](Direction nearer, double zero_px, double at_px) {
    const Rig rig{
        .angular = AngularModel{
            0.03, -0.019, zero_px, nearer, {{0.00132331, -0.03630043}, {0.00089212, -0.01771631}}}};
    const Canvas canvas = Canvas({40, 480}).stripe(at_px);
    const bool sideways = nearer == Direction::left || nearer == Direction::right;
    const Point point =
        measure((sideways ? canvas.transposed() : canvas).frame(), {}, rig).points[20];
    return point.status == Status::too_far ? HUGE_VALF : point.z_m;
  };
  EXPECT_NEAR(z_m(Direction::up, 240, 140), 0.29244, 1e-5);
  EXPECT_NEAR(z_m(Direction::up, 240, 210), 3.2968, 1e-4);
  EXPECT_NEAR(z_m(Direction::down, 240, 340), 0.29244, 1e-5);
  EXPECT_NEAR(z_m(Direction::left, 200, 100), 0.29244, 1e-5);
  EXPECT_NEAR(z_m(Direction::right, 200, 230), 3.2968, 1e-4);
  EXPECT_EQ(z_m(Direction::up, 240, 230), HUGE_VALF);
}

TEST(Triangulation, GivesTheSamePointsWithARigAtAScaledSize) {
  const Rig angular{.image_size = Size{321, 240},
                    .angular = AngularModel{0.03, 0, 120, Direction::up, {{0.002, 0.01}}}};
  for (const Rig& rig : {pinhole_rig(), angular}) {
    const Point want = measure(stripe_on_row(100), {}, rig).points[60];
    const Frame tripled = Canvas({963, 720}).stripe(301).frame();
    const Point large = measure(tripled, {}, scaled_rig(rig, tripled.size())).points[181];
    EXPECT_NEAR(large.z_m, want.z_m, 1e-4);
    EXPECT_NEAR(large.range_m, want.range_m, 1e-4);
    EXPECT_TRUE(fails_with([&] { scaled_rig(rig, {642, 360}); }, {"cropped"}));
  }
}

}  // namespace
}  // namespace rangeline::testing
