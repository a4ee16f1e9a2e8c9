#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>

#include "rangeline/frame.hpp"

/// Reads single pixels of any format on the host. Every format is treated alike: a pixel is three
/// one-byte samples, which an affine colour matrix converts to red, green and blue. For `grey16`,
/// the samples are the low and the high byte.
namespace rangeline {

/// Where one of a pixel's three samples lies in the frame's bytes.
struct SampleChannel {
  int offset = 0;   ///< Bytes from the start of the frame to the sample of pixel (0, 0).
  int stride = 0;   ///< Bytes from one row of samples to the next.
  int pitch = 0;    ///< Bytes from one sample to the next in a row.
  int x_shift = 0;  ///< 1 if two pixels side by side share a sample, and otherwise 0.
  int y_shift = 0;  ///< 1 if two rows share their samples, and otherwise 0.

  /// Returns the index of the byte that holds this sample of pixel (x, y).
  [[nodiscard]] int at(int x, int y) const {
    return offset + (y >> y_shift) * stride + (x >> x_shift) * pitch;
  }
};
SampleChannel sample_channel(const FrameLayout& layout, std::size_t sample);

/// Converts (sample 0, sample 1, sample 2, 1) to red, green and blue levels from 0 to 255.
using ColourMatrix = std::array<std::array<double, 4>, 3>;
ColourMatrix rgb_from_samples(const FrameLayout& layout);

/// Reads scattered pixels of a frame, for code that needs only a few. A Bayer mosaic reads as grey.
/// The frame must outlive the reader, and coordinates are not checked.
class PixelReader {
 public:
  explicit PixelReader(const Frame& frame);

  /// Returns a reader whose x is this one's y, and whose y is this one's x.
  [[nodiscard]] PixelReader transposed() const;

  [[nodiscard]] Eigen::Array3f rgb(int x, int y) const {
    if (!is_plain_) return rgb_of({sample(0, x, y), sample(1, x, y), sample(2, x, y), 1});
    const auto [red, green, blue] = plain_samples(x, y);
    return Eigen::Array3i(red, green, blue).cast<float>();
  }
  /// Returns the brightest of red, green and blue.
  [[nodiscard]] float max_channel(int x, int y) const {
    if (!is_plain_) return rgb(x, y).maxCoeff();
    const auto [red, green, blue] = plain_samples(x, y);
    return static_cast<float>(std::max({red, green, blue}));
  }
  /// Returns the mean of the 2x2 pixels whose top left is (x, y). This evens out a Bayer pattern.
  [[nodiscard]] Eigen::Array3f rgb_of_four(int x, int y) const {
    if (is_plain_) {
      const auto a = plain_samples(x, y);
      const auto b = plain_samples(x + 1, y);
      const auto c = plain_samples(x, y + 1);
      const auto d = plain_samples(x + 1, y + 1);
      const auto sum = [&](int i) { return static_cast<float>(a[i] + b[i] + c[i] + d[i]); };
      return 0.25F * Eigen::Array3f(sum(0), sum(1), sum(2));
    }
    const auto mean = [&](const SampleChannel& c) {
      return 0.25F * static_cast<float>(bytes_[c.at(x, y)] + bytes_[c.at(x + 1, y)] +
                                        bytes_[c.at(x, y + 1)] + bytes_[c.at(x + 1, y + 1)]);
    };
    return rgb_of({mean(channels_[0]), mean(channels_[1]), mean(channels_[2]), 1});
  }
  /// Starts to load a pixel into the cache. Prefetching scattered pixels before reading any of them
  /// lets their cache misses overlap.
  [[gnu::always_inline]] void prefetch(int x, int y) const { __builtin_prefetch(address(x, y)); }
  /// Returns where a pixel's first sample lies. No two pixels share that sample.
  [[nodiscard]] const std::uint8_t* address(int x, int y) const {
    return bytes_ + (channels_[0].offset + y * channels_[0].stride + x * channels_[0].pitch);
  }
  /// Starts to load the pixels that rgb_of_four() reads.
  [[gnu::always_inline]] void prefetch_four(int x, int y) const {
    prefetch(x, y);
    prefetch(x + 1, y + 1);
    if (is_plain_) return;
    // The colour may lie in planes of its own.
    __builtin_prefetch(bytes_ + channels_[1].at(x, y));
    __builtin_prefetch(bytes_ + channels_[2].at(x, y + 1));
  }
  /// Returns the mean of red, green and blue.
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

  [[nodiscard]] std::array<int, 3> plain_samples(int x, int y) const {
    const std::uint8_t* const pixel = bytes_ + (y * channels_[0].stride + x * channels_[0].pitch);
    return {pixel[channels_[0].offset], pixel[channels_[1].offset], pixel[channels_[2].offset]};
  }

  const std::uint8_t* bytes_;
  /// The samples are red, green and blue as they are, and share one stride and pitch. Such pixels
  /// are read several times as fast.
  bool is_plain_ = false;
  std::array<SampleChannel, 3> channels_;
  Eigen::Matrix4f to_rgb_ = Eigen::Matrix4f::Zero();  ///< The unused fourth row allows SIMD.
  Eigen::Vector4f to_level_;
};

/// Returns one of `count` sample positions that cover a frame evenly. `count` must be a power of
/// two. The row grows with `index` while the column advances by the golden ratio, so the positions
/// do not line up along horizontal or vertical edges. None is in the last row or column.
inline Eigen::Vector2i sample_position(int index, int count, Size size) {
  const int golden_step = count * 618 / 1000 | 1;
  return {index * golden_step % count * (size.width - 1) / count,
          index * (size.height - 1) / count};
}

}  // namespace rangeline
