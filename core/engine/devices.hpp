#pragma once

#include <string>
#include <vector>

namespace rangeline {

/// What `rangeline devices` shows of an OpenCL device.
struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string version;
  bool is_gpu = false;
  unsigned compute_units = 0;
};

/// Lists every OpenCL device, in the order that `--device INDEX` counts them. If there is none, it
/// throws an Error that names the package to install.
std::vector<DeviceInfo> list_devices();

}  // namespace rangeline
