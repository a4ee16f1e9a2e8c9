#include <gmock/gmock.h>

#include <opencv2/core/utility.hpp>
#include <random>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"
#include "core/sim/scene_parts.hpp"
#include "tests/sweep/join_scenes.hpp"

namespace rangeline::join_tests {
namespace {

using sim::Primitive;

constexpr SweepSettings only_clean{.refine = false};

/// Returns the turntable with its point this far up the axis.
Turntable raised(const Turntable& turntable, double by_mm) {
  return shifted(turntable, by_mm * Eigen::Vector3d(turntable.axis.data()));
}

std::size_t count_all(const SweepProfiles& sweep) {
  std::size_t count = 0;
  for (const auto& profile : sweep.profiles) count += profile->points.size();
  return count;
}

TEST(JoinCleaning, FindsTheTableWhereverThePointIsAndWhicheverWayTheAxisPoints) {
  const Revolution& part = part_revolution();
  Turntable reversed = raised(part.truth, -50);
  Eigen::Vector3d::Map(reversed.axis.data()) *= -1;
  reversed.step_deg *= -1;
  // The part has a level face 14 mm above the table, and the camera is 150 mm above it.
  for (const Turntable& given : {reversed, raised(part.truth, 14), raised(part.truth, 300)}) {
    const SweepProfiles sweep = part.sweep(given);
    const auto [cloud, report] = join(sweep, only_clean);
    EXPECT_LT(errors_from_part_m(cloud).second, 0.6 * mm);
    EXPECT_GT(count_where(cloud, [](double, double, double z) { return z < 1; }), steps);
    EXPECT_GT(report.table_points, 0);
    EXPECT_GT(report.background_points, 0);
    EXPECT_LT(report.stray_points, cloud.points.size() / 50);
    EXPECT_EQ(
        cloud.points.size() + report.table_points + report.background_points + report.stray_points,
        count_all(sweep));
    EXPECT_EQ(cloud.table->height_m, 0);
  }
}

TEST(JoinCleaning, WithoutCleaningEveryPointStays) {
  const SweepProfiles sweep = part_revolution().sweep(part_revolution().truth);
  EXPECT_EQ(join(sweep, {.refine = false, .clean = false}).cloud.points.size(), count_all(sweep));
}

TEST(JoinCleaning, KeepsAFlangeOnABlackTable) {
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::cylinder, {0, 0, 0}, {60, 60, 10});
  put(scene, Primitive::cylinder, {0, 0, 0}, {20, 20, 40});
  const Revolution flange(scene);
  for (const double height_mm : {0, 25}) {
    const SweepProfiles sweep = flange.sweep(raised(flange.truth, height_mm));
    const auto [cloud, report] = join(sweep, only_clean);
    EXPECT_GT(cloud.points.size(), count_all(sweep) * 99 / 100);
    EXPECT_NEAR(report.turntable->point_m[1], flange.truth.point_m[1],
                height_mm == 0 ? 1e-9 : 1 * mm);
  }
}

TEST(JoinCleaning, DoesNotTakeAWideRoundObjectForTheTable) {
  const auto on_disc = [](double x, double y, double z) {
    return std::abs(std::hypot(x, y) - 30) < 15 && std::abs(z - 16) < 1;
  };
  sim::Scene scene = bare_scanner();
  put(scene, Primitive::cylinder, {0, 0, 0}, {100, 100, 16});
  put(scene, Primitive::cylinder, {0, 0, 0}, {20, 20, 40});
  const Revolution on_black(scene);
  add_surroundings(scene);
  const Revolution on_lit(scene);
  for (const Revolution* disc : {&on_black, &on_lit}) {
    const Cloud cloud = join(disc->sweep(raised(disc->truth, 5), {{{0}}}), only_clean).cloud;
    EXPECT_GT(count_where(cloud, on_disc), 10 * steps);
  }
  // A point far above both says nothing about which is the table, so the report must tell.
  EXPECT_THAT(join(on_lit.sweep(raised(on_lit.truth, 60), {{{0}}}), only_clean).report.notes,
              ::testing::Contains(::testing::HasSubstr("44.0 mm below")));
}

TEST(JoinCleaning, KeepsTheInsideOfACupOnTheAxis) {
  constexpr int facets = 36;
  sim::Scene object = bare_scanner();
  put(object, Primitive::cylinder, {0, 0, 0}, {70, 70, 4});
  for (int facet = 0; facet < facets; ++facet) {
    const Eigen::Isometry3d pose =
        sim::pose_at({0, 0, 0}, 360.0 * facet / facets) * sim::pose_at({35 * mm, 0, 15 * mm});
    object.bodies.push_back({Primitive::box, Eigen::Vector3d(3, 6.4, 30) * mm, sim::fixed(pose),
                             object.bodies.front().texture});
    sim::put_on_table(object, object.bodies.back());
  }
  add_surroundings(object);
  const Revolution cup(object);
  const auto [cloud, report] = join(cup.sweep(shifted(cup.truth, {1.5, 0, 0})));
  const auto inside = [](double x, double y, double z) {
    return std::hypot(x, y) < 34.5 && z < 29;
  };
  EXPECT_GT(count_where(cloud, inside), 2 * steps * 15);
  EXPECT_EQ(count_where(cloud, [](double x, double y, double) { return std::hypot(x, y) > 38; }),
            0);
  // Its mirror image fits as well, which is no reason to reverse the step.
  EXPECT_NEAR(report.turntable->step_deg, step_deg, 0.01);
}

TEST(JoinCleaning, KeepsThinAndSeparateParts) {
  sim::Scene object = bare_scanner();
  put(object, Primitive::box, {-25, 0, 0}, {20, 25, 30});
  put(object, Primitive::ball, {30, 20, 0}, {16, 16, 16});
  put(object, Primitive::cylinder, {10, -25, 0}, {3, 3, 50});
  sim::Scene scene = object;
  add_surroundings(scene);
  const Revolution alone(object);
  const Revolution whole(scene);
  for (const std::vector<std::size_t>& lasers : {std::vector<std::size_t>{0, 1}, {0}}) {
    const Cloud all =
        join(alone.sweep(alone.truth, {{lasers}}), {.refine = false, .clean = false}).cloud;
    const Cloud cloud = join(whole.sweep(whole.truth, {{lasers}}), only_clean).cloud;
    const auto on_pin = [](double x, double y, double) { return std::hypot(x - 10, y + 25) < 2; };
    const auto on_ball = [](double x, double y, double) { return std::hypot(x - 30, y - 20) < 9; };
    EXPECT_GT(count_where(cloud, on_pin), count_where(all, on_pin) * 9 / 10);
    EXPECT_GT(count_where(cloud, on_ball), count_where(all, on_ball) * 9 / 10);
    EXPECT_GT(cloud.points.size(), all.points.size() * 9 / 10);
    EXPECT_LE(cloud.points.size(), all.points.size());
  }
}

TEST(JoinCleaning, RemovesSpecklesAndSecondReflections) {
  Revolution part = part_revolution();
  std::mt19937 random(1);
  std::uniform_real_distribution<float> scale(0.9F, 1.1F);
  for (auto& laser : part.points)
    for (std::vector<ProfilePoint>& points : laser)
      for (std::size_t i = random() % 40; i < points.size(); i += 40)
        points[i].position_m *= scale(random);
  // In a few profiles, a piece of the stripe on the part's base appears too far away, or too near.
  const Eigen::Vector3f origin = Eigen::Vector3d(part.truth.point_m.data()).cast<float>();
  const Eigen::Vector3f up = Eigen::Vector3d(part.truth.axis.data()).cast<float>();
  for (const int step : {10, 11, 12, 13, 40}) {
    for (ProfilePoint& point : part.points[0][step]) {
      const float height_m = up.dot(point.position_m - origin);
      if (height_m > 0.005F && height_m < 0.013F) point.position_m *= step == 40 ? 0.85F : 1.02F;
    }
  }
  const SweepProfiles sweep = part.sweep(part.truth);
  const auto [cloud, report] = join(sweep, only_clean);
  EXPECT_GT(report.stray_points, 100);
  const auto is_off = [](double x, double y, double z) {
    return std::abs(sim::scanner_part_distance_m(Eigen::Vector3d(x, y, z) * mm)) > 3 * mm;
  };
  EXPECT_LE(count_where(cloud, is_off), report.stray_points / 50);
}

TEST(JoinCleaning, FindsTheBenchUnderAnArm) {
  const sim::Simulator simulator(sim::make_scene("arm", {240, 320}));
  SweepProfiles sweep;
  for (int frame = 0; frame < 120; ++frame) {
    sweep.profiles.push_back(std::make_shared<SweepProfile>(
        SweepProfile{.frame = frame,
                     .fixed_from_optical =
                         to_isometry(simulator.pose(frame)) * posed_from_optical(simulator.rig()),
                     .sheet = sheet_of(simulator.rig()),
                     .points = traced_points(simulator, frame, 0)}));
  }
  const auto [cloud, report] = join(sweep);
  EXPECT_NEAR(cloud.table.value().up[2], 1, 1e-6);
  EXPECT_NEAR(cloud.table->height_m, 0, 0.02 * mm);
  EXPECT_LT(errors_from_part_m(cloud).second, 0.6 * mm);
  EXPECT_LT(report.stray_points, cloud.points.size() / 20);
  EXPECT_FALSE(report.turntable);
}

TEST(JoinCleaning, AnEmptyTableAndAnEmptySweepAreErrors) {
  sim::Scene scene = bare_scanner();
  add_surroundings(scene);
  const Revolution empty(scene);
  EXPECT_THAT([&] { join(empty.sweep(empty.truth)); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("no object is left")));
  EXPECT_THAT([] { join({}); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("no points")));
}

TEST(Join, TakesTheFirstFewScansOfALiveSweep) {
  const Revolution& part = part_revolution();
  for (const int count : {1, 2, 8}) {
    const Cloud cloud = join(part.sweep(part.truth, {{.step_count = count}})).cloud;
    const auto on_part = [](double x, double y, double z) {
      return std::abs(sim::scanner_part_distance_m(Eigen::Vector3d(x, y, z) * mm)) < mm;
    };
    EXPECT_GT(count_where(cloud, on_part), 30 * count);
  }
}

TEST(Join, NormalsAreThoseOfTheSurface) {
  const Revolution& part = part_revolution();
  std::vector<double> errors_deg;
  for (const CloudPoint& point : join(part.sweep(part.truth), only_clean).cloud.points) {
    // Along the true normal, the distance from the part grows as fast as the step.
    const Eigen::Vector3d normal = Eigen::Vector3f(point.normal.data()).cast<double>();
    const double slope = (sim::scanner_part_distance_m(position_of(point) + 1e-6 * normal) -
                          sim::scanner_part_distance_m(position_of(point))) /
                         1e-6;
    errors_deg.push_back(std::acos(std::clamp(slope, -1.0, 1.0)) * deg_per_rad);
  }
  EXPECT_LT(median(errors_deg), 2);
  EXPECT_LT(std::ranges::count_if(errors_deg, [](double error) { return error > 30; }),
            std::ssize(errors_deg) / 8);
}

TEST(Join, GivesTheSameOnOneThreadAndReportsItsProgress) {
  const Revolution& part = part_revolution();
  const SweepProfiles sweep = part.sweep(shifted(part.truth, {1, 0, 1}));
  std::vector<double> shares;
  const Cloud first = join_profiles(sweep, {}, [&](std::string_view, double share) {
                        shares.push_back(share);
                      }).cloud;
  const int threads = cv::getNumThreads();
  cv::setNumThreads(1);
  const Cloud second = join(sweep).cloud;
  cv::setNumThreads(threads);
  EXPECT_TRUE(
      std::ranges::equal(first.points, second.points, [](const CloudPoint& a, const CloudPoint& b) {
        return a.position_m == b.position_m && a.normal == b.normal;
      }));
  for (std::size_t i = 1; i < shares.size(); ++i)
    EXPECT_NEAR(shares[i] - shares[i - 1], 0.06, 0.06 + 1e-9);
  EXPECT_DOUBLE_EQ(shares.back(), 1);
}

}  // namespace
}  // namespace rangeline::join_tests
