#include "core/engine/device.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/engine/compile_notice.hpp"
#include "core/engine/kernel_cache.hpp"
#include "core/engine/kernel_source.hpp"
#include "core/engine/plan.hpp"
#include "core/image/free_list.hpp"

namespace rangeline {
namespace {

static_assert(limits::side_px <= kernel::MAX_STEPS);

/// The kernels whose work-items share local memory in the narrow shape.
constexpr std::array local_memory_kernels{"describe", "track",  "search",     "summarise",
                                          "judge",    "locate", "cross_lines"};

std::string build_options(std::string_view device_name, WorkShape shape,
                          Instructions instructions) {
  // Without -w, PoCL prints its count of warnings on the user's terminal.
  std::string options = "-cl-std=CL1.2 -w -DWIDE=" + std::to_string(int{shape == WorkShape::wide});
  if (instructions == Instructions::portable) options += " -DPORTABLE";
  // Oclgrind cannot run the aliasing hints that its own compiler leaves behind when it inlines.
  if (device_name.starts_with("Oclgrind")) options += " -cl-opt-disable -Dalways_inline=noinline";
  // llvmpipe does not finish compiling the wide shape when it is inlined.
  if (device_name.starts_with("llvmpipe") && shape == WorkShape::wide)
    options += " -Dalways_inline=noinline";
  return options;
}

bool is_pocl_6(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return is_pocl_on_cpu(device) &&
         platform.getInfo<CL_PLATFORM_VERSION>().find("PoCL 6.") != std::string::npos;
}

/// Returns whether a kernel's result depends on how its work-items are grouped. It does if they
/// share local memory, and in `subtract`, which gives each band of steps to one group. This goes by
/// name, because PoCL 6 reports a CL_KERNEL_LOCAL_MEM_SIZE of 0 for every kernel.
bool relies_on_its_group(const cl::Kernel& kernel) {
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  return name == "subtract" || std::ranges::count(local_memory_kernels, name) > 0;
}

/// Returns a pool of pinned memory, which it gets by mapping OpenCL buffers. A GPU's driver uploads
/// from pinned memory several times faster than from ordinary memory.
FramePool pinned_pool(const cl::Context& context, const cl::Device& device) {
  const auto allocate = [context,
                         queue = cl::CommandQueue(context, device)](std::size_t size_bytes) {
    return with_opencl([&] {
      const cl::Buffer buffer(context, CL_MEM_ALLOC_HOST_PTR, size_bytes);
      void* mapped =
          queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_bytes);
      return FramePool::FreeList::Memory(
          static_cast<std::uint8_t*>(mapped), [queue, buffer](std::uint8_t* memory) {
            // A deleter must not throw, so this uses the C API.
            clEnqueueUnmapMemObject(queue(), buffer(), memory, 0, nullptr, nullptr);
            clFinish(queue());
          });
    });
  };
  return FramePool(std::make_shared<FramePool::FreeList>(allocate));
}

cl::Device require_opencl_1_2(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (version.starts_with("OpenCL C 1.0") || version.starts_with("OpenCL C 1.1"))
    throw Error("OpenCL: " + device.getInfo<CL_DEVICE_NAME>() + " has only " +
                std::string(trim(version)) + ", and 1.2 is needed");
  return device;
}

/// Returns the largest work-group that all of the kernels with local memory allow.
std::size_t local_memory_group_limit(const cl::Program& program, const cl::Device& device) {
  std::size_t limit = SIZE_MAX;
  for (const char* name : local_memory_kernels)
    limit = std::min(limit,
                     cl::Kernel(program, name).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
  return limit;
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options) {
  require_kernel_cache(device);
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

Device::Device(const cl::Device& chosen, std::optional<WorkShape> forced_shape,
               Instructions instructions)
    : device(require_opencl_1_2(chosen)),
      context(device),
      name(trim(device.getInfo<CL_DEVICE_NAME>())),
      shape(forced_shape.value_or(device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU
                                      ? WorkShape::wide
                                      : WorkShape::narrow)),
      shares_host_memory((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0 ||
                         device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE),
      pool(shares_host_memory ? FramePool() : pinned_pool(context, device)) {
  require_kernel_cache(device);
  const bool is_pocl = is_pocl_on_cpu(device);
  if (is_pocl) announce_if_pocl_compiles();
  const std::jthread announcer = is_pocl ? std::jthread() : announce_if_slow(name);
  const auto build = [&] {
    program =
        build_program(context, device, kernel_source(), build_options(name, shape, instructions));
  };
  build();
  // The largest work-group depends on how many registers a kernel needs, which is only known after
  // the build. A device on which a team does not fit gets the wide shape.
  if (shape == WorkShape::narrow) {
    constexpr std::size_t enough_items = 128;
    search_group_items = static_cast<int>(
        std::bit_floor(std::min(local_memory_group_limit(program, device), enough_items)));
    if (search_group_items < kernel::GROUP_ITEMS) {
      shape = WorkShape::wide;
      build();
    }
  }
  if (is_pocl) {
    mark_cached_program(program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
    announce_if_pocl_compiles();
  }
  // The driver's compiler leaves many megabytes of freed memory in the heap.
  malloc_trim(0);
}

std::size_t Device::max_group_items(const cl::Kernel& kernel) const {
  // To run a group on a CPU, PoCL wraps the kernel in a loop over the work-items. PoCL 6 with LLVM
  // 18 can abort on valid code while it prepares that loop ("Instruction Combining did not reach a
  // fixpoint"), as it does on `classic` and `render`. A group of one work-item needs no loop.
  if (is_pocl_6(device) && !relies_on_its_group(kernel)) return 1;
  return kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
}

}  // namespace rangeline
