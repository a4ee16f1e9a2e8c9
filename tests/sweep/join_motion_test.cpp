#include <gmock/gmock.h>

#include "core/base/angles.hpp"
#include "tests/sweep/join_scenes.hpp"

namespace rangeline::join_tests {
namespace {

using sim::Primitive;
using ::testing::Contains;
using ::testing::HasSubstr;

double point_error_m(const Turntable& found, const Turntable& truth) {
  return (Eigen::Vector3d(found.point_m.data()) - Eigen::Vector3d(truth.point_m.data())).norm();
}

double axis_error_deg(const Turntable& found, const Turntable& truth) {
  return Eigen::Vector3d(found.axis.data()).cross(Eigen::Vector3d(truth.axis.data())).norm() *
         deg_per_rad;
}

TEST(JoinMotion, CorrectsTheAxisTheStepAndAnUnknownStart) {
  const Revolution& part = part_revolution();
  Turntable given = shifted(part.truth, {2.1, 0, -2.1});
  given.axis[0] += 0.015;
  given.step_deg *= 1.02;
  const auto [cloud, report] =
      join(part.sweep(given, {{.lasers = {0}}, {.lasers = {1}, .first_step = 23}}));
  EXPECT_LT(point_error_m(*report.turntable, part.truth), 0.1 * mm);
  EXPECT_LT(axis_error_deg(*report.turntable, part.truth), 0.1);
  EXPECT_NEAR(report.turntable->step_deg, step_deg, 0.01);
  EXPECT_THAT(report.start_deg,
              ::testing::ElementsAre(0, ::testing::DoubleNear(23 * step_deg, 0.3)));
  EXPECT_GT(*report.gap_before_m, 2 * mm);
  EXPECT_LT(*report.gap_after_m, 0.25 * mm);
  EXPECT_LT(errors_from_part_m(cloud).first, 0.12 * mm);
}

TEST(JoinMotion, KeepsAGoodCalibrationExactly) {
  const Revolution& part = part_revolution();
  const SweepReport report = join(part.sweep(part.truth)).report;
  EXPECT_LT(point_error_m(*report.turntable, part.truth), 0.02 * mm);
  EXPECT_LT(axis_error_deg(*report.turntable, part.truth), 1e-9);
  EXPECT_DOUBLE_EQ(report.turntable->step_deg, step_deg);
  EXPECT_THAT(report.notes, ::testing::IsEmpty());
}

TEST(JoinMotion, WithoutRefiningReportsTheGapAndWarns) {
  const Revolution& part = part_revolution();
  const SweepReport report =
      join(part.sweep(shifted(part.truth, {3, 0, 0})), {.refine = false}).report;
  EXPECT_EQ(report.gap_before_m, report.gap_after_m);
  // Sheets at ±22.5° move apart by 2 · 3 mm · sin 22.5° = 2.3 mm, which level faces do not show.
  EXPECT_NEAR(*report.gap_after_m, 1.7 * mm, 0.6 * mm);
  EXPECT_THAT(report.notes, Contains(HasSubstr("apart")));
}

TEST(JoinMotion, CorrectsAStepOfTheWrongSignThatWasGivenForEachCycle) {
  const Revolution& part = part_revolution();
  Turntable given = part.truth;
  given.step_deg = -step_deg;
  const auto [cloud, report] = join(part.sweep(given, {{.frames_per_step = 3}}));
  EXPECT_NEAR(report.turntable->step_deg, step_deg / 3, 0.005);
  EXPECT_THAT(report.notes, Contains(HasSubstr("divided by 3")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("the other way")));
  EXPECT_LT(errors_from_part_m(cloud).first, 0.12 * mm);
}

TEST(JoinMotion, RepeatedRevolutionsSettleTheStepOfOneLaser) {
  const Revolution& part = part_revolution();
  Turntable given = part.truth;
  given.step_deg *= 0.95 / 2;
  const SweepReport report =
      join(part.sweep(given, {{.lasers = {0}, .step_count = 2 * steps, .frames_per_step = 2}}))
          .report;
  EXPECT_NEAR(report.turntable->step_deg, step_deg / 2, 0.005);
}

TEST(JoinMotion, OneLaserAndOneRevolutionKeepTheCalibration) {
  const Revolution& part = part_revolution();
  const Turntable given = shifted(part.truth, {0.5, 0, 0});
  const SweepReport report = join(part.sweep(given, {{.lasers = {1}}})).report;
  EXPECT_LT(point_error_m(*report.turntable, given), 0.03 * mm);
  EXPECT_DOUBLE_EQ(report.turntable->step_deg, step_deg);
  EXPECT_FALSE(report.gap_before_m || report.gap_after_m);
  EXPECT_THAT(report.notes, Contains(HasSubstr("One laser")));
}

TEST(JoinMotion, NeverReportsACorrectedTiltAsKept) {
  const Revolution& part = part_revolution();
  Turntable given = part.truth;
  given.axis[2] += 0.02;
  const SweepReport report = join(part.sweep(given, {{.lasers = {1}}})).report;
  EXPECT_THAT(report.notes, Contains(HasSubstr("corrected the axis's tilt")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("one direction of the axis's tilt")));
}

TEST(JoinMotion, UncertainPointsDoNotMoveTheAxisAlongTheView) {
  // A stripe that is several millimetres wide biases its points, and their sigmas say so.
  Revolution part = part_revolution();
  for (auto& laser : part.points) {
    for (std::vector<ProfilePoint>& points : laser) {
      for (ProfilePoint& point : points) {
        point.position_m *= 0.995F;
        point.sigma_m = 0.003F;
      }
    }
  }
  const SweepReport report =
      join(part.sweep(part.truth, {{.lasers = {0}}, {.lasers = {1}, .first_step = 7}})).report;
  const Eigen::Vector3d moved_m = Eigen::Vector3d(report.turntable->point_m.data()) -
                                  Eigen::Vector3d(part.truth.point_m.data());
  EXPECT_LT(moved_m.cross(Eigen::Vector3d(part.truth.axis.data())).norm(), 0.01 * mm);
  // The bias of 1.5 mm turns the two lasers' points apart by 2 · 1.5 mm · sin 22.5° / 22 mm = 3°.
  EXPECT_NEAR(report.start_deg[1], 7 * step_deg - 3, 1);
}

TEST(JoinMotion, KeepsTheAxisDistanceWithinTheStripesBias) {
  const Revolution& part = part_revolution();
  const Turntable given = shifted(part.truth, {0, -0.085, 0.18});
  EXPECT_LT(std::abs(join(part.sweep(given)).report.turntable->point_m[2] - given.point_m[2]),
            0.03 * mm);
}

TEST(JoinMotion, TakesTheHeightOfABlackTableFromTheObjectsFoot) {
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::box, {4, 0, 0}, {40, 25, 30});
  const Revolution box(scene);
  // This puts the given point 1.4 mm too far away, and 0.6 mm under the table.
  const SweepReport report = join(box.sweep(shifted(box.truth, {0, 0, 1.5}))).report;
  EXPECT_LT(point_error_m(*report.turntable, box.truth), 0.2 * mm);
}

TEST(JoinMotion, ABlackTableThatIsGivenTooHighCostsNoneOfTheObject) {
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::box, {4, 0, 0}, {40, 25, 30});
  const Revolution box(scene);
  const Turntable too_high = shifted(box.truth, {0, -1.36, -0.63});
  for (const SweepProfiles& sweep : {box.sweep(too_high), box.sweep(too_high, {{{0}}})})
    EXPECT_LT(point_error_m(*join(sweep).report.turntable, box.truth), 0.3 * mm);
}

