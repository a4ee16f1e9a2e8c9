// Tests the window's formatting and geometry, which need neither a display nor a source.

#include <gtest/gtest.h>

#include <random>

#include "app/model/axes.hpp"
#include "app/model/box.hpp"
#include "app/model/calibration/form.hpp"
#include "app/model/units.hpp"
#include "app/model/value_format.hpp"
#include "app/model/viewport.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::ui {
namespace {

TEST(Units, ShowTheSameResolutionInEachUnit) {
  EXPECT_EQ(length_text(1.2346, Unit::mm), "1235 mm");
  EXPECT_EQ(length_text(1.2346, Unit::cm), "123.5 cm");
  EXPECT_EQ(length_text(1.2346, Unit::m), "1.235 m");
  EXPECT_EQ(length_text(0.254, Unit::in), "10.00 in");
  EXPECT_EQ(length_text(0.00148, Unit::mm, 0.00001), "1.48 mm");
}

TEST(Units, NeverShowAnUnknownAsANumberOrZeroAsNegative) {
  EXPECT_EQ(length_text(std::nan(""), Unit::m), "—");
  EXPECT_EQ(length_text(-0.0001, Unit::m), "0.000 m");
  EXPECT_EQ(length_text(-0.002, Unit::m), "−0.002 m");
}

TEST(Units, ShowASmallStepInMillimetres) {
  const ValueFormat metres(true, Unit::m);
  EXPECT_EQ(metres.for_size(0.00148).text(0.00148, 0.00003), "1.48 mm");
  EXPECT_EQ(metres.for_size(1.109).text(1.109, 0.003), "1.109 m");
}

TEST(Rounding, EndsAtTheSigmasFirstSignificantDigit) {
  const ValueFormat metres(true, Unit::m);
  EXPECT_EQ(metres.text(3.19842, 0.008), "3.198 m");
  EXPECT_EQ(metres.text(3.19842, 0.0004), "3.1984 m");
  EXPECT_EQ(metres.text(9.87654, 0.3), "9.9 m");
  EXPECT_EQ(metres.parts(3.19842, 0.0342).sigma, "± 30 mm");
  EXPECT_EQ(metres.parts(3.19842, 0.00042).sigma, "± 0.4 mm");
  EXPECT_EQ(ValueFormat(true, Unit::mm).text(3.19842, 0.0342), "3200 mm");
  EXPECT_EQ(ValueFormat(true, Unit::in).text(3.19842, 0.008), "125.9 in");
  EXPECT_EQ(ValueFormat(false, Unit::m).text(241.337, 0.4), "241.3 px");
}

TEST(Rounding, FallsBackToMillimetresWithoutASigma) {
  const ValueFormat metres(true, Unit::m);
  for (const double sigma : {std::nan(""), 0.0}) {
    EXPECT_EQ(metres.text(3.19842, sigma), "3.198 m");
    EXPECT_EQ(metres.parts(3.19842, sigma).sigma, "");
  }
  EXPECT_EQ(metres.text(std::nan(""), 0.008), "—");
}

TEST(Rounding, HoldsItsPlaceWhileTheSigmaFluctuatesAroundAPowerOfTen) {
  SteadyRounding rounding;
  for (const double sigma : {0.9, 1.1, 0.9, 1.9}) EXPECT_EQ(rounding.place_for(sigma), -1);
  for (const double sigma : {2.1, 1.9, 1.1}) EXPECT_EQ(rounding.place_for(sigma), 0);
  EXPECT_EQ(rounding.place_for(300), 2);
  EXPECT_EQ(rounding.place_for(0.5), -1);
}

TEST(Directions, ReplaceTheSignOfADistance) {
  Rig rig = sim::demo_rig({320, 180});
  const ValueFormat millimetres(true, Unit::mm);
  EXPECT_EQ(millimetres.text(-1.2, 0.003, level_directions(rig, false)), "1200 mm away");
  rig.measuring.zero = Zero{};
  EXPECT_EQ(millimetres.text(-0.012, 0.003, range_directions(rig, false)), "12 mm nearer");
  EXPECT_EQ(millimetres.text(0.012, 0.003, range_directions(rig, false)), "12 mm farther");
  EXPECT_EQ(millimetres.text(-0.0002, 0.003, range_directions(rig, false)), "0 mm");
  EXPECT_EQ(millimetres.text(-0.012, 0.003, level_directions(rig, false)), "12 mm farther");
  EXPECT_EQ(height_text(-0.2, Unit::m, 0.01), "0.20 m below");
}

TEST(Directions, ReplaceTheSignInAToolsResult) {
  const Rig rig = sim::demo_rig({320, 180});
  const ValueText step = tool_value_text({"step", Tool::Kind::step}, Measurement{-0.02013, 0.0004},
                                         rig, false, Unit::m);
  EXPECT_EQ(step.joined(), "20.1 mm farther");
  EXPECT_EQ(step.sigma, "± 0.4 mm");
  EXPECT_EQ(
      tool_value_text({"angle", Tool::Kind::angle}, Measurement{89.64, 3}, rig, false, Unit::m)
          .joined(),
      "90°");
}

TEST(Colours, SayWhetherTheyAreOfThePixelOrOfTheAddedLight) {
  const Hls red{355, 0.52F, 0.9F};
  EXPECT_EQ(hls_text(red, colour_judged_by(Detector::classic)), "pixel: H 355°  L 0.52  S 0.90");
  EXPECT_EQ(hls_text(red, colour_judged_by(Detector::stripe)),
            "added light: H 355°  L 0.52  S 0.90");
}

TEST(Units, GridStepsAreRound) {
  EXPECT_DOUBLE_EQ(round_step(0.13), 0.2);
  EXPECT_DOUBLE_EQ(round_step(3), 5);
  EXPECT_DOUBLE_EQ(round_step(51), 100);
}

TEST(Units, ABareNumberIsInTheWindowsUnit) {
  EXPECT_EQ(with_unit(" -12.5 ", Unit::cm), "-12.5cm");
  EXPECT_EQ(with_unit("40 MM", Unit::cm), "40 MM");
}

TEST(CalibrationForm, PractisesWithTheSimulatorsBoard) {
  const CalibrationForm practice = CalibrationForm().for_practice({});
  EXPECT_EQ(practice.practice_source(), "sim:board");
  EXPECT_DOUBLE_EQ(practice.board().square_m, sim::Board().square_m);
}

TEST(Labels, NeverOverlapOrLeaveThePicture) {
  const Box bounds{0, 0, 800, 400};
  std::vector<Box> placed{{0, 0, 200, 30}};
  LabelPlacer placer(bounds, 4);
  placer.reserve(placed[0]);
  std::mt19937 random(7);
  std::uniform_real_distribution<float> share(0, 1);
  for (int i = 0; i < 500; ++i) {
    const auto label = placer.place(800 * share(random), 400 * share(random), 60, 18, i % 2 == 0);
    if (!label) continue;
    EXPECT_TRUE(bounds.contains(*label));
    for (const Box& other : placed) EXPECT_FALSE(label->overlaps(other));
    placed.push_back(*label);
  }
  EXPECT_GT(placed.size(), 50U);
}

Viewport viewport_on(Size frame) {
  Viewport viewport;
  viewport.set_area({100, 50, 1060, 650});
  viewport.set_frame(frame);
  return viewport;
}

TEST(Viewport, RendersALargeFrameAtTheSizeOfTheScreen) {
  const Viewport viewport = viewport_on({3840, 2160});
  EXPECT_EQ(viewport.region_in_view(), (Region{0, 0, 3840, 2160}));
  EXPECT_EQ(viewport.render_size(), (Size{960, 540}));
  EXPECT_EQ(viewport_on({320, 240}).render_size(), (Size{320, 240}));
}

TEST(Viewport, ZoomsAboutTheMouse) {
  Viewport viewport = viewport_on({1920, 1080});
  const auto before = viewport.to_frame({400, 300});
  viewport.zoom_by(4, {400, 300});
  EXPECT_FLOAT_EQ(viewport.zoom(), 2);
  EXPECT_NEAR(viewport.to_frame({400, 300}).x, before.x, 0.01);
  EXPECT_NEAR(viewport.to_frame({400, 300}).y, before.y, 0.01);
}

TEST(Viewport, CannotBePannedOffTheFrameAndResetsForAnotherSize) {
  Viewport viewport = viewport_on({1920, 1080});
  viewport.zoom_by(4);
  viewport.pan_by({1e6, 1e6});
  EXPECT_NEAR(viewport.to_frame({100, 50}).x, -0.5, 0.01);
  EXPECT_NEAR(viewport.to_frame({100, 50}).y, -0.5, 0.01);
  viewport.set_frame({640, 480});
  EXPECT_EQ(viewport.region_in_view(), (Region{0, 0, 640, 480}));
}

TEST(HueBand, KeepsAWindowThroughRedInOnePiece) {
  const HueBand band = HueBand::around(0);
  EXPECT_LT(band.fraction_of(300), band.fraction_of(25));
  EXPECT_DOUBLE_EQ(band.hue_at(0.25), 270);
  EXPECT_DOUBLE_EQ(span_deg({300, 25}), 85);
  EXPECT_DOUBLE_EQ(span_deg({0, 360}), 360);
}

TEST(SteadyAxis, IgnoresJitterButFollowsAChange) {
  SteadyAxis axis;
  const Interval first = axis.follow(Interval{1, 2}, 0.1);
  EXPECT_EQ(axis.follow(Interval{0.97, 2.02}, 0.1), first);
  EXPECT_EQ(axis.follow(std::nullopt, 0.1), first);
  EXPECT_GE(axis.follow(Interval{1, 3}, 0.1).max, 3);
  EXPECT_LT(length_of(axis.follow(Interval{1, 1.2}, 0.1)), 0.3);
}

}  // namespace
}  // namespace rangeline::ui
