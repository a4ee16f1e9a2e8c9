#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/compute/opencl.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// How the kernels divide their work. Both give the same results.
enum class WorkShape {
  wide,    ///< Few work-items on long vectors, for a CPU.
  narrow,  ///< A work-item for each value, for a GPU.
};

/// "auto", "gpu", "cpu" or an index into list_devices(). Throws Error.
cl::Device choose_device(std::string_view choice);

/// Throws an Error with the build log if the source does not compile.
cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options);

/// An OpenCL device with the kernels built for it. Copies share it.
struct Device {
  explicit Device(std::string_view choice, std::optional<WorkShape> forced_shape = std::nullopt);

  cl::Device device;
  cl::Context context;
  std::string name;
  WorkShape shape;
  bool shares_host_memory;  ///< It reads a frame where it lies.
  cl::Program program;
  FramePool pool;  ///< Pinned, if frames have to be uploaded.
};

}  // namespace rangeline
