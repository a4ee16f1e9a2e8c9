#pragma once

#include <Eigen/Core>
#include <array>
#include "rangeline/frame.hpp"

namespace rangeline {

/// A pixel of any format is three bytes, from which a matrix makes red, green and blue. This is
/// where one of them lies.
struct SampleChannel {
  int offset = 0;
  int stride = 0;
  int pitch = 0;
  int x_shift = 0;
  int y_shift = 0;

  [[nodiscard]] int at(int x, int y) const {
    return offset + (y >> y_shift) * stride + (x >> x_shift) * pitch;
  }
};
SampleChannel sample_channel(const FrameLayout& layout, std::size_t sample);

/// By rows; the last column is added. It gives levels from 0 to 255.
using ColourMatrix = std::array<std::array<double, 4>, 3>;
ColourMatrix rgb_from_samples(const FrameLayout& layout);

/// Single pixels of a frame, for what needs only a few. A mosaic reads as grey.
class PixelReader {
 public:
  explicit PixelReader(const Frame& frame);

  [[nodiscard]] Eigen::Array3f rgb(int x, int y) const {
    return rgb_of({sample(0, x, y), sample(1, x, y), sample(2, x, y), 1});
  }
  /// The mean of the 2x2 pixels from there, which also makes a mosaic grey.
  [[nodiscard]] Eigen::Array3f rgb_of_four(int x, int y) const {
    const auto mean = [&](const SampleChannel& c) {
      return 0.25F * static_cast<float>(bytes_[c.at(x, y)] + bytes_[c.at(x + 1, y)] +
                                        bytes_[c.at(x, y + 1)] + bytes_[c.at(x + 1, y + 1)]);
    };
    return rgb_of({mean(channels_[0]), mean(channels_[1]), mean(channels_[2]), 1});
  }
  /// Scattered pixels take as long as memory does, unless all are asked for at once.
  void prefetch(int x, int y) const { __builtin_prefetch(bytes_ + channels_[0].at(x, y)); }
  /// The mean of red, green and blue.
  [[nodiscard]] float level(int x, int y) const {
    return to_level_[0] * sample(0, x, y) + to_level_[1] * sample(1, x, y) +
           to_level_[2] * sample(2, x, y) + to_level_[3];
  }

 private:
  [[nodiscard]] Eigen::Array3f rgb_of(const Eigen::Vector4f& samples) const {
    return (to_rgb_ * samples).array().max(0).min(255).head<3>();
  }

  [[nodiscard]] float sample(std::size_t index, int x, int y) const {
    return bytes_[channels_[index].at(x, y)];
  }

  const std::uint8_t* bytes_;
  std::array<SampleChannel, 3> channels_;
  Eigen::Matrix4f to_rgb_ = Eigen::Matrix4f::Zero();  ///< A fourth row lets vectors do the work.
  Eigen::Vector4f to_level_;
};

/// One of `count` places that are spread evenly over a frame but line up with no edge. `count` is a
/// power of two. None lies in the last row or column.
inline Eigen::Vector2i spread_place(int index, int count, Size size) {
  const int golden_step = count * 618 / 1000 | 1;
  return {index * golden_step % count * (size.width - 1) / count,
          index * (size.height - 1) / count};
}

}  // namespace rangeline
