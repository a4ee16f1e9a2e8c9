// Tells several lasers apart in drawn pictures, whose true depths are known.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "rangeline/ranger.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

constexpr Size lasers_size{320, 240};
constexpr Lens lasers_lens{300, 300, 160, 120};

/// The depth of the surface that a laser lights in each column, or NaN where it is hidden.
using DepthByColumn = std::function<double(int x)>;

DepthByColumn flat_at(double z_m) {
  return [z_m](int) { return z_m; };
}

/// A laser that sits `y_m` below the lens, and whose sheet crosses the optical axis at
/// `crossing_m`.
Laser laser_at(const std::string& name, double y_m, double crossing_m = HUGE_VAL) {
  const double length = std::hypot(1, y_m / crossing_m);
  return {name, LaserPlane{{0, 1 / length, y_m / crossing_m / length}, y_m / length}};
}

Rig rig_with(std::vector<Laser> lasers) {
  return {.image_size = lasers_size, .lens = lasers_lens, .lasers = std::move(lasers)};
}

void draw_laser(Canvas& canvas, const Laser& laser, const DepthByColumn& depth_m,
                Rgb light = Canvas::red_light) {
  const LaserPlane& plane = laser.plane.value();
  canvas.stripe(
      [&](int x) {
        const double y = (plane.distance_m / depth_m(x) - plane.normal[2]) / plane.normal[1];
        return lasers_lens.cy_px + lasers_lens.fy_px * y;
      },
      4, light);
}

/// Draws all the rig's lasers in red on one surface.
Frame lit_by_all(const Rig& rig, const DepthByColumn& depth_m) {
  Canvas canvas(lasers_size);
  for (const Laser& laser : rig.lasers) draw_laser(canvas, laser, depth_m);
  return canvas.noise(1.5).frame();
}

/// Expects that no point is off the surface, and that each laser has this share of its lines.
void expect_on_surface(const Scan& scan, const DepthByColumn& depth_m, double min_share = 0.97) {
  ASSERT_FALSE(scan.parts.empty());
  for (std::size_t laser = 0; laser < scan.parts.size(); ++laser) {
    const Scan own = scan.of_laser(laser);
    SCOPED_TRACE(scan.parts[laser].laser);
    EXPECT_GE(count_status(own, Status::ok), min_share * static_cast<double>(own.points.size()));
    for (const Point& point : own.points) {
      if (point.status != Status::ok) continue;
      ASSERT_NEAR(point.z_m / depth_m(static_cast<int>(std::lround(point.u_px))), 1, 0.04)
          << point.u_px;
    }
  }
}

TEST(Lasers, OnOppositeSidesOfTheLensEachGivesWhatItWouldAlone) {
  const Rig rig = rig_with({laser_at("upper", -0.06), laser_at("lower", 0.06)});
  const Frame frame = lit_by_all(rig, flat_at(0.8));
  const Scan scan = Ranger(rig).measure(frame);
  expect_on_surface(scan, flat_at(0.8));
  ASSERT_EQ(scan.points.size(), 2U * lasers_size.width);
  EXPECT_EQ(scan.points.back().laser, 1);
  EXPECT_EQ(scan.lines->size(), scan.points.size());
  for (const std::size_t laser : {0, 1})
    EXPECT_TRUE(same_bits(scan.of_laser(laser), Ranger(rig.of_laser(laser)).measure(frame)));
}

TEST(Lasers, AListOfOneGivesWhatTheShortFormGives) {
  const Rig rig = rig_with({laser_at("only", -0.06)});
  const Frame frame = lit_by_all(rig, flat_at(0.8));
  EXPECT_TRUE(same_bits(Ranger(rig).measure(frame), Ranger(rig.of_laser(0)).measure(frame)));
}

