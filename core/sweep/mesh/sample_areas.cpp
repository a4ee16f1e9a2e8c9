#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <span>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {
namespace {

/// The first search takes few neighbours. If they all lie on the sample's own scan line, the second
/// takes enough to reach the next one.
constexpr std::size_t few_neighbours = 16;
constexpr std::size_t many_neighbours = 64;
/// A cell's area is shared among this many of the nearest samples, by their precision.
constexpr std::size_t sharing_neighbours = 8;
/// The following lengths are in pitches. A cell wider than this borders on an unseen area.
constexpr float widest_cell = 6;
/// Such a cell is cut down to a square of this half-width.
constexpr float border_cell = 0.8F;
/// A sample is isolated if its `isolation_rank`-th neighbour is farther away than this.
constexpr float isolation_distance = 8;
constexpr std::size_t isolation_rank = 4;
/// A neighbour this far off the tangent plane, and steeply so, lies on another surface.
constexpr float surface_thickness = 4;
/// A neighbour lies on the far side of a wall if the cosine between the normals is below this.
constexpr float opposite_cosine = -0.3F;

/// A convex polygon around the origin.
class Polygon {
 public:
  explicit Polygon(float half_width) {
    corners_[0] = {half_width, half_width};
    corners_[1] = {-half_width, half_width};
    corners_[2] = {-half_width, -half_width};
    corners_[3] = {half_width, -half_width};
  }

  /// Cuts off the part that is nearer to `other` than to the origin.
  void cut_towards(const Eigen::Vector2f& other) {
    const auto excess = [&](std::size_t i) { return other.dot(corners_[i] - other / 2); };
    const std::size_t count = count_;
    std::array<Eigen::Vector2f, capacity> kept;
    count_ = 0;
    for (std::size_t from = count - 1, to = 0; to < count && count_ + 2 <= capacity; from = to++) {
      const float before = excess(from);
      const float after = excess(to);
      if ((before > 0) != (after > 0))
        kept[count_++] =
            corners_[from] + before / (before - after) * (corners_[to] - corners_[from]);
      if (after <= 0) kept[count_++] = corners_[to];
    }
    std::copy_n(kept.begin(), count_, corners_.begin());
  }

  [[nodiscard]] float radius() const {
    float squared = 0;
    for (std::size_t i = 0; i < count_; ++i) squared = std::max(squared, corners_[i].squaredNorm());
    return std::sqrt(squared);
  }

  [[nodiscard]] float area() const {
    float twice = 0;
    for (std::size_t from = count_ - 1, to = 0; to < count_; from = to++)
      twice += corners_[from].x() * corners_[to].y() - corners_[from].y() * corners_[to].x();
    return twice / 2;
  }

 private:
  static constexpr std::size_t capacity = many_neighbours + 8;  // A cut adds at most one corner.
  std::array<Eigen::Vector2f, capacity> corners_;
  std::size_t count_ = 4;
};

/// The part of a sample's tangent plane that is nearer to it than to other samples.
struct VoronoiCell {
  float area_m2 = 0;  ///< It is 0 for an isolated sample.
  float radius_m = 0;
  bool is_open = false;
  std::array<std::uint32_t, sharing_neighbours> sharers{};
  std::size_t sharer_count = 0;
};

VoronoiCell cell_among(const std::vector<Sample>& samples, const Sample& sample,
                       std::span<const std::uint32_t> neighbours, float half_width_m,
                       float pitch_m) {
  const Eigen::Vector3f u = sample.normal.unitOrthogonal();
  const Eigen::Vector3f v = sample.normal.cross(u);
  Polygon polygon(half_width_m);
  VoronoiCell cell;
  for (const std::uint32_t index : neighbours) {
    const Eigen::Vector3f offset = samples[index].position_m - sample.position_m;
    const Eigen::Vector2f in_plane(u.dot(offset), v.dot(offset));
    const float off_plane = std::abs(sample.normal.dot(offset));
    if (samples[index].normal.dot(sample.normal) < opposite_cosine ||
        off_plane > surface_thickness * pitch_m + in_plane.norm())
      continue;
    polygon.cut_towards(in_plane);
    if (cell.sharer_count < sharing_neighbours) cell.sharers[cell.sharer_count++] = index;
  }
  cell.area_m2 = polygon.area();
  cell.radius_m = polygon.radius();
  return cell;
}

VoronoiCell voronoi_cell(const std::vector<Sample>& samples, const NeighbourSearch& search,
                         const Sample& sample, float pitch_m) {
  std::array<std::uint32_t, many_neighbours> indices{};
  std::array<float, many_neighbours> squared_m2{};
  const float widest_m = widest_cell * pitch_m;
  std::size_t found = 0;
  for (const std::size_t wanted : {few_neighbours, many_neighbours}) {
    found = search.nearest(sample.position_m, std::span(indices).first(wanted),
                           std::span(squared_m2).first(wanted));
    if (found <= isolation_rank ||
        std::sqrt(squared_m2[isolation_rank]) > isolation_distance * pitch_m)
      return {};
    const VoronoiCell cell =
        cell_among(samples, sample, std::span(indices).first(found), widest_m, pitch_m);
    // Samples beyond twice the cell's radius cannot cut it.
    if (cell.radius_m < std::min(widest_m, std::sqrt(squared_m2[found - 1]) / 2)) return cell;
  }
  VoronoiCell cell =
      cell_among(samples, sample, std::span(indices).first(found), border_cell * pitch_m, pitch_m);
  cell.is_open = true;
  return cell;
}

}  // namespace

void weigh_by_area(std::vector<Sample>& samples, float pitch_m, const SweepStage& stage) {
  if (samples.empty()) return;
  for (Sample& sample : samples) sample.normal.normalize();
  const NeighbourSearch search = search_among(samples);
  std::vector<VoronoiCell> cells(samples.size());
  in_parallel(samples.size(), stage, [&](std::size_t i) {
    cells[i] = voronoi_cell(samples, search, samples[i], pitch_m);
  });

  std::vector<float> areas_m2(samples.size());
  for (const VoronoiCell& cell : cells) {
    const auto sharers = std::span(cell.sharers).first(cell.sharer_count);
    float total = 0;
    for (const std::uint32_t i : sharers) total += samples[i].weight;
    for (const std::uint32_t i : sharers) areas_m2[i] += cell.area_m2 * samples[i].weight / total;
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i].weight = cells[i].area_m2 > 0 ? areas_m2[i] : 0;
    samples[i].reach_m = cells[i].radius_m;
    samples[i].borders_gap = cells[i].is_open;
  }
  std::erase_if(samples, [](const Sample& sample) { return !(sample.weight > 0); });
}

}  // namespace rangeline::meshing
