#include "core/files/orientation.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <opencv2/core.hpp>

#include "core/base/pixel_format.hpp"
#include "core/files/libav.hpp"
#include "core/files/scaler.hpp"

namespace rangeline {
namespace {

/// Whether the chroma samples still lie on their pixels when each plane is turned by itself.
bool turns_plane_by_plane(const FrameLayout& layout) {
  if (layout.format == PixelFormat::yuv420) {
    return layout.size.width % 2 == 0 && layout.size.height % 2 == 0;
  }
  return !is_yuv(layout.format) || layout.format == PixelFormat::yuv444;
}

cv::Mat plane_as_mat(const Frame& frame, std::size_t plane) {
  const FrameLayout& layout = frame.layout();
  const auto [row_bytes, rows] = plane_extent(layout.format, layout.size, plane);
  const int pixel_bytes = plane == 0 ? static_cast<int>(row_bytes) / layout.size.width : 1;
  const auto [offset, stride] = layout.planes.at(plane);
  return {static_cast<int>(rows), static_cast<int>(row_bytes) / pixel_bytes, CV_8UC(pixel_bytes),
          const_cast<std::uint8_t*>(frame.bytes().data()) + offset, stride};
}

}  // namespace

Orientation orientation_of(const AVStream& track) {
  std::array<std::int32_t, 9> matrix{};
  std::size_t size_bytes = 0;
  const std::uint8_t* const data =
      av_stream_get_side_data(&track, AV_PKT_DATA_DISPLAYMATRIX, &size_bytes);
  if (data == nullptr || size_bytes < sizeof matrix) return {};
  std::memcpy(matrix.data(), data, sizeof matrix);
  // A stored pixel (p, q) is shown at x = a·p + c·q, y = b·p + d·q.
  const auto [a, b, c, d] = std::array<std::int64_t, 4>{matrix[0], matrix[1], matrix[3], matrix[4]};
  if (std::abs(b) > std::abs(a)) return {.transpose = true, .mirror_x = c < 0, .mirror_y = b < 0};
  return {.transpose = false, .mirror_x = a < 0, .mirror_y = d < 0};
}

Frame turn_upright(const Frame& frame, Orientation orientation, const FramePool& pool) {
  if (orientation == Orientation{}) return frame;
  const Frame source = turns_plane_by_plane(frame.layout())
                           ? frame
                           : Scaler().convert(*av::view_of(frame), PixelFormat::yuv444, pool);
  FrameLayout layout = source.layout();
  if (orientation.transpose) std::swap(layout.size.width, layout.size.height);
  layout.planes = FrameLayout::packed(layout.format, layout.size).planes;
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  Frame upright(layout, buffer.bytes, buffer.owner);
  upright.stamp = frame.stamp;

  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    cv::Mat from = plane_as_mat(source, plane);
    const cv::Mat to = plane_as_mat(upright, plane);
    if (orientation.transpose) {
      cv::transpose(from, to);
      from = to;
    }
    if (orientation.mirror_x && orientation.mirror_y) {
      cv::flip(from, to, -1);
    } else if (orientation.mirror_x || orientation.mirror_y) {
      cv::flip(from, to, orientation.mirror_x ? 1 : 0);
    }
  }
  return upright;
}

}  // namespace rangeline
