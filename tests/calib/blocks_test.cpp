#include <gtest/gtest.h>

#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "core/gauge/floor.hpp"
#include "core/gauge/tools.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sim/scene_parts.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

/// A bench with a block of this height, or a bare bed for 0. The camera is rolled by 2°.
sim::Scene bench_with(double height_m, double pitch_deg) {
  sim::Scene scene = sim::empty_scene(sim::demo_rig({960, 540}));
  sim::mount_camera(scene, {.height_m = 0.3, .roll_deg = 2, .pitch_deg = pitch_deg});
  scene.rig.laser_plane = sim::converging_plane({0, -0.15}, 0.33);
  scene.lasers[0] = {.power = 0.9, .width_m = 0.0008};
  sim::add_box(scene, {0, 0, -0.2}, {4, 4, 0.2}, sim::plain({0.3F, 0.36F, 0.34F}));
  if (height_m > 0)
    sim::add_box(scene, {0.1, 0, 0}, {0.6, 0.05, height_m}, sim::plain({0.6F, 0.6F, 0.6F}));
  return scene;
}

std::vector<BlockView> views_of(std::initializer_list<double> heights_m, double pitch_deg) {
  LaserFinder finder({}, "auto");
  std::vector<BlockView> views;
  for (const double height_m : heights_m) {
    const Frame frame = sim::Simulator(bench_with(height_m, pitch_deg)).render(0);
    views.push_back({length_text(height_m), frame.size(), height_m, {finder.find(frame)}});
  }
  return views;
}

Measurement measured(const Rig& rig, double height_m, double pitch_deg, std::string_view tool) {
  const Frame frame = sim::Simulator(bench_with(height_m, pitch_deg)).render(0);
  return measure(parse_tool("a", tool), profile_of(Ranger(rig).measure(frame), rig)).value();
}

TEST(Blocks, GiveTrueHeightsAndWithAWidthTrueWidths) {
  for (const double pitch_deg : {90, 65}) {
    const auto views = views_of({0, 0.0025, 0.01, 0.03, 0.08}, pitch_deg);
    const CameraFile camera{"camera", sim::demo_rig({960, 540}).lens.value()};
    for (const CalibrationOptions& options :
         {CalibrationOptions{}, CalibrationOptions{.block_width_m = 0.05},
          CalibrationOptions{.camera = camera, .block_width_m = 0.05}}) {
      const Report report = calibrate_blocks(views, options);
      ASSERT_EQ(report.grade, Grade::good) << details_text(report) << report.verdict;
      for (const double height_m : {0.005, 0.05}) {
        EXPECT_NEAR(
            measured(*report.rig, height_m, pitch_deg, "step:280px:380px:450px:510px:580px:680px")
                .value,
            height_m, 2e-4);
        const Measurement width = measured(*report.rig, height_m, pitch_deg, "width:330px:630px");
        EXPECT_NEAR(width.value, 0.05, 2.5 * width.sigma);
        EXPECT_EQ(width.sigma < 0.0006, options.block_width_m.has_value()) << width.sigma;
      }
      if (options.camera) {
        EXPECT_NEAR(report.rig->mounting->pitch_deg, pitch_deg, 3);
      }
    }
  }
}

TEST(Blocks, GiveARigThatDoesNotWarnAboutTheFloor) {
  const CameraFile camera{"camera", sim::demo_rig({960, 540}).lens.value()};
  for (const double pitch_deg : {90, 65, 40}) {
    const auto views = views_of({0, 0.01, 0.03, 0.08}, pitch_deg);
    // The bare bed, a block, and a thin plate that hides the whole bed.
    std::vector<sim::Scene> scenes{bench_with(0, pitch_deg), bench_with(0.01, pitch_deg),
                                   bench_with(0, pitch_deg)};
    sim::add_box(scenes.back(), {0, 0, 0}, {4, 4, 0.005}, sim::plain({0.6F, 0.6F, 0.6F}));
    for (const sim::Scene& scene : scenes) {
      const Frame frame = sim::Simulator(scene).render(0);
      for (const CalibrationOptions& options :
           {CalibrationOptions{}, CalibrationOptions{.camera = camera, .block_width_m = 0.05}}) {
        const Report report = calibrate_blocks(views, options);
        ASSERT_TRUE(report.rig) << report.verdict;
        const Rig& rig = *report.rig;
        Scan scan = Ranger(rig).measure(frame);
        FloorWatch watch;
        for (; scan.stamp.time < std::chrono::seconds(3);
             scan.stamp.time += std::chrono::milliseconds(100))
          watch.see(scan, rig, frame.size());
        EXPECT_EQ(watch.warning().value_or(""), "")
            << "pitch " << pitch_deg << ", scene " << &scene - scenes.data();
      }
    }
  }
}

