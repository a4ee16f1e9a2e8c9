// Property tests of the detector. Each test checks one property on many random pictures, which are
// generated from fixed seeds. All figures are percentages.

#include <gtest/gtest.h>

#include "core/sim/simulator.hpp"
#include "tests/accuracy/grading/plain.hpp"
#include "tests/accuracy/grading/rendered.hpp"
#include "tests/accuracy/grading/steady.hpp"

namespace rangeline::accuracy {
namespace {

TEST(Property, APlainStripeIsAlwaysFound) {
  for (const auto& [name, figures] : grade_plain_stripes(77, 300).rows)
    EXPECT_GE(figures.at("found"), 90) << name;
}

TEST(Property, SmallChangesToAPictureChangeLittle) {
  Ranger ranger;
  std::uint64_t seed = 600;
  for (const char* name : {"room", "clutter", "floor", "steps"}) {
    for (const std::optional<double> hue_deg : {std::optional(0.0), {120.0}, {240.0}, {}}) {
      sim::Scene scene = sim::make_scene(name, {960, 540}, ++seed);
      sim::set_laser_hue(scene, hue_deg);
      sim::Simulator simulator(std::move(scene));
      Rig rig{.settings = simulator.rig().settings};
      rig.settings.set("lines", name == std::string_view("steps") ? "rows" : "columns");
      ranger.configure(rig);
      Figures shares = grade_changes(ranger, simulator.render(0));
      // "loses half" is a summary flag, which is absent if the original shows no stripe. Each other
      // figure is the share of lines with a point after one change, relative to the original.
      ASSERT_EQ(shares.erase("loses half"), 1) << name << " has no stripe, seed " << seed;
      for (const auto& [change, percent] : shares)
        EXPECT_GE(percent, 80) << change << " of " << name << ", seed " << seed;
    }
  }
}

// "kept" is the measured height of 1 px bumps in the stripe, relative to their true height.
TEST(Property, SmoothingKeepsASmallBump) {
  const Table table = grade_bumps(77);
  EXPECT_GE(table.mean("kept"), 80);
  EXPECT_LE(table.mean("kept"), 105);
}

// A flying point is one whose range is more than 5% from every true range on its scan line.
TEST(Property, ARoomHasFewFlyingPoints) { EXPECT_LE(grade_rooms(701).mean("flying"), 0.15); }

}  // namespace
}  // namespace rangeline::accuracy
