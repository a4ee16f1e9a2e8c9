#include <numbers>
#include <opencv2/core/utility.hpp>
#include <random>

#include "core/sweep/mesh/cube_cases.hpp"
#include "core/sweep/mesh/marching_cubes.hpp"
#include "tests/support/errors.hpp"
#include "tests/sweep/mesh_checks.hpp"

namespace rangeline::mesh_testing {
namespace {

using std::numbers::pi;
using testing::fails_with;

const Outline can{{10, 0}, {10, 20}, {0, 20}};
constexpr double can_mm3 = pi * 10 * 10 * 20;

double from_can(double x, double y, double z) { return std::max(std::hypot(x, y) - 10, z - 20); }

TEST(Mesh, FitsACanAndCutsItFlatAtTheTable) {
  const Mesh mesh = make_mesh(turned_on_table(can));
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 2);
  EXPECT_LT(worst_distance(mesh, from_can), 0.25);
  EXPECT_NEAR(volume_mm3(mesh), can_mm3, 0.005 * can_mm3);
  EXPECT_NEAR(mesh.area_m2 * 1e6, 600 * pi, 12 * pi);
  // The underside is a sixth of the area, and the lowest millimetre of the wall a thirtieth.
  EXPECT_NEAR(mesh.underside_share, 1.0 / 6, 0.005);
  EXPECT_NEAR(mesh.filled_share, 1.0 / 6 + 1.0 / 30, 0.015);
  for (const MeshVertex& vertex : mesh.vertices) {
    ASSERT_GE(vertex.position_m[2], 0);
    ASSERT_FALSE(vertex.seen && vertex.position_m[2] == 0);
    ASSERT_EQ(vertex.rgb, (std::array<std::uint8_t, 3>{200, 100, 50}));
  }
}

TEST(Mesh, GivesUnseenTopsFlatLidsAndKeepsTwoObjectsApart) {
  // The wide, low ring invites a tunnel, and the tall one beside it makes room for a balloon.
  Cloud cloud = turned_on_table({{16, 0}, {16, 5}}, {.axis_x = -20, .step_deg = 4});
  add_turned(cloud, {{5, 0}, {5, 25}}, {.axis_x = 10, .step_deg = 12});
  const Mesh mesh = make_mesh(cloud);
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 4);
  EXPECT_LT(worst_distance(mesh,
                           [](double x, double y, double z) {
                             return x < 0 ? std::max(std::hypot(x + 20, y) - 16, z - 5)
                                          : std::max(std::hypot(x - 10, y) - 5, z - 25);
                           }),
            1);
  // Both ends of both, and the lowest millimetre of the walls, against the whole area.
  EXPECT_NEAR(mesh.filled_share, (2 * (256 + 25) + 42.0) / (2 * (256 + 25) + 160 + 250), 0.03);
}

TEST(Mesh, ContinuesABallOverItsUnseenTop) {
  // A flat lid would be 2.7 mm too low.
  const Mesh mesh = make_mesh(turned_on_table(ball_outline(15, 5, -20, 55), {.step_deg = 4}));
  EXPECT_LT(worst_distance(mesh, [](double x, double y,
                                    double z) { return z < 2 ? 0 : std::hypot(x, y, z - 5) - 15; }),
            0.3);
  for (const MeshVertex& vertex : mesh.vertices)
    ASSERT_FALSE(vertex.seen && vertex.position_m[2] > 0.0185);
}

TEST(Mesh, ContinuesABallOverAShallowGap) {
  // Sheets that miss the axis leave such a gap. A flat lid would be 0.75 mm too low.
  const Mesh mesh = make_mesh(turned_on_table(ball_outline(22, 0, 0, 75), {.step_deg = 3}));
  EXPECT_LT(worst_distance(mesh, [](double x, double y,
                                    double z) { return z < 20 ? 0 : std::hypot(x, y, z) - 22; }),
            0.25);
}

