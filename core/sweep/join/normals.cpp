#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/sweep/join/surface.hpp"

namespace rangeline::joining {
namespace {

constexpr std::size_t min_neighbours = 14;
constexpr std::size_t max_neighbours = 56;

/// The plane that fits a sample's neighbours.
struct LocalPlane {
  std::vector<std::uint32_t> neighbours;  ///< The nearest comes first, and is the sample itself.
  Eigen::Vector3f centre_m;
  Eigen::Vector3f normal;
  float variance_m2 = 0;  ///< Of the neighbours about the plane, or about their line.
  bool planar = false;
};

/// Takes more and more neighbours, until enough of them come from other profiles. The points of one
/// profile all lie in the sheet of light, so a plane through them alone would be that sheet.
/// Returns whether it succeeded.
bool gather_neighbours(const Surface& surface, const Sample& sample, float voxel_m,
                       std::vector<std::uint32_t>& neighbours) {
  constexpr double min_share_off_sheet = 0.25;
  const float off_sheet_m = 0.3F * voxel_m;
  const float max_distance_m = 16 * voxel_m;
  std::array<std::uint32_t, max_neighbours> indices{};
  std::array<float, max_neighbours> distances{};
  for (std::size_t wanted = min_neighbours; wanted <= max_neighbours; wanted *= 2) {
    const std::size_t found = surface.search.nearest(
        sample.position_m, std::span(indices).first(wanted), std::span(distances).first(wanted));
    neighbours.clear();
    neighbours.reserve(found);
    std::size_t off_sheet = 0;
    for (const std::uint32_t index : std::span(indices).first(found)) {
      const Sample& other = surface.samples[index];
      // What was seen from the opposite direction is the other side of a thin wall.
      if (other.towards_camera.dot(sample.towards_camera) < 0) continue;
      if ((other.position_m - sample.position_m).norm() > max_distance_m) break;
      neighbours.push_back(index);
      if (std::abs(sample.sheet_normal.dot(other.position_m - sample.position_m)) > off_sheet_m)
        ++off_sheet;
    }
    if (neighbours.size() > min_neighbours / 2 &&
        share_of(off_sheet, neighbours.size()) >= min_share_off_sheet)
      return true;
  }
  neighbours.resize(std::min(neighbours.size(), min_neighbours / 2));
  return false;
}

/// Turns a normal towards the camera. At a grazing view, the laser's direction helps to decide.
Eigen::Vector3f facing_out(const Eigen::Vector3f& normal, const Sample& sample) {
  constexpr float weight_of_laser = 0.25F;
  const Eigen::Vector3f outside =
      sample.towards_camera +
      weight_of_laser * towards_laser(sample.towards_camera, sample.sheet_normal);
  return normal.dot(outside) < 0 ? Eigen::Vector3f(-normal) : normal;
}

LocalPlane fit_local_plane(const Surface& surface, const Sample& sample, float voxel_m) {
  constexpr double min_width_per_length = 0.15;
  LocalPlane plane;
  const bool spans_profiles = gather_neighbours(surface, sample, voxel_m, plane.neighbours);
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  for (const std::uint32_t index : plane.neighbours) {
    const Eigen::Vector3d offset =
        (surface.samples[index].position_m - sample.position_m).cast<double>();
    sum += offset;
    products += offset * offset.transpose();
  }
  const auto count = static_cast<double>(std::max<std::size_t>(plane.neighbours.size(), 1));
  const Eigen::Vector3d centre = sum / count;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
  axes.computeDirect(products / count - centre * centre.transpose());
  const Eigen::Vector3d variances = axes.eigenvalues().cwiseMax(0);
  plane.centre_m = sample.position_m + centre.cast<float>();
  plane.planar =
      spans_profiles && variances[1] > min_width_per_length * min_width_per_length * variances[2];
  plane.variance_m2 = static_cast<float>(variances[plane.planar ? 0 : 1]);
  if (plane.planar) {
    plane.normal = facing_out(axes.eigenvectors().col(0).cast<float>(), sample);
  } else {
    const Eigen::Vector3f line = axes.eigenvectors().col(2).cast<float>();
    const Eigen::Vector3f across = sample.towards_camera - sample.towards_camera.dot(line) * line;
    plane.normal = across.isZero() ? sample.towards_camera : across.normalized();
  }
  return plane;
}

/// Gives a sample the normal of those planes nearby that are flat and pass through it. Beside an
/// edge, these are the planes that lie wholly on the sample's face, so the edge stays sharp.
void choose_normal(Sample& sample, const LocalPlane& own, const std::vector<LocalPlane>& planes,
                   float voxel_m) {
  constexpr float same_face_cos = 0.9F;
  const float floor_m2 = 4e-4F * voxel_m * voxel_m;
  const auto misfit_m2 = [&](const LocalPlane& plane) {
    const float distance = plane.normal.dot(sample.position_m - plane.centre_m);
    return plane.variance_m2 + distance * distance + floor_m2;
  };
  const LocalPlane* best = &own;
  for (const std::uint32_t index : own.neighbours) {
    const LocalPlane& plane = planes[index];
    if (plane.planar && plane.normal.dot(sample.towards_camera) > 0 &&
        misfit_m2(plane) < misfit_m2(*best))
      best = &plane;
  }
  Eigen::Vector3f sum = best->normal;
  for (const std::uint32_t index : own.neighbours) {
    const LocalPlane& plane = planes[index];
    if (&plane == best || !plane.planar || plane.normal.dot(best->normal) < same_face_cos) continue;
    const float weight = misfit_m2(*best) / misfit_m2(plane);
    sum += weight * weight * plane.normal;
  }
  sample.normal = sum.normalized();
  sample.roughness_m = std::sqrt(misfit_m2(*best));
  sample.planar = best->planar;
}

}  // namespace

void estimate_normals(Surface& surface, float voxel_m, const SweepStage& stage) {
  // These three are shares of the neighbourhood's radius.
  constexpr float reach = 0.5F;
  constexpr float max_interior_offset = 0.25F;
  constexpr float max_interior_roughness = 0.08F;
  std::vector<Sample>& samples = surface.samples;
  std::vector<LocalPlane> planes(samples.size());
  stage.report(0.2);
  in_parallel(samples.size(),
              [&](std::size_t i) { planes[i] = fit_local_plane(surface, samples[i], voxel_m); });
  stage.report(0.8);
  in_parallel(samples.size(), [&](std::size_t i) {
    Sample& sample = samples[i];
    const LocalPlane& own = planes[i];
    choose_normal(sample, own, planes, voxel_m);
    const float radius_m =
        own.planar ? (samples[own.neighbours.back()].position_m - sample.position_m).norm() : 0;
    sample.reach_m = std::max(voxel_m, reach * radius_m);
    sample.interior = (own.centre_m - sample.position_m).norm() < max_interior_offset * radius_m &&
                      std::sqrt(own.variance_m2) < max_interior_roughness * radius_m;
  });
  stage.report(1);
}

}  // namespace rangeline::joining
