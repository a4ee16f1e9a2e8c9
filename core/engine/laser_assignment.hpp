#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/engine/plan.hpp"
#include "rangeline/scan.hpp"

/// Decides which stripe belongs to which laser, when several lasers are on in one frame.
/// docs/lasers.md gives the rules.
namespace rangeline {

/// What the kernels found for one laser. They do not know the other lasers, so a candidate may lie
/// on any laser's stripe.
struct LaserCandidates {
  const Plan* plan = nullptr;
  std::span<const Point> best;  ///< One for each scan line.
  /// The second best on each scan line, if other lasers are on. In these points, Point::laser is
  /// not an index but a flag: it is 1 if the two candidates score about the same.
  std::span<const Point> runners_up;
};

struct LaserOutcome {
  Scan scan;
  /// The lines that are `ambiguous` because their stripe may be another laser's, each with the
  /// point that it would have if the stripe were this laser's. A line with two such stripes has
  /// two adjacent entries.
  std::vector<std::pair<std::size_t, Point>> contested;
};

/// Returns an outcome for each laser. A single laser gets all its best candidates.
std::vector<LaserOutcome> assign_to_lasers(std::span<const LaserCandidates> lasers,
                                           const Frame& frame);

}  // namespace rangeline
