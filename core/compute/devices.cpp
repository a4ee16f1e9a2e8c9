#include "core/compute/devices.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/base/text.hpp"
#include "core/compute/device.hpp"
#include "core/compute/kernel_cache.hpp"

namespace rangeline {
namespace {

constexpr std::string_view driver_advice =
    "Install pocl-opencl-icd to range on the CPU, or your GPU's driver: nvidia-opencl-icd, "
    "intel-opencl-icd or mesa-opencl-icd.";

bool has_type(const cl::Device& device, cl_device_type type) {
  return (device.getInfo<CL_DEVICE_TYPE>() & type) != 0;
}

std::vector<cl::Device> all_devices() {
  // PoCL sets its devices up on first use, and not safely from two threads at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  ensure_kernel_cache();
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    throw Error(concat("there is no OpenCL driver (", opencl_error_name(error.err()), ").\n",
                       driver_advice));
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
    throw Error(concat("no OpenCL driver has a device (CL_DEVICE_NOT_FOUND).\n", driver_advice));
  return devices;
}

}  // namespace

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

cl::Device choose_device(std::string_view choice) {
  const std::vector<cl::Device> devices = all_devices();
  if (!choice.empty() && choice.find_first_not_of("0123456789") == std::string_view::npos) {
    const auto index = static_cast<std::size_t>(parse_integer(choice, 0, 1'000'000));
    if (index < devices.size()) return devices[index];
    throw Error(concat("there is no OpenCL device ", index, ": the last is ", devices.size() - 1,
                       ". `rangeline devices` lists them."));
  }
  static constexpr std::array<std::string_view, 3> words{"auto", "gpu", "cpu"};
  const std::string_view word = words.at(parse_choice(choice, words));
  const cl_device_type type = word == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  const auto found = std::ranges::find_if(
      devices, [&](const cl::Device& device) { return has_type(device, type); });
  if (found != devices.end()) return *found;
  if (word == "auto") return devices.front();
  throw Error(concat("there is no OpenCL ", word == "cpu" ? "CPU" : "GPU",
                     " device (CL_DEVICE_NOT_FOUND).\n", driver_advice));
}

}  // namespace rangeline
