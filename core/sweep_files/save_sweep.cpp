#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"
#include "core/files/byte_writer.hpp"
#include "core/sweep/mesh/marching_cubes.hpp"
#include "core/sweep/mesh/table_frame.hpp"
#include "rangeline/sweep.hpp"

namespace rangeline {
namespace {

constexpr std::string_view ply_start =
    "ply\nformat binary_little_endian 1.0\ncomment rangeline: metres\n";
constexpr std::string_view ply_position = "property float x\nproperty float y\nproperty float z\n";
constexpr std::string_view ply_normal = "property float nx\nproperty float ny\nproperty float nz\n";
constexpr std::string_view ply_colour =
    "property uchar red\nproperty uchar green\nproperty uchar blue\n";

/// Writes a record for each item, in pieces, so that a large file is never whole in memory.
template <typename Item, typename AddRecord>
void write_records(AtomicFile& file, const std::vector<Item>& items, AddRecord add_record) {
  constexpr std::uint64_t piece_bytes = 1 << 20;
  ByteWriter piece;
  for (const Item& item : items) {
    add_record(piece, item);
    if (piece.size() < piece_bytes) continue;
    file.write(piece.bytes());
    piece.clear();
  }
  file.write(piece.bytes());
}

void write_mesh_ply(const Mesh& mesh, AtomicFile& file) {
  file.write(fmt::format(
      "{}element vertex {}\n{}{}property uchar seen\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      ply_start, mesh.vertices.size(), ply_position, ply_colour, mesh.triangles.size()));
  write_records(file, mesh.vertices, [](ByteWriter& out, const MeshVertex& vertex) {
    const auto [x, y, z] = vertex.position_m;
    out.add(x, y, z, vertex.rgb[0], vertex.rgb[1], vertex.rgb[2],
            static_cast<std::uint8_t>(vertex.seen));
  });
  write_records(file, mesh.triangles, [](ByteWriter& out, const auto& triangle) {
    out.add(std::uint8_t{3}, triangle[0], triangle[1], triangle[2]);
  });
}

std::vector<Eigen::Vector3f> upright_vertices_mm(const Mesh& mesh) {
  const Eigen::Isometry3d upright = meshing::upright_from_cloud(mesh.table);
  // On a table that is tilted in the mesh's coordinates, rounding has made the underside uneven.
  // Every other vertex is at least twice this high.
  const double underside_m = mesh.table ? mesh.resolution_m * meshing::node_clearance / 4 : 0;
  std::vector<Eigen::Vector3f> vertices_mm;
  vertices_mm.reserve(mesh.vertices.size());
  for (const MeshVertex& vertex : mesh.vertices) {
    Eigen::Vector3d at_m = upright * Eigen::Vector3f(vertex.position_m.data()).cast<double>();
    if (std::abs(at_m.z()) <= underside_m) at_m.z() = 0;
    vertices_mm.emplace_back((at_m * 1e3).cast<float>());
  }
  return vertices_mm;
}

void write_stl(const Mesh& mesh, AtomicFile& file) {
  // Readers take a file that begins with "solid" for text.
  ByteWriter header;
  header.add_bytes(fmt::format("{:<80}", "rangeline: binary STL in millimetres"));
  header.add(static_cast<std::uint32_t>(mesh.triangles.size()));
  file.write(header.bytes());
  const std::vector<Eigen::Vector3f> vertices_mm = upright_vertices_mm(mesh);
  write_records(file, mesh.triangles, [&](ByteWriter& out, const auto& triangle) {
    const Eigen::Vector3f& a = vertices_mm[triangle[0]];
    const Eigen::Vector3f& b = vertices_mm[triangle[1]];
    const Eigen::Vector3f& c = vertices_mm[triangle[2]];
    for (const Eigen::Vector3f& each : {(b - a).cross(c - a).normalized(), a, b, c})
      out.add(each.x(), each.y(), each.z());
    out.add(std::uint16_t{0});
  });
}

}  // namespace

void save_cloud(const Cloud& cloud, const std::filesystem::path& path) {
  if (to_lower(path.extension().string()) == ".stl") {
    throw Error(fmt::format(
        "cannot write {}: an STL holds only a mesh. Make one first, or end the name in .ply.",
        path.string()));
  }
  std::string header(ply_start);
  for (std::size_t i = 0; i < cloud.lasers.size(); ++i)
    header += fmt::format("comment laser {} is {}\n", i, cloud.lasers[i]);
  AtomicFile file(path);
  file.write(fmt::format(
      "{}element vertex {}\n{}{}{}property float sigma\nproperty uchar laser\nend_header\n", header,
      cloud.points.size(), ply_position, ply_normal, ply_colour));
  write_records(file, cloud.points, [](ByteWriter& out, const CloudPoint& point) {
    const auto [x, y, z] = point.position_m;
    const auto [nx, ny, nz] = point.normal;
    const auto [red, green, blue] = point.rgb;
    out.add(x, y, z, nx, ny, nz, red, green, blue, point.sigma_m, point.laser);
  });
  file.commit();
}

void save_mesh(const Mesh& mesh, const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().string());
  if (extension != ".stl" && extension != ".ply") {
    throw Error(
        fmt::format("cannot write {}: a mesh's name must end in .stl or .ply", path.string()));
  }
  for (const auto& triangle : mesh.triangles) {
    if (std::ranges::max(triangle) < mesh.vertices.size()) continue;
    throw Error(fmt::format("cannot write {}: a triangle has vertex {}, but the mesh has only {}",
                            path.string(), std::ranges::max(triangle), mesh.vertices.size()));
  }
  AtomicFile file(path);
  if (extension == ".stl")
    write_stl(mesh, file);
  else
    write_mesh_ply(mesh, file);
  file.commit();
}

}  // namespace rangeline
