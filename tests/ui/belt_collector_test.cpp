// Tests the counting of parts, their map and their texts, on scans that are made up.

#include <gtest/gtest.h>

#include "app/model/part_box.hpp"
#include "app/model/part_text.hpp"
#include "core/poses/rig_motion.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

constexpr int belt_lines = 60;
constexpr double belt_focal_px = 300;
constexpr double belt_distance_m = 0.3;
/// A block passes in frames 20 to 39 of each period. Every second one is too high.
constexpr std::int64_t frames_per_block = 60;

/// The camera looks down at the belt, and the sheet of light is upright, 0.1 m from the lens.
SharedSetup belt_setup(const char* limit = "4mm:6mm", double step_m = 0.001) {
  Rig rig{.image_size = Size{belt_lines, 240},
          .lens = Lens{.fx_px = belt_focal_px, .fy_px = belt_focal_px, .cx_px = 30, .cy_px = 0},
          .laser_plane = LaserPlane{.normal = {0, 1, 0}, .distance_m = 0.1}};
  rig.motion.step_m = {0, step_m, 0};
  rig.measuring.parts.enabled = true;
  set_limit(rig.measuring.tools.emplace_back(parse_tool("h", "top")), limit);
  return std::make_shared<const Setup>(Setup{rig, {}});
}

Result belt_scan(const SharedSetup& setup, std::int64_t frame, bool laser_is_on) {
  static const std::vector<std::uint8_t> pixels(std::size_t{belt_lines} * 240);
  Scan scan{.stamp = {.sequence = frame,
                      .time = std::chrono::milliseconds(33 * frame),
                      .pose = pose_after_steps(setup->rig, static_cast<double>(frame))}};
  std::vector<Segment> lines;
  const std::int64_t phase = frame % frames_per_block;
  const double block_m = frame / frames_per_block % 2 == 0 ? 0.005 : 0.008;
  for (int line = 0; line < belt_lines; ++line) {
    const bool on_block = phase >= 20 && phase < 40 && line >= 24 && line < 36;
    const auto z_m = static_cast<float>(belt_distance_m - (on_block ? block_m : 0));
    const auto u_px = static_cast<float>(line);
    lines.push_back({line, 0, line, 239});
    scan.points.push_back({.status = Status::ok,
                           .u_px = u_px,
                           .v_px = 30 / z_m,
                           .x_m = (u_px - 30) / 300 * z_m,
                           .y_m = 0.1F,
                           .z_m = z_m,
                           .sigma_m = 0.00005F});
    if (!laser_is_on) scan.points.back() = {};
  }
  scan.lines = std::make_shared<const std::vector<Segment>>(lines);
  return {Shot(Frame(FrameLayout::packed(PixelFormat::grey8, {belt_lines, 240}), pixels)), scan,
          setup};
}

class BeltCounting : public ::testing::Test {
 protected:
  void play(std::int64_t first, std::int64_t end, bool laser_is_on = true) {
    for (std::int64_t frame = first; frame < end; ++frame)
      collector.add(belt_scan(setup, frame, laser_is_on), true);
  }
  void step_to(std::int64_t frame) { collector.add(belt_scan(setup, frame, true), false); }
  /// Returns the counts of the parts that passed, failed and were cut off.
  [[nodiscard]] std::vector<std::int64_t> counts() const {
    const PartCounts all = collector.status().counts;
    return {all.passed, all.failed, all.cut_off};
  }
  using Counts = std::vector<std::int64_t>;

  SharedSetup setup = belt_setup();
  BeltDocument document;
  BeltCollector& collector = document.collector;
};

TEST_F(BeltCounting, ALoopShowsThePartsAgainButCountsThemOnce) {
  play(0, 120);
  collector.reach_end_of_source();
  EXPECT_EQ(counts(), (Counts{1, 1, 0}));
  EXPECT_EQ(collector.status().counts.failed_by_tool.at("h"), 1);
  play(0, 70);
  EXPECT_EQ(collector.status().state, BeltState::repeating);
  ASSERT_EQ(collector.stretch(1).parts.size(), 1U);
  EXPECT_EQ(part_label(collector.stretch(1).parts[0]->part), "pass");
  play(70, 120);
  collector.reach_end_of_source();
  EXPECT_EQ(counts(), (Counts{1, 1, 0}));
}

TEST_F(BeltCounting, SteppingAndSeekingBackLeaveThePartUnderTheStripeWhole) {
  play(0, 90);
  for (const std::int64_t frame : {88, 87, 88, 89, 90}) step_to(frame);
  EXPECT_EQ(collector.stretch(1).parts.size(), 1U);
  play(10, 120);
  EXPECT_EQ(counts(), (Counts{1, 1, 0}));
  EXPECT_EQ(part_label(collector.status().latest->part), "2 fail: h");
}

TEST_F(BeltCounting, APartThatASeekOrTheEndCutsOffDoesNotPass) {
  play(0, 27);
  play(50, 90);
  collector.reach_end_of_source();
  EXPECT_EQ(counts(), (Counts{0, 0, 2}));
  EXPECT_EQ(part_label(collector.status().latest->part), "2 cut off");
  EXPECT_EQ(verdict_reason(*collector.status().latest),
            "It was still under the stripe when the source ended.");
}

TEST_F(BeltCounting, AfterAResetTheSameFramesCountAgain) {
  play(0, 120);
  collector.reset_counts();
  EXPECT_EQ(counts(), (Counts{0, 0, 0}));
  play(0, 120);
  EXPECT_EQ(counts(), (Counts{1, 1, 0}));
  EXPECT_EQ(collector.status().latest->part.number, 2);
}

