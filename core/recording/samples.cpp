#include "core/recording/samples.hpp"

#include <algorithm>
#include <vector>

#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline::recording {
namespace {

/// Where the bytes of one channel lie in a row of their plane.
struct Channel {
  std::size_t plane;
  std::size_t first;
  std::size_t step;
};

/// In the order Y, U, V or R, G, B. Grey is one channel of plain bytes, at any depth.
std::vector<Channel> channels_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr: return {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}};
    case PixelFormat::rgb: return {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}};
    case PixelFormat::yuyv: return {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}};
    case PixelFormat::uyvy: return {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}};
    case PixelFormat::nv12: return {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}};
    case PixelFormat::grey8:
    case PixelFormat::grey16: return {{0, 0, 1}};
    default: return {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}};
  }
}

PixelFormat stored_format(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr: return PixelFormat::rgb;
    case PixelFormat::yuyv:
    case PixelFormat::uyvy: return PixelFormat::yuv422;
    case PixelFormat::nv12: return PixelFormat::yuv420;
    default: return format;
  }
}

FrameLayout packed_as(FrameLayout layout, PixelFormat format) {
  layout.format = format;
  layout.planes = FrameLayout::packed(format, layout.size).planes;
  return layout;
}

void copy_spaced(const std::uint8_t* from, std::size_t from_step, std::uint8_t* to,
                 std::size_t to_step, std::size_t count) {
  if (from_step == 1 && to_step == 1) {
    std::copy_n(from, count, to);
    return;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
}

}  // namespace

FrameLayout without_padding(const FrameLayout& layout) { return packed_as(layout, layout.format); }

FrameLayout stored_layout(const FrameLayout& layout) {
  return packed_as(layout, stored_format(layout.format));
}

Frame repack(const Frame& frame, const FrameLayout& layout, const FramePool& pool) {
  const FrameLayout& source = frame.layout();
  const PixelFormat stored = stored_format(layout.format);
  if (source.size != layout.size || stored_format(source.format) != stored) {
    throw Error(concat("it is ", to_text(source.size), " ", name_of(source.format), ", not ",
                       to_text(layout.size), " ", name_of(layout.format)));
  }
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  // At an odd width, a packed row ends in a sample that belongs to no pixel.
  if (layout.size.width % 2 != 0) std::ranges::fill(buffer.bytes, 0);

  const std::vector<Channel> from = channels_of(source.format);
  const std::vector<Channel> to = channels_of(layout.format);
  const std::vector<Channel> plain = channels_of(stored);
  for (std::size_t channel = 0; channel < from.size(); ++channel) {
    const PlaneExtent extent = plane_extent(stored, layout.size, plain[channel].plane);
    const Plane in = source.planes.at(from[channel].plane);
    const Plane out = layout.planes.at(to[channel].plane);
    for (std::size_t row = 0; row < extent.rows; ++row) {
      copy_spaced(&frame.bytes()[in.offset_bytes + row * in.stride_bytes + from[channel].first],
                  from[channel].step,
                  &buffer.bytes[out.offset_bytes + row * out.stride_bytes + to[channel].first],
                  to[channel].step, extent.row_bytes / plain[channel].step);
    }
  }
  return Frame(layout, buffer.bytes, buffer.owner);
}

}  // namespace rangeline::recording
