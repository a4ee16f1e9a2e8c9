#include "core/sweep/join/strays.hpp"

#include <algorithm>
#include <array>

#include "core/sweep/join/free_space.hpp"
#include "core/sweep/join/sample_support.hpp"

namespace rangeline::joining {
namespace {

/// The samples of all the passes in one list.
struct Scene {
  std::vector<Sample> samples;
  std::vector<Support> support;
  SupportLimits limits;
  std::uint32_t small_patch = 0;  ///< A patch of fewer samples is small beside the object.
  bool any_confirmed = false;

  [[nodiscard]] bool is_in_small_patch(std::size_t i) const {
    return support[i].patch_size < small_patch;
  }
};

/// Whether the camera or the laser faces a sample much less squarely than the other does.
bool is_seen_obliquely(const Sample& sample) {
  constexpr float min_ratio = 0.55F;
  const float camera = sample.normal.dot(sample.towards_camera);
  const float laser = sample.normal.dot(towards_laser(sample.towards_camera, sample.sheet_normal));
  return std::min(camera, laser) < min_ratio * std::max(camera, laser);
}

/// Samples that belong to the object's surface beyond doubt.
struct Body {
  std::vector<std::size_t> indices;
  NeighbourSearch search;
  Eigen::AlignedBox3f box;

