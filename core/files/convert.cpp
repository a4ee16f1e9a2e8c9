#include "core/files/convert.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/base/pixel_format.hpp"
#include "core/files/libav.hpp"
#include "core/files/scaler.hpp"

namespace rangeline {
namespace {

const std::uint8_t* row_of(const Frame& frame, std::size_t plane, std::size_t y) {
  const auto [offset, stride] = frame.layout().planes.at(plane);
  return frame.bytes().data() + offset + y * stride;
}

/// An 8-bit grey frame whose pixel x of each row is `level(row, x)`, from the frame's first plane.
template <typename Level>
Frame make_grey8(const Frame& frame, const FramePool& pool, Level level) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::grey8, frame.size());
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  std::uint8_t* out = buffer.bytes.data();
  for (int y = 0; y < layout.size.height; ++y) {
    const std::uint8_t* const row = row_of(frame, 0, y);
    for (int x = 0; x < layout.size.width; ++x) *out++ = level(row, x);
  }
  Frame grey(layout, buffer.bytes, buffer.owner);
  grey.stamp = frame.stamp;
  return grey;
}

Frame narrow_grey16(const Frame& frame, const FramePool& pool) {
  const unsigned white = (1U << frame.layout().grey16_bits) - 1;
  return make_grey8(frame, pool, [white](const std::uint8_t* row, int x) {
    std::uint16_t sample = 0;
    std::memcpy(&sample, row + 2 * x, sizeof sample);
    return static_cast<std::uint8_t>(std::min((sample * 255U + white / 2) / white, 255U));
  });
}

bool yuv_has_colour(const Frame& frame) {
  const std::vector<ChannelBytes> channels = channels_of(frame.layout().format);
  for (const auto [plane, first, step] : {channels.at(1), channels.at(2)}) {
    const auto [row_bytes, rows] = plane_extent(frame.layout().format, frame.size(), plane);
    for (std::size_t y = 0; y < rows; ++y) {
      const std::uint8_t* const row = row_of(frame, plane, y);
      for (std::size_t x = first; x < row_bytes; x += step) {
        // Encoders round neutral chroma to either side of 128.
        if (row[x] < 127 || row[x] > 129) return true;
      }
    }
  }
  return false;
}

bool rgb_has_colour(const Frame& frame) {
  for (int y = 0; y < frame.size().height; ++y) {
    const std::uint8_t* pixel = row_of(frame, 0, y);
    for (int x = 0; x < frame.size().width; ++x, pixel += 3) {
      if (pixel[0] != pixel[1] || pixel[1] != pixel[2]) return true;
    }
  }
  return false;
}

Frame luma_of(const Frame& frame, const FramePool& pool) {
  const FrameLayout& layout = frame.layout();
  std::array<std::uint8_t, 256> levels{};
  for (int code = 0; code < 256; ++code) {
    const long level =
        layout.yuv_range == YuvRange::full ? code : std::lround((code - 16) * 255.0 / 219);
    levels.at(code) = static_cast<std::uint8_t>(std::clamp(level, 0L, 255L));
  }
  const ChannelBytes luma = channels_of(layout.format).front();
  return make_grey8(frame, pool, [&](const std::uint8_t* row, int x) {
    return levels[row[luma.first + luma.step * x]];
  });
}

}  // namespace

Frame to_bgr(const Frame& frame, const FramePool& pool) {
  if (frame.layout().format == PixelFormat::bgr) return frame;
  const Frame source =
      frame.layout().format == PixelFormat::grey16 ? narrow_grey16(frame, pool) : frame;
  Frame bgr = Scaler().convert(*av::view_of(source), PixelFormat::bgr, pool);
  bgr.stamp = frame.stamp;
  return bgr;
}

int bits_in_use(std::span<const std::uint16_t> samples) {
  unsigned any_bits = 0;
  unsigned halves_differ = 0;
  for (const unsigned sample : samples) {
    any_bits |= sample;
    halves_differ |= (sample >> 8) ^ (sample & 0xFF);
  }
  // However dark it is, data that was scaled up to 16 bits repeats its byte or leaves one empty.
  if (halves_differ == 0 || (any_bits & 0xFF) == 0) return 16;
  for (const int bits : {8, 10, 12}) {
    if (any_bits >> bits == 0) return bits;
  }
  return 16;
}

int bits_in_use(const Frame& frame) {
  const auto width = static_cast<std::size_t>(frame.size().width);
  std::vector<std::uint16_t> samples(width * frame.size().height);
  for (int y = 0; y < frame.size().height; ++y) {
    std::memcpy(&samples[y * width], row_of(frame, 0, y), 2 * width);
  }
  return bits_in_use(samples);
}

Frame with_grey16_bits(const Frame& frame, int bits) {
  if (frame.layout().format != PixelFormat::grey16) return frame;
  FrameLayout layout = frame.layout();
  layout.grey16_bits = bits;
  Frame same(layout, frame.bytes(), std::make_shared<Frame>(frame));
  same.stamp = frame.stamp;
  return same;
}

Frame grey_if_colourless(const Frame& frame, const FramePool& pool) {
  const PixelFormat format = frame.layout().format;
  if (is_grey(format)) return frame;
  if (is_yuv(format)) return yuv_has_colour(frame) ? frame : luma_of(frame, pool);
  if (rgb_has_colour(frame)) return frame;
  return make_grey8(frame, pool, [](const std::uint8_t* row, int x) { return row[3 * x]; });
}

}  // namespace rangeline
