#include "core/engine/device.hpp"

#include <malloc.h>

#include <bit>
#include <cstdlib>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/engine/kernel_cache.hpp"
#include "core/engine/plan.hpp"
#include "core/image/free_list.hpp"

namespace rangeline {
namespace {

/// The narrow shape has a work-item for each of a strip's sums.
constexpr int least_group_items = 64;
static_assert(kernel::STRIP_SUMS <= least_group_items && limits::side_px <= kernel::MOST_STEPS);

std::string build_options(std::string_view device_name, WorkShape shape, int strip_group_items) {
  // Without -w, PoCL prints its count of warnings on the user's terminal.
  std::string options = "-cl-std=CL1.2 -w -DWIDE=" + std::to_string(int{shape == WorkShape::wide}) +
                        " -DSTRIP_GROUP_ITEMS=" + std::to_string(strip_group_items);
  // Oclgrind cannot run the aliasing hints that its own compiler leaves behind when it inlines.
  if (device_name.starts_with("Oclgrind")) options += " -cl-opt-disable -Dalways_inline=noinline";
  // llvmpipe does not finish compiling the kernels when they are inlined.
  if (device_name.starts_with("llvmpipe")) options += " -Dalways_inline=noinline";
  return options;
}

/// PoCL 6 has LLVM verify that one round of instruction combining was enough after it has made
/// loops of the work-items, and aborts on valid code where it was not, as on `locate`. Its other
/// method is spared.
void avoid_pocl_6_abort(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  if (platform.getInfo<CL_PLATFORM_VERSION>().find("PoCL 6.") != std::string::npos)
    setenv("POCL_WORK_GROUP_METHOD", "cbs", 0);
}

/// A driver uploads from the mapping of one of its own buffers several times faster than from
/// ordinary memory.
FramePool pinned_pool(const cl::Context& context, const cl::Device& device) {
  const auto allocate = [context,
                         queue = cl::CommandQueue(context, device)](std::size_t size_bytes) {
    return with_opencl([&] {
      const cl::Buffer buffer(context, CL_MEM_ALLOC_HOST_PTR, size_bytes);
      void* mapped =
          queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_bytes);
      return FramePool::FreeList::Memory(
          static_cast<std::uint8_t*>(mapped), [queue, buffer](std::uint8_t* memory) {
            // The C calls, since a deleter must not throw.
            clEnqueueUnmapMemObject(queue(), buffer(), memory, 0, nullptr, nullptr);
            clFinish(queue());
          });
    });
  };
  return FramePool(std::make_shared<FramePool::FreeList>(allocate));
}

cl::Device recent_enough(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (version.starts_with("OpenCL C 1.0") || version.starts_with("OpenCL C 1.1"))
    throw Error("OpenCL: " + device.getInfo<CL_DEVICE_NAME>() + " has only " +
                std::string(trim(version)) + ", and 1.2 is needed");
  return device;
}

/// The largest work-group that each of the kernels with local memory allows.
std::size_t shared_group_limit(const cl::Program& program, const cl::Device& device) {
  std::size_t limit = SIZE_MAX;
  for (const char* name : {"describe", "track", "judge", "locate", "cross_lines"})
    limit = std::min(limit,
                     cl::Kernel(program, name).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
  return limit;
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options) {
  avoid_pocl_6_abort(device);
  cl::Program program(context, source);
  try {
    program.build(device, options.c_str());
  } catch (const cl::Error& error) {
    throw Error("OpenCL: the kernels do not build on " + device.getInfo<CL_DEVICE_NAME>() + " (" +
                opencl_error_name(error.err()) + "):\n" +
                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return program;
}

Device::Device(const cl::Device& chosen, std::optional<WorkShape> forced_shape)
    : device(recent_enough(chosen)),
      context(device),
      name(trim(device.getInfo<CL_DEVICE_NAME>())),
      shape(forced_shape.value_or(device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU
                                      ? WorkShape::wide
                                      : WorkShape::narrow)),
      shares_host_memory((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0 ||
                         device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE),
      strip_group_items(static_cast<int>(std::min<std::size_t>(
          128, std::bit_floor(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())))),
      pool(shares_host_memory ? FramePool() : pinned_pool(context, device)) {
  // Only a kernel that is built tells how many work-items its registers leave room for.
  for (;; strip_group_items /= 2) {
    if (strip_group_items < least_group_items) shape = WorkShape::wide;
    program =
        build_program(context, device, kernel_source(),
                      build_options(name, shape, std::max(strip_group_items, least_group_items)));
    if (shape == WorkShape::wide ||
        shared_group_limit(program, device) >= static_cast<std::size_t>(strip_group_items))
      break;
  }
  // A compiler leaves many megabytes of holes in the heap.
  malloc_trim(0);
}

}  // namespace rangeline
