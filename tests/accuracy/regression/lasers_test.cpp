#include "tests/accuracy/grading/lasers.hpp"

#include <gtest/gtest.h>

namespace rangeline::accuracy {
namespace {

// One of the two frames of each rig is a JPEG. grade_lasers() defines the figures.
TEST(Accuracy, OfSeveralLasersThatAreOnTogether) {
  const Table table = grade_lasers({.first_seed = 501, .seeds = 2, .scenes = {"room"}});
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
