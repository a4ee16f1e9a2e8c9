#include "core/engine/devices.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/owning_process.hpp"
#include "core/base/text.hpp"
#include "core/engine/device.hpp"
#include "core/engine/kernel_cache.hpp"

namespace rangeline {
namespace {

constexpr std::string_view driver_advice =
    "Install pocl-opencl-icd to range on the CPU, or your GPU's driver: docs/install.md lists "
    "them.";

bool has_type(const cl::Device& device, cl_device_type type) {
  return (device.getInfo<CL_DEVICE_TYPE>() & type) != 0;
}

bool is_pocl(const cl::Platform& platform) {
  return platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
}

std::string kernel_cache_advice() {
  return "PoCL, the OpenCL driver for the CPU, needs a folder where it can write kernels and run "
         "them, but '" +
         pocl_cache_folder().string() +
         "' cannot be made, or is read-only, full or mounted noexec. Set the environment variable "
         "POCL_CACHE_DIR to another folder";
}

/// Says what to do about a missing CPU device. PoCL hides its device if it cannot create its cache.
std::string cpu_device_advice() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  const bool cache_is_at_fault = std::ranges::any_of(platforms, is_pocl) && !check_kernel_cache();
  return cache_is_at_fault ? kernel_cache_advice() + "." : std::string(driver_advice);
}

/// Returns the devices of all drivers. Throws an Error with advice if there are none.
std::vector<cl::Device> all_devices() {
  static const OwningProcess first_user;
  first_user.require("OpenCL");
  // PoCL sets its devices up on first use, and not safely from two threads at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    throw Error("there is no OpenCL driver (" + opencl_error_name(error.err()) + ").\n" +
                std::string(driver_advice));
  }
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> of_platform;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &of_platform);
    } catch (const cl::Error&) {
      continue;  // A driver whose hardware is absent must not hide the others.
    }
    devices.insert(devices.end(), of_platform.begin(), of_platform.end());
  }
  if (devices.empty())
    throw Error("no OpenCL driver has a device (CL_DEVICE_NOT_FOUND).\n" + cpu_device_advice());
  return devices;
}

}  // namespace

std::string opencl_error_name(cl_int code) {
  // Only the errors that can occur without a bug in rangeline are named.
  switch (code) {
    case CL_DEVICE_NOT_FOUND: return "CL_DEVICE_NOT_FOUND";
    case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE: return "CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
    case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
    case CL_MAP_FAILURE: return "CL_MAP_FAILURE";
    case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_BUILD_OPTIONS: return "CL_INVALID_BUILD_OPTIONS";
    case CL_INVALID_KERNEL_NAME: return "CL_INVALID_KERNEL_NAME";
    case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_WORK_ITEM_SIZE: return "CL_INVALID_WORK_ITEM_SIZE";
    case CL_INVALID_BUFFER_SIZE: return "CL_INVALID_BUFFER_SIZE";
    case CL_PLATFORM_NOT_FOUND_KHR: return "CL_PLATFORM_NOT_FOUND_KHR";
    default: return "error " + std::to_string(code);
  }
}

bool is_pocl_on_cpu(const cl::Device& device) {
  return is_pocl(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>())) &&
         has_type(device, CL_DEVICE_TYPE_CPU);
}

void require_kernel_cache(const cl::Device& device) {
  if (is_pocl_on_cpu(device) && !check_kernel_cache()) throw Error(kernel_cache_advice());
}

std::vector<DeviceInfo> list_devices() {
  return with_opencl([] {
    std::vector<DeviceInfo> list;
    for (const cl::Device& device : all_devices()) {
      list.push_back(
          {.name = device.getInfo<CL_DEVICE_NAME>(),
           .platform =
               cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
           .version = device.getInfo<CL_DEVICE_VERSION>(),
           .is_gpu = has_type(device, CL_DEVICE_TYPE_GPU),
           .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()});
    }
    return list;
  });
}

std::vector<cl::Device> devices_for(std::string_view choice) {
  std::vector<cl::Device> devices = all_devices();
  if (!choice.empty() && choice.find_first_not_of("0123456789") == std::string_view::npos) {
    const auto index = static_cast<std::size_t>(parse_integer(choice, 0, 1'000'000));
    if (index < devices.size()) return {devices[index]};
    throw Error("there is no OpenCL device " + std::to_string(index) + ": the last is " +
                std::to_string(devices.size() - 1) + ". `rangeline devices` lists them.");
  }
  static constexpr std::array<std::string_view, 3> words{"auto", "gpu", "cpu"};
  const std::string_view word = words.at(parse_choice(choice, words));
  // "auto" puts the GPUs first, and keeps the other devices to fall back on.
  const cl_device_type type = word == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  const auto others =
      std::stable_partition(devices.begin(), devices.end(),
                            [&](const cl::Device& device) { return has_type(device, type); });
  if (word != "auto") devices.erase(others, devices.end());
  if (!devices.empty()) return devices;
  throw Error(std::string("there is no OpenCL ") + (word == "cpu" ? "CPU" : "GPU") +
              " device (CL_DEVICE_NOT_FOUND).\n" +
              (word == "cpu" ? cpu_device_advice() : std::string(driver_advice)));
}

}  // namespace rangeline