TEST_F(BeltCounting, ANewLimitJudgesOnlyThePartsThatHaveNoVerdictYet) {
  play(0, 90);
  const SharedPart first = collector.status().latest;
  setup = belt_setup("7mm:9mm");
  collector.follow_rig(setup);
  play(90, 120);
  EXPECT_EQ(counts(), (Counts{2, 0, 0}));
  EXPECT_EQ(part_rows(*first, Unit::m).at(0).limits, "4 to 6 mm");
  EXPECT_EQ(part_rows(*collector.status().latest, Unit::m).at(0).limits, "7 to 9 mm");
}

TEST_F(BeltCounting, ANewMotionCountsThePartUnderTheStripeOnceAsCutOff) {
  play(0, 28);
  setup = belt_setup("4mm:6mm", 0.0011);
  play(28, 120);
  EXPECT_EQ(counts(), (Counts{0, 1, 1}));
}

TEST_F(BeltCounting, ALostLaserEndsTheLastPassForGood) {
  play(0, 60);
  ASSERT_NE(collector.status().latest, nullptr);
  EXPECT_TRUE(collector.status().latest->part.passed);
  play(60, 70, false);
  EXPECT_EQ(collector.status().state, BeltState::blind);
  play(70, 75);
  EXPECT_EQ(collector.status().state, BeltState::inspecting);
  EXPECT_EQ(collector.status().latest, nullptr);
}

TEST_F(BeltCounting, TheMapGivesTheHeightAndThePartUnderTheMouse) {
  play(0, 60);
  document.update_status();
  ASSERT_TRUE(document.update_map(0.1, false));
  EXPECT_FALSE(document.update_map(0.1, false));
  const SharedPart part = document.status().latest;
  ASSERT_NE(part, nullptr);
  const auto [x_m, y_m] = part->part.centre_m;
  EXPECT_EQ(document.part_at({x_m, y_m}), part);
  EXPECT_EQ(document.part_at({x_m + 0.015, y_m}), nullptr);
  EXPECT_NEAR(reading_at(document.map(), {x_m, y_m}).value().height_m, 0.005, 1e-4);
  EXPECT_FALSE(reading_at(document.map(), {1, y_m}));
  EXPECT_NEAR(document.heights_m().max, 0.005, 0.0011);
}

TEST(BeltPicture, HasTheNewestScanAtTheRightAndLeavesShadowsClear) {
  // The map's first row is the newest, and its first pixel was not seen.
  const HeightMap map{.columns = 2, .rows = 3, .pixel_m = 1, .heights_m = {NAN, 1, 0, 0, 0, 0}};
  const Picture picture = picture_of_map(map, {0, 1});
  ASSERT_EQ(picture.size, (Size{3, 2}));
  const auto channel = [&](std::size_t u, std::size_t v, std::size_t c) {
    return picture.rgba.at(4 * (3 * v + u) + c);
  };
  EXPECT_EQ(channel(2, 0, 3), 0);
  EXPECT_EQ(channel(0, 0, 3), 255);
  EXPECT_GT(channel(2, 1, 1), channel(0, 1, 1) + 100);
}

TEST(PartText, SaysWhyAPartFailedAndNeverRoundsAValueIntoItsLimits) {
  Measuring measuring{
      .tools = {parse_tool("h", "top"), parse_tool("v", "volume"), parse_tool("d", "hole")}};
  set_limit(measuring.tools[0], "4.7mm:5.3mm");
  set_limit(measuring.tools[1], "4000mm3:");
  set_limit(measuring.tools[2], ":11mm");
  const InspectedPart inspected{{.number = 7,
                                 .values = {{"h", 0.00532, 0.0002, "m", false},
                                            {"v", 4.612e-6, 8e-8, "m3", true},
                                            {"d", std::nullopt, 0, "m", false}}},
                                std::make_shared<const Measuring>(measuring)};
  EXPECT_EQ(verdict_reason(inspected), "h is too high, d has no value.");
  EXPECT_EQ(part_summary(inspected, Unit::m),
            "Part 7: fail\nh  5.32 mm ± 0.2 mm too high (4.7 to 5.3 mm)\nv  4610 mm³ ± 80 mm³\n"
            "d  —  no value (at most 11 mm)");
  EXPECT_EQ(part_rows(inspected, Unit::cm).at(1).limits, "at least 4 cm³");
}

TEST(PartBox, ADragOnAPartPlacesAToolInThePartsOwnFrame) {
  // The part is 40 by 20 mm, and its length lies along the travel.
  const PartBox box =
      box_of({.centre_m = {0.1, 5},
              .outline_m = {{0.09, 4.98}, {0.11, 4.98}, {0.11, 5.02}, {0.09, 5.02}}});
  EXPECT_TRUE(box.size_m.isApprox(Eigen::Vector2d(0.04, 0.02), 1e-5));
  const auto in_part = [&](double x_m, double y_m) {
    return Eigen::Vector2d(box.belt_from_part.inverse() * Eigen::Vector2d(x_m, y_m));
  };
  Tool region = parse_tool("r", "top");
  place_tool(region, 0, in_part(0.095, 5.015), in_part(0.102, 5.005));
  EXPECT_EQ(to_text(region), "top:0.005m:0.015m:-0.002m:0.005m");
  Tool width{.name = "w", .kind = Tool::Kind::width};
  anchor_new_tool(width, box.size_m);
  EXPECT_EQ(to_text(width), "width:-0.026m:0.026m:along=0m");
  place_tool(width, 0, in_part(0.085, 5.003), in_part(0.115, 5.005));
  EXPECT_EQ(to_text(width), "width:-0.015m:0.015m:across=0.004m");
  EXPECT_EQ(shapes_of(width).at(0).at(1), Eigen::Vector2d(0.004, 0.015));
}

}  // namespace
}  // namespace rangeline::ui