TEST(JoinMotion, ACylinderKeepsItsSizeAndWhatItCannotSettle) {
  sim::Scene scene = bare_scanner();
  add_surroundings(scene);
  put(scene, Primitive::cylinder, {0, 0, 0}, {40, 40, 40});
  const Revolution cylinder(scene);
  const auto [cloud, report] = join(cylinder.sweep(
      shifted(cylinder.truth, {1.5, 0, 0}), {{.lasers = {0}}, {.lasers = {1}, .first_step = 7}}));
  EXPECT_LT(point_error_m(*report.turntable, cylinder.truth), 0.05 * mm);
  EXPECT_DOUBLE_EQ(report.turntable->step_deg, step_deg);
  EXPECT_NEAR(report.start_deg[1], 0, 0.01);
  EXPECT_THAT(report.notes, Contains(HasSubstr("the axis's distance from the camera")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("does not settle the starting angle of run 2")));
  const auto on_side = [](double x, double y, double z) {
    return z < 39 && std::abs(std::hypot(x, y) - 20) < 0.5;
  };
  const auto on_top = [](double x, double y, double z) {
    return z >= 39 && z < 40.5 && std::hypot(x, y) < 20.5;
  };
  EXPECT_GT(count_where(cloud, on_side), 2 * steps * 38);
  EXPECT_EQ(count_where(cloud, on_side) + count_where(cloud, on_top), cloud.points.size());
}

TEST(JoinMotion, ASymmetricPartTakesTheNearestStartThatFits) {
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::box, {0, 0, 0}, {35, 35, 30});
  const Revolution cube(scene);
  const SweepReport report =
      join(cube.sweep(cube.truth, {{.lasers = {0}}, {.lasers = {1}, .first_step = 19}})).report;
  EXPECT_NEAR(report.start_deg[1], 19 * step_deg - 90, 0.3);
  EXPECT_LT(point_error_m(*report.turntable, cube.truth), 0.1 * mm);
  EXPECT_THAT(report.notes, Contains(HasSubstr("symmetric")));
}

TEST(JoinMotion, ASmallBossBreaksTheSymmetry) {
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::box, {0, 0, 0}, {35, 35, 30});
  put(scene, Primitive::box, {17, 0, 8}, {6, 12, 12});
  const Revolution cube(scene);
  const SweepReport report =
      join(cube.sweep(cube.truth, {{.lasers = {0}}, {.lasers = {1}, .first_step = 19}})).report;
  EXPECT_NEAR(report.start_deg[1], 19 * step_deg, 0.3);
}

}  // namespace
}  // namespace rangeline::join_tests
