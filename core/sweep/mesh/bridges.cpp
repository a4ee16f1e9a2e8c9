#include "core/sweep/mesh/bridges.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>

#include "core/base/angles.hpp"
#include "core/sweep/mesh/quadric.hpp"

namespace rangeline::meshing {
namespace {

/// Curvature shows only over some distance, so the samples are merged until the object is at most
/// this many steps long. The following lengths are in those steps.
constexpr float steps_across_object = 80;
constexpr float start_spacing = 2;
constexpr std::size_t curvature_neighbours = 200;
/// A bridge begins where it is this far from the samples.
constexpr float gap_distance = 1.5F;
constexpr float longest_bridge_per_object = 0.75F;
/// Flatter gaps are left to patch_unseen_areas().
constexpr float least_turn_deg = 8;
constexpr float greatest_turn_deg = 200;
constexpr float same_face_cosine = 0.4F;
constexpr float same_face_slope = 0.15F;
/// Bridges are tried in these directions from the one that leads straight into the gap.
constexpr std::array headings_deg{0.0F, -15.0F, 15.0F, -30.0F, 30.0F, -50.0F, 50.0F};
constexpr int lanes_each_side = 6;
/// The samples' winding number is 1 inside the object and 0 in the open air, and lies between these
/// only at an opening. So the rest of a ball that is sunk into a block is no bridge, nor is an arch
/// from one part to another. Coarse samples are enough to tell.
constexpr float least_winding = 0.1F;
constexpr float greatest_winding = 0.65F;
constexpr float winding_error = 0.15F;  ///< Other gaps nearby change it by up to this much.
constexpr float winding_spacing = 4;

/// How well a path must meet the far side.
struct Landing {
  float miss_per_length = 0;  ///< It may miss by one step and this share of its length.
  float cosine = 0;           ///< Between the normals.
};
constexpr Landing rough_landing{0.15F, 0.7F};
constexpr Landing smooth_landing{0, 0.9F};

/// Its points are in steps from the start, and the last one is where it lands.
using Path = std::vector<OrientedPoint>;

class BridgeBuilder {
 public:
  BridgeBuilder(const std::vector<Sample>& samples, float step_m, float object_m, bool has_table)
      : step_m_(step_m),
        longest_(static_cast<int>(longest_bridge_per_object * object_m / step_m)),
        has_table_(has_table),
        samples_(merge_by_cell(samples, step_m)),
        coarse_samples_(merge_by_cell(samples_, winding_spacing * step_m)),
        search_(search_among(samples_)) {}

  /// The surface around the start shows roughly where a bridge lands. The bridges then follow the
  /// surface that fits both sides, if there is one.
  [[nodiscard]] std::vector<Sample> bridges_from(const Sample& start) const {
    std::vector<OrientedPoint> face =
        face_around(start, {Eigen::Vector3f::Zero(), start.normal.normalized()});
    Eigen::Vector3f away = Eigen::Vector3f::Zero();
    for (const OrientedPoint& point : face) away -= point.position;
    const std::optional<Quadric> near_side = fit_quadric(face);
    if (!near_side) return {};
    const std::vector<Path> rough = fan_of_paths(start, *near_side, away, rough_landing);
    if (rough.empty()) return {};
    const std::vector<OrientedPoint> far_face = face_around(start, rough.front().back());
    std::vector<OrientedPoint> both = face;
    both.insert(both.end(), far_face.begin(), far_face.end());
    const std::optional<Quadric> quadric = fit_quadric(both);
    if (!quadric || !lies_on(face, *quadric) || !lies_on(far_face, *quadric)) return {};
    std::vector<Path> paths = fan_of_paths(start, *quadric, away, smooth_landing);
    if (paths.empty()) return {};

    // More paths run beside the shortest. They begin a little before the border, which is ragged.
    const Path middle = paths.front();
    const Eigen::Vector3f heading = (middle[1].position - middle[0].position).normalized();
    const Eigen::Vector3f aside = heading.cross(middle[0].normal);
    for (int lane = -lanes_each_side; lane <= lanes_each_side; ++lane) {
      const OrientedPoint first =
          quadric->project(static_cast<float>(lane) * aside - gap_distance * heading);
      paths.push_back(follow(start, *quadric, first, heading, smooth_landing));
    }
    std::vector<Sample> bridges;
    for (const Path& path : paths) {
      if (path.empty() || !spans_opening(start, path)) continue;
      for (std::size_t i = 0; i + 1 < path.size(); ++i)
        bridges.push_back(
            {.position_m = position_m(start, path[i]), .normal = path[i].normal, .weight = 1});
    }
    return bridges;
  }