TEST(Lasers, OnOneSideTheyAreAmbiguousUnlessTheirColoursDiffer) {
  Rig rig = rig_with({laser_at("near", -0.06), laser_at("far", -0.12)});
  Ranger ranger(rig);
  const Scan alike = ranger.measure(lit_by_all(rig, flat_at(1)));
  EXPECT_EQ(count_status(alike, Status::ambiguous), 2 * lasers_size.width);
  EXPECT_EQ(alike.parts[1].contested_lines, lasers_size.width);

  rig.set("far.laser", "green");
  ranger.configure(rig);
  for (const float power : {1.0F, 9.0F}) {  // The second gives both stripes a white core.
    Canvas canvas(lasers_size);
    draw_laser(canvas, rig.lasers[0], flat_at(1), {110 * power, 15 * power, 15 * power});
    draw_laser(canvas, rig.lasers[1], flat_at(1), {15 * power, 110 * power, 15 * power});
    expect_on_surface(ranger.measure(canvas.noise(1.5).frame()), flat_at(1));
    // A grey frame has lost what told them apart.
    EXPECT_EQ(count_status(ranger.measure(canvas.frame(PixelFormat::grey8)), Status::ok), 0);
  }
}

TEST(Lasers, ALaserThatIsHiddenDoesNotTakeAnothersStripe) {
  Rig rig = rig_with({laser_at("near", -0.06), laser_at("far", -0.12)});
  rig.set("far.laser", "green");
  for (const float power : {1.0F, 9.0F}) {
    Canvas canvas(lasers_size);
    draw_laser(canvas, rig.lasers[1], flat_at(1), {15 * power, 110 * power, 15 * power});
    const Scan scan = Ranger(rig).measure(canvas.noise(1.5).frame());
    EXPECT_EQ(count_status(scan.of_laser(0), Status::ok), 0);
    EXPECT_EQ(count_status(scan.of_laser(1), Status::ok), lasers_size.width);
  }
}

TEST(Lasers, CrossingSheetsNeedARangeThatEndsWhereTheyCross) {
  Rig rig = rig_with({laser_at("upper", -0.06, 0.5), laser_at("lower", 0.06, 0.5)});
  const Frame frame = lit_by_all(rig, flat_at(0.38));
  Ranger ranger(rig);
  // A wall at 0.73 m would show the same two stripes, the other way round.
  EXPECT_EQ(count_status(ranger.measure(frame), Status::ambiguous), 2 * lasers_size.width);
  for (const char* lines : {"auto", "columns:40", "fan:40:40:160,0,160,239"}) {
    rig.set("range", "0.2:0.5");
    rig.set("lines", lines);
    ranger.configure(rig);
    expect_on_surface(ranger.measure(frame), flat_at(0.38));
  }
}

TEST(Lasers, AnUnbrokenStripeStaysItsLasers) {
  // Only at the left is the wall so near that each stripe lies beyond the other laser's horizon.
  const auto slanted = [](int x) { return 0.2 + 0.2 * x / lasers_size.width; };
  const Rig rig = rig_with({laser_at("upper", -0.06, 0.5), laser_at("lower", 0.06, 0.5)});
  expect_on_surface(Ranger(rig).measure(lit_by_all(rig, slanted)), slanted);
}

TEST(Lasers, AStripeThatIsOnlyOneLasersLeavesTheOtherStripeToTheOther) {
  // The lower laser's stripe lies where the upper laser's could, but not the other way round.
  const Rig rig = rig_with({laser_at("upper", -0.12, 0.8), laser_at("lower", 0.03)});
  expect_on_surface(Ranger(rig).measure(lit_by_all(rig, flat_at(0.5))), flat_at(0.5));
}

TEST(Lasers, AShortReflectionDoesNotGiveALongStripeToAHiddenLaser) {
  const Rig rig = rig_with({laser_at("upper", -0.06, 0.5), laser_at("lower", 0.06, 0.5)});
  Canvas canvas(lasers_size);
  draw_laser(canvas, rig.lasers[0], flat_at(0.38));
  // This piece lies where only the upper laser can appear.
  draw_laser(canvas, rig.lasers[0], [](int x) { return x > 100 && x < 140 ? 0.18 : NAN; });
  const Scan scan = Ranger(rig).measure(canvas.noise(1.5).frame());
  EXPECT_EQ(count_status(scan.of_laser(1), Status::ok), 0);
  EXPECT_EQ(count_status(scan.of_laser(1), Status::ambiguous), lasers_size.width);
}

TEST(Lasers, TheArmsOfACrossHairAreToldApartByTheirDirections) {
  Rig rig = rig_with({laser_at("level", -0.06), {"upright", LaserPlane{{1, 0, 0}, 0.06}}});
  Canvas canvas({lasers_size.height, lasers_size.width});
  canvas.stripe(lasers_lens.cx_px + lasers_lens.fx_px * 0.06 / 0.8);
  canvas = canvas.transposed();
  draw_laser(canvas, rig.lasers[0], flat_at(0.8));
  const Scan scan = Ranger(rig).measure(canvas.noise(1.5).frame());
  EXPECT_EQ(scan.points.size(), std::size_t{lasers_size.width + lasers_size.height});
  expect_on_surface(scan, flat_at(0.8), 0.95);
}

