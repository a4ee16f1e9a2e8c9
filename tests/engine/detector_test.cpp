// The `stripe` detector on drawn stripes, whose true centres and widths are known.
#include <gtest/gtest.h>

#include <cmath>

#include "core/engine/inspector.hpp"
#include "core/image/pixel_format.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/expect_stripe.hpp"
#include "tests/engine/measure.hpp"

namespace rangeline::testing {
namespace {

TEST(Detector, GivesCentreWidthAndIntensity) {
  const Scan scan = measure(Canvas(small).stripe(61.3, 5).frame());
  expect_stripe(scan, 61.3, 0.02);
  EXPECT_NEAR(scan.points[80].width_px, 5, 0.15);
  EXPECT_NEAR(scan.points[80].intensity, 110.0 / 255, 0.01);
  EXPECT_FALSE(scan.points[80].clipped);
  EXPECT_TRUE(std::isnan(scan.points[80].range_m));
}

TEST(Detector, ReadsEveryFormat) {
  const Canvas canvas = Canvas({161, 119}).stripe(40.7, 6).noise(1);
  for (const PixelFormat format : all_formats) {
    SCOPED_TRACE(name_of(format));
    expect_stripe(measure(canvas.frame(format)), 40.7, 0.15);
  }
}

TEST(Detector, GivesTheSameScanForEveryPackingOfTheSameSamples) {
  const Canvas canvas = Canvas({161, 119}).stripe(40.7, 6).noise(3);
  const auto same = [&](PixelFormat a, PixelFormat b) {
    return same_bits(measure(canvas.frame(a)), measure(canvas.frame(b)));
  };
  EXPECT_TRUE(same(PixelFormat::yuyv, PixelFormat::yuv422));
  EXPECT_TRUE(same(PixelFormat::uyvy, PixelFormat::yuv422));
  EXPECT_TRUE(same(PixelFormat::nv12, PixelFormat::yuv420));
  EXPECT_TRUE(same(PixelFormat::bgr, PixelFormat::rgb));
}

TEST(Detector, FollowsThinAndWideStripesUpTo45Degrees) {
  for (const double width_px : {2.0, 8.0, 30.0}) {
    for (const double slope : {0.0, 0.4, -1.0}) {
      SCOPED_TRACE(::testing::Message() << width_px << " px wide, slope " << slope);
      const auto row = [&](int x) { return 160.2 + slope * (x - 80); };
      expect_stripe(
          measure(Canvas({160, 320}).stripe(row, width_px * std::hypot(1, slope)).noise(1).frame()),
          row, 0.2 + width_px / 50);
    }
  }
}

TEST(Detector, FollowsStripesUpTo80Degrees) {
  for (const double width_px : {2.5, 6.0, 20.0}) {
    for (const double slope : {1.7, -3.0, 5.67}) {
      SCOPED_TRACE(::testing::Message() << width_px << " px wide, slope " << slope);
      const auto row = [&](int x) { return 500.2 + slope * (x - 48); };
      const double along_px = width_px * std::hypot(1, slope);
      const Canvas canvas = Canvas({96, 1000}).stripe(row, along_px).noise(1);
      expect_stripe(measure(canvas.frame()), row, 0.2 + along_px / 100);
    }
  }
}

TEST(Detector, FindsStripesUpTo128PixelsWide) {
  for (const double width_px : {50.0, 90.0, 124.0}) {
    SCOPED_TRACE(width_px);
    const Frame frame = Canvas({160, 700}, {40, 40, 40}).stripe(333.3, width_px).noise(2).frame();
    const Scan scan = measure(frame);
    expect_stripe(scan, 333.3, 1);
    EXPECT_NEAR(scan.points[80].width_px, width_px, 0.06 * width_px);
    EXPECT_EQ(count_status(measure(frame, {{"width", "0:40"}}), Status::ok), 0);
  }
}

TEST(Detector, FindsAGreenLineThatDarkensAGreyWall) {
  const Canvas wall = Canvas(small, {125, 125, 125}).stripe(60.4, 6, {-70, 130, -45}).noise(2);
  for (const PixelFormat format : {PixelFormat::bgr, PixelFormat::yuv420})
    expect_stripe(measure(wall.frame(format), {{"laser", "green"}}), 60.4, 0.3);
}

TEST(Detector, FindsAWhiteCoreOnARedSurface) {
  const Canvas box = Canvas(small, {215, 45, 45}).stripe(60.4, 6, {900, 260, 240}).noise(2);
  expect_stripe(measure(box.frame()), 60.4, 0.1);
}

TEST(Detector, CallsAnyNumberOfEqualStripesAmbiguous) {
  for (const int count : {3, 5, 9, 20}) {
    for (const double noise : {0.0, 2.0}) {
      Canvas canvas({400, 640});
      for (int i = 0; i < count; ++i) canvas.stripe(25 + i * 590.0 / count);
      EXPECT_EQ(count_status(measure(canvas.noise(noise).frame()), Status::ambiguous), 400)
          << count << " stripes, noise " << noise;
    }
  }
}

TEST(Detector, CentresAWhiteCoreInAWideGlow) {
  const Scan scan = measure(Canvas({160, 240}, {0, 0, 0})
                                .stripe(120.4, 14, {600, 600, 600})
                                .stripe(120.4, 60, {260, 20, 90})
                                .frame());
  expect_stripe(scan, 120.4, 0.1);
  EXPECT_TRUE(scan.points[80].clipped);
}

TEST(Detector, FindsARedStripeThatLowersTheGreenChannel) {
  expect_stripe(measure(Canvas(small).stripe(60, 5, {120, -30, 0}).noise(1).frame()), 60, 0.1);
}

TEST(Detector, FindsOnlyTheLasersColour) {
  const Frame frame = Canvas({160, 200})
                          .stripe(30)
                          .stripe(70, 4, {15, 110, 15})
                          .stripe(110, 4, {15, 15, 110})
                          .stripe(170, 4, {150, 150, 150})
                          .frame();
  expect_stripe(measure(frame), 30, 0.1);
  expect_stripe(measure(frame, {{"laser", "green"}}), 70, 0.1);
  expect_stripe(measure(frame, {{"laser", "blue"}}), 110, 0.1);
  expect_stripe(measure(frame, {{"laser", "mono"}}), 170, 0.1);
  expect_stripe(measure(frame, {{"hue", "90:150"}}), 70, 0.1);
  expect_stripe(measure(Canvas(small).stripe(50, 4, {110, 110, 10}).frame(), {{"laser", "60"}}), 50,
                0.1);
}

TEST(Detector, RejectsAStripeOutsideEachLimit) {
  const Frame frame = Canvas(small).stripe(60).frame();
  for (const auto& option : Options{{"saturation", "0.9"},
                                    {"lightness", "0.5"},
                                    {"width", "6"},
                                    {"width", "0:3"},
                                    {"hue", "10:40"},
                                    {"roi", "0,0,160,50"}}) {
    EXPECT_EQ(count_status(measure(frame, {option}), Status::no_laser), 160)
        << option.first << " " << option.second;
  }
  EXPECT_EQ(count_status(measure(frame, {{"roi", "13,40,100,500"}}), Status::ok), 100);
}

TEST(Detector, KeepsAThinPoleAndNothingBesideIt) {
  const Scan scan = measure(
      Canvas(small).stripe([](int x) { return x >= 77 && x < 84 ? 50 : NAN; }, 3).noise(2).frame());
  EXPECT_EQ(count_status(scan, Status::ok), 7);
  EXPECT_NEAR(scan.points[77].v_px, 50, 0.2);
}

TEST(Detector, KeepsStepsSharp) {
  for (const double step_px : {1.5, 4.0, 30.0}) {
    SCOPED_TRACE(step_px);
    const auto row = [&](int x) { return 50 + (x / 27 % 2) * step_px; };
    expect_stripe(measure(Canvas(small).stripe(row, 3).noise(1).frame()), row, 0.2);
  }
}

TEST(Detector, ChoosesAmongStripes) {
  const Frame equal_stripes = Canvas(small).stripe(30).stripe(90).frame();
  const Scan tied = measure(equal_stripes);
  EXPECT_EQ(count_status(tied, Status::ambiguous), 160);
  EXPECT_TRUE(std::isnan(tied.points[80].v_px));
  expect_stripe(measure(equal_stripes, {{"peak", "nearest"}}), 30, 0.1);
  expect_stripe(measure(equal_stripes, {{"peak", "farthest"}}), 90, 0.1);
  expect_stripe(measure(Canvas(small).stripe(30, 4, 0.5 * Canvas::red_light).stripe(90).frame()),
                90, 0.1);
}

TEST(Detector, SubtractsABackgroundOfAnyFormat) {
  const Canvas off = Canvas(small).stripe(30);
  const Frame on = Canvas(off).stripe(90, 4, 0.4 * Canvas::red_light).noise(1).frame();
  expect_stripe(measure(on), 30, 0.1);
  expect_stripe(measure(on, {}, {}, off.frame()), 90, 0.1);
  expect_stripe(measure(on, {}, {}, off.frame(PixelFormat::yuv444)), 90, 0.1);
  expect_stripe(measure(on, {{"detector", "classic"}}, {}, off.frame()), 90, 1);
}

TEST(Detector, FindsAWideStripeJustInsideTheRegion) {
  const Frame frame = Canvas({160, 240}).stripe(118, 30).noise(1).frame();
  expect_stripe(measure(frame, {{"roi", "0,116,160,5"}}), 118, 0.5);
  EXPECT_EQ(count_status(measure(frame, {{"roi", "0,121,160,50"}}), Status::ok), 0);
}

TEST(Detector, IsNotPulledByAnEdgeBesideTheStripe) {
  const Canvas edge =
      Canvas(small, {50, 50, 50}).add({70, 70, 70}, [](int, int y) { return y > 62; });
  const Scan scan = measure(Canvas(edge).stripe(60, 5, {125, 15, 15}).noise(1).frame());
  expect_stripe(scan, 60, 0.2);
  EXPECT_GT(scan.points[80].intensity, 0.1);
}

TEST(Detector, TakesFramesOfAnySize) {
  for (const Size size : {Size{1, 1}, Size{1, 70}, Size{70, 1}, Size{3, 2}, Size{129, 17}}) {
    for (const PixelFormat format : {PixelFormat::bgr, PixelFormat::yuyv, PixelFormat::yuv420}) {
      const Frame frame = Canvas(size).noise(2).frame(format);
      EXPECT_EQ(count_status(measure(frame), Status::no_laser), size.width);
      EXPECT_EQ(count_status(measure(frame, {{"lines", "rows"}}), Status::no_laser), size.height);
    }
  }
}

TEST(Detector, PrefersAWhiteCoreToItsRedReflectionAndGivesAProbability) {
  const Canvas scene = Canvas(small, {80, 80, 80})
                           .stripe(50, 5, {500, 150, 130})
                           .stripe(70, 4, {165, 45, 40})
                           .noise(1);
  const Scan scan = measure(scene.frame());
  expect_stripe(scan, 50, 0.2);
  EXPECT_GT(scan.points[80].probability, 0.9);
  EXPECT_LE(scan.points[80].probability, 1);
  EXPECT_GT(measure(scene.frame(), {{"lines", "columns:5"}}).points[2].probability, 0.9);
  EXPECT_TRUE(std::isnan(measure(scene.frame(), {{"detector", "classic"}}).points[80].probability));
}

}  // namespace
}  // namespace rangeline::testing