 private:
  [[nodiscard]] Eigen::Vector3f position_m(const Sample& start, const OrientedPoint& point) const {
    return start.position_m + step_m_ * point.position;
  }
  [[nodiscard]] OrientedPoint seen_from(const Sample& start, std::uint32_t index) const {
    return {(samples_[index].position_m - start.position_m) / step_m_,
            samples_[index].normal.normalized()};
  }

  [[nodiscard]] std::vector<OrientedPoint> face_around(const Sample& start,
                                                       const OrientedPoint& centre) const {
    std::array<std::uint32_t, curvature_neighbours> indices{};
    std::array<float, curvature_neighbours> squared_m2{};
    const std::size_t found = search_.nearest(position_m(start, centre), indices, squared_m2);
    std::vector<OrientedPoint> face;
    for (std::size_t i = 0; i < found; ++i) {
      const OrientedPoint point = seen_from(start, indices[i]);
      // On a sphere or a cylinder, a chord is at right angles to the mean of its ends' normals.
      const Eigen::Vector3f chord = point.position - centre.position;
      const float off_face = std::abs(chord.dot(point.normal + centre.normal)) / 2;
      if (point.normal.dot(centre.normal) > same_face_cosine &&
          off_face < 1 + same_face_slope * chord.norm())
        face.push_back(point);
    }
    return face;
  }

  /// The table counts as a mirror, which closes the underside.
  [[nodiscard]] float winding_number(const Eigen::Vector3f& at_m) const {
    const auto solid_angle = [&](const Eigen::Vector3f& from_m) {
      float sum = 0;
      for (const Sample& sample : coarse_samples_) {
        const Eigen::Vector3f offset_m = sample.position_m - from_m;
        const float distance_m = std::max(offset_m.norm(), winding_spacing * step_m_);
        sum += sample.weight * sample.normal.dot(offset_m) / (distance_m * distance_m * distance_m);
      }
      return sum;
    };
    const float mirrored = has_table_ ? solid_angle({at_m.x(), at_m.y(), -at_m.z()}) : 0;
    return (solid_angle(at_m) + mirrored) / (4 * std::numbers::pi_v<float>);
  }

  [[nodiscard]] bool spans_opening(const Sample& start, const Path& path) const {
    // The flatter a bridge is, the nearer it lies to the opening, where the winding number is 1/2.
    // This is the value at the top of a spherical cap.
    const float turn_rad =
        std::acos(std::clamp(path.front().normal.dot(path.back().normal), -1.0F, 1.0F));
    const float expected = (1 - std::sin(turn_rad / 4)) / 2;
    const float least = std::max(least_winding, expected - winding_error);
    return std::ranges::all_of(std::array{1, 2, 3}, [&](std::size_t quarters) {
      const float winding = winding_number(position_m(start, path[path.size() * quarters / 4]));
      return winding > least && winding < greatest_winding;
    });
  }

  /// Returns those of the quadric's geodesics from the start that land, the shortest first.
  [[nodiscard]] std::vector<Path> fan_of_paths(const Sample& start, const Quadric& quadric,
                                               const Eigen::Vector3f& away,
                                               const Landing& landing) const {
    std::vector<Path> paths;
    const OrientedPoint first = quadric.project(Eigen::Vector3f::Zero());
    for (const float heading_deg : headings_deg) {
      const Eigen::AngleAxisf turn(heading_deg * static_cast<float>(rad_per_deg), first.normal);
      Path path = follow(start, quadric, first, turn * away, landing);
      if (path.empty()) continue;
      paths.push_back(std::move(path));
      if (paths.back().size() < paths.front().size()) paths.back().swap(paths.front());
    }
    return paths;
  }

  /// Returns the geodesic's part in the gap if it lands, or else nothing.
  [[nodiscard]] Path follow(const Sample& start, const Quadric& quadric, OrientedPoint at,
                            Eigen::Vector3f heading, const Landing& landing) const {
    constexpr int most_steps_to_gap = 7;
    Path path;
    float turn_deg = 0;
    float free_distance = 0;  // No sample is nearer than this, which saves searches.
    for (int step = 0; step < longest_ && turn_deg < greatest_turn_deg; ++step) {
      heading = (heading - heading.dot(at.normal) * at.normal).normalized();
      const OrientedPoint next = quadric.project(at.position + heading);
      turn_deg += (next.normal - at.normal).dot(heading) * static_cast<float>(deg_per_rad);
      at = next;
      if (!at.position.allFinite() || (path.empty() && step > most_steps_to_gap)) break;
      const float tolerance = 1 + landing.miss_per_length * static_cast<float>(step);
      free_distance -= 1;
      if (free_distance < tolerance + gap_distance) {
        const OrientedPoint nearest =
            seen_from(start, search_.nearest(position_m(start, at)).index);
        const Eigen::Vector3f offset = nearest.position - at.position;
        const float cosine = nearest.normal.dot(at.normal);
        free_distance = offset.norm();
        if (step == 0 && free_distance > gap_distance) break;
        if (!path.empty() && cosine > landing.cosine && free_distance < tolerance) {
          path.push_back(nearest);
          return turn_deg >= least_turn_deg ? path : Path();
        }
        if (!path.empty() && free_distance < 1 && cosine < same_face_cosine) break;
      }
      if (free_distance > gap_distance) path.push_back(at);
    }
    return {};
  }

