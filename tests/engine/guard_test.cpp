#include "core/scan/guard.hpp"

#include <gtest/gtest.h>

#include "core/sim/scene_parts.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::testing {
namespace {

/// Returns the scan of a wall 2 m away, on 200 columns.
Scan far_wall() {
  Scan scan;
  std::vector<Segment> lines;
  for (int x = 0; x < 200; ++x) {
    lines.push_back({x, 0, x, 99});
    scan.points.push_back(
        {.status = Status::ok, .u_px = static_cast<float>(x), .v_px = 50, .range_m = 2});
  }
  scan.lines = std::make_shared<const std::vector<Segment>>(lines);
  return scan;
}

/// Returns the verdict of a guard that reaches 1 m, when `lines` of the wall get this status and
/// range.
Guard verdict_with(std::initializer_list<int> lines, Status status, float range_m = 0.5F) {
  Scan scan = far_wall();
  for (const int line : lines)
    scan.points[line] = {
        .status = status, .u_px = static_cast<float>(line), .v_px = 10, .range_m = range_m};
  return guard_verdict(scan, 1, std::nullopt);
}

TEST(Guard, StopsForThreeNeighboursButNotForStrayPoints) {
  EXPECT_EQ(verdict_with({5, 40, 41, 90, 130, 131}, Status::ok), Guard::clear);
  EXPECT_EQ(verdict_with({40, 41, 42}, Status::ok), Guard::stop);
  EXPECT_EQ(verdict_with({40, 41, 43}, Status::too_near), Guard::stop);
  EXPECT_EQ(verdict_with({40, 41, 42}, Status::ok, 1.01F), Guard::clear);
  EXPECT_EQ(verdict_with({40, 41, 42}, Status::out_of_height), Guard::clear);
  EXPECT_EQ(verdict_with({40, 41, 42}, Status::drop, 3), Guard::stop);
}

TEST(Guard, NeedsTwoScansForAThinObstacleButOneForAWideObstacle) {
  std::vector<Scan> earlier;
  std::chrono::milliseconds time(0);
  // Returns the verdict on the next scan, which has a near obstacle on `lines` lines.
  const auto next = [&](int first_line, int lines, int after_ms = 33) {
    Scan scan = far_wall();
    scan.stamp.time = time += std::chrono::milliseconds(after_ms);
    for (Point& point : std::span(scan.points).subspan(first_line, lines)) point.range_m = 0.5;
    const Guard verdict = guard_verdict(scan, 1, std::nullopt, earlier);
    remember_for_guard(scan, earlier);
    return verdict;
  };
  EXPECT_EQ(next(0, 0), Guard::clear);
  EXPECT_EQ(next(40, 5), Guard::clear);
  EXPECT_EQ(next(45, 5), Guard::stop);
  EXPECT_EQ(next(0, 0), Guard::clear);
  EXPECT_EQ(next(50, 5), Guard::stop);
  EXPECT_EQ(next(150, 5), Guard::clear);
  EXPECT_EQ(next(100, 30), Guard::stop);
  EXPECT_EQ(next(10, 5, 500), Guard::stop)
      << "without a recent scan, a thin obstacle counts at once";
}

TEST(Guard, IsBlindWithAWideGapOrManyGapsOrAnOldFrame) {
  Scan scan = far_wall();
  std::fill_n(scan.points.begin() + 50, 30, Point{});
  EXPECT_EQ(guard_verdict(scan, 1, std::nullopt), Guard::clear);
  std::fill_n(scan.points.begin() + 50, 45, Point{});
  EXPECT_EQ(guard_verdict(scan, 1, std::nullopt), Guard::blind);
  EXPECT_EQ(guard_verdict(scan, 1, Region{100, 0, 100, 100}), Guard::clear);
  scan = far_wall();
  for (std::size_t line = 0; line < 200; line += 2) scan.points[line] = {};
  EXPECT_EQ(guard_verdict(scan, 1, std::nullopt), Guard::blind);
  scan = far_wall();
  scan.stamp.age = std::chrono::milliseconds(600);
  EXPECT_EQ(guard_verdict(scan, 1, std::nullopt), Guard::blind);
}

TEST(Guard, StopsForAPoleThatIsNoWiderThanTheStripe) {
  for (const double aside_m : {-0.3, 0.013, 0.2}) {
    sim::Scene scene = sim::wall_scene(2.5, sim::demo_rig({640, 360}));
    scene.rig.settings.guard_m = 1;
    Ranger ranger(scene.rig);
    EXPECT_EQ(ranger.measure(sim::Simulator(scene).render(0)).guard, Guard::clear);
    sim::add_block(scene, {aside_m, 0, 0.9}, {0.01, 1, 0.01});
    Frame frame = sim::Simulator(scene).render(0);
    EXPECT_EQ(ranger.measure(frame).guard, Guard::stop) << aside_m;
    frame.stamp.fault = FrameFault::frozen;
    EXPECT_EQ(ranger.measure(frame).guard, Guard::blind);
    EXPECT_FALSE(ranger.measure(frame).nearest());
  }
}

TEST(Guard, ADiodeBesideABlackMarkOnTheWallIsNoPole) {
  sim::Scene scene = sim::wall_scene(2.5, sim::demo_rig({640, 360}));
  scene.rig.settings.guard_m = 1;
  sim::add_block(scene, {0.3, 0, 2.49}, {0.02, 1, 0.01}).texture = sim::plain({0, 0, 0});
  sim::Body& diode = sim::add_block(scene, {0.2, -0.4, 2.49}, {0.02, 0.02, 0.01});
  diode.texture = sim::plain({1, 0.02F, 0.02F});
  diode.emission = 3;
  EXPECT_EQ(Ranger(scene.rig).measure(sim::Simulator(scene).render(0)).guard, Guard::clear);
}

TEST(Guard, ACableAboveABlackSquareIsNoObstacle) {
  // In this room the stripe crosses a chequered box, and a red cable lies along the box's top.
  sim::Simulator room(sim::make_scene("clutter", {640, 360}, 4012));
  Rig rig = room.rig();
  rig.settings.guard_m = 0.9;
  for (int frame = 0; frame < 3; ++frame)
    EXPECT_EQ(Ranger(rig).measure(room.render(frame)).guard, Guard::clear) << frame;
}

}  // namespace
}  // namespace rangeline::testing
