#include <cstring>

#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/sweep/mesh_checks.hpp"

namespace rangeline::mesh_testing {
namespace {

using testing::content_of;
using testing::fails_with;
using testing::TempFolder;

template <typename Value>
Value value_at(const std::string& bytes, std::size_t offset) {
  Value value{};
  std::memcpy(&value, bytes.substr(offset, sizeof value).data(), sizeof value);
  return value;
}

using Floats = std::array<float, 3>;

Mesh tetrahedron() {
  return {
      .vertices = {{{0, 0, 0}}, {{0.5F, 0, 0}, {1, 2, 3}, true}, {{0, 0.5F, 0}}, {{0, 0, 0.5F}}},
      .triangles = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
}

TEST(SweepFiles, CloudIsABinaryPlyInMetres) {
  const TempFolder folder;
  save_cloud({.points = {{}, {{1, 2, 3}, {0, 0, -1}, 0.25F, {7, 8, 9}, 1}}, .lasers = {"a", "b"}},
             folder / "cloud.ply");
  const std::string header =
      "ply\nformat binary_little_endian 1.0\ncomment rangeline: metres\n"
      "comment laser 0 is a\ncomment laser 1 is b\nelement vertex 2\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property float nx\nproperty float ny\nproperty float nz\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\n"
      "property float sigma\nproperty uchar laser\nend_header\n";
  const std::string file = content_of(folder / "cloud.ply");
  ASSERT_EQ(file.substr(0, header.size()), header);
  const std::string second = file.substr(header.size() + 32);
  ASSERT_EQ(second.size(), 32U);
  EXPECT_EQ(value_at<Floats>(second, 0), (Floats{1, 2, 3}));
  EXPECT_EQ(value_at<Floats>(second, 12), (Floats{0, 0, -1}));
  EXPECT_EQ(second.substr(24, 3), "\7\10\11");
  EXPECT_EQ(value_at<float>(second, 27), 0.25F);
  EXPECT_EQ(second.back(), 1);
}

TEST(SweepFiles, MeshIsABinaryPlyInMetres) {
  const TempFolder folder;
  save_mesh(tetrahedron(), folder / "mesh.ply");
  const std::string file = content_of(folder / "mesh.ply");
  EXPECT_TRUE(testing::mentions(file, {"element vertex 4\n",
                                       "blue\nproperty uchar seen\nelement face 4\n"
                                       "property list uchar int vertex_indices\nend_header\n"}));
  const std::string body = file.substr(file.find("end_header\n") + 11);
  ASSERT_EQ(body.size(), 4U * 16 + 4 * 13);
  EXPECT_EQ(value_at<Floats>(body, 16), (Floats{0.5F, 0, 0}));
  EXPECT_EQ(body.substr(28, 4), "\1\2\3\1");
  EXPECT_EQ(body[64], 3);
  EXPECT_EQ((value_at<std::array<int, 3>>(body, 65)), (std::array{0, 2, 1}));
}

TEST(SweepFiles, StlIsBinaryAndInMillimetres) {
  const TempFolder folder;
  save_mesh(tetrahedron(), folder / "mesh.STL");
  const std::string file = content_of(folder / "mesh.STL");
  ASSERT_EQ(file.size(), 84U + 4 * 50);
  EXPECT_FALSE(file.starts_with("solid"));
  EXPECT_EQ(value_at<std::uint32_t>(file, 80), 4U);
  EXPECT_EQ(value_at<Floats>(file, 84), (Floats{0, 0, -1}));
  EXPECT_EQ(value_at<Floats>(file, 84 + 24), (Floats{0, 500, 0}));
}

TEST(SweepFiles, StlStandsExactlyOnATiltedTable) {
  Cloud cloud = turned_on_table({{10, 0}, {10, 20}, {0, 20}}, {.step_deg = 12});
  const auto tilt = [](Floats& v) {
    v = {v[0], 0.8F * v[1] + 0.6F * v[2], 0.8F * v[2] - 0.6F * v[1]};
  };
  for (CloudPoint& point : cloud.points) {
    point.position_m[2] += 0.7F;
    tilt(point.position_m);
    tilt(point.normal);
  }
  cloud.table = {{0, 0.6, 0.8}, 0.7};
  const Mesh mesh = make_mesh(cloud);
  const TempFolder folder;
  save_mesh(mesh, folder / "can.stl");
  const std::string file = content_of(folder / "can.stl");
  double underside_mm2 = 0;
  float top_mm = 0;
  for (std::size_t at = 84; at < file.size(); at += 50) {
    const auto [normal, a, b, c] = value_at<std::array<Floats, 4>>(file, at);
    ASSERT_GE(a[2], 0);
    top_mm = std::max(top_mm, a[2]);
    if (a[2] == 0 && b[2] == 0 && c[2] == 0)
      underside_mm2 += ((b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])) / 2;
  }
  EXPECT_NEAR(underside_mm2, 314, 6);
  EXPECT_NEAR(top_mm, 20, 0.2);
}

TEST(SweepFiles, RefusalLeavesTheOldFile) {
  const TempFolder folder;
  const std::string path = folder.write("old.stl", "old");
  Mesh broken = tetrahedron();
  broken.triangles[3][1] = 4;
  EXPECT_TRUE(fails_with([&] { save_mesh(broken, path); }, {"old.stl", "vertex 4"}));
  EXPECT_TRUE(fails_with([&] { save_cloud({}, path); }, {"old.stl", "only a mesh"}));
  EXPECT_EQ(content_of(path), "old");
  EXPECT_TRUE(fails_with([&] { save_mesh(tetrahedron(), folder / "a.obj"); }, {".stl or .ply"}));
  EXPECT_TRUE(fails_with([&] { save_cloud({}, folder / "no/a.ply"); }, {"folder does not exist"}));
}

}  // namespace
}  // namespace rangeline::mesh_testing
