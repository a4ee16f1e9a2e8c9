#include <gtest/gtest.h>

#include "core/engine/inspector.hpp"
#include "core/engine/tune.hpp"
#include "rangeline/error.hpp"
#include "tests/engine/canvas.hpp"

namespace rangeline::testing {
namespace {

std::vector<Verdict> verdicts_on(Inspector& inspector, int line) {
  std::vector<Verdict> verdicts;
  for (const Candidate& candidate : inspector.candidates()) {
    if (candidate.line == line) verdicts.push_back(candidate.verdict);
  }
  return verdicts;
}

TEST(Inspector, SaysWhyEachCandidateWonOrLost) {
  const Frame frame = Canvas({96, 200})
                          .stripe(30)
                          .stripe(80, 4, {50, 5, 5})
                          .stripe(130, 4, {110, 75, 0})
                          .stripe(180, 4, {80, -50, -50})
                          .frame();
  Inspector inspector;
  inspector.look_at(frame, {});
  EXPECT_EQ(verdicts_on(inspector, 40), (std::vector{Verdict::chosen, Verdict::outranked,
                                                     Verdict::wrong_hue, Verdict::unlikely}));
  Rig rig;
  rig.settings.set("detector", "classic");
  inspector.look_at(frame, rig);
  EXPECT_EQ(verdicts_on(inspector, 40), std::vector{Verdict::wrong_saturation});
}

TEST(Inspector, SensitivitySetsTheThresholdOnTheProbability) {
  // The stripe's colour goes in 20 steps from a laser's added light to red paint.
  int changed_verdicts = 0;
  Inspector inspector;
  for (int step = 0; step <= 20; ++step) {
    const Rgb light = Canvas::red_light + step / 20.0 * Rgb{-70, -85, -85};
    const Frame frame = Canvas({96, 80}).stripe(40, 5, light).noise(1).frame();
    std::vector<Verdict> verdicts;
    for (const auto& [sensitivity, threshold] : {std::pair(0.25, 16 / 17.0), {4, 1 / 17.0}}) {
      Rig rig;
      rig.settings.set("lines", "columns");
      rig.settings.sensitivity = sensitivity;
      inspector.look_at(frame, rig);
      const std::vector<Candidate> all = inspector.candidates();
      const auto stripe = std::ranges::find_if(
          all, [](const Candidate& c) { return c.line == 44 && std::abs(c.v_px - 40) < 1; });
      ASSERT_NE(stripe, all.end());
      EXPECT_EQ(stripe->verdict == Verdict::chosen, stripe->probability >= threshold) << step;
      verdicts.push_back(stripe->verdict);
    }
    changed_verdicts += verdicts[0] != verdicts[1];
  }
  EXPECT_GT(changed_verdicts, 0);
}

TEST(Inspector, RendersViewsAndReadsPixels) {
  Inspector inspector;
  inspector.look_at(Canvas({96, 80}, {90, 60, 30}).stripe(41).frame(), {});
  const auto red_at = [&](View view, int y) {
    return inspector.render(view, {0, 0, 96, 80}, {48, 40}).rgba[4 * (y * 48 + 20)];
  };
  EXPECT_EQ(red_at(View::colour, 2), 90);
  EXPECT_EQ(red_at(View::grey, 2), 66);
  EXPECT_EQ(red_at(View::mask, 20), 255);
  EXPECT_EQ(red_at(View::mask, 25), 0);
  EXPECT_GT(red_at(View::response, 20), 150);
  EXPECT_EQ(red_at(View::response, 2), 0);
  EXPECT_NEAR(inspector.pixel(5, 5).hls.hue_deg, 30, 1e-3);
  EXPECT_NEAR(inspector.pixel(5, 5).hls.saturation, 0.5, 1e-5);
  const auto section = inspector.cross_section(7);
  ASSERT_EQ(section.size(), 80U);
  EXPECT_NEAR(section[41].rgb[0], 200.0 / 255, 1e-5);
  EXPECT_EQ(inspector.stage_times().back().stage, "choose");
}

TEST(Tune, FindsColourDirectionAndWidth) {
  const Frame frame = Canvas({120, 160}).stripe(70, 6, {10, 120, 30}).noise(2).transposed().frame();
  const Tuning tuning = tune(std::array{Shot(frame)}, {});
  EXPECT_EQ(tuning.settings.get("laser"), "green");
  EXPECT_EQ(tuning.settings.get("lines"), "rows");
  EXPECT_LT(tuning.settings.width_px.max, 20);
  EXPECT_GT(tuning.share_found, 0.98);
  EXPECT_EQ(laser_hue_near(frame, 75, 50), 120);
  EXPECT_EQ(laser_hue_near(frame, 150, 50), std::nullopt);
}

TEST(Tune, TakesTheColourOfTheClickedStripeBesideAStrongerOne) {
  const Frame frame =
      Canvas({160, 120}).stripe(50, 4, {190, 20, 10}).stripe(64, 4, {10, 90, 20}).noise(2).frame();
  EXPECT_EQ(laser_hue_near(frame, 80, 51), 0);
  EXPECT_EQ(laser_hue_near(frame, 80, 63), 120);
}

TEST(Tune, RecognisesAPointerAndThenAStripeAgain) {
  const Frame spot = Canvas({160, 120}).spot(70, 50, 6, {60, 600, 90}).noise(2).frame();
  const Tuning tuning = tune(std::array{Shot(spot)}, {});
  EXPECT_EQ(tuning.settings.shape, Shape::dot);
  EXPECT_EQ(tuning.settings.get("laser"), "green");
  EXPECT_EQ(tuning.share_found, 1);
  const Frame stripe = Canvas({160, 120}).stripe(60).noise(2).frame();
  EXPECT_EQ(tune(std::array{Shot(stripe)}, {.settings = tuning.settings}).settings.shape,
            Shape::line);
}

TEST(Tune, KeepsTheRigsColourForAWhitePointer) {
  const Frame spot =
      Canvas({160, 120}, {40, 40, 40}).spot(70, 50, 5, {900, 900, 900}).noise(1).frame();
  for (const char* laser : {"red", "green"}) {
    Rig rig;
    rig.settings.set("laser", laser);
    EXPECT_EQ(tune(std::array{Shot(spot)}, rig).settings.get("laser"), laser);
  }
}

TEST(Tune, CountsALineOnceEvenIfAGlowingStripeHasTwoSeeds) {
  const Canvas glowing = Canvas({160, 240}, {10, 10, 10})
                             .stripe(120, 4, {600, 300, 300})
                             .stripe(120, 45, {150, 10, 30});
  const Frame frame = Canvas(glowing).noise(1).frame();
  EXPECT_EQ(tune(std::array{Shot(frame)}, {}).share_found, 1);
}

TEST(Tune, RefusesAFrameWithoutALaser) {
  const Frame frame = Canvas({120, 160}).stripe(70, 4, {100, 100, 100}).noise(2).frame();
  EXPECT_THROW(tune(std::array{Shot(frame)}, {}), Error);
}

}  // namespace
}  // namespace rangeline::testing
