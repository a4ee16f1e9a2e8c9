#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/engine/kernel_types.hpp"
#include "core/image/pixel_reader.hpp"
#include "rangeline/scan.hpp"

/// Helpers for the shadow checks, which read a few pixels on the host after the kernels have run.
namespace rangeline {

/// Reads a frame in the search's coordinates: `line` is a column (or a row, in a search by rows),
/// and `step` is a position along it. Reads are clamped to the steps that were searched, since a
/// JPEG's other rows may not have been decoded. The frame and `search` must outlive this object.
class SearchedFrame {
 public:
  SearchedFrame(const Frame& frame, const kernel::Params& search)
      : pixels_(frame), search_(search) {}

  [[nodiscard]] float line_of(const Point& point) const {
    return search_.by_rows != 0 ? point.v_px : point.u_px;
  }
  [[nodiscard]] float step_of(const Point& point) const {
    return search_.by_rows != 0 ? point.u_px : point.v_px;
  }
  [[nodiscard]] Point point_at(float line, float step) const {
    return search_.by_rows != 0 ? Point{.u_px = step, .v_px = line}
                                : Point{.u_px = line, .v_px = step};
  }
  /// Whether a point lies within the searched steps and within the region of interest.
  [[nodiscard]] bool contains(const Point& point) const;

  [[nodiscard]] Eigen::Vector3f rgb(float line, float step) const {
    const auto [x, y] = pixel_at(line, step);
    return pixels_.rgb(x, y);
  }
  /// Starts to load a pixel that will be read soon.
  void prefetch(float line, float step) const {
    const auto [x, y] = pixel_at(line, step);
    pixels_.prefetch(x, y);
  }
  /// Returns the red, green and blue that a stripe of this width adds at a position: the brightest
  /// colour within two steps, minus the mean of the two flanks. Three lines are averaged.
  [[nodiscard]] Eigen::Vector3f added_light(float line, float step, float width_px) const;
  /// Whether the laser's tint forms a ridge at (line, step) that is at least `min_share` as high as
  /// the ridge at the point `known`. This finds the stripe on a dark patch, where it can be dimmer
  /// than the light surface beside it and yet as strongly coloured as elsewhere.
  [[nodiscard]] bool has_tint_of(const Point& known, float line, float step, double hue_deg,
                                 float min_share) const;

 private:
  /// Returns the x and y of the nearest pixel that was searched.
  [[nodiscard]] std::pair<int, int> pixel_at(float line, float step) const {
    const int across = std::clamp(static_cast<int>(std::floor(line + 0.5F)), 0, search_.lines - 1);
    const int along = std::clamp(static_cast<int>(std::floor(step + 0.5F)), search_.first_step,
                                 std::min(search_.end_step, search_.steps) - 1);
    return search_.by_rows != 0 ? std::pair(along, across) : std::pair(across, along);
  }

  PixelReader pixels_;
  const kernel::Params& search_;
};

/// Returns the red, green and blue, from 0 to 1, of a fully saturated hue.
Eigen::Vector3f colour_of_hue(double hue_deg);

/// Returns the first point that has a range, starting at index `from` and moving in `direction`,
/// which is +1 or -1. Returns null if there is none within a few lines.
const Point* ranged_point_near(std::span<const Point> points, std::ptrdiff_t from, int direction);

}  // namespace rangeline
