// Tests the measuring tools on a rig of two lasers.
#include "core/gauge/rig_gauge.hpp"

#include <gtest/gtest.h>

#include "core/rig/geometry.hpp"
#include "core/settings/tool_text.hpp"
#include "tests/sinks/results.hpp"

namespace rangeline::testing {
namespace {

/// Has the height tools "first", which names no laser, and "second" on the laser "lower". With a
/// level sheet of light, a height is minus the distance ahead.
Measuring heights_of_both(int average_frames = 1) {
  Measuring measuring{
      {parse_tool("first", "height:30px:70px"), parse_tool("second", "height:30px:70px")},
      average_frames};
  measuring.tools[1].laser = "lower";
  return measuring;
}

void change_rig(Result& result, const std::function<void(Rig&)>& change) {
  Rig rig = result.setup->rig;
  change(rig);
  result.setup = std::make_shared<rangeline::Setup>(rangeline::Setup{rig});
}

TEST(RigGauge, EachLaserHasItsOwnAverageZeroAndTime) {
  RigGauge gauge(heights_of_both(2));
  for (const int frame : {0, 1}) {
    const float moved_m = 0.02F * static_cast<float>(frame);
    Result result =
        result_of_two(wall_points(1 + moved_m), wall_points(2 + 2 * moved_m), 2 * frame);
    change_rig(result, [](Rig& rig) { rig.lasers[1].zero = Zero{.level = -2.5}; });
    gauge.add(result);
  }
  const std::vector<ToolReading> readings = gauge.readings();
  EXPECT_NEAR(readings.at(0).measurement.value().value, -1.01, 1e-5);
  EXPECT_NEAR(readings.at(1).measurement.value().value, 0.48, 1e-5);
  EXPECT_EQ(readings[1].time - readings[0].time, std::chrono::milliseconds(10));
}

TEST(RigGauge, MeasuresRelativeToTheRigInFixedCoordinates) {
  Result result = result_of_two(wall_points(1), wall_points(2));
  change_rig(result, [](Rig& rig) { rig.settings.coordinates = Coordinates::fixed; });
  const Pose pose{{3, 4, 0}, {0, 0, 0.6, 0.8}};
  for (ScanPart& part : result.scan.parts) part.stamp.pose = pose;
  move_points(result.scan.points, to_isometry(pose) * posed_from_optical(result.setup->rig));
  RigGauge gauge(heights_of_both());
  gauge.add(result);
  EXPECT_NEAR(gauge.readings().at(1).measurement.value().value, -2, 1e-5);
}

TEST(RigGauge, AToolWhoseLaserHasGoneFailsInsteadOfMeasuringOnAnother) {
  Measuring measuring = heights_of_both();
  set_limit(measuring.tools[1], "-3m:0m");
  RigGauge gauge(measuring);
  Result result = result_of_two(wall_points(1), wall_points(2));
  gauge.add(result);
  EXPECT_EQ(gauge.readings().at(1).passed, true);
  change_rig(result, [](Rig& rig) { rig.lasers[1].name = "other"; });
  gauge.add(result);
  EXPECT_EQ(gauge.readings().at(1).passed, false);
  EXPECT_TRUE(gauge.readings().at(0).measurement);
}

}  // namespace
}  // namespace rangeline::testing
