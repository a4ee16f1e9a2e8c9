#include "core/engine/frame_input.hpp"

#include <algorithm>

#include "core/engine/kernel_params.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline {

FrameInput::FrameInput(const Device& device, const FrameLayout& layout, std::size_t capacity,
                       RowRange rows)
    : capacity_(capacity), frame_bytes_(layout.size_bytes()), end_read_byte_(frame_bytes_) {
  const auto [offset_bytes, stride_bytes] = layout.planes[0];
  if (plane_count(layout.format) == 1) {
    first_read_byte_ = offset_bytes + rows.first * stride_bytes;
    if (rows.end < layout.size.height) end_read_byte_ = offset_bytes + rows.end * stride_bytes;
  }
  if (!device.shares_host_memory || capacity > 1)
    copies_ = scratch_buffer<cl_uchar>(device, capacity * frame_bytes_);
  if (layout.mosaic == Mosaic::none) return;

  const auto [width, height] = layout.size;
  const bool is_16_bit = layout.format == PixelFormat::grey16;
  const kernel::BayerLayout bayer{width,
                                  height,
                                  static_cast<int>(frame_bytes_),
                                  static_cast<int>(offset_bytes),
                                  static_cast<int>(stride_bytes),
                                  is_16_bit ? 2 : 1,
                                  is_16_bit ? layout.grey16_bits : 8,
                                  red_corner(layout.mosaic)};
  bayer_layout_ = constant_buffer(device, std::span(&bayer, 1));
  rgb_planes_ = scratch_buffer<cl_uchar>(device, capacity * demosaiced_bytes(layout) + 16);
  // Each work-item converts 16 pixels of a row.
  demosaic_.emplace(device, "demosaic", Launch::Grid{(width + 15) / 16, height, 32}, bayer_layout_,
                    stored_, rgb_planes_);
}

void FrameInput::upload(const Device& device, const cl::CommandQueue& queue,
                        std::span<const Frame> frames) {
  if (device.shares_host_memory && frames.size() == 1) {
    stored_ = shared_buffer(device, frames.front().bytes());
  } else {
    copy(device, queue, frames);
    stored_ = copies_;
  }
  if (!demosaic_) return;
  demosaic_->set_argument(1, stored_);
  demosaic_->enqueue(queue, frames.size());
}

const std::uint8_t* FrameInput::source_for(const Device& device, const Frame& frame,
                                           std::size_t index) {
  if (device.shares_host_memory || device.pool.holds(frame)) return frame.bytes().data();
  // A driver would copy the frame to pinned memory itself, but slowly, and for one thread at a
  // time.
  if (staging_.bytes.empty()) staging_ = device.pool.acquire(capacity_ * frame_bytes_);
  std::uint8_t* const pinned = staging_.bytes.data() + index * frame_bytes_;
  std::ranges::copy(frame.bytes().subspan(first_read_byte_, end_read_byte_ - first_read_byte_),
                    pinned + first_read_byte_);
  return pinned;
}

void FrameInput::copy(const Device& device, const cl::CommandQueue& queue,
                      std::span<const Frame> frames) {
  std::vector<const std::uint8_t*> sources;
  for (const Frame& frame : frames) sources.push_back(source_for(device, frame, sources.size()));
  for (std::size_t first = 0, end = 0; first < sources.size(); first = end) {
    // Frames that follow each other in memory need only one transfer.
    end = first + 1;
    while (end < sources.size() && sources[end] == sources[end - 1] + frame_bytes_) ++end;
    queue.enqueueWriteBuffer(copies_, CL_FALSE, first * frame_bytes_ + first_read_byte_,
                             (end - first - 1) * frame_bytes_ + end_read_byte_ - first_read_byte_,
                             sources[first] + first_read_byte_);
  }
}

}  // namespace rangeline
