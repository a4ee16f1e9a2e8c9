#include "core/sweep/mesh/facet.hpp"
#include "core/sweep/mesh/indicator.hpp"
#include "core/sweep/mesh/marching_cubes.hpp"
#include "core/sweep/mesh/paint.hpp"
#include "core/sweep/mesh/shells.hpp"
#include "core/sweep/mesh/table_frame.hpp"
#include "rangeline/sweep.hpp"

namespace rangeline::meshing {
namespace {

void require_enclosure(bool encloses_something) {
  if (encloses_something) return;
  throw Error(
      "the points enclose nothing, so there is no mesh. Scan the object from more sides or in "
      "smaller steps, or save the points as a cloud.");
}

/// Returns one sample for each cell of the finest grid that holds points.
std::vector<Sample> thin_out(std::vector<Sample> points, const Resolution& resolution) {
  std::erase_if(points, [&](const Sample& point) {
    return point.position_m.cwiseAbs().maxCoeff() > resolution.range_m;
  });
  return merge_by_cell(points, resolution.fit_m);
}

void measure_upright(Mesh& mesh) {
  double seen_m2 = 0;
  double underside_m2 = 0;
  for (const auto& triangle : mesh.triangles) {
    const Facet facet(mesh, triangle);
    mesh.volume_m3 += facet.volume_m3();
    mesh.area_m2 += facet.area_m2().norm();
    seen_m2 += facet.seen_m2();
    if (mesh.table && facet.is_on_table()) underside_m2 += facet.area_m2().norm();
  }
  mesh.filled_share = std::max(0.0, 1 - seen_m2 / mesh.area_m2);
  mesh.underside_share = underside_m2 / mesh.area_m2;
}

void move_to_cloud(Mesh& mesh) {
  const Eigen::Isometry3d cloud_from_upright = upright_from_cloud(mesh.table).inverse();
  for (MeshVertex& vertex : mesh.vertices) {
    Eigen::Map<Eigen::Vector3f> at_m(vertex.position_m.data());
    at_m = (cloud_from_upright * at_m.cast<double>()).cast<float>();
  }
}

}  // namespace
}  // namespace rangeline::meshing

rangeline::Mesh rangeline::make_mesh(const Cloud& cloud, const SweepSettings& settings,
                                     const Progress& progress) {
  const meshing::Stage weighing{&progress, "weighing the points", 0, 0.3};
  const meshing::Stage fitting{&progress, "fitting the surface", weighing.to, 0.75};
  const meshing::Stage extracting{&progress, "making triangles", fitting.to, 0.87};
  const meshing::Stage painting{&progress, "colouring the mesh", extracting.to, 1};

  weighing.report(0);
  meshing::Samples points = meshing::samples_of(cloud);
  const meshing::Resolution resolution = choose_resolution(points, settings.resolution_m);
  weighing.report(0.1);
  std::vector<meshing::Sample> samples = meshing::thin_out(std::move(points.all), resolution);
  weighing.report(0.25);
  weigh_by_area(samples, resolution.pitch_m, weighing.part(0.3, 1));
  meshing::require_enclosure(!samples.empty());

  const meshing::Envelope envelope(samples, resolution.pitch_m, cloud.table.has_value());
  Mesh mesh =
      extract_surface(fit_indicator(samples, envelope, resolution, fitting), envelope, extracting);
  mesh.table = cloud.table;
  mesh.resolution_m = resolution.mesh_m;
  paint_vertices(mesh, samples, resolution.pitch_m, painting.part(0, 0.9));
  meshing::remove_false_shells(mesh, resolution.pitch_m);
  meshing::require_enclosure(!mesh.triangles.empty());
  meshing::measure_upright(mesh);
  meshing::move_to_cloud(mesh);
  painting.report(1);
  return mesh;
}
