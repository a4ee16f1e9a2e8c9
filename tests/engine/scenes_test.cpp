// The detector on the simulator's scenes, graded against the simulator's ground truth.
#include <gtest/gtest.h>

#include <cmath>

#include "core/sim/simulator.hpp"
#include "tests/engine/measure.hpp"
#include "tests/support/grade.hpp"

namespace rangeline::testing {
namespace {

struct SceneRequirement {
  const char* scene;
  double min_share_found;
  double max_share_wrong;
  double min_share_within_two_sigmas = 0.88;
};

std::ostream& operator<<(std::ostream& out, const SceneRequirement& requirement) {
  return out << requirement.scene;
}

class SimulatedScene : public ::testing::TestWithParam<SceneRequirement> {};

TEST_P(SimulatedScene, IsRangedWithTheDefaultSettings) {
  sim::Simulator simulator(sim::make_scene(GetParam().scene, {960, 540}, 5));
  const Scan scan = measure(simulator.render(3), {}, simulator.rig());
  const sim::Truth truth = simulator.truth(3);
  Grade grade;
  grade.add(scan, truth);
  const auto ranged = std::ranges::count_if(grade.range_errors, [](double e) { return e < 0.03; });
  EXPECT_GE(ranged, GetParam().min_share_found * grade.graded);
  EXPECT_LE(grade.wrong, GetParam().max_share_wrong * grade.lines);
  EXPECT_GE(grade.within_two_sigmas, GetParam().min_share_within_two_sigmas * grade.found());

  // The clutter has red things on which the stripe hardly shows.
  EXPECT_TRUE(grade.unexplained == 0 || std::string_view(GetParam().scene) == "clutter")
      << grade.unexplained;
}

// The clutter's chequers shift the stripe's centre without distorting its profile much, so the
// sigma covers fewer of the errors there.
INSTANTIATE_TEST_SUITE_P(All, SimulatedScene,
                         ::testing::Values(SceneRequirement{"room", 0.96, 0.01},
                                           SceneRequirement{"poles", 0.99, 0.005},
                                           SceneRequirement{"steps", 0.99, 0.005},
                                           SceneRequirement{"floor", 0.98, 0.01},
                                           SceneRequirement{"clutter", 0.9, 0.015, 0.85},
                                           SceneRequirement{"laser-off", 0, 0}));

TEST(Background, ToleratesAChangeOfLightAndReportsAChangeOfScene) {
  const auto clutter = [](std::uint64_t seed, double light, double power) {
    sim::Scene scene = sim::make_scene("clutter", {640, 360}, seed);
    scene.lighting.level = light;
    scene.lasers[0].power *= power;
    return sim::Simulator(scene).render(0);
  };
  const auto points = [](const Scan& scan) {
    return static_cast<double>(std::ranges::count(scan.points, Status::ok, &Point::status));
  };
  const Frame background = clutter(1, 1, 0);
  for (const double light : {0.7, 1.15, 1.5}) {
    EXPECT_EQ(points(measure(clutter(1, light, 0), {}, {}, background)), 0) << light;
    const Frame lit = clutter(1, light, 1);
    EXPECT_GE(points(measure(lit, {}, {}, background)), 0.98 * points(measure(lit))) << light;
  }
  const Scan elsewhere = measure(clutter(2, 1, 0), {}, {}, background);
  EXPECT_FALSE(elsewhere.background_fits);
  EXPECT_LE(points(elsewhere), points(measure(clutter(2, 1, 0))));
}

TEST(BowedLaser, IsSimulatedAndRangedAlike) {
  sim::Scene scene = sim::make_scene("steps", {640, 360}, 5);
  scene.rig.laser_plane->bow = 0.03;
  sim::Simulator simulator(scene);
  const auto worst_range_error = [&](const Rig& rig) {
    Grade grade;
    grade.add(measure(simulator.render(0), {}, rig), simulator.truth(0));
    EXPECT_GE(grade.found(), 0.99 * grade.graded);
    return std::ranges::max(grade.range_errors);
  };
  Rig flat = simulator.rig();
  flat.laser_plane->bow = 0;
  EXPECT_LT(5 * worst_range_error(simulator.rig()), worst_range_error(flat));
}

}  // namespace
}  // namespace rangeline::testing
