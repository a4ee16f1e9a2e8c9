// Converts the sensor's noisy rows of red, green and blue into a frame of any pixel format.

#include <algorithm>
#include <cstring>

#include "core/image/pixel_format.hpp"
#include "core/sim/sensor_image.hpp"

namespace rangeline::sim {
namespace {

using Row = std::span<const Level>;

std::uint8_t to_byte(Level level) {
  return static_cast<std::uint8_t>((level + levels_per_grey_value / 2) >> level_fraction_bits);
}

/// Writes one row of a grey, RGB or BGR frame. A mono sensor's three channels differ only in their
/// noise, so a grey frame takes the first.
void write_grey_or_rgb(const FrameLayout& layout, Row row, std::uint8_t* out) {
  const std::size_t width = row.size() / 3;
  switch (layout.format) {
    case PixelFormat::grey8:
      for (std::size_t x = 0; x < width; ++x) out[x] = to_byte(row[3 * x]);
      break;
    case PixelFormat::grey16:
      for (std::size_t x = 0; x < width; ++x) {
        const auto value =
            static_cast<std::uint16_t>(row[3 * x] * ((1 << layout.grey16_bits) - 1) / white_level);
        std::memcpy(out + 2 * x, &value, sizeof value);
      }
      break;
    default:
      std::ranges::transform(row, out, to_byte);
      if (layout.format == PixelFormat::bgr) {
        for (std::size_t x = 0; x < width; ++x) std::swap(out[3 * x], out[3 * x + 2]);
      }
  }
}

/// One of Y, U and V: its weights for red, green and blue, its place in the frame, and its
/// subsampling.
struct YuvComponent {
  Eigen::Vector3f weights;
  float offset;
  ChannelBytes bytes;
  int pixels_across = 1;
  int pixels_down = 1;
};

/// Returns Y, U and V, or nothing if the format is not YUV.
std::vector<YuvComponent> yuv_components(const FrameLayout& layout) {
  if (!is_yuv(layout.format)) return {};
  const bool full_range = layout.yuv_range == YuvRange::full;
  const Eigen::Vector3f luma = layout.yuv_matrix == YuvMatrix::bt709
                                   ? Eigen::Vector3f(0.2126F, 0.7152F, 0.0722F)
                                   : Eigen::Vector3f(0.299F, 0.587F, 0.114F);
  const auto chroma = [&](int channel) -> Eigen::Vector3f {
    const float excursion = (full_range ? 255.0F : 224.0F) / white_level;
    return (Eigen::Vector3f::Unit(channel) - luma) * excursion / (2 * (1 - luma[channel]));
  };
  const PixelFormat format = layout.format;
  const std::vector<ChannelBytes> bytes = channels_of(format);
  const YuvComponent y{luma * (full_range ? 255.0F : 219.0F) / white_level,
                       full_range ? 0.0F : 16.0F, bytes.at(0)};
  YuvComponent u{chroma(2), 128, bytes.at(1)};
  YuvComponent v{chroma(0), 128, bytes.at(2)};
  if (format != PixelFormat::yuv444) u.pixels_across = v.pixels_across = 2;
  if (format == PixelFormat::yuv420 || format == PixelFormat::nv12) {
    u.pixels_down = v.pixels_down = 2;
  }
  return {y, u, v};
}

/// Writes one row of a component. Each value is the mean over a block of 2 × 2 pixels. In a
/// direction that is not subsampled, the block holds the same pixel twice.
void write_component(const YuvComponent& component, Row upper, Row lower, std::uint8_t* out) {
  const std::size_t width = upper.size() / 3;
  for (std::size_t x = 0; x < width; x += component.pixels_across, out += component.bytes.step) {
    const std::size_t a = 3 * x;
    const std::size_t b = 3 * std::min(x + component.pixels_across - 1, width - 1);
    float value = component.offset + 0.5F;
    for (int c = 0; c < 3; ++c) {
      const int sum = upper[a + c] + upper[b + c] + lower[a + c] + lower[b + c];
      value += component.weights[c] / 4 * static_cast<float>(sum);
    }
    *out = static_cast<std::uint8_t>(std::min(value, 255.0F));
  }
}

}  // namespace

void read_out(const std::function<const SensorImage&(int row)>& image_of_row, std::int64_t frame,
              const FrameLayout& layout, std::span<std::uint8_t> bytes) {
  const auto row_start = [&](std::size_t plane, int y) {
    return &bytes[layout.planes.at(plane).offset_bytes + y * layout.planes.at(plane).stride_bytes];
  };
  const auto components = yuv_components(layout);
  std::vector<Level> row(std::size_t{3} * layout.size.width);
  std::vector<Level> above = row;
  for (int y = 0; y < layout.size.height; ++y) {
    std::swap(row, above);
    image_of_row(y).read_row(frame, y, row);
    if (!is_yuv(layout.format)) {
      write_grey_or_rgb(layout, row, row_start(0, y));
    }
    for (const YuvComponent& component : components) {
      // A component that is subsampled vertically is written twice, and the second write has the
      // mean of both rows.
      const bool second_of_pair = y % component.pixels_down == 1;
      write_component(
          component, second_of_pair ? above : row, row,
          row_start(component.bytes.plane, y / component.pixels_down) + component.bytes.first);
    }
  }
}

}  // namespace rangeline::sim
