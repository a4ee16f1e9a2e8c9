#include "core/sweep/join/strays.hpp"

#include <algorithm>

#include "core/sweep/join/overlap.hpp"
#include "core/sweep/join/sample_support.hpp"

namespace rangeline::joining {
namespace {

/// The samples of all the passes in one list.
struct Scene {
  std::vector<Sample> samples;
  std::vector<Support> support;
  SupportLimits limits;
  std::uint32_t small_patch = 0;  ///< A patch of fewer samples is small beside the object.

  [[nodiscard]] bool is_in_small_patch(std::size_t i) const {
    return support[i].patch_size < small_patch;
  }
  /// Whether the first sample is to be believed if the two contradict each other.
  [[nodiscard]] bool outweighs(std::size_t a, std::size_t b) const {
    return !support[b].confirmed && !is_in_small_patch(a) &&
           (support[a].confirmed || is_in_small_patch(b));
  }
};

/// The samples that form the object's surface beyond doubt.
struct Body {
  std::vector<std::size_t> indices;
  NeighbourSearch search;
  Eigen::AlignedBox3f box;
};

template <typename Predicate>
Body body_of(const Scene& scene, const Predicate& belongs) {
  std::vector<std::size_t> indices;
  std::vector<Eigen::Vector3f> positions;
  Eigen::AlignedBox3f box;
  for (std::size_t i = 0; i < scene.samples.size(); ++i) {
    if (!belongs(i)) continue;
    indices.push_back(i);
    positions.push_back(scene.samples[i].position_m);
    box.extend(positions.back());
  }
  return {std::move(indices), NeighbourSearch(std::move(positions)), box};
}

/// A point that has broken away from its stripe is kept only if it forms a surface with others.
/// Flying points do form one, but it runs along the rays, where no real surface could be measured.
bool is_speckle(const Scene& scene, std::size_t i) {
  constexpr std::uint32_t min_patch_size = 4;
  constexpr float grazing_cos = 0.1F;
  const Sample& sample = scene.samples[i];
  if (scene.support[i].patch_size < min_patch_size) return true;
  if (scene.support[i].on_stripe) return false;
  const float facing =
      std::min(sample.normal.dot(sample.towards_camera),
               sample.normal.dot(towards_laser(sample.towards_camera, sample.sheet_normal)));
  return sample.roughness_m > scene.limits.roughness_m || (sample.planar && facing < grazing_cos);
}

/// Follows the ray from a sample to its camera, and returns a sample through whose surface it
/// passes.
std::optional<std::size_t> pierced_by_ray(const Scene& scene, const Body& obstacles,
                                          const Sample& from) {
  constexpr float min_facing_cos = 0.3F;
  constexpr int max_steps = 200;
  const float margin_m = scene.limits.margin_m;
  const float end_m = (obstacles.box.center() - from.position_m).dot(from.towards_camera) +
                      obstacles.box.sizes().dot(from.towards_camera.cwiseAbs()) / 2;
  float along_m = 2 * margin_m;
  for (int step = 0; step < max_steps && along_m < end_m + margin_m; ++step) {
    const auto nearest = obstacles.search.nearest(from.position_m + along_m * from.towards_camera);
    const std::size_t index = obstacles.indices[nearest.index];
    const Sample& obstacle = scene.samples[index];
    const float facing = obstacle.normal.dot(from.towards_camera);
    const float depth_m = obstacle.normal.dot(obstacle.position_m - from.position_m);
    if (obstacle.interior && facing > min_facing_cos && depth_m > 2 * margin_m) {
      const Eigen::Vector3f crossing = from.position_m + depth_m / facing * from.towards_camera;
      if ((crossing - obstacle.position_m).norm() < obstacle.reach_m * 0.7F) return index;
    }
    along_m += std::max(margin_m, std::sqrt(nearest.squared_distance));
  }
  return std::nullopt;
}

/// A second reflection either lies behind a surface through which the camera could not have seen
/// it, or it floats where the camera has looked through it.
void mark_contradicted(const Scene& scene, const Body& body, std::vector<std::uint8_t>& stray) {
  constexpr std::size_t max_rays = 20'000;
  const bool any_confirmed = std::ranges::any_of(scene.support, &Support::confirmed);
  const auto is_doubtful = [&](std::size_t i) {
    return stray[i] == 0 && !scene.support[i].confirmed &&
           (any_confirmed || scene.is_in_small_patch(i));
  };
  const Body doubtful = body_of(scene, is_doubtful);
  if (doubtful.indices.empty()) return;
  for_each_index(doubtful.indices.size(), [&](std::size_t k) {
    const std::size_t i = doubtful.indices[k];
    const auto pierced = pierced_by_ray(scene, body, scene.samples[i]);
    if (pierced && scene.outweighs(*pierced, i)) stray[i] = 1;
  });

  const std::size_t stride = stride_for(body.indices.size(), max_rays);
  std::vector<std::optional<std::size_t>> pierced(body.indices.size() / stride);
  for_each_index(pierced.size(), [&](std::size_t k) {
    const std::size_t i = body.indices[k * stride];
    const auto hit = pierced_by_ray(scene, doubtful, scene.samples[i]);
    if (hit && scene.outweighs(i, *hit)) pierced[k] = hit;
  });
  // The rays are sparse, and hit only the inside of a patch. So each condemns the samples around
  // it.
  constexpr std::size_t around = 48;
  std::array<std::uint32_t, around> indices{};
  std::array<float, around> squared{};
  for (const std::optional<std::size_t>& hit : pierced) {
    if (!hit) continue;
    const Sample& centre = scene.samples[*hit];
    const std::size_t found = doubtful.search.nearest(centre.position_m, indices, squared);
    const float radius_m =
        scene.is_in_small_patch(*hit) ? 2 * scene.limits.link_m : 2 * centre.reach_m;
    for (std::size_t k = 0; k < found && squared[k] < radius_m * radius_m; ++k)
      stray[doubtful.indices[indices[k]]] = 1;
  }
}

/// A piece of stripe that only one profile shows is a glint if it is far from the object. A thin
/// pin looks the same, but it stands on something.
void mark_glints(const Scene& scene, const Body& body, const std::optional<TablePlane>& table,
                 std::vector<std::uint8_t>& stray) {
  for_each_index(stray.size(), [&](std::size_t i) {
    const Support& support = scene.support[i];
    if (support.confirmed || !support.patch_in_one_profile || !scene.is_in_small_patch(i)) return;
    const Eigen::Vector3f& at = scene.samples[i].position_m;
    double distance_m = std::sqrt(body.search.nearest(at).squared_distance);
    if (table) {
      distance_m = std::min(
          distance_m, Eigen::Vector3d(table->up.data()).dot(at.cast<double>()) - table->height_m);
    }
    const float length_m = static_cast<float>(support.patch_size) * scene.samples[i].reach_m;
    if (distance_m > length_m + 2 * scene.limits.link_m) stray[i] = 1;
  });
}

}  // namespace

std::size_t remove_strays(PosedProfiles& profiles, const Surfaces& surfaces,
                          const std::optional<TablePlane>& table, const Stage& stage) {
  constexpr std::uint32_t small_patches_per_largest = 20;
  Scene scene{.limits = support_limits(surfaces, measure_sampling(profiles))};
  for (const Surface& surface : surfaces.passes)
    scene.samples.insert(scene.samples.end(), surface.samples.begin(), surface.samples.end());
  for (const std::vector<Support>& pass : measure_support(profiles, surfaces, scene.limits))
    scene.support.insert(scene.support.end(), pass.begin(), pass.end());
  scene.small_patch = std::ranges::max(scene.support, {}, &Support::patch_size).patch_size /
                      small_patches_per_largest;
  stage.report(0.5);

  std::vector<std::uint8_t> stray(scene.samples.size());
  for (std::size_t i = 0; i < stray.size(); ++i)
    stray[i] = !scene.support[i].confirmed && is_speckle(scene, i) ? 1 : 0;
  const Body body =
      body_of(scene, [&](std::size_t i) { return stray[i] == 0 && !scene.is_in_small_patch(i); });
  if (!body.indices.empty()) {
    mark_glints(scene, body, table, stray);
    stage.report(0.7);
    mark_contradicted(scene, body, stray);
  }

  std::vector<std::vector<bool>> unwanted(profiles.size());
  std::size_t first = 0;
  for (const Surface& surface : surfaces.passes) {
    for (std::size_t i = 0; i < surface.profiles.size(); ++i)
      for (const std::uint32_t sample : surface.sample_of[i])
        unwanted[surface.profiles[i]].push_back(stray[first + sample] != 0);
    first += surface.samples.size();
  }
  return remove_points(profiles,
                       [&](std::size_t i, std::size_t j) -> bool { return unwanted[i][j]; });
}

}  // namespace rangeline::joining
