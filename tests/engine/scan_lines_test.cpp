#include <gtest/gtest.h>

#include "core/settings/scan_lines.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/measure.hpp"

namespace rangeline::testing {
namespace {

TEST(ScanLines, SpreadEvenly) {
  EXPECT_EQ(segments_of({.kind = ScanLines::Kind::columns, .count = 2}, {100, 50}),
            (std::vector<Segment>{{25, 0, 25, 49}, {75, 0, 75, 49}}));
  EXPECT_EQ(segments_of({.kind = ScanLines::Kind::rows, .count = 900}, {100, 50}).size(), 50U);
  EXPECT_EQ(segments_of({.kind = ScanLines::Kind::fan, .count = 3, .fan_deg = 90}, {640, 480}),
            (std::vector<Segment>{{320, 0, 80, 240}, {320, 0, 320, 240}, {320, 0, 560, 240}}));
}

TEST(ScanLines, AFanMeetsTheStripeBetweenPixels) {
  const auto row = [](double x) { return 20.3 + 0.25 * x; };
  const Scan scan =
      measure(Canvas({240, 180}).stripe(row).noise(1).frame(), {{"lines", "fan:201:80"}});
  ASSERT_EQ(count_status(scan, Status::ok), 201);
  for (std::size_t i = 0; i < 201; ++i) {
    const Point& point = scan.points[i];
    const Segment& line = scan.lines->at(i);
    EXPECT_NEAR(point.v_px, row(point.u_px), 0.05);
    EXPECT_NEAR(point.u_px, line.x0 + (line.x1 - line.x0) * double{point.v_px} / line.y1, 0.01);
  }
}

TEST(ScanLines, ASubsetOfColumnsGivesTheSamePointsAsAllColumns) {
  const Frame frame =
      Canvas({90, 80}).stripe([](int x) { return 20.3 + 0.3 * x; }).noise(3).frame();
  const Scan all = measure(frame);
  const Scan some = measure(frame, {{"lines", "columns:7"}});
  for (std::size_t i = 0; i < 7; ++i) {
    const Point& point = all.points.at(some.lines->at(i).x0);
    EXPECT_NEAR(some.points[i].v_px, point.v_px, 1e-4);
    EXPECT_NEAR(some.points[i].sigma_px, point.sigma_px, 1e-4);
  }
}

TEST(ScanLines, ASegmentFindsNoStripeBeyondItsEnds) {
  const Scan scan = measure(Canvas({90, 80}).stripe(40).frame(),
                            {{"lines", "segments:10,0,30,38:10,0,30,41:60,43,80,79"}});
  EXPECT_EQ(scan.points[0].status, Status::no_laser);
  EXPECT_EQ(scan.points[1].status, Status::ok);
  EXPECT_EQ(scan.points[2].status, Status::no_laser);
}

TEST(ScanLines, AFanMeetsASteepStripe) {
  const auto row = [](double x) { return 200.3 + 5 * (x - 60); };
  const Scan scan = measure(Canvas({120, 400}).stripe(row, 13).noise(1).frame(),
                            {{"lines", "fan:41:10:100,0,40,399"}});
  ASSERT_EQ(count_status(scan, Status::ok), 41);
  for (const Point& point : scan.points) EXPECT_NEAR(point.v_px, row(point.u_px), 0.4);
}

TEST(ScanLines, SegmentsOfAllOctantsMeetStripesOfBothDirections) {
  const Canvas canvas = Canvas({160, 160}).stripe([](int x) { return 80.5 + 0.02 * (x - 80.25); });
  std::string lines = "segments";
  for (const auto& [dx, dy] : {std::pair(70, 35), {20, 90}, {0, 50}, {-20, 90}, {-70, 35}}) {
    for (const int sign : {1, -1}) {
      lines += ":" + std::to_string(80 - sign * dx) + "," + std::to_string(80 - sign * dy) + "," +
               std::to_string(80 + sign * dx) + "," + std::to_string(80 + sign * dy);
    }
  }
  for (const Point& point : measure(canvas.frame(), {{"lines", lines}}).points)
    EXPECT_NEAR(point.v_px, 80.5, 0.06);
  const Scan turned =
      measure(canvas.transposed().frame(),
              {{"lines", "segments:0,30,159,30:150,10,20,100:10,0,10,159:0,50,60,50"}});
  EXPECT_NEAR(turned.points[0].u_px, 79.5, 0.05);
  EXPECT_EQ(turned.points[1].status, Status::ok);
  EXPECT_EQ(turned.points[2].status, Status::no_laser);
  EXPECT_EQ(turned.points[3].status, Status::no_laser);
}

TEST(ScanLines, AutoWaitsForAStripeAndThenKeepsItsDirection) {
  const Canvas lit = Canvas({90, 120}).stripe(60);
  Ranger ranger;
  EXPECT_EQ(ranger.measure(Canvas({120, 90}).frame()).points.size(), 120U);
  EXPECT_EQ(ranger.scan_lines().kind, ScanLines::Kind::automatic);
  EXPECT_EQ(count_status(ranger.measure(lit.transposed().frame()), Status::ok), 90);
  Rig rig;
  rig.settings.set("saturation", "0.2");
  ranger.configure(rig);
  EXPECT_EQ(ranger.measure(Canvas({120, 90}).frame()).points.size(), 90U);
  EXPECT_EQ(ranger.scan_lines().kind, ScanLines::Kind::rows);
}

}  // namespace
}  // namespace rangeline::testing
