#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <span>

#include "core/engine/kernel_types.hpp"
#include "core/image/pixel_reader.hpp"
#include "rangeline/scan.hpp"

/// Helpers for the shadow checks, which read a few pixels on the host after the kernels have run.
namespace rangeline {

/// A pixel in the search's coordinates.
struct LineAndStep {
  int line;
  int step;
};

/// Returns the pixel that is nearest to a position. A position before the picture's edge may be
/// rounded up, which saves a call of floor().
inline LineAndStep nearest_pixel(float line, float step) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): see above.
  return {static_cast<int>(line + 0.5F), static_cast<int>(step + 0.5F)};
}

/// Reads a frame in the search's coordinates: `line` is a column (or a row, in a search by rows),
/// and `step` is a position along it. Reads are clamped to the steps that were searched, since a
/// JPEG's other rows may not have been decoded. The frame must outlive this object.
class SearchedFrame {
 public:
  SearchedFrame(const Frame& frame, const kernel::Params& search)
      : pixels_(search.by_rows != 0 ? PixelReader(frame).transposed() : PixelReader(frame)),
        line_px_(search.by_rows != 0 ? &Point::v_px : &Point::u_px),
        step_px_(search.by_rows != 0 ? &Point::u_px : &Point::v_px),
        first_{0, search.first_step},
        last_{search.lines - 1, std::min(search.end_step, search.steps) - 1},
        area_(searched_area(search)) {}

  [[nodiscard]] float line_of(const Point& point) const { return point.*line_px_; }
  [[nodiscard]] float step_of(const Point& point) const { return point.*step_px_; }
  [[nodiscard]] Point point_at(float line, float step) const {
    Point point;
    point.*line_px_ = line;
    point.*step_px_ = step;
    return point;
  }
  /// Whether a position lies within the searched steps and within the region of interest.
  [[nodiscard]] bool contains(float line, float step) const {
    return line >= area_.min().x() && line <= area_.max().x() && step >= area_.min().y() &&
           step <= area_.max().y();
  }

  [[nodiscard]] Eigen::Vector3f rgb(LineAndStep at) const {
    const auto [line, step] = clamped(at);
    return pixels_.rgb(line, step);
  }
  [[nodiscard]] Eigen::Vector3f rgb(float line, float step) const {
    return rgb(nearest_pixel(line, step));
  }
  /// Returns the brightest of red, green and blue.
  [[nodiscard]] float max_channel(LineAndStep at) const {
    const auto [line, step] = clamped(at);
    return pixels_.max_channel(line, step);
  }
  /// Starts to load a pixel that will be read soon.
  [[gnu::always_inline]] void prefetch(LineAndStep at) const {
    const auto [line, step] = clamped(at);
    pixels_.prefetch(line, step);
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
  static Eigen::AlignedBox2f searched_area(const kernel::Params& search);

  /// Returns the nearest pixel that was searched.
  [[nodiscard]] LineAndStep clamped(LineAndStep at) const {
    return {std::min(std::max(at.line, first_.line), last_.line),
            std::min(std::max(at.step, first_.step), last_.step)};
  }

  PixelReader pixels_;  ///< Its x is the line, and its y is the step.
  float Point::*line_px_;
  float Point::*step_px_;
  LineAndStep first_;  ///< The first and the last pixel that may be read.
  LineAndStep last_;
  Eigen::AlignedBox2f area_;  ///< Its x is the line, and its y is the step.
};

/// Returns the red, green and blue, from 0 to 1, of a fully saturated hue.
Eigen::Vector3f colour_of_hue(double hue_deg);

/// Returns the first point that has a range, starting at index `from` and moving in `direction`,
/// which is +1 or -1. Returns null if there is none within a few lines.
const Point* ranged_point_near(std::span<const Point> points, std::ptrdiff_t from, int direction);

}  // namespace rangeline
