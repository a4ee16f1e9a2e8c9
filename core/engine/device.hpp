#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120

#include <CL/opencl.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// Returns the name of an OpenCL error code, such as "CL_OUT_OF_RESOURCES" for −5.
std::string opencl_error_name(cl_int code);

/// Calls `work`, and turns a failed OpenCL call into an Error that names the call and the cause.
template <typename Work>
decltype(auto) with_opencl(Work&& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw Error(std::string("OpenCL: ") + error.what() + " failed with " +
                opencl_error_name(error.err()));
  }
}

/// How the kernels divide their work among work-items. Both shapes give the same results, to
/// within rounding.
enum class WorkShape {
  wide,    ///< For a CPU: there are few work-items, and each one computes on SIMD vectors.
  narrow,  ///< For a GPU: each work-item computes one value.
};

/// Whether the kernels may use a CPU's own instructions. With AVX2, those round the activations of
/// the line and smoothing networks to 16 bits.
enum class Instructions { native, portable };

/// Returns the devices that `choice` allows, with the preferred one first. `choice` is "auto",
/// "gpu", "cpu" or an index into list_devices(). Throws Error if no device fits.
std::vector<cl::Device> devices_for(std::string_view choice);

/// Returns whether the device is a CPU that is driven by PoCL.
bool is_pocl_on_cpu(const cl::Device& device);

/// Throws an Error that names the way out if the device needs PoCL's kernel cache, and that cache
/// cannot hold kernels. PoCL would otherwise abort the process.
void require_kernel_cache(const cl::Device& device);

/// Compiles an OpenCL program. Throws an Error with the build log if it does not compile.
cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options);

/// An OpenCL device with the kernels built for it. Copies share the context, program and pool.
struct Device {
  /// Throws an Error if the device is older than OpenCL 1.2, or cannot build the kernels. Tests use
  /// `forced_shape` to run a GPU's kernels on a CPU, and `instructions` to run an Arm's on an x86.
  explicit Device(const cl::Device& chosen, std::optional<WorkShape> forced_shape = std::nullopt,
                  Instructions instructions = Instructions::native);

  /// Returns the largest work-group in which one of the program's kernels may be launched.
  [[nodiscard]] std::size_t max_group_items(const cl::Kernel& kernel) const;

  cl::Device device;
  cl::Context context;
  std::string name;
  WorkShape shape;
  bool shares_host_memory;     ///< The kernels read a frame in place, so it needs no upload.
  int search_group_items = 1;  ///< The most work-items that share a strip, in the narrow shape.
  cl::Program program;
  FramePool pool;  ///< Buffers for frames. They are pinned if frames have to be uploaded.
  /// A warning for each device that was preferred to this one, but could not be used.
  std::vector<std::string> passed_over;
};

/// Opens the first of devices_for(choice) that builds the kernels and passes the self-test. Throws
/// an Error with each device's fault if none does.
Device open_device(std::string_view choice);

}  // namespace rangeline
