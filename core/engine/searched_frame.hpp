#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/engine/kernel_types.hpp"
#include "core/image/pixel_reader.hpp"
#include "rangeline/scan.hpp"

/// What the checks share that look at a few pixels on the host, after the kernels.
namespace rangeline {

/// A frame in the terms of the search: `line` counts scan lines in pixels, and `step` runs along
/// one. It reads only the steps that were searched, since a JPEG's other rows may not be decoded.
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
  /// Whether a place was searched, and lies in the region of interest.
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
  /// The light that a stripe of this width adds near a place, as the mean of three lines.
  [[nodiscard]] Eigen::Vector3f added_light(float line, float step, float width_px) const;
  /// Whether the colour of the stripe at `known` also shows at another place, as a ridge of at
  /// least this share of its height. On a dark patch the stripe can be darker than the light
  /// ground beside it, and yet as red as elsewhere.
  [[nodiscard]] bool has_tint_of(const Point& known, float line, float step, double hue_deg,
                                 float least_share) const;

 private:
  /// The x and y of the nearest pixel that was searched.
  [[nodiscard]] std::pair<int, int> pixel_at(float line, float step) const {
    const int across = std::clamp(static_cast<int>(std::floor(line + 0.5F)), 0, search_.lines - 1);
    const int along = std::clamp(static_cast<int>(std::floor(step + 0.5F)), search_.first_step,
                                 std::min(search_.end_step, search_.steps) - 1);
    return search_.by_rows != 0 ? std::pair(along, across) : std::pair(across, along);
  }

  PixelReader pixels_;
  const kernel::Params& search_;
};

/// The red, green and blue of a pure hue, from 0 to 1.
Eigen::Vector3f colour_of_hue(double hue_deg);

/// The first point with a range from line `from` on, in `direction` +1 or -1; null if none is near.
const Point* ranged_point_near(std::span<const Point> points, std::ptrdiff_t from, int direction);

}  // namespace rangeline
