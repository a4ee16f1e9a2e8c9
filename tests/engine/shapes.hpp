#pragma once

#include <gtest/gtest.h>

#include <map>

#include "core/engine/device.hpp"

namespace rangeline::testing {

/// Returns the first CPU among the OpenCL devices. Without one, it ends the test as skipped.
inline cl::Device cpu_or_skip() {
  try {
    return devices_for("cpu").front();
  } catch (const Error& error) {
    [&] { GTEST_SKIP() << error.what(); }();
    throw ::testing::AssertionException({::testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
  }
}

/// Returns a device with its kernels built in either shape. The narrow shape is on the default
/// device, so that a GPU is tested if there is one, and is compared with the wide shape on a CPU.
inline const Device& device_with_shape(WorkShape shape,
                                       Instructions instructions = Instructions::native) {
  // Each is built when it is first needed, since some drivers compile for minutes. They are never
  // destroyed, because the OpenCL driver may be unloaded first at exit.
  static auto& devices = *new std::map<std::pair<WorkShape, Instructions>, Device>;
  const cl::Device device = shape == WorkShape::wide ? cpu_or_skip() : devices_for("auto").front();
  return devices.try_emplace({shape, instructions}, device, shape, instructions).first->second;
}

}  // namespace rangeline::testing
