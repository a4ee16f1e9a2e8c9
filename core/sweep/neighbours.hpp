#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace rangeline {

/// Finds the nearest of a set of points, with a k-d tree. Several threads may search at once.
class NeighbourSearch {
 public:
  struct Neighbour {
    std::uint32_t index = 0;
    float squared_distance = 0;
  };

  explicit NeighbourSearch(std::vector<Eigen::Vector3f> points);
  NeighbourSearch(NeighbourSearch&& other) noexcept;
  NeighbourSearch& operator=(NeighbourSearch&& other) noexcept;
  ~NeighbourSearch();

  [[nodiscard]] const std::vector<Eigen::Vector3f>& points() const;

  /// There must be at least one point.
  [[nodiscard]] Neighbour nearest(const Eigen::Vector3f& to) const;
  /// Fills the two lists, which must be of one length, starting with the nearest point. Returns how
  /// many entries were filled.
  std::size_t nearest(const Eigen::Vector3f& to, std::span<std::uint32_t> indices,
                      std::span<float> squared_distances) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace rangeline
