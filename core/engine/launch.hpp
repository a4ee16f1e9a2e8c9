#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/engine/device.hpp"

namespace rangeline {

/// A kernel with its arguments and its grid of work-items, ready to be enqueued repeatedly.
class Launch {
 public:
  /// A grid of `columns` x `rows` work-items, in work-groups of `group` x 1. `group` is reduced if
  /// the device needs that, and `columns` is rounded up to whole groups. The group size is always
  /// explicit, because PoCL would otherwise choose one, and recompile, for each size of frame.
  struct Grid {
    int columns = 1;
    int rows = 1;
    int group = 1;
  };

  template <typename... Arguments>
  Launch(const Device& device, const char* name, Grid grid, const Arguments&... arguments)
      : name_(name), kernel_(device.program, name) {
    const std::size_t group = std::min<std::size_t>(grid.group, device.max_group_items(kernel_));
    global_ = {(grid.columns + group - 1) / group * group, static_cast<std::size_t>(grid.rows)};
    local_ = {group, 1, 1};
    cl_uint index = 0;
    (kernel_.setArg(index++, arguments), ...);
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  void set_argument(cl_uint index, const cl::Buffer& buffer) { kernel_.setArg(index, buffer); }
  /// The grid is repeated for each of a batch's `frames`, in its third dimension.
  void enqueue(const cl::CommandQueue& queue, std::size_t frames = 1,
               cl::Event* done = nullptr) const {
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, {global_.get()[0], global_.get()[1], frames},
                               local_, nullptr, done);
  }

 private:
  std::string_view name_;
  cl::Kernel kernel_;
  cl::NDRange global_;
  cl::NDRange local_;
};

/// Returns an uninitialised device buffer for `count` elements.
template <typename Element>
cl::Buffer scratch_buffer(const Device& device, std::size_t count) {
  return {device.context, CL_MEM_READ_WRITE, count * sizeof(Element)};
}

/// Wraps `bytes` as a read-only buffer, without a copy on a device that shares the host's memory.
inline cl::Buffer shared_buffer(const Device& device, std::span<const std::uint8_t> bytes) {
  return {device.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes.size(),
          const_cast<std::uint8_t*>(bytes.data())};
}

/// Returns a buffer with a copy of `values`, which kernels can only read.
template <typename Element>
cl::Buffer constant_buffer(const Device& device, std::span<const Element> values) {
  // OpenCL takes the pointer as mutable, but only reads through it.
  return {device.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size_bytes(),
          const_cast<Element*>(values.data())};
}

}  // namespace rangeline