TEST(Lasers, WithoutACalibrationRegionsTellThemApart) {
  Rig rig{.lasers = {{"upper"}, {"lower"}}};
  const Frame frame = Canvas(lasers_size).stripe(60).stripe(180).noise(1.5).frame();
  rig.set("lines", "columns");
  Ranger ranger(rig);
  EXPECT_EQ(count_status(ranger.measure(frame), Status::ok), 0);
  rig.set("upper.roi", "0,0,320,120");
  rig.set("lower.roi", "0,120,320,120");
  ranger.configure(rig);
  const Scan scan = ranger.measure(frame);
  EXPECT_NEAR(scan.of_laser(0).points[100].v_px, 60, 0.2);
  EXPECT_NEAR(scan.of_laser(1).points[100].v_px, 180, 0.2);
}

TEST(Lasers, InTurnEachIsSoughtInItsOwnFrameAndMovedByItsOwnPose) {
  Rig rig = rig_with({laser_at("near", -0.06), laser_at("far", -0.12)});
  std::vector<Turn> turns;
  for (const Laser& laser : {rig.lasers[1], rig.lasers[0]}) {
    turns.push_back({laser.name, lit_by_all(rig_with({laser}), flat_at(1))});
    turns.back().frame.stamp.pose = Pose{{0, 0, laser.name == "near" ? 10.0 : 20.0}};
  }
  Shot shot(turns.front().frame, Canvas(lasers_size).noise(1.5, 2).frame());
  shot.turns = turns;
  Ranger ranger(rig);
  expect_on_surface(ranger.measure(shot), flat_at(1));

  rig.set("coordinates", "fixed");
  ranger.configure(rig);
  const Scan fixed = ranger.measure(shot);
  EXPECT_NEAR(fixed.of_laser(0).centre().value().z_m, 11, 0.02);
  EXPECT_NEAR(fixed.of_laser(1).centre().value().z_m, 21, 0.02);

  shot.turns.pop_back();
  EXPECT_TRUE(mentions(error_of([&] { (void)ranger.measure(shot); }), {"'near'"}));
}

TEST(Lasers, TheGuardIsClearOnlyIfEveryLaserIs) {
  Rig rig = rig_with({laser_at("upper", -0.06), laser_at("lower", 0.06)});
  rig.set("guard", "0.5");
  Ranger ranger(rig);
  const auto verdict = [&](double lower_depth_m) {
    Canvas canvas(lasers_size);
    draw_laser(canvas, rig.lasers[0], flat_at(1));
    draw_laser(canvas, rig.lasers[1], flat_at(lower_depth_m));
    return ranger.measure(canvas.noise(1.5).frame()).guard;
  };
  EXPECT_EQ(verdict(1), Guard::clear);
  EXPECT_EQ(verdict(0.4), Guard::stop);
  EXPECT_EQ(verdict(NAN), Guard::blind);
}

TEST(Lasers, TheGuardIsNotClearWhileAStripeOfUnknownOwnerMayBeAnObstacle) {
  Rig rig = rig_with({laser_at("near", -0.03), laser_at("far", -0.12)});
  rig.set("near.range", "0:0.3");
  rig.set("far.range", "0:1.1");
  rig.set("near.guard", "0.2");
  const auto verdict = [&](double hidden_depth_m) {
    const auto is_middle = [](int x) { return x > 140 && x < 180; };
    Canvas canvas(lasers_size);
    draw_laser(canvas, rig.lasers[0], [&](int x) { return is_middle(x) ? hidden_depth_m : 1; });
    draw_laser(canvas, rig.lasers[1], [&](int x) { return is_middle(x) ? NAN : 1; });
    return Ranger(rig).measure(canvas.noise(1.5).frame()).guard;
  };
  EXPECT_EQ(verdict(NAN), Guard::clear);
  // This lone stripe is the near laser's at 0.15 m, or else the far laser's at 0.6 m.
  EXPECT_EQ(verdict(0.15), Guard::blind);
}

}  // namespace
}  // namespace rangeline::testing
