// Regression tests of accuracy. Their limits lie just beyond the figures in docs/measurements.md.
//
// "found" is the percentage of the stripe's scan lines that have a correct point, and "wrong" the
// percentage of all lines that have a point off the stripe. "centre" is the RMS error of the
// stripe's centre in pixels. "in 2σ" is the percentage of range errors that are within twice the
// point's reported sigma. A "phantom" is a detection in a photo without a laser. The number that is
// passed to a grading function is its first random seed.

#include <gtest/gtest.h>

#include "tests/accuracy/grading/guarded.hpp"
#include "tests/accuracy/grading/photos.hpp"
#include "tests/accuracy/grading/rendered.hpp"

namespace rangeline::accuracy {
namespace {

/// Test data that is kept outside the repository. Tests that need it are skipped if it is absent.
const std::filesystem::path outside_data = RANGELINE_SOURCE_DIR "/../shared/data";

TEST(Accuracy, OnTheSimulatorsScenes) {
  struct Bounds {
    double found;
    double wrong;
    double centre_px;
    double within_two_sigmas;
  };
  const std::map<std::string, Bounds> all_bounds{{"room", {98.7, 0.2, 0.075, 97}},
                                                 {"room, dim and noisy", {99.5, 0.1, 0.065, 97}},
                                                 {"room, JPEG 75", {98.7, 0.2, 0.09, 97}},
                                                 {"room, green, colourful", {99.5, 0.1, 0.05, 96}},
                                                 {"room, blue", {98.7, 0.1, 0.09, 97}},
                                                 {"room, mono", {96.5, 0.3, 0.07, 96}},
                                                 {"room, patterned", {94.5, 0.5, 0.27, 88}},
                                                 {"poles, JPEG 70", {99.5, 0.1, 0.055, 97}},
                                                 {"floor", {99.5, 0.1, 0.1, 96}},
                                                 {"steps", {99.5, 0.1, 0.045, 97}}};
  const Table table = grade_simulator(501);
  ASSERT_EQ(table.rows.size(), all_bounds.size() + 1);
  for (const auto& [name, figures] : table.rows) {
    SCOPED_TRACE(name);
    if (name == "laser-off") {
      EXPECT_EQ(figures.at("wrong"), 0);
      continue;
    }
    const Bounds& bounds = all_bounds.at(name);
    EXPECT_GE(figures.at("found"), bounds.found);
    EXPECT_LE(figures.at("wrong"), bounds.wrong);
    // On patterned surfaces, the few lines on which the stripe is barely found would dominate the
    // RMS error, so they are left out.
    EXPECT_LE(figures.at(name == "room, patterned" ? "centre of the best 90%" : "centre"),
              bounds.centre_px);
    EXPECT_GE(figures.at("in 2σ"), bounds.within_two_sigmas);
  }
  // The reported sigmas must not be too large either. They allow for the errors of real cameras, so
  // one clean scene may reach 100%, and only the mean is limited.
  EXPECT_LE(table.mean("in 2σ"), 99);
}

TEST(Accuracy, InClutter) {
  const Table table = grade_clutter(501);
  EXPECT_GE(table.mean("found"), 96);
  EXPECT_GE(table.least("found"), 87);
  EXPECT_LE(table.mean("wrong"), 0.25);
  EXPECT_LE(table.mean("centre"), 0.2);
  EXPECT_GE(table.mean("in 2σ"), 93);
}

TEST(Accuracy, KeepsTheNearestBoxOfACompressedClutter) {
  EXPECT_GE(grade_clutter(4).rows.front().second.at("found"), 97);
}

TEST(Accuracy, OnAnotherRenderersScenes) {
  if (!std::filesystem::exists(outside_data / "scenes")) GTEST_SKIP() << "no " << outside_data;
  const Table table = grade_scenes(outside_data / "scenes");
  EXPECT_GE(table.mean("found"), 99.5);
  EXPECT_LE(table.mean("wrong"), 0.05);
  EXPECT_LE(table.mean("centre"), 0.1);
  EXPECT_GE(table.least("in 2σ"), 90);
  EXPECT_LE(table.mean("in 2σ"), 99);
}

TEST(Accuracy, OnRealPhotos) {
  const std::filesystem::path labels = outside_data / "photos/labels.json";
  if (!std::filesystem::exists(labels)) GTEST_SKIP() << "no " << labels;
  const Table table = grade_photos(labels);
  EXPECT_GE(table.mean("found"), 95);
  EXPECT_GE(table.mean("steep"), 95);
  EXPECT_LE(table.mean("wrong"), 0.25);
  EXPECT_GE(table.mean("dots found"), 85);
  EXPECT_LE(table.mean("phantom dots"), 4.5);
  EXPECT_LE(table.mean("phantom red lines"), 0.35);
  EXPECT_LE(table.mean("phantom red photos"), 2);
  EXPECT_LE(table.mean("phantom green lines"), 0.1);
}

TEST(Accuracy, TheGuardStopsWithinThreeFramesAndSeldomWithoutCause) {
  const Table table =
      grade_guard({.first_seed = 501, .seeds = 3, .size = {640, 360}, .frames = 60});
  EXPECT_GT(table.least("verdicts on obstacles"), 100);
  // This is the longest run of `clear` verdicts while an obstacle was within the guard's range.
  EXPECT_LT(table.most("clear in a row"), 3);
  EXPECT_LT(table.most("needless stop"), 0.3);
  EXPECT_EQ(table.most("needless blind"), 0);
}

}  // namespace
}  // namespace rangeline::accuracy
