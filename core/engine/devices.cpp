#include "core/engine/devices.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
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

/// PoCL starts a thread for each core of the machine, also for those that the process may not use.
/// Kernels this short gain little from more than half of many cores, which leaves the rest to
/// decode. Of two threads on two cores, Linux often wakes both on one, for longer than a kernel
/// lasts. PoCL can tie thread i to core i, which is right only if those are the process's cores.
void fit_pocl_to_the_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) return;
  if (std::getenv("POCL_MAX_PTHREAD_COUNT") != nullptr) return;
  const int cores = CPU_COUNT(&allowed);
  const int threads = std::min(cores, std::max(4, cores / 2));
  setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), 0);
  if (cores == 2 && CPU_ISSET(0, &allowed) != 0 && CPU_ISSET(1, &allowed) != 0)
    setenv("POCL_AFFINITY", "1", 0);
}

std::vector<cl::Device> all_devices() {
  static const OwningProcess first_user;
  first_user.require("OpenCL");
  // PoCL sets its devices up on first use, and not safely from two threads at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  prepare_kernel_cache();
  fit_pocl_to_the_cores();
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    throw Error("there is no OpenCL driver (" + opencl_error_name(error.err()) + ").\n" +
                std::string(driver_advice));
  }
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    } catch (const cl::Error&) {
      continue;  // A driver whose hardware is absent must not hide the others.
    }
    devices.insert(devices.end(), own.begin(), own.end());
  }
  if (devices.empty())
    throw Error("no OpenCL driver has a device (CL_DEVICE_NOT_FOUND).\n" +
                std::string(driver_advice));
  return devices;
}

}  // namespace

std::string opencl_error_name(cl_int code) {
  // Those that a sound program can meet: the others are known by their numbers.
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
  const cl_device_type type = word == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  const auto others =
      std::stable_partition(devices.begin(), devices.end(),
                            [&](const cl::Device& device) { return has_type(device, type); });
  if (word != "auto") devices.erase(others, devices.end());
  if (!devices.empty()) return devices;
  throw Error(std::string("there is no OpenCL ") + (word == "cpu" ? "CPU" : "GPU") +
              " device (CL_DEVICE_NOT_FOUND).\n" + std::string(driver_advice));
}

}  // namespace rangeline
