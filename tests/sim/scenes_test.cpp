#include <gtest/gtest.h>

#include <algorithm>

#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::sim {
namespace {

TEST(Scenes, EachHasAValidRigAndAStripeOnItsPlane) {
  for (const auto& [name, summary] : scene_names()) {
    const Simulator simulator(make_scene(name, {640, 360}));
    EXPECT_NO_THROW(check_rig(simulator.rig())) << name;
    for (std::size_t laser = 0; laser < simulator.rig().laser_count(); ++laser) {
      const Truth truth = simulator.truth(0, laser);
      const auto graded = std::ranges::count(truth.points, true, &TruePoint::graded);
      if (name == "laser-off" || name.ends_with("-board") || name == "pointer") {
        EXPECT_EQ(graded, name == "pointer" ? 1 : 0);
      } else if (name == "glare") {
        EXPECT_LT(graded, 1000) << "the glare is meant to drown the stripe";
        EXPECT_GT(truth.points.size(), 2000U);
      } else {
        EXPECT_GT(graded, 700) << name;
      }
      const LaserPlane plane = *simulator.rig().of_laser(laser).laser_plane;
      const auto is_off_plane = [&](const TruePoint& point) {
        return std::abs(Eigen::Vector3d(plane.normal.data()).dot(point.position_m) -
                        plane.distance_m) > 1e-5;
      };
      EXPECT_TRUE(std::ranges::none_of(truth.points, is_off_plane)) << name;
    }
  }
}

TEST(Scenes, MotionRepeatsWithoutAJump) {
  for (const auto& [name, summary] : scene_names()) {
    const Scene scene = make_scene(name);
    for (const Body& body : scene.bodies) {
      EXPECT_TRUE(body.pose(0.3).isApprox(body.pose(0.3 + scene.duration_s), 1e-9)) << name;
    }
  }
}

TEST(Scenes, EveryPixelOfAFullFrameSceneHasARange) {
  for (const std::string_view name : {"full-frame", "full-frame-rows", "full-frame-clutter"}) {
    for (const Size size : {Size{640, 480}, Size{1920, 1080}}) {
      const Rig rig = make_scene(name, size).rig;
      for (const int x : {0, size.width - 1}) {
        for (const int y : {0, size.height - 1}) {
          const Eigen::Vector3d ray = unproject(*rig.lens, {x, y}).value();
          // A pixel has a range if it is on the right side of the plane's vanishing line.
          const double from_horizon_px =
              Eigen::Vector3d(rig.laser_plane->normal.data()).dot(ray) * rig.lens->fx_px;
          EXPECT_GT(from_horizon_px, 2) << name;
        }
      }
    }
  }
}

TEST(Scenes, PracticeWallStandsAtTheReportedDistance) {
  const Simulator simulator(make_scene("pointer", {320, 180}));
  for (const int frame : {0, 40, 70, 130, 190, 250}) {
    EXPECT_NEAR(simulator.truth(frame).points.at(0).position_m.z(),
                practice_distance_m(frame / 30.0).value(), 1e-5);
  }
  EXPECT_FALSE(practice_distance_m(1.8));
}

TEST(Scenes, GoodBoardPosesShowTheWholePattern) {
  const Board board;
  const Rig rig = demo_rig();
  const Eigen::AlignedBox2d picture(Eigen::Vector2d(0, 0), Eigen::Vector2d(1279, 719));
  for (const Eigen::Isometry3d& pose : good_board_poses(board, rig)) {
    for (const int x : {-1, board.columns}) {
      for (const int y : {-1, board.rows}) {
        const Eigen::Vector2d pixel =
            project(*rig.lens, pose * (board.square_m * Eigen::Vector3d(x, y, 0)));
        EXPECT_TRUE(picture.contains(pixel)) << pixel.transpose();
      }
    }
  }
}

TEST(Scenes, ChessboardBeginsAtItsFirstInnerCorner) {
  Rig rig = demo_rig({321, 241});
  rig.lens = Lens{.fx_px = 300, .fy_px = 300, .cx_px = 160, .cy_px = 120};
  Scene scene = board_scene({}, Eigen::Isometry3d(Eigen::Translation3d(0, 0, 0.9)), rig);
  scene.sensor.noise = 0;
  const Frame frame = Simulator(scene).render(0, PixelFormat::grey8);
  const auto grey = [&](int dx, int dy) { return frame.bytes()[(120 + dy) * 321 + 160 + dx]; };
  // The first inner corner is at the principal point, and a square is 10 px wide.
  EXPECT_LT(2 * grey(-5, -5), grey(5, -5));
  EXPECT_LT(2 * grey(5, 5), grey(-5, 5));
  EXPECT_NEAR(grey(-1, -1), grey(1, 1), 2);
  EXPECT_NEAR(grey(0, -5), grey(5, 0), 12);
}

TEST(Scenes, ABadNameOrDistanceGivesAHelpfulError) {
  const auto error_for = [](std::string_view name) {
    return testing::error_of([&] { make_scene(name); });
  };
  EXPECT_TRUE(testing::mentions(error_for("cluter"), {"Did you mean 'clutter'"}));
  EXPECT_TRUE(testing::mentions(error_for("room:2m"), {"takes no distance"}));
  EXPECT_TRUE(testing::mentions(error_for("wall:-1"), {"from 1 cm"}));
  EXPECT_TRUE(testing::mentions(error_for("wall:far"), {"not a length"}));
}

}  // namespace
}  // namespace rangeline::sim
