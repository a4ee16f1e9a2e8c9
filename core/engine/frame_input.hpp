#pragma once

#include <optional>

#include "core/engine/launch.hpp"
#include "core/engine/plan.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline {

/// Brings frames of one layout to where the kernels read them.
class FrameInput {
 public:
  FrameInput() = default;
  FrameInput(const Device& device, const FrameLayout& layout) {
    if (!device.shares_host_memory) stored_ = scratch_buffer<cl_uchar>(device, layout.size_bytes());
    if (layout.mosaic == Mosaic::none) return;
    const auto [width, height] = layout.size;
    const bool deep = layout.format == PixelFormat::grey16;
    const kernel::Raw raw{width,
                          height,
                          static_cast<int>(layout.planes[0].offset_bytes),
                          static_cast<int>(layout.planes[0].stride_bytes),
                          deep ? 2 : 1,
                          deep ? layout.grey16_bits : 8,
                          red_corner(layout.mosaic)};
    raw_ = constant_buffer(device, std::span(&raw, 1));
    planes_ = scratch_buffer<cl_uchar>(device, demosaiced(layout).size_bytes() + 16);
    demosaic_.emplace(device, "demosaic", Launch::Grid{(width + 15) / 16, height, 32}, raw_,
                      stored_, planes_);
  }

  /// The frame's pixels must stay as they are until the queue has run.
  void put(const Device& device, const cl::CommandQueue& queue, const Frame& frame) {
    if (device.shares_host_memory) {
      stored_ = shared_buffer(device, frame.bytes());
    } else {
      queue.enqueueWriteBuffer(stored_, CL_FALSE, 0, frame.bytes().size(), frame.bytes().data());
    }
    if (!demosaic_) return;
    demosaic_->set_argument(1, stored_);
    demosaic_->enqueue(queue);
  }

  /// Lets go of the host's memory.
  void release(const Device& device) {
    if (device.shares_host_memory) stored_ = cl::Buffer();
  }

  /// As kernel_pixels() describes it.
  [[nodiscard]] const cl::Buffer& pixels() const { return demosaic_ ? planes_ : stored_; }

 private:
  cl::Buffer stored_;
  cl::Buffer raw_;
  cl::Buffer planes_;
  std::optional<Launch> demosaic_;
};

}  // namespace rangeline