TEST(Mesh, ContinuesAPostRoundItsHiddenSide) {
  const Mesh mesh = make_mesh(turned_on_table({{6, 0}, {6, 30}}, {.step_deg = 8, .end_deg = 220}));
  EXPECT_LT(
      worst_distance(mesh, [](double x, double y,
                              double z) { return z < 3 || z > 27 ? 0 : std::hypot(x, y) - 6; }),
      0.4);
}

TEST(Mesh, KeepsAThinWall) {
  const Mesh mesh = make_mesh(turned_on_table({{8, 0}, {8, 10}, {7.3, 10}, {7.3, 2}, {0, 2}}));
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 2);
  const double cup_mm3 = pi * (8 * 8 * 10 - 7.3 * 7.3 * 8);
  EXPECT_NEAR(volume_mm3(mesh), cup_mm3, 0.05 * cup_mm3);
}

TEST(Mesh, StandsPartsThatWereSeenFromAboveOnUprightWalls) {
  Cloud cloud{.table = TablePlane{}};
  add_square(cloud, 0, 12);
  add_square(cloud, 28, 8);
  const Mesh mesh = make_mesh(cloud);
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 4);
  EXPECT_NEAR(volume_mm3(mesh), 400 * 20, 0.1 * 400 * 20);
}

TEST(Mesh, MakesAPlateOfASheetWithoutATable) {
  Cloud cloud;
  add_square(cloud, 0, -40);
  const Mesh mesh = make_mesh(cloud);
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 2);
  EXPECT_LT(worst_distance(mesh, [](double, double, double z) { return z + 41.5; }), 1.7);
  EXPECT_GT(mesh.filled_share, 0.5);
  EXPECT_EQ(mesh.underside_share, 0);
}

TEST(Mesh, FollowsThePrecisePoints) {
  Cloud cloud = turned_on_table(can);
  for (CloudPoint point : turned_on_table({{10.4, 0}, {10.4, 20}}, {.step_deg = 8}).points) {
    point.sigma_m *= 8;
    cloud.points.push_back(point);
  }
  // With equal weights, the volume would be 3% greater.
  EXPECT_NEAR(volume_mm3(make_mesh(cloud)), can_mm3, 0.008 * can_mm3);
}

TEST(Mesh, LeavesOutVoidsSpecksAndInvalidPoints) {
  Cloud cloud = turned_on_table(can);
  Outline hollow = ball_outline(4, 10, -90, 90);
  std::ranges::reverse(hollow);
  add_turned(cloud, hollow, {.step_deg = 15});
  add_turned(cloud, ball_outline(1, 15, -90, 90), {.axis_x = 16, .step_deg = 60});
  cloud.points.push_back(point_at(NAN, 0, 5, {1, 0, 0}));
  cloud.points.push_back(point_at(1e30, 0, 5, {1, 0, 0}));
  cloud.points.push_back(point_at(0, 400, 5, {1, 0, 0}));
  cloud.points.push_back(point_at(0, 11, 5, {0, 0, 0}));
  const Mesh mesh = make_mesh(cloud);
  EXPECT_TRUE(is_solid(mesh));
  EXPECT_EQ(euler_number(mesh), 2);
  EXPECT_NEAR(volume_mm3(mesh), can_mm3, 0.01 * can_mm3);
}

TEST(Mesh, TakesTheResolutionThatIsAskedFor) {
  const Cloud cloud = turned_on_table(can, {.step_deg = 20});
  const Mesh coarse = make_mesh(cloud, {.resolution_m = 0.002});
  const Mesh fine = make_mesh(cloud, {.resolution_m = 0.00025});
  EXPECT_EQ(coarse.resolution_m, 0.002);
  EXPECT_NEAR(
      static_cast<double>(fine.triangles.size()) / static_cast<double>(coarse.triangles.size()), 64,
      12);
  EXPECT_TRUE(is_solid(coarse));
  EXPECT_EQ(euler_number(fine), 2);
  EXPECT_NEAR(volume_mm3(fine), can_mm3, 0.02 * can_mm3);
}

