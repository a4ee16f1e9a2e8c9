// Tests what the window measures and reports: averaging, the zero, tools, banners and the focus
// aid.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "app/model/banners.hpp"
#include "app/model/inspection_worker.hpp"
#include "core/gauge/gauge.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/gauge/tools.hpp"
#include "core/media/picture.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"
#include "tests/ui/open_session.hpp"

namespace rangeline::ui {
namespace {

constexpr float unseen = Point::unknown;
const Rig ranging_rig{.angular = AngularModel{}, .measuring = {.average_frames = 4}};

/// Makes a scan whose columns are 1 cm apart and see these depths. The stripe moves by one pixel
/// for each centimetre of depth.
Scan scan_of(std::int64_t frame, const std::vector<float>& depths_m) {
  Scan scan{.stamp = {frame, std::chrono::milliseconds(100 * frame)}};
  std::vector<Segment> lines;
  for (const float depth_m : depths_m) {
    const auto column = static_cast<int>(lines.size());
    const auto u_px = static_cast<float>(column);
    lines.push_back({column, 0, column, 479});
    scan.points.push_back(std::isnan(depth_m) ? Point{}
                                              : Point{.status = Status::ok,
                                                      .u_px = u_px,
                                                      .v_px = 100 * depth_m,
                                                      .x_m = u_px / 100,
                                                      .y_m = 0,
                                                      .z_m = depth_m,
                                                      .range_m = depth_m});
  }
  scan.lines = std::make_shared<const std::vector<Segment>>(lines);
  return scan;
}

TEST(Gauge, AveragesWhatHoldsStillButNeitherAMovingEdgeNorALostPoint) {
  Gauge gauge;

  gauge.add(scan_of(0, {1.000F, 2, 1}), ranging_rig);
  gauge.add(scan_of(1, {1.004F, 1, unseen}), ranging_rig);
  const Scan reading = gauge.reading();
  EXPECT_FLOAT_EQ(reading.points[0].range_m, 1.002F);
  EXPECT_FLOAT_EQ(reading.points[1].range_m, 1);
  EXPECT_EQ(reading.points[2].status, Status::no_laser);
}

TEST(Gauge, GivesALinesMeanAndDeviationWithoutItsGaps) {
  Gauge gauge;
  std::int64_t frame = 0;
  for (const float depth_m : {1.0F, unseen, 2.0F, 3.0F})
    gauge.add(scan_of(frame++, {depth_m}), ranging_rig);
  const LineHistory history = gauge.history(0);
  EXPECT_EQ(history.spread.count, 3);
  EXPECT_DOUBLE_EQ(history.spread.mean, 2);
  EXPECT_DOUBLE_EQ(history.spread.deviation(), 1);
  EXPECT_DOUBLE_EQ(history.samples.front().time_s, -0.3);
}

TEST(Gauge, CountsAFrameOnceHoweverOftenItIsRangedAndForgetsOnAJumpBack) {
  Gauge gauge;
  for (const std::int64_t frame : {4, 5, 5, 5}) gauge.add(scan_of(frame, {1}), ranging_rig);
  EXPECT_EQ(gauge.history(0).spread.count, 2);
  gauge.add(scan_of(0, {1}), ranging_rig);
  EXPECT_EQ(gauge.history(0).spread.count, 1);
}

TEST(Gauge, FollowsAPointerWhoseLineMoves) {
  Gauge gauge;
  gauge.add(scan_of(0, {1}), ranging_rig);
  Scan moved = scan_of(1, {2});
  moved.lines = std::make_shared<const std::vector<Segment>>(1, Segment{7, 0, 7, 479});
  gauge.add(moved, ranging_rig);
  EXPECT_DOUBLE_EQ(gauge.history(0).spread.mean, 1.5);
}

TEST(Gauge, KeepsABoundedHistory) {
  Gauge gauge;
  for (int frame = 0; frame < 1000; ++frame) gauge.add(scan_of(frame, {1}), ranging_rig);
  EXPECT_EQ(gauge.history(0).samples.size(), Gauge::history_frames);
}

TEST_F(OpenSession, AStillSceneReadsZeroAndToolsAndZeroCarryOverToAnotherFile) {
  start_still({.pipeline = {.sources = {"sim:steps"}}});
  begin_tool(*session, Tool::Kind::step);
  add_tool_window(*session, {{0.1, 0.12}});
  EXPECT_TRUE(session->rig().measuring.tools.empty());
  add_tool_window(*session, {{0.065, 0.088}});
  press_key(*session, "z");
  ASSERT_TRUE(update_until([&] { return session->gauge().rig().measuring.zero.has_value(); }));
  const Scan scan = session->reading();
  const Point nearest = scan.nearest().value();
  EXPECT_NEAR(nearest.range_m - zero_of_point(session->gauge().rig(), scan, nearest), 0, 1e-6);
  const Measuring measuring = session->rig().measuring;
  EXPECT_NEAR(
      measure(measuring.tools.at(0), profile_of(scan, session->gauge().rig())).value().value, 0.02,
      0.0005);

  session->save_as(folder / "rig.yaml");
  EXPECT_EQ(load_rig(folder / "rig.yaml").measuring, measuring);
  write_png(session->shown()->result().shot.lit, folder / "part.png");
  session->load(folder / "rig.yaml");
  session->open({folder / "part.png"});
  ASSERT_TRUE(update_until([&] { return session->source().kind == SourceKind::images; }));
  EXPECT_EQ(session->rig().measuring, measuring);
}

TEST_F(OpenSession, NamesTheBoundThatHidesTheStripeAndComparesWithTheReference) {
  start_still();
  const double found = share_found(session->shown()->result().scan);
  press_key(*session, "g");
  set_setting(*session, "saturation", "0:0.2");
  ASSERT_TRUE(update_until([&] { return session->shown()->hint.has_value(); }));
  EXPECT_EQ(session->shown()->hint, "the greatest saturation of 0.2 shuts out a clear stripe");
  EXPECT_TRUE(has_banner("Compared with the reference"));
  EXPECT_GT(static_cast<double>(session->shown()->comparison->lost.size()),
            0.5 * found * frame_size.width);
  session->undo();
  set_setting(*session, "lines", "fan:64:90:160,0,160,30");
  EXPECT_TRUE(update_until([&] {
    return session->shown()->hint.value_or("").starts_with("a stripe lies outside the fan");
  }));
}

class FanBanner : public OpenSession {
 protected:
  /// A fan that crosses the whole stripe of the simulated room.
  static constexpr const char* covering_fan = "fan:64:120:160,0,160,179";

