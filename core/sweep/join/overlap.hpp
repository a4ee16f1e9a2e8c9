#pragma once

#include <optional>

#include "core/sweep/join/surface.hpp"
#include "core/sweep/join/table_motion.hpp"

/// Compares the surfaces that different passes saw.
namespace rangeline::joining {

/// Two indices into Surfaces::passes.
struct PassPair {
  std::size_t later = 0;
  std::size_t earlier = 0;
};

/// Returns the passes that are compared. Their number grows only linearly with that of the passes.
std::vector<PassPair> pass_pairs(const Surfaces& surfaces);

/// Whether a point lies over or under a sample, and not beyond the border of the sample's surface.
bool lies_over(const Eigen::Vector3f& point_m, const Sample& sample);

/// Returns the RMS distance between the surfaces wherever they overlap, however large it is.
/// Returns nothing if they hardly overlap.
std::optional<double> measure_gap(const Surfaces& surfaces);

/// A sample of one pass, and the sample of another over which it lies.
struct Match {
  std::array<Sample, 2> samples;
  std::array<std::size_t, 2> runs{};
};

/// How well passes agree.
struct Agreement {
  double overlap = 0;  ///< The share of the samples that lie over another pass.
  double misfit = 0;   ///< Among those, 0 if all coincide, and 1 if all are clearly apart.

  /// Overlap counts for a motion where the surfaces coincide, and twice as much against it
  /// elsewhere.
  [[nodiscard]] double score() const { return overlap * (1 - 3 * misfit); }
};

/// Matches surfaces under other motions of the turntable than the one that they were sampled with.
struct Overlap {
  const Surfaces* surfaces = nullptr;
  TableMotion sampled_with;
  std::vector<PassPair> pairs;
  std::size_t queries = 0;  ///< At most this many samples look for a match.

  [[nodiscard]] std::vector<Match> matches(const TableMotion& motion) const;
  [[nodiscard]] Agreement agreement(const TableMotion& motion) const;
};

}  // namespace rangeline::joining
