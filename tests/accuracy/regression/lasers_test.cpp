#include "tests/accuracy/grading/lasers.hpp"

#include <gtest/gtest.h>

namespace rangeline::accuracy {
namespace {

// grade_lasers() defines the figures. One half-hidden piece of a stripe can give 2% of a frame's
// lines a wrong point, so the limit of 0.3% needs about ten frames of each rig.
TEST(Accuracy, OfSeveralLasersThatAreOnTogether) {
  const Table table =
      grade_lasers({.first_seed = 501, .seeds = 10, .scenes = {"room"}, .grades_alone = false});
  ASSERT_EQ(table.rows.size(), 11U);
  for (const auto& [name, figures] : table.rows) {
    SCOPED_TRACE(name);
    EXPECT_LT(figures.at("wrong"), 0.3);
    // Nothing tells this rig's stripes apart, so it may report its lines as ambiguous.
    if (name == "one colour, toed in, no range: room") continue;
    EXPECT_GE(figures.at("found"), 95);
  }
}

}  // namespace
}  // namespace rangeline::accuracy
