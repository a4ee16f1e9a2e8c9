// Tests the parts of the window's toolkit that need no display.

#include <gtest/gtest.h>

#include "app/model/value_format.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "app/ui/toolkit/window.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::ui {
namespace {

TEST(Text, WrapsAtSpacesAndNeverInsideANumber) {
  ImGui::CreateContext();
  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  fonts.AddFontDefault();  // This font is monospaced.
  fonts.Build();
  const float ten_letters = text_size("0123456789").x;
  EXPECT_EQ(wrapped("lens k1 -0.090\nand so on", ten_letters), "lens k1\n-0.090\nand so on");
  EXPECT_EQ(wrapped("/a/very/lông/path", ten_letters), "/a/very/lô\nng/path");
  ImGui::DestroyContext();
}

TEST(Directions, ReplaceTheSignOnAnAxis) {
  const Rig rig = sim::demo_rig({320, 180});
  const Axis across{.unit = " m", .directions = across_directions(rig, false)};
  EXPECT_EQ(across.label(-1, 0), "1 m left");
  EXPECT_EQ(across.label(0, 0), "0 m");
  EXPECT_EQ(across.label(0.5, 1), "0.5 m right");
}

TEST(LayoutScale, FollowsTheWindowAndTheMonitorButAlwaysFits) {
  EXPECT_EQ(layout_scale({1280, 720}, 1), 1);
  EXPECT_GT(layout_scale({3840, 2160}, 1), 2);
  EXPECT_EQ(layout_scale({2560, 1440}, 2), 2);
  EXPECT_EQ(layout_scale({1280, 720}, 2), 1);
  EXPECT_EQ(layout_scale({3440, 720}, 1), 1);
}

TEST(SliderScale, GivesValuesThatAreShortInARigFile) {
  EXPECT_EQ((SliderScale{{0, 1}, 0.01}.value_at(0.5712)), 0.57);
  EXPECT_EQ((SliderScale{{0.25, 4}, 0}.value_at(0.51)), 1.0);
  EXPECT_EQ((SliderScale{{0.25, 4}, 0}.value_at(7)), 4);
}

}  // namespace
}  // namespace rangeline::ui