  /// Returns the hint on the paused room with these settings, or an empty text if there is none.
  std::string hint_with(const std::map<std::string, std::string>& settings) {
    Launch launch = launch_of("sim");
    launch.pipeline.settings = settings;
    launch.pipeline.frames = {0, 1};
    start_still(launch);
    return session->shown()->hint.value_or("");
  }
};

TEST_F(FanBanner, IsNotShownWhenAnotherSettingHidesTheStripe) {
  EXPECT_EQ(hint_with({{"lines", covering_fan}}), "");
  EXPECT_TRUE(sees_stripe(session->shown()->result()));
  EXPECT_EQ(hint_with({{"lines", covering_fan}, {"width", "60:128"}}), "");
  EXPECT_LT(share_found(session->shown()->result().scan), 0.25);
}

TEST_F(FanBanner, GivesWayToTheRegionWhenThatHidesTheStripe) {
  EXPECT_TRUE(testing::mentions(hint_with({{"lines", covering_fan}, {"roi", "0,120,320,60"}}),
                                {"outside the region"}));
}

TEST_F(OpenSession, DoesNotClaimToSubtractABackgroundThatNoLongerFits) {
  start_still();
  press_key(*session, "b");
  ASSERT_TRUE(shows(sees_nothing));
  EXPECT_TRUE(has_banner("Background subtracted"));
  session->set_background(sim::Simulator(sim::make_scene("board", frame_size)).render(0));
  ASSERT_TRUE(shows([](const Result& result) { return !result.scan.background_fits; }));
  EXPECT_FALSE(has_banner("Background subtracted"));
  EXPECT_TRUE(has_banner("Background not subtracted"));
}

TEST(TopView, LiesOnTheRobotsGround) {
  const Rig mounted{.angular = AngularModel{}, .mounting = Mounting{.x_m = 0.1, .pitch_deg = 60}};
  const auto map = top_view_of(scan_of(0, {unseen, 2}), mounted);
  ASSERT_EQ(map.size(), 1U);
  EXPECT_NEAR(map[0].ahead, 1.1, 1e-6);
  EXPECT_NEAR(map[0].across, 0.01, 1e-6);
}

TEST(ScanReading, FindsTheLineUnderTheMouseInAFan) {
  Scan scan = scan_of(0, {1, 1, 1});
  scan.lines = std::make_shared<const std::vector<Segment>>(
      std::vector<Segment>{{100, 0, 0, 100}, {100, 0, 100, 100}, {100, 0, 200, 100}});
  EXPECT_EQ(line_near(scan, 120, 20), 2);
  EXPECT_EQ(line_near(scan, 120, 90), 1);
}

/// Returns white noise, blurred by a box filter that is `side` pixels wide.
Picture texture_blurred_by(int side) {
  constexpr int size = 64;
  std::mt19937 random(3);
  std::vector<int> levels(size * size);
  for (int& level : levels) level = static_cast<int>(random() % 256);
  Picture picture{{size, size}, {}};
  for (int at = 0; at < size * size; ++at) {
    int sum = 0;
    for (int i = 0; i < side * side; ++i)
      sum += levels[(at + i / side * size + i % side) % (size * size)];
    picture.rgba.insert(picture.rgba.end(), 4, static_cast<std::uint8_t>(sum / (side * side)));
  }
  return picture;
}

TEST(Focus, FallsWithBlur) {
  const auto sharpness = [](int blur) {
    return measure_focus(texture_blurred_by(blur), {}).sharpness;
  };
  // White noise has a flat spectrum, and the fine band is three quarters of the counted disc's
  // area.
  EXPECT_NEAR(sharpness(1), 75, 3);
  EXPECT_LT(sharpness(3), sharpness(1));
  EXPECT_LT(sharpness(6), sharpness(3));
}

TEST(Focus, CentresTheSpectrum) {
  Picture waves{{64, 64}, {}};
  for (int at = 0; at < 64 * 64; ++at)
    waves.rgba.insert(waves.rgba.end(), 4, at % 8 < 4 ? 120 : 130);
  const Picture spectrum = measure_focus(waves, {}).spectrum;
  const auto level = [&](int x, int y) { return spectrum.rgba[4 * (64 * y + x)]; };
  EXPECT_GT(level(32 + 8, 32), 150);
  EXPECT_EQ(level(32 - 8, 32), level(32 + 8, 32));
  EXPECT_LT(level(32, 32 + 8), 10);
}

}  // namespace
}  // namespace rangeline::ui
