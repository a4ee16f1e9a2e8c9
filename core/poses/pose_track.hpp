#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "rangeline/frame.hpp"

namespace rangeline {

/// What the rows of a table of poses hold.
struct PoseKind {
  enum class Values { pose, angle_deg, travel_m };
  bool is_by_frame = false;  ///< Otherwise the rows are by time.
  Values values = Values::pose;
};

struct PoseRow {
  std::int64_t key = 0;  ///< A frame's number, or a time in microseconds.
  Pose pose;             ///< Only for Values::pose.
  double amount = 0;     ///< The angle or the travel.
};

/// Rows of poses in the order of their keys, and the interpolation between them.
class PoseTrack {
 public:
  explicit PoseTrack(PoseKind kind) : kind_(kind) {}

  /// Frames may come in any order. Of several rows with one time, the first counts. Throws Error if
  /// the time runs backwards, or if a frame has two different poses.
  void add(const PoseRow& row);
  void drop_oldest() { rows_.pop_front(); }

  /// Returns the row with this key. If there is none and the rows are by time, it interpolates
  /// between the two nearest, unless those are much further apart than is usual there.
  [[nodiscard]] std::optional<PoseRow> at(std::int64_t key) const;

  /// Returns the differences between the keys of consecutive rows, for a hundred rows to each side
  /// of this key.
  [[nodiscard]] std::vector<std::int64_t> spacings_near(std::int64_t key) const;

  [[nodiscard]] const PoseKind& kind() const { return kind_; }
  [[nodiscard]] const std::deque<PoseRow>& rows() const { return rows_; }

 private:
  /// The index of the first row whose key is not less than this.
  [[nodiscard]] std::size_t index_from(std::int64_t key) const;
  /// Whether the interval that ends at the row with this index is too long to interpolate across.
  [[nodiscard]] bool is_gap(std::size_t end) const;
  /// The change of angle over that interval, corrected for an encoder's wrap-around.
  [[nodiscard]] double turn_deg(std::size_t end) const;

  PoseKind kind_;
  std::deque<PoseRow> rows_;
};

inline double seconds_of_key(std::int64_t time_us) { return static_cast<double>(time_us) / 1e6; }

}  // namespace rangeline