  float step_m_;
  int longest_;
  bool has_table_;
  std::vector<Sample> samples_;
  std::vector<Sample> coarse_samples_;
  NeighbourSearch search_;
};

/// On a surface that is only roughly round, the bridges over one gap lie at different heights. This
/// moves each sample along its normal to the level of its neighbours, and keeps the curvature.
std::vector<Sample> levelled(const std::vector<Sample>& bridges) {
  constexpr std::size_t neighbours = 40;
  const NeighbourSearch search = search_among(bridges);
  std::vector<Sample> moved = bridges;
  in_parallel(bridges.size(), [&](std::size_t i) {
    std::array<std::uint32_t, neighbours> indices{};
    std::array<float, neighbours> squared_m2{};
    const std::size_t found = search.nearest(bridges[i].position_m, indices, squared_m2);
    float sum_m = 0;
    float total = 0;
    for (const std::uint32_t index : std::span(indices).first(found)) {
      const Sample& other = bridges[index];
      if (other.normal.dot(bridges[i].normal) <= 0) continue;
      sum_m += other.weight *
               (other.position_m - bridges[i].position_m).dot(other.normal + bridges[i].normal) / 2;
      total += other.weight;
    }
    if (total > 0) moved[i].position_m += sum_m / total * bridges[i].normal;
  });
  return moved;
}

/// Spreads each sample over a square of one step, so that a finer grid shows no bump at it.
std::vector<Sample> subdivided(const std::vector<Sample>& bridges, float step_m, float pitch_m) {
  constexpr float most_pieces_across = 6;
  const float across = std::min(std::round(step_m / pitch_m), most_pieces_across);
  const auto offset_m = [&](int i) {
    return ((static_cast<float>(i) + 0.5F) / across - 0.5F) * step_m;
  };
  std::vector<Sample> pieces;
  for (const Sample& sample : bridges) {
    const Eigen::Vector3f u = sample.normal.unitOrthogonal();
    for (int i = 0; i < static_cast<int>(across); ++i) {
      for (int j = 0; j < static_cast<int>(across); ++j) {
        Sample& piece = pieces.emplace_back(sample);
        piece.position_m += offset_m(i) * u + offset_m(j) * sample.normal.cross(u);
        piece.weight /= across * across;
      }
    }
  }
  return pieces;
}

}  // namespace

std::vector<Sample> bridge_rounded_gaps(const std::vector<Sample>& samples, float pitch_m,
                                        bool has_table, const SweepStage& stage) {
  Eigen::AlignedBox3f bounds_m;
  std::vector<Sample> border;
  for (const Sample& sample : samples) {
    bounds_m.extend(sample.position_m);
    if (sample.borders_gap) border.push_back(sample);
  }
  const float object_m = bounds_m.sizes().maxCoeff();
  const float step_m = std::max(pitch_m, object_m / steps_across_object);
  const std::vector<Sample> starts = merge_by_cell(border, start_spacing * step_m);
  const BridgeBuilder builder(samples, step_m, object_m, has_table);
  std::vector<std::vector<Sample>> found(starts.size());
  in_parallel(starts.size(), stage.part(0, 0.9),
              [&](std::size_t i) { found[i] = builder.bridges_from(starts[i]); });

  std::vector<Sample> bridges;
  for (const std::vector<Sample>& some : found)
    bridges.insert(bridges.end(), some.begin(), some.end());
  // A ball gets a small foot, so that it stands.
  if (has_table)
    std::erase_if(bridges, [&](const Sample& sample) { return sample.position_m.z() < step_m; });
  if (bridges.empty()) return {};
  bridges = levelled(levelled(merge_by_cell(bridges, step_m)));
  weigh_by_area(bridges, step_m, stage.part(0.9, 1));
  return subdivided(bridges, step_m, pitch_m);
}

}  // namespace rangeline::meshing