TEST(Blocks, NameTheMirroredPitchAndTakeTheOneThatTheRigHad) {
  const auto views = views_of({0, 0.01, 0.03, 0.08}, 50);
  CalibrationOptions options{.camera = CameraFile{"camera", sim::demo_rig({960, 540}).lens.value()},
                             .block_width_m = 0.05};
  EXPECT_TRUE(
      mentions(details_text(calibrate_blocks(views, options)), {"fits the blocks as well"}));
  options.rig.mounting = Mounting{.pitch_deg = 45};
  const Rig rig = calibrate_blocks(views, options).rig.value();
  EXPECT_NEAR(rig.mounting.value().pitch_deg, 50, 4);
  EXPECT_NEAR(measured(rig, 0.02, 50, "step:280px:380px:450px:510px:580px:680px").value, 0.02,
              2e-4);
}

TEST(Blocks, LowBlocksSufficeAtAShallowPitch) {
  const CalibrationOptions options{
      .camera = CameraFile{"camera", sim::demo_rig({960, 540}).lens.value()},
      .block_width_m = 0.05};
  const Report report = calibrate_blocks(views_of({0, 0.0025, 0.01, 0.03}, 40), options);
  ASSERT_TRUE(report.rig) << details_text(report) << report.verdict;
  EXPECT_NEAR(measured(*report.rig, 0.02, 40, "step:280px:380px:450px:510px:580px:680px").value,
              0.02, 3e-4);
}

TEST(Blocks, AWidthThatIsFarTooSmallIsRefused) {
  const CalibrationOptions options{
      .camera = CameraFile{"camera", sim::demo_rig({960, 540}).lens.value()},
      .block_width_m = 0.02};
  EXPECT_TRUE(
      is_refused(calibrate_blocks(views_of({0, 0.01, 0.03}, 40), options), "width does not fit"));
}

TEST(Blocks, SwappedHeightsAndABareBedAreRefused) {
  auto views = views_of({0.005, 0.02}, 90);
  std::swap(views[0].height_m, views[1].height_m);
  EXPECT_TRUE(is_refused(calibrate_blocks(views, {}), "shifts the stripe less"));
  views = views_of({0}, 90);
  views[0].height_m = 0.005;
  EXPECT_TRUE(is_refused(calibrate_blocks(views, {}), "no block was found"));
}

TEST(FloorCalibration, ABoardOnTheBedGivesTheMounting) {
  const Mounting truth{.height_m = 0.45, .roll_deg = 3, .pitch_deg = 60};
  const Eigen::Isometry3d lying = sim::pose_at({0.34, 0.12, 0}, -90) *
                                  Eigen::AngleAxisd(std::numbers::pi, Eigen::Vector3d::UnitX());
  sim::Simulator simulator(sim::board_scene({}, robot_from_optical(truth).inverse() * lying));
  Rig rig = simulator.rig();
  rig.mounting = Mounting{.x_m = 0.2, .yaw_deg = 90};
  FloorCalibration floor({.rig = rig}, Board{.square_m = 0.03});
  floor.see(simulator.render(0));
  const Mounting found = floor.fit().rig.value().mounting.value();
  EXPECT_NEAR(found.pitch_deg, 60, 0.1);
  EXPECT_NEAR(found.roll_deg, 3, 0.1);
  EXPECT_NEAR(found.height_m, 0.45, 0.001);
  EXPECT_EQ(std::pair(found.x_m, found.yaw_deg), std::pair(0.2, 90.0));
}

TEST(Blocks, AreMeasuredAsTheyWereCalibratedThoughTheBedMoves) {
  // These scans are computed. The whole stripe moves by up to 6 px from one block to another.
  const auto scan_of = [](double height_m, double drift_px) {
    Scan scan;
    for (int column = 0; column < 640; ++column) {
      const double shift_px =
          column > 220 && column < 420 ? height_m / (1.7e-4 - 2e-3 * height_m) : 0;
      scan.points.push_back({.status = Status::ok,
                             .u_px = static_cast<float>(column),
                             .v_px = static_cast<float>(300 - drift_px - shift_px),
                             .sigma_px = 0.05F});
    }
    return scan;
  };
  const std::vector<std::pair<double, double>> blocks{
      {0.005, -3}, {0.01, 0}, {0.015, 3}, {0.02, 2}};
  std::vector<BlockView> views;
  for (const auto& [height_m, drift_px] : blocks) {
    LaserObservation laser{.strength = 1, .hue_deg = 0};
    for (const Point& point : scan_of(height_m, drift_px).points)
      laser.points.emplace_back(point.u_px, point.v_px);
    views.push_back({length_text(height_m), {640, 480}, height_m, {laser}});
  }
  const Report report = calibrate_blocks(views, {});
  const Rig& rig = report.rig.value();
  const PointLocator locate(rig, {640, 480});
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    Scan scan = scan_of(blocks[i].first, blocks[i].second);
    for (Point& point : scan.points) {
      const Eigen::Vector3f at = locate(point).value().cast<float>();
      std::tie(point.x_m, point.y_m, point.z_m) = std::tuple(at.x(), at.y(), at.z());
    }
    const Tool step = parse_tool("a", "step:100px:200px:250px:390px:440px:540px");
    EXPECT_NEAR(measure(step, profile_of(scan, rig)).value().value,
                blocks[i].first + report.views[i].residual_m.value(), 5e-6);
  }
}

}  // namespace
}  // namespace rangeline::calib