  [[nodiscard]] float distance_m(const Eigen::Vector3f& point_m) const {
    return std::sqrt(search.nearest(point_m).squared_distance);
  }
};

Body body_of(const Scene& scene, const std::function<bool(std::size_t)>& belongs) {
  std::vector<std::size_t> indices;
  std::vector<Eigen::Vector3f> positions;
  Eigen::AlignedBox3f box;
  for (std::size_t i = 0; i < scene.samples.size(); ++i) {
    if (scene.is_in_small_patch(i) || !belongs(i)) continue;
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
  if (scene.support[i].confirmed) return false;
  if (scene.support[i].patch_size < min_patch_size) return true;
  if (scene.support[i].on_stripe) return false;
  const float facing =
      std::min(sample.normal.dot(sample.towards_camera),
               sample.normal.dot(towards_laser(sample.towards_camera, sample.sheet_normal)));
  return sample.roughness_m > scene.limits.roughness_m || (sample.planar && facing < grazing_cos);
}

/// At the border of what a pass sees, a shadow cuts off one side of the stripe and shifts its
/// centre.
bool is_disputed(const Scene& scene, std::size_t i) {
  return scene.support[i].disputed && !scene.support[i].confirmed &&
         (!scene.samples[i].interior || scene.is_in_small_patch(i));
}

/// The sheet of light has a thickness, so it still lights an edge that its middle has passed. The
/// points of those profiles form a fin, which curls away from the surface along the rays.
bool is_edge_curl(const Scene& scene, const Body& body, std::size_t i) {
  constexpr float max_fin_links = 1.5F;
  const Sample& sample = scene.samples[i];
  if (scene.support[i].confirmed || !sample.planar || !is_seen_obliquely(sample)) return false;
  const Sample& nearest = scene.samples[body.indices[body.search.nearest(sample.position_m).index]];
  const Eigen::Vector3f apart = sample.position_m - nearest.position_m;
  return apart.norm() < max_fin_links * scene.limits.link_m &&
         apart.dot(nearest.normal) > scene.limits.margin_m / 2;
}

/// A wide sheet lights an edge from further away still. Those points lie on the ray to the edge,
/// but at the wrong depth. So they float over what several passes have seen, and their rays touch
/// it.
bool is_ghost_of_edge(const Scene& scene, const Body& confirmed, std::size_t i) {
  constexpr float max_depth_error_links = 3;
  constexpr float min_height_margins = 1.5F;
  constexpr float touching_margins = 3;
  constexpr std::size_t neighbours = 8;
  if (confirmed.indices.empty() || scene.support[i].confirmed) return false;
  const Sample& sample = scene.samples[i];
  const float margin_m = scene.limits.margin_m;
  const float reach_m = max_depth_error_links * scene.limits.link_m;
  std::array<std::uint32_t, neighbours> nearest{};
  std::array<float, neighbours> squared_m2{};
  const std::size_t found = confirmed.search.nearest(sample.position_m, nearest, squared_m2);
  const auto is_under_sample = [&](std::uint32_t index) {
    const Sample& other = scene.samples[confirmed.indices[index]];
    return other.normal.dot(sample.position_m - other.position_m) > min_height_margins * margin_m;
  };
  if (squared_m2[0] > reach_m * reach_m ||
      std::ranges::none_of(std::span(nearest).first(found), is_under_sample))
    return false;
  const float touching_m = std::min(touching_margins * margin_m, std::sqrt(squared_m2[0]) / 2);
  const auto steps = static_cast<int>(2 * reach_m / margin_m);
  for (int step = -steps; step <= steps; ++step) {
    const float along_m = static_cast<float>(step) * margin_m / 2;
    if (confirmed.distance_m(sample.position_m + along_m * sample.towards_camera) < touching_m)
      return true;
  }
  return false;
}

/// Whether the ray from a sample to its camera passes through the body's surface.
bool is_ray_blocked(const Scene& scene, const Body& obstacles, const Sample& from) {
  constexpr float min_facing_cos = 0.3F;
  // An interior sample has surface all around it, and the ray may pass between two profiles.
  constexpr float piercing_reach = 1.25F;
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
    if (facing > min_facing_cos && depth_m > 2 * margin_m) {
      const Eigen::Vector3f crossing = from.position_m + depth_m / facing * from.towards_camera;
      if ((crossing - obstacle.position_m).norm() < obstacle.reach_m * piercing_reach) return true;
    }
    along_m += std::max(margin_m, std::sqrt(nearest.squared_distance));
  }
  return false;
}

/// A second reflection often lies behind a surface, through which the camera cannot have seen it.
bool is_hidden(const Scene& scene, const Body& body, std::size_t i) {
  if (scene.support[i].confirmed || !(scene.any_confirmed || scene.is_in_small_patch(i)))
    return false;
  return is_ray_blocked(scene, body, scene.samples[i]);
}

/// Other reflections float in the air, and so do the points of a stripe that an edge has half
/// hidden. A wire can slip between the rays too, so a line that is clear of the body is spared.
bool is_seen_through(const Scene& scene, const Body& body, const FreeSpace& free_space,
                     std::size_t i) {
  const Sample& sample = scene.samples[i];
  if (sample.interior && (scene.support[i].confirmed || !scene.is_in_small_patch(i))) return false;
  return free_space.contains(sample.position_m) &&
         (sample.planar || body.distance_m(sample.position_m) < scene.limits.link_m);
}

/// Judges a small patch that has no width. It is a remnant of the table if it lies there, and a
/// glint if only one profile shows it. A thin pin looks like that too, but it stands on something.
bool is_fragment(const Scene& scene, const Body& body, const std::optional<TablePlane>& table,
                 std::size_t i) {
  const Support& support = scene.support[i];
  const Sample& sample = scene.samples[i];
  constexpr double max_interior_share = 0.25;
  constexpr std::uint32_t min_interior = 10;
  const bool has_width = support.patch_interior >= min_interior &&
                         share_of(support.patch_interior, support.patch_size) > max_interior_share;
  if (has_width || !scene.is_in_small_patch(i)) return false;
  const float link_m = scene.limits.link_m;
  double distance_m = body.distance_m(sample.position_m);
  if (table) {
    const Eigen::Vector3f up = Eigen::Vector3d(table->up.data()).cast<float>();
    const double height_m = up.dot(sample.position_m) - table->height_m;
    if (support.patch_top_m < link_m && distance_m > scene.limits.margin_m) return true;
    distance_m = std::min(distance_m, height_m);
  }
  const float length_m = static_cast<float>(support.patch_size) * sample.reach_m;
  return !support.confirmed && support.patch_in_one_profile && distance_m > length_m + 2 * link_m;
}

Scene scene_of(const PosedProfiles& profiles, const Surfaces& surfaces,
               const std::optional<TablePlane>& table) {
  constexpr std::uint32_t small_patches_per_largest = 20;
  Scene scene{.limits = support_limits(surfaces, measure_sampling(profiles))};
  for (const Surface& surface : surfaces.passes)
    scene.samples.insert(scene.samples.end(), surface.samples.begin(), surface.samples.end());
  for (const std::vector<Support>& pass :
       measure_support(profiles, surfaces, scene.limits, table.value_or(TablePlane{})))
    scene.support.insert(scene.support.end(), pass.begin(), pass.end());
  scene.small_patch = std::ranges::max(scene.support, {}, &Support::patch_size).patch_size /
                      small_patches_per_largest;
  scene.any_confirmed = std::ranges::any_of(scene.support, &Support::confirmed);
  return scene;
}

}  // namespace

std::size_t remove_strays(PosedProfiles& profiles, const Surfaces& surfaces,
                          const std::optional<TablePlane>& table, const SweepStage& stage) {
  const Scene scene = scene_of(profiles, surfaces, table);
  stage.report(0.5);
  const Body body = body_of(scene, [&](std::size_t i) {
    return scene.samples[i].interior &&
           (scene.support[i].confirmed || !is_seen_obliquely(scene.samples[i]));
  });
  if (body.indices.empty()) return 0;
  const Body confirmed = body_of(scene, [&](std::size_t i) { return scene.support[i].confirmed; });
  const FreeSpace free_space(profiles, {.clearance_m = scene.limits.margin_m / 3,
                                        .gap_m = scene.limits.link_m,
                                        .depth_m = scene.limits.link_m});
  stage.report(0.6);
  std::vector<std::uint8_t> stray(scene.samples.size());
  in_parallel(stray.size(), [&](std::size_t i) {
    const bool is_stray = is_speckle(scene, i) || is_disputed(scene, i) ||
                          is_edge_curl(scene, body, i) || is_ghost_of_edge(scene, confirmed, i) ||
                          is_fragment(scene, body, table, i) ||
                          is_seen_through(scene, body, free_space, i) || is_hidden(scene, body, i);
    stray[i] = is_stray ? 1 : 0;
  });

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
