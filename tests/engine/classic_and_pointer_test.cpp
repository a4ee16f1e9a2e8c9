// The `classic` detector, and both detectors on a laser pointer's spot.
#include <gtest/gtest.h>
#include <malloc.h>

#include <cmath>

#include "core/engine/inspector.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/expect_stripe.hpp"
#include "tests/engine/measure.hpp"

namespace rangeline::testing {
namespace {

TEST(Detector, ClassicTakesTheMiddleOfTheLightestRun) {
  const auto band = [](int first, int last) {
    return [=](int, int y) { return y >= first && y <= last; };
  };
  const Frame frame = Canvas(small, {0, 0, 0})
                          .add({120, 0, 0}, band(20, 22))
                          .add({250, 10, 10}, band(70, 73))
                          .add({255, 254, 254}, band(100, 104))
                          .frame();
  expect_stripe(measure(frame, {{"detector", "classic"}}), 71.5, 0);
  expect_stripe(measure(frame, {{"detector", "classic"}, {"peak", "nearest"}}), 21, 0);
  expect_stripe(measure(frame, {{"detector", "classic"}, {"laser", "mono"}}), 102, 0);
}

TEST(Detector, ClassicTakesNoRunOver64Pixels) {
  for (const int run_px : {64, 65}) {
    const Canvas box =
        Canvas(small, {0, 0, 0}).add({200, 0, 0}, [=](int, int y) { return y < run_px; });
    EXPECT_EQ(count_status(measure(box.frame(), {{"detector", "classic"}}), Status::ok),
              run_px == 64 ? 160 : 0);
  }
}

TEST(Detector, CentresAPointerAndIgnoresAStripe) {
  for (const double width_px : {3.0, 8.0, 20.0}) {
    for (const double strength : {1.0, 20.0}) {
      const Scan scan = measure(Canvas({160, 200})
                                    .spot(70.3, 110.8, width_px, strength * Canvas::red_light)
                                    .noise(1)
                                    .frame(),
                                {{"shape", "dot"}});
      ASSERT_EQ(scan.points.size(), 1U);
      EXPECT_NEAR(scan.points[0].u_px, 70.3, 0.1) << width_px << " px, strength " << strength;
      EXPECT_NEAR(scan.points[0].v_px, 110.8, 0.1);
    }
  }
  EXPECT_EQ(measure(Canvas(small).stripe(60).frame(), {{"shape", "dot"}}).points[0].status,
            Status::no_laser);
}

TEST(Detector, ClassicFindsAPointer) {
  // New memory, and so each new buffer of a CPU device, is filled with floats of about 12.
  mallopt(M_PERTURB, 0xbe);
  const Scan classic = measure(Canvas(small, {0, 0, 0}).spot(40.5, 30, 6, {250, 0, 0}).frame(),
                               {{"shape", "dot"}, {"detector", "classic"}});
  mallopt(M_PERTURB, 0);
  EXPECT_NEAR(classic.points[0].u_px, 40.5, 0.1);
  EXPECT_TRUE(std::isnan(classic.points[0].probability)) << "no network has judged the spot";
}

}  // namespace
}  // namespace rangeline::testing
