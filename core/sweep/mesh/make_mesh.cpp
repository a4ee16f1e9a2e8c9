#include "core/sweep/mesh/bridges.hpp"
#include "core/sweep/mesh/facet.hpp"
#include "core/sweep/mesh/indicator.hpp"
#include "core/sweep/mesh/marching_cubes.hpp"
#include "core/sweep/mesh/paint.hpp"
#include "core/sweep/mesh/patches.hpp"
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

/// Closes the gaps with made-up samples, and fits the surface to all. Rounded gaps are bridged, and
/// the others are patched from a draft at half the resolution.
Mesh closed_surface(std::vector<Sample> samples, const std::optional<TablePlane>& table,
                    const Resolution& resolution, const SweepStage& stage) {
  const auto add = [&](const std::vector<Sample>& more) {
    samples.insert(samples.end(), more.begin(), more.end());
  };
  add(bridge_rounded_gaps(samples, resolution.pitch_m, table.has_value(), stage.part(0, 0.05)));
  const Envelope envelope(samples, resolution.pitch_m, table.has_value());
  const auto fit = [&](const std::vector<Sample>& to, const Resolution& at,
                       const SweepStage& part) {
    Mesh mesh = extract_surface(fit_indicator(to, envelope, at, part.part(0, 0.75)), envelope,
                                part.part(0.75, 1));
    mesh.table = table;
    mesh.resolution_m = at.mesh_m;
    return mesh;
  };
  const float draft_m = 2 * resolution.fit_m;
  Mesh draft = fit(merge_by_cell(samples, draft_m), {.mesh_m = draft_m, .fit_m = draft_m},
                   stage.part(0.05, 0.2));
  add(patch_unseen_areas(std::move(draft), samples, resolution.pitch_m, stage.part(0.2, 0.3)));
  return fit(samples, resolution, stage.part(0.3, 1));
}

Mesh mesh_of(const Cloud& cloud, const SweepSettings& settings, const Progress& progress) {
  const SweepStage weighing{&progress, "weighing the points", 0, 0.3};
  const SweepStage fitting{&progress, "fitting the surface", weighing.to, 0.85};
  const SweepStage painting{&progress, "colouring the mesh", fitting.to, 1};

  weighing.report(0);
  Samples points = samples_of(cloud);
  const Resolution resolution = choose_resolution(points, settings.resolution_m);
  weighing.report(0.1);
  std::vector<Sample> samples = thin_out(std::move(points.all), resolution);
  weighing.report(0.25);
  weigh_by_area(samples, resolution.pitch_m, weighing.part(0.3, 0.95));
  require_enclosure(!samples.empty());

  Mesh mesh = closed_surface(samples, cloud.table, resolution, fitting);
  paint_vertices(mesh, samples, resolution.pitch_m, painting.part(0, 0.9));
  remove_false_shells(mesh, resolution.pitch_m);
  require_enclosure(!mesh.triangles.empty());
  measure_upright(mesh);
  move_to_cloud(mesh);
  painting.report(1);
  return mesh;
}

}  // namespace
}  // namespace rangeline::meshing

rangeline::Mesh rangeline::make_mesh(const Cloud& cloud, const SweepSettings& settings,
                                     const Progress& progress) {
  return meshing::mesh_of(cloud, settings, progress);
}
