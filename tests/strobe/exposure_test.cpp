// Tests automatic and fixed exposure, on the simulator and on a fake camera.

#include <gtest/gtest.h>

#include "core/base/averages.hpp"
#include "core/sim/simulator.hpp"
#include "core/sources/exposure/metering.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/grade.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

constexpr Size exposure_size{480, 270};

bool is_well_exposed(const Frame& frame, const Scan& scan) {
  const Metering metering = measure_exposure(frame, scan);
  return metering.stripe_level > 180 && metering.share_clipped < 0.1;
}

TEST(Exposure, SettlesOnASceneThatIsTenTimesTooBrightAndStaysThere) {
  for (const char* strobe : {"off", "external"}) {
    Pipeline pipeline({.sources = {"sim:glare"},
                       .camera = {.size = exposure_size, .strobe = strobe, .exposure = "auto"},
                       .frames = {0, 40}});
    std::optional<std::chrono::microseconds> settled;
    while (const auto result = pipeline.next()) {
      if (result->scan.stamp.sequence < 15) continue;
      EXPECT_TRUE(is_well_exposed(result->shot.lit, result->scan))
          << strobe << result->scan.stamp.sequence;
      EXPECT_EQ(result->shot.exposure, settled.value_or(result->shot.exposure.value()));
      settled = result->shot.exposure;
    }
    EXPECT_TRUE(settled);
  }
}

TEST(Exposure, CentresAreNearlyAsAccurateAsAtTheBestFixedExposure) {
  constexpr Size size{640, 360};
  constexpr std::int64_t first_graded = 15;  // The automatic exposure has settled by then.
  sim::Simulator truth(sim::make_scene("glare", size));
  const auto error_px = [&](const char* exposure, std::int64_t first_frame) {
    Pipeline pipeline({.sources = {"sim:glare"},
                       .camera = {.size = size, .exposure = exposure},
                       .frames = {first_frame, 24}});
    Grade grade;
    while (const auto result = pipeline.next()) {
      const std::int64_t frame = result->scan.stamp.sequence;
      if (frame >= first_graded) grade.add(result->scan, truth.truth(frame));
    }
    return rms(grade.misses_px);
  };
  double best_px = INFINITY;
  for (const char* ms : {"0.2", "0.3", "0.5", "0.7", "1", "1.5", "2.5"})
    best_px = std::min(best_px, error_px(ms, first_graded));
  const double auto_px = error_px("auto", 0);
  std::cout << "RMS: " << auto_px << " px, and " << best_px << " px at the best fixed exposure\n";
  EXPECT_LT(auto_px, 1.2 * best_px);
}

TEST(Exposure, FollowsATenfoldChangeEitherWayAndSearchesForALostStripe) {
  const auto wall = [](double distance_m, double light) {
    sim::Scene scene = sim::wall_scene(distance_m, sim::demo_rig(exposure_size));
    scene.lasers[0].power *= light;
    scene.lighting.level *= light;
    return sim::Simulator(scene);
  };
  Ranger ranger(sim::demo_rig(exposure_size));
  ExposureLoop loop(1, {0.001, 1000});
  std::deque<double> exposures(3, 1);  // A delay line for the camera's lag.
  std::int64_t frame = 0;
  for (const auto& [distance_m, light] :
       {std::pair{1.0, 1.0}, {1.0, 10.0}, {1.0, 1.0}, {3.0, 1.0}, {0.3, 1.0}, {1.0, 0.01}}) {
    sim::Simulator simulator = wall(distance_m, light);
    const int allowed_frames = light < 0.1 ? 24 : 15;
    for (int i = 0; i < allowed_frames + 4; ++i, ++frame) {
      const Frame lit =
          simulator.render(frame, FrameLayout::packed(PixelFormat::bgr, exposure_size), {},
                           {.exposure = exposures.front()});
      const Scan scan = ranger.measure(lit);
      const std::optional<double> change = loop.next(frame, measure_exposure(lit, scan));
      exposures.push_back(change.value_or(exposures.back()));
      exposures.pop_front();
      if (i < allowed_frames) continue;
      EXPECT_TRUE(is_well_exposed(lit, scan)) << distance_m << " m, light " << light;
      EXPECT_FALSE(change);
    }
  }
}

TEST(Exposure, OnACameraKeepsTheFrameRateRaisesGainLastAndRestoresTheControls) {
  FakeCamera kernel({.modes = {{"yuyv", exposure_size, 60}}});
  sim::Scene dim = sim::wall_scene(1, sim::demo_rig(exposure_size));
  dim.lasers[0].power *= 0.02;
  dim.lighting.level = 0.02;
  sim::Simulator simulator(dim);
  Ranger ranger(simulator.rig());
  auto source = with_exposure_control(open_camera("0", {}, kernel), {.automatic = true}, {});
  const std::jthread camera([&](const std::stop_token& stop) {
    for (std::int64_t i = 0; !stop.stop_requested(); ++i) {
      const double light = kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE) / 100.0 *
                           (1 + kernel.control(V4L2_CID_GAIN) / 10.0);
      kernel.expose({simulator
                         .render(i, FrameLayout::packed(PixelFormat::yuyv, exposure_size), {},
                                 {.exposure = light})
                         .bytes()});
    }
  });
  ASSERT_TRUE(eventually([&] {
    const Shot shot = source->next_shot().value();
    const Scan scan = ranger.measure(shot);
    source->steer_exposure(shot, scan);
    return is_well_exposed(shot.lit, scan);
  }));
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 150);
  EXPECT_GT(kernel.control(V4L2_CID_GAIN), 20);
  source.reset();
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_AUTO), V4L2_EXPOSURE_APERTURE_PRIORITY);
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 156);
  EXPECT_EQ(kernel.control(V4L2_CID_GAIN), 20);
}

TEST(Exposure, AFixedExposureIsInMilliseconds) {
  FakeCamera kernel;
  WarningLog log;
  auto source =
      with_exposure_control(open_camera("0", {}, kernel), parse_exposure("2.5"), log.warn());
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 25);
  source = with_exposure_control(std::move(source), parse_exposure("900ms"), log.warn());
  EXPECT_TRUE(mentions(log.text(), {"the closest is 500 ms"}));
}

TEST(Exposure, TheChoiceCanChangeWhileTheCameraIsOpen) {
  FakeCamera kernel;
  const auto source =
      reporting_missing_frames(with_exposure_control(open_camera("0", {}, kernel), {}, {}), false);
  change_exposure(*source, parse_exposure("auto"));
  source->steer_exposure(random_frame(FrameLayout::packed(PixelFormat::grey8, exposure_size), 1),
                         {});
  // This waits for the automatic loop's write, which must not overrule the fixed time.
  change_exposure(*source, parse_exposure("2.5"));
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_AUTO), V4L2_EXPOSURE_MANUAL);
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 25);
  change_exposure(*source, parse_exposure("camera"));
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_AUTO), V4L2_EXPOSURE_APERTURE_PRIORITY);
}

}  // namespace
}  // namespace rangeline::testing
