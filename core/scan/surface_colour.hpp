#pragma once

#include <array>
#include <cstdint>

#include "core/image/pixel_reader.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Reads the colour of the surface under a stripe. The shot must outlive the reader.
class SurfaceColours {
 public:
  /// `shot` is that of one laser, as from shot_of_laser().
  explicit SurfaceColours(const Shot& shot);

  /// Returns red, green and blue. They come from the dark frame if there is one. Otherwise the
  /// laser hides the colour, so this is the mean of two pixels on the scan line, one on each side
  /// of the stripe.
  [[nodiscard]] std::array<std::uint8_t, 3> at(const Point& point, const Segment& line) const;

 private:
  /// Returns the colour of the pixel in the frame that is nearest to (x, y).
  [[nodiscard]] Eigen::Array3f pixel(int x, int y) const;

  PixelReader pixels_;
  Size size_;
  Mosaic mosaic_;
  bool is_dark_;
};

}  // namespace rangeline
