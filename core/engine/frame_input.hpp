#pragma once

#include <optional>

#include "core/engine/kernel_params.hpp"
#include "core/engine/launch.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline {

/// Makes frames of one layout available to the kernels. A device that shares the host's memory
/// reads each frame in place, and any other device gets a copy. A Bayer frame is then demosaiced
/// into planes of red, green and blue.
class FrameInput {
 public:
  FrameInput() = default;
  FrameInput(const Device& device, const FrameLayout& layout) {
    if (!device.shares_host_memory) stored_ = scratch_buffer<cl_uchar>(device, layout.size_bytes());
    if (layout.mosaic == Mosaic::none) return;
    const auto [width, height] = layout.size;
    const bool is_16_bit = layout.format == PixelFormat::grey16;
    const kernel::BayerLayout bayer{width,
                                    height,
                                    static_cast<int>(layout.size_bytes()),
                                    static_cast<int>(layout.planes[0].offset_bytes),
                                    static_cast<int>(layout.planes[0].stride_bytes),
                                    is_16_bit ? 2 : 1,
                                    is_16_bit ? layout.grey16_bits : 8,
                                    red_corner(layout.mosaic)};
    bayer_layout_ = constant_buffer(device, std::span(&bayer, 1));
    rgb_planes_ = scratch_buffer<cl_uchar>(device, demosaiced(layout).size_bytes() + 16);
    // Each work-item converts 16 pixels of a row.
    demosaic_.emplace(device, "demosaic", Launch::Grid{(width + 15) / 16, height, 32},
                      bayer_layout_, stored_, rgb_planes_);
  }

  /// Enqueues the transfer and the demosaicing. The frame's pixels must stay valid and unchanged
  /// until the queue has finished.
  void upload(const Device& device, const cl::CommandQueue& queue, const Frame& frame) {
    if (device.shares_host_memory) {
      stored_ = shared_buffer(device, frame.bytes());
    } else {
      queue.enqueueWriteBuffer(stored_, CL_FALSE, 0, frame.bytes().size(), frame.bytes().data());
    }
    if (!demosaic_) return;
    demosaic_->set_argument(1, stored_);
    demosaic_->enqueue(queue);
  }

  /// Drops any reference to the frame's memory, so that the frame can be freed.
  void release(const Device& device) {
    if (device.shares_host_memory) stored_ = cl::Buffer();
  }

  /// Returns the buffer that the detector reads, whose layout kernel_pixels() describes.
  [[nodiscard]] const cl::Buffer& pixels() const { return demosaic_ ? rgb_planes_ : stored_; }

 private:
  cl::Buffer stored_;        ///< The frame's own bytes.
  cl::Buffer bayer_layout_;  ///< This and the members below are set only for a Bayer frame.
  cl::Buffer rgb_planes_;
  std::optional<Launch> demosaic_;
};

}  // namespace rangeline
