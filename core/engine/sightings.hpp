#pragma once

#include <array>
#include <bitset>
#include <span>
#include <vector>

#include "core/engine/laser_evidence.hpp"

namespace rangeline {

/// A set of lasers, by their indices.
using LaserSet = std::bitset<Laser::most>;

/// A stripe on one scan line, which the searches of one or more lasers have found.
struct Sighting {
  /// The point as each laser's search gave it, or null where that search did not find it.
  std::array<const Point*, Laser::most> candidates{};
  float step = 0;  ///< Its position along the scan line, in pixels.
  std::array<Fit, Laser::most> fits{};
  /// It lies where the sheets of two lasers meet, so one stripe may run into the other here.
  bool at_crossing = false;
  LaserSet owners;  ///< The lasers that may have made it.
};

/// The sightings of lasers that have the same scan lines, in the order of the lines.
struct Sightings {
  std::vector<Sighting> all;
  /// The index of each line's first sighting, followed by the number of all sightings.
  std::vector<std::size_t> line_starts{0};

  [[nodiscard]] std::size_t lines() const { return line_starts.size() - 1; }
  [[nodiscard]] std::span<Sighting> on_line(std::size_t line) {
    return std::span(all).subspan(line_starts[line], line_starts[line + 1] - line_starts[line]);
  }
};

/// Sightings that continue each other from line to line, and so lie on one laser's stripe.
using StripeRun = std::vector<Sighting*>;

/// Groups the sightings into runs. A run ends at a jump or a kink, and where two stripes may cross.
std::vector<StripeRun> link_into_runs(Sightings& sightings);

/// Sets the `owners` of all sightings, from their `fits` and from each other. `lasers` are those
/// whose scan lines these are. A laser with other scan lines is added to a sighting's owners if
/// no laser fits the sighting better.
void decide_owners(Sightings& sightings, LaserSet lasers);

}  // namespace rangeline
