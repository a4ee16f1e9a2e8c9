#pragma once

#include "core/engine/launch.hpp"

namespace rangeline::bench {

/// Gives a lower bound on the time of any detector, which the benchmark reports as the "floor". It
/// transfers a frame to the device, runs one kernel that reads every byte once, and reads a few
/// bytes back.
class ReadOnce {
 public:
  ReadOnce(const Device& device, std::size_t frame_bytes);

  void read(const Frame& frame);

 private:
  Device device_;
  cl::CommandQueue queue_;
  cl::Buffer uploaded_;
  cl::Buffer sums_;
  FramePool::Buffer result_;
  Launch launch_;
};

}  // namespace rangeline::bench
