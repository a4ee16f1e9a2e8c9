#pragma once

#include <optional>
#include <span>

#include "core/engine/launch.hpp"
#include "core/image/deferred_rows.hpp"

namespace rangeline {

/// Makes frames of one layout available to the kernels, one after another in one buffer. A device
/// that shares the host's memory reads a single frame in place, and otherwise the frames are
/// copied. Bayer frames are then demosaiced into planes of red, green and blue.
class FrameInput {
 public:
  FrameInput() = default;
  /// `capacity` is the most frames that will be uploaded at once. The kernels may read only `rows`.
  FrameInput(const Device& device, const FrameLayout& layout, std::size_t capacity = 1,
             RowRange rows = {});

  /// Enqueues the transfer and the demosaicing. The frames' pixels must stay valid and unchanged
  /// until the queue has finished.
  void upload(const Device& device, const cl::CommandQueue& queue, std::span<const Frame> frames);

  /// Drops any reference to the frames' memory, so that they can be freed.
  void release() { stored_ = cl::Buffer(); }

  /// Returns the buffer that the detector reads, whose layout kernel_pixels() describes.
  [[nodiscard]] const cl::Buffer& pixels() const { return demosaic_ ? rgb_planes_ : stored_; }

 private:
  /// Returns the memory from which to transfer the batch's frame with this `index`.
  const std::uint8_t* source_for(const Device& device, const Frame& frame, std::size_t index);
  void copy(const Device& device, const cl::CommandQueue& queue, std::span<const Frame> frames);

  std::size_t capacity_ = 0;
  std::size_t frame_bytes_ = 0;
  std::size_t first_read_byte_ = 0;  ///< The part of each frame that the kernels read.
  std::size_t end_read_byte_ = 0;
  cl::Buffer copies_;          ///< Null if every frame is read in place.
  FramePool::Buffer staging_;  ///< Pinned memory for frames that are not in the pool, or empty.
  cl::Buffer stored_;          ///< The frames' own bytes: `copies_`, or a frame in place.
  cl::Buffer bayer_layout_;    ///< This and the members below are set only for Bayer frames.
  cl::Buffer rgb_planes_;
  std::optional<Launch> demosaic_;
};

}  // namespace rangeline
