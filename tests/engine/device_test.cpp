#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "core/engine/device.hpp"
#include "core/engine/devices.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

TEST(Device, IsAGpuIfThereIsOne) {
  const std::vector<DeviceInfo> devices = list_devices();
  const auto gpu = std::ranges::find_if(devices, &DeviceInfo::is_gpu);
  const std::string chosen = devices_for("auto").front().getInfo<CL_DEVICE_NAME>();
  std::printf("The kernels are tested on %s\n", chosen.c_str());
  EXPECT_EQ(chosen, (gpu == devices.end() ? devices.front() : *gpu).name);
  EXPECT_TRUE(fails_with([] { devices_for("99"); }, {"no OpenCL device 99"}));
  EXPECT_TRUE(fails_with([] { devices_for("gup"); }, {"'gpu'"}));
}

TEST(Device, ErrorsNameTheOpenClCodeAndHoldTheBuildLog) {
  const cl::Device device = devices_for("auto").front();
  const cl::Context context(device);
  EXPECT_TRUE(fails_with([&] { with_opencl([&] { cl::Buffer(context, CL_MEM_READ_WRITE, 0); }); },
                         {"clCreateBuffer", "CL_INVALID_BUFFER_SIZE"}));
  EXPECT_TRUE(fails_with(
      [&] { build_program(context, device, "__kernel void k() { no_such_name = 1; }", ""); },
      {"CL_BUILD_PROGRAM_FAILURE", "no_such_name"}));
}

}  // namespace
}  // namespace rangeline::testing
