#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "app/model/belt_collector.hpp"
#include "core/engine/inspector.hpp"

namespace rangeline::ui {

/// A position in the belt coordinates of rangeline/height_map.hpp: x across, and y along.
using BeltPlace = std::array<double, 2>;

/// The pixel of a map at some place.
struct MapReading {
  double height_m = 0;  ///< NaN if the surface was not seen.
  double sigma_m = 0;
};
/// Returns nothing if the place is outside the map.
std::optional<MapReading> reading_at(const HeightMap& map, const BeltPlace& place_m);

/// Colours a map, and turns it so that the travel runs along the rows: y grows to the right and x
/// downwards. Pixels that were not seen are transparent. A large map is thinned.
Picture picture_of_map(const HeightMap& map, const Interval& heights_m);

/// What a session shows of the belt. Only the session's thread may use it, except for `collector`.
class BeltDocument {
 public:
  /// Takes in the collector's status. Returns true if it has changed.
  bool update_status();
  /// Takes in the last `length_m` of the belt. With `more_will_come`, it leaves out some updates of
  /// a large map, so that ranging is not held up. Returns true if the map is new. Throws Error.
  bool update_map(double length_m, bool more_will_come);

  [[nodiscard]] const BeltStatus& status() const { return status_; }
  [[nodiscard]] const HeightMap& map() const { return stretch_.map; }
  [[nodiscard]] const std::vector<SharedPart>& parts() const { return stretch_.parts; }
  /// The map as picture_of_map() gives it, or null while the map is empty.
  [[nodiscard]] const std::shared_ptr<const Picture>& picture() const { return picture_; }
  /// The heights at the ends of the colour scale.
  [[nodiscard]] Interval heights_m() const { return heights_m_.value_or(Interval{0, 1}); }
  /// Returns the part whose outline encloses a place, or null.
  [[nodiscard]] SharedPart part_at(const BeltPlace& place_m) const;

  BeltCollector collector;
  /// The map as it was when the user asked to save it.
  std::shared_ptr<const HeightMap> map_to_save;

 private:
  void follow_heights();

  BeltStatus status_;
  BeltStretch stretch_;
  std::shared_ptr<const Picture> picture_;
  std::optional<Interval> heights_m_;
  std::int64_t map_revision_ = 0;
  double map_length_m_ = 0;
  std::chrono::steady_clock::time_point next_map_;
};

}  // namespace rangeline::ui
