#include "core/sweep/neighbours.hpp"

#include <nanoflann.hpp>

namespace rangeline {

/// A list of points, with the functions through which nanoflann reads it.
struct IndexedPoints {
  std::vector<Eigen::Vector3f> points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return points[index][static_cast<Eigen::Index>(axis)];
  }
  /// Returning false makes nanoflann compute the bounding box.
  template <typename Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

struct NeighbourSearch::Tree {
  explicit Tree(std::vector<Eigen::Vector3f> points) : data{std::move(points)}, index(3, data) {}

  IndexedPoints data;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, IndexedPoints>,
                                      IndexedPoints, 3, std::uint32_t>
      index;
};

NeighbourSearch::NeighbourSearch(std::vector<Eigen::Vector3f> points)
    : tree_(std::make_unique<Tree>(std::move(points))) {}
NeighbourSearch::NeighbourSearch(NeighbourSearch&& other) noexcept = default;
NeighbourSearch& NeighbourSearch::operator=(NeighbourSearch&& other) noexcept = default;
NeighbourSearch::~NeighbourSearch() = default;

const std::vector<Eigen::Vector3f>& NeighbourSearch::points() const { return tree_->data.points; }

NeighbourSearch::Neighbour NeighbourSearch::nearest(const Eigen::Vector3f& to) const {
  Neighbour found;
  tree_->index.knnSearch(to.data(), 1, &found.index, &found.squared_distance);
  return found;
}

std::size_t NeighbourSearch::nearest(const Eigen::Vector3f& to, std::span<std::uint32_t> indices,
                                     std::span<float> squared_distances) const {
  return tree_->index.knnSearch(to.data(), indices.size(), indices.data(),
                                squared_distances.data());
}

}  // namespace rangeline
