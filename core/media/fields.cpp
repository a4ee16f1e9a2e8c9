#include "core/media/fields.hpp"

#include <opencv2/core.hpp>

#include "core/image/pixel_format.hpp"

namespace rangeline {

Frame one_field(const Frame& interlaced, Field field, const FramePool& pool) {
  const FrameLayout& layout = interlaced.layout();
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  std::copy_n(interlaced.bytes().begin(), layout.size_bytes(), buffer.bytes.begin());
  const bool is_16_bit = layout.format == PixelFormat::grey16;
  // The rows of a subsampled colour plane alternate between the fields too.
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const PlaneExtent extent = plane_extent(layout.format, layout.size, plane);
    const auto [offset_bytes, stride_bytes] = layout.planes.at(plane);
    const cv::Mat samples(static_cast<int>(extent.rows),
                          static_cast<int>(extent.row_bytes) / (is_16_bit ? 2 : 1),
                          is_16_bit ? CV_16U : CV_8U, &buffer.bytes[offset_bytes], stride_bytes);
    for (int row = field == Field::top ? 1 : 0; row < samples.rows && samples.rows > 1; row += 2) {
      const int above = row > 0 ? row - 1 : row + 1;
      const int below = row + 1 < samples.rows ? row + 1 : row - 1;
      cv::addWeighted(samples.row(above), 0.5, samples.row(below), 0.5, 0, samples.row(row));
    }
  }
  return {layout, buffer.bytes, buffer.owner};
}

}  // namespace rangeline