TEST(Mesh, RefusesWhatCannotBeMeshed) {
  Cloud cloud = turned_on_table(can);
  for (const double wrong_m : {1e-6, 0.0, -1.0, double{NAN}})
    EXPECT_TRUE(
        fails_with([&] { make_mesh(cloud, {.resolution_m = wrong_m}); }, {"too fine", "from"}));
  EXPECT_TRUE(
      fails_with([&] { make_mesh(cloud, {.resolution_m = 0.5}); }, {"500 mm is too coarse"}));
  cloud.points.assign(500, cloud.points.front());
  EXPECT_TRUE(fails_with([&] { make_mesh(cloud); }, {"span no surface"}));
  cloud.points.resize(5);
  EXPECT_TRUE(fails_with([&] { make_mesh(cloud); }, {"at least 50 points", "there are 5"}));
  EXPECT_TRUE(fails_with([] { make_mesh({}); }, {"there are 0"}));

  Cloud inside_out;
  Outline hollow = ball_outline(8, 0, -90, 90);
  std::ranges::reverse(hollow);
  add_turned(inside_out, hollow, {.step_deg = 10});
  EXPECT_TRUE(fails_with([&] { make_mesh(inside_out); }, {"enclose nothing"}));
}

TEST(Mesh, IsTheSameOnOneThreadAndReportsSteadyProgress) {
  const Cloud cloud = turned_on_table({{10, 0}, {10, 12}}, {.step_deg = 10});
  std::vector<double> shares;
  const Mesh first =
      make_mesh(cloud, {}, [&](std::string_view, double share) { shares.push_back(share); });
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GT(shares.size(), 50U);
  EXPECT_EQ(shares.front(), 0);
  EXPECT_EQ(shares.back(), 1);

  const int threads = cv::getNumThreads();
  cv::setNumThreads(1);
  const Mesh second = make_mesh(cloud);
  cv::setNumThreads(threads);
  EXPECT_EQ(first.triangles, second.triangles);
  EXPECT_EQ(first.volume_m3, second.volume_m3);

  const auto cancel = [](std::string_view, double share) {
    if (share > 0.5) throw Error("cancelled");
  };
  EXPECT_TRUE(fails_with([&] { make_mesh(cloud, {}, cancel); }, {"cancelled"}));
}

TEST(MarchingCubes, EveryPolygonHasASafeFan) {
  for (unsigned corners = 1; corners < 255; ++corners) {
    ASSERT_FALSE(meshing::cube_case(corners).surface.empty());
    for (const meshing::CubePolygon& polygon : meshing::cube_case(corners).surface)
      ASSERT_FALSE(polygon.apexes.empty()) << corners;
  }
}

TEST(MarchingCubes, RandomValuesGiveASolid) {
  meshing::SparseGrid grid({.origin_m = {0, 0, 0}, .cell_m = 0.001F, .size = {20, 20, 20}});
  std::mt19937 random;
  // A fifth of the values are exactly 0.
  for (float& value : grid.values()) value = static_cast<float>(random() % 5) - 2;
  std::vector<meshing::Sample> lid;
  for (int x = 2; x <= 18; ++x)
    for (int y = 2; y <= 18; ++y)
      lid.push_back(
          {.position_m = Eigen::Vector3i(x, y, 18).cast<float>() / 1000, .normal = {0, 0, 1}});
  Mesh mesh = extract_surface(grid, meshing::Envelope(lid, 0.001F, true), {});
  mesh.resolution_m = 0.001;
  EXPECT_GT(mesh.triangles.size(), 10'000U);
  EXPECT_TRUE(is_solid(mesh));
}

}  // namespace
}  // namespace rangeline::mesh_testing
