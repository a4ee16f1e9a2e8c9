#include <gtest/gtest.h>

#include <cmath>

#include "core/image/pixel_format.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::sim {
namespace {

using testing::error_of;
using testing::mentions;

constexpr Size small{160, 90};

std::vector<std::uint8_t> bytes_of(const Frame& frame) {
  return {frame.bytes().begin(), frame.bytes().end()};
}

/// One channel of one pixel of an RGB frame.
int value_at(const Frame& frame, int x, int y, int channel) {
  return frame.bytes()[y * frame.layout().planes[0].stride_bytes + 3 * x + channel];
}

/// Undoes the sRGB curve.
double linear(int value) {
  const double encoded = value / 255.0;
  return encoded < 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

/// A plain wall in the dark, with a laser that does not clip, and without noise or speckle.
Scene clean_wall(double distance_m, const Rig& rig) {
  Scene scene = wall_scene(distance_m, rig);
  scene.bodies[0].texture = [](float, float) { return Rgb::Constant(0.6F); };
  scene.lighting.level = 0;
  scene.sensor.noise = 0;
  scene.lasers[0] = {.power = 1.2, .speckle = 0};
  return scene;
}

/// The sum and the centroid of the linear red light in one column.
struct RedProfile {
  double light = 0;
  double centre_px = 0;
};

RedProfile red_profile(const Frame& frame, int column) {
  RedProfile profile;
  for (int y = 0; y < frame.size().height; ++y) {
    profile.light += linear(value_at(frame, column, y, 0));
    profile.centre_px += y * linear(value_at(frame, column, y, 0));
  }
  profile.centre_px /= profile.light;
  return profile;
}

TEST(Simulator, TruthIsWhereGeometryPutsIt) {
  Rig rig = demo_rig({641, 361});
  rig.lens = Lens{.fx_px = 500, .fy_px = 500, .cx_px = 320, .cy_px = 180};
  const Truth truth = Simulator(wall_scene(2, rig)).truth(0);
  // At 2 m, the laser's 10 cm above the axis are 25 px, and 100 px to the right are 40 cm.
  const TruePoint point = truth.crossing_of({420, 0, 420, 360}).value();
  EXPECT_NEAR(point.pixel.y(), 155, 1e-3);
  EXPECT_TRUE(point.position_m.isApprox(Eigen::Vector3d(0.4, -0.1, 2), 1e-5));
  EXPECT_TRUE(point.graded);
  EXPECT_FALSE(truth.crossing_of({420, 160, 420, 360}));
  EXPECT_TRUE(truth.closest_to({100.3, 150})->pixel.isApprox(Eigen::Vector2d(100.3, 155), 1e-5));
}

TEST(Simulator, RenderedStripeLiesOnTheTruthThroughEveryLens) {
  for (const auto model : {DistortionModel::plumb_bob, DistortionModel::equidistant}) {
    Rig rig = demo_rig({320, 180});
    rig.lens->model = model;
    rig.lens->distortion = {-0.2, 0.05, 0.001, -0.002};
    rig.laser_plane = LaserPlane{{0.06, -0.9982, 0}, 0.15};
    Simulator simulator(clean_wall(1, rig));
    const Frame frame = simulator.render(0, PixelFormat::rgb);
    const Truth truth = simulator.truth(0);
    for (int x = 5; x < 315; x += 7) {
      EXPECT_NEAR(red_profile(frame, x).centre_px, truth.crossing_of({x, 0, x, 179})->pixel.y(),
                  0.03)
          << x;
    }
  }
}

TEST(Simulator, LaserFallsOffWithTheSquareOfTheRange) {
  const auto light_at = [](double distance_m) {
    Simulator simulator(clean_wall(distance_m, demo_rig({320, 180})));
    return red_profile(simulator.render(0, PixelFormat::rgb), 160).light;
  };
  EXPECT_NEAR(light_at(1) / light_at(2), 4, 0.15);
}

TEST(Simulator, StrongCoreClipsToWhiteBetweenRedFlanks) {
  Scene scene = clean_wall(1, demo_rig({320, 180}));
  scene.lasers[0] = {.power = 60, .width_px = 6};
  Simulator simulator(scene);
  const Frame frame = simulator.render(0, PixelFormat::rgb);
  const int core =
      static_cast<int>(std::lround(simulator.truth(0).crossing_of({160, 0, 160, 179})->pixel.y()));
  EXPECT_EQ(value_at(frame, 160, core, 1), 255);
  EXPECT_GT(value_at(frame, 160, core + 7, 0), 2 * value_at(frame, 160, core + 7, 1));
}

TEST(Simulator, BodiesShadowTheLaserAndHideTheStripe) {
  Scene scene = clean_wall(1, demo_rig({320, 180}));
  // The first block is in the sheet of light, and casts a shadow on the wall. The second hides a
  // part of the wall's stripe from the lens.
  add_block(scene, {-0.1, -0.1, 0.3}, {0.05, 0.02, 0.01});
  add_block(scene, {0.15, -0.05, 0.5}, {0.05, 0.04, 0.01});
  Simulator simulator(scene);
  const Frame frame = simulator.render(0, PixelFormat::rgb);
  const Truth truth = simulator.truth(0);
  const int wall_row = 67;
  EXPECT_GT(value_at(frame, 160, wall_row, 0), 100);
  EXPECT_NEAR(truth.crossing_of({86, 0, 86, 179})->position_m.z(), 0.295, 1e-4);
  for (const int column : {86, 227}) {
    EXPECT_EQ(value_at(frame, column, wall_row, 0), 0);
    EXPECT_FALSE(truth.crossing_of({column, 50, column, 179}));
  }
}

TEST(Simulator, NoiseIsFreshInEveryFrameAndScalesWithItsSetting) {
  const auto deviation = [](double noise) {
    Scene scene = wall_scene(1, demo_rig(small));
    scene.sensor.noise = noise;
    Simulator simulator(scene);
    const auto first = bytes_of(simulator.render(0));
    const auto second = bytes_of(simulator.render(1));
    double sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i) sum += std::pow(first[i] - second[i], 2);
    return std::sqrt(sum / 2 / static_cast<double>(first.size()));
  };
  EXPECT_EQ(deviation(0), 0);
  EXPECT_NEAR(deviation(1), 1.5, 0.3);
  EXPECT_NEAR(deviation(3) / deviation(1), 3, 0.2);
}

TEST(Simulator, FrameDoesNotDependOnWhatWasRenderedBefore) {
  for (const auto& [name, summary] : scene_names()) {
    Simulator played(make_scene(name, {321, 181}));
    for (const int frame : {0, 1, 100, 49}) std::ignore = played.render(frame);
    const auto fresh = bytes_of(Simulator(make_scene(name, {321, 181})).render(50));
    EXPECT_TRUE(bytes_of(played.render(50)) == fresh) << name;
  }
}

TEST(Simulator, SeedChangesTheScene) {
  EXPECT_TRUE(bytes_of(Simulator(make_scene("poles", small, 1)).render(0)) !=
              bytes_of(Simulator(make_scene("poles", small, 2)).render(0)));
}

TEST(Simulator, EveryFormatHoldsTheSameColourAtAnOddPaddedSize) {
  constexpr Size odd{7, 5};
  Scene scene = clean_wall(1, demo_rig(odd));
  scene.lasers[0].power = 0;
  scene.bodies[0].texture = [](float, float) { return Rgb(1, 0, 0); };
  scene.bodies[0].emission = 1;
  Simulator simulator(scene);
  // Pure red in BT.601 is Y 81, U 90, V 240. Grey takes a third of the light: 156 after gamma.
  const std::vector<std::pair<PixelFormat, std::vector<std::vector<int>>>> patterns{
      {PixelFormat::bgr, {{0, 0, 255}}},
      {PixelFormat::rgb, {{255, 0, 0}}},
      {PixelFormat::grey8, {{156}}},
      {PixelFormat::uyvy, {{90, 81, 240, 81}}},
      {PixelFormat::yuyv, {{81, 90, 81, 240}}},
      {PixelFormat::nv12, {{81}, {90, 240}}},
      {PixelFormat::yuv420, {{81}, {90}, {240}}},
      {PixelFormat::yuv422, {{81}, {90}, {240}}},
      {PixelFormat::yuv444, {{81}, {90}, {240}}}};
  for (const auto& [format, planes] : patterns) {
    const Frame frame = simulator.render(0, FrameLayout::packed(format, odd, 32));
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
      const auto [offset, stride] = frame.layout().planes.at(plane);
      const auto [row_bytes, rows] = plane_extent(format, odd, plane);
      // The last pair of a packed row has only one pixel.
      const bool paired = format == PixelFormat::yuyv || format == PixelFormat::uyvy;
      for (std::size_t i = 0; i < row_bytes - (paired ? 2 : 0); ++i) {
        EXPECT_NEAR(frame.bytes()[offset + (rows - 1) * stride + i],
                    planes[plane][i % planes[plane].size()], 1)
            << name_of(format) << " plane " << plane << " byte " << i;
      }
    }
  }
  FrameLayout ten_bits = FrameLayout::packed(PixelFormat::grey16, odd);
  ten_bits.grey16_bits = 10;
  const Frame deep = simulator.render(0, ten_bits);
  EXPECT_NEAR(deep.bytes()[0] + 256 * deep.bytes()[1], 627, 2);
}

TEST(Simulator, RefusesARigWithoutGeometry) {
  EXPECT_TRUE(mentions(error_of([] { Simulator(Scene{}); }), {"laser_plane"}));
}

}  // namespace
}  // namespace rangeline::sim
