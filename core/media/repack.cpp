#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

PixelFormat stored_format(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr: return PixelFormat::rgb;
    case PixelFormat::yuyv:
    case PixelFormat::uyvy: return PixelFormat::yuv422;
    case PixelFormat::nv12: return PixelFormat::yuv420;
    default: return format;
  }
}

/// Copies `count` bytes, stepping through the source and the target by different strides.
void copy_strided(const std::uint8_t* from, std::size_t from_step, std::uint8_t* to,
                  std::size_t to_step, std::size_t count) {
  if (from_step == 1 && to_step == 1) {
    std::copy_n(from, count, to);
    return;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
}

}  // namespace

FrameLayout stored_layout(const FrameLayout& layout) {
  return without_padding(layout, stored_format(layout.format));
}

// libswscale is not used, because it does not promise an exact copy, and at odd widths it loses the
// last column of some formats.
Frame repack(const Frame& frame, const FrameLayout& layout, const FramePool& pool) {
  const FrameLayout& source = frame.layout();
  const PixelFormat stored = stored_format(layout.format);
  if (source.size != layout.size || stored_format(source.format) != stored) {
    throw Error(fmt::format("it is {}, not {}", to_text(source), to_text(layout)));
  }
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  // At an odd width, a row of packed YUV ends in a sample that belongs to no pixel. Make it zero.
  if (layout.size.width % 2 != 0) std::ranges::fill(buffer.bytes, 0);

  const std::vector<ChannelBytes> from = channels_of(source.format);
  const std::vector<ChannelBytes> to = channels_of(layout.format);
  const std::vector<ChannelBytes> stored_channels = channels_of(stored);
  for (std::size_t channel = 0; channel < from.size(); ++channel) {
    const PlaneExtent extent = plane_extent(stored, layout.size, stored_channels[channel].plane);
    const Plane in = source.planes.at(from[channel].plane);
    const Plane out = layout.planes.at(to[channel].plane);
    for (std::size_t row = 0; row < extent.rows; ++row) {
      copy_strided(&frame.bytes()[in.offset_bytes + row * in.stride_bytes + from[channel].first],
                   from[channel].step,
                   &buffer.bytes[out.offset_bytes + row * out.stride_bytes + to[channel].first],
                   to[channel].step, extent.row_bytes / stored_channels[channel].step);
    }
  }
  return Frame(layout, buffer.bytes, buffer.owner);
}

}  // namespace rangeline
