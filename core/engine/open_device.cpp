#include "core/engine/compile_notice.hpp"
#include "core/engine/device.hpp"
#include "core/engine/self_test.hpp"

namespace rangeline {
namespace {

/// Returns how many of the self-test's cases a device must pass. PoCL takes up to seconds to
/// compile each kernel, and rangeline's own tests cover it, so it only gets the first case.
/// Oclgrind is a slow debugger, and gets none.
int self_test_cases_for(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  if (platform.getInfo<CL_PLATFORM_NAME>() == "Oclgrind") return 0;
  return is_pocl_on_cpu(device) ? 1 : self_test::case_count;
}

Device open_tested(const cl::Device& candidate) {
  Device device(candidate);
  // Some drivers put most of the compiling off until a kernel's first launch.
  const std::jthread announcer =
      is_pocl_on_cpu(candidate) ? std::jthread() : announce_if_slow(device.name);
  for (int i = 0; i < self_test_cases_for(candidate); ++i) {
    const auto chosen = static_cast<self_test::Case>(i);
    if (!self_test::agrees(self_test::compute(device, chosen), chosen))
      throw Error("OpenCL: the driver of " + device.name +
                  " computes wrong results. Update it, or choose another --device");
  }
  return device;
}

}  // namespace

Device open_device(std::string_view choice) {
  const std::vector<cl::Device> devices = with_opencl([&] { return devices_for(choice); });
  std::vector<std::string> passed_over;
  for (const cl::Device& candidate : devices) {
    const bool is_last = &candidate == &devices.back();
    try {
      return with_opencl([&] {
        Device device = open_tested(candidate);
        device.passed_over = passed_over;
        return device;
      });
    } catch (const Error& error) {
      std::string cause = error.what();
      if (is_last) {
        for (const std::string& note : passed_over) cause.append("\n").append(note);
        throw Error(cause);
      }
      // A build log follows ":\n", and is too long for a warning.
      passed_over.push_back("passing over " + candidate.getInfo<CL_DEVICE_NAME>() + " (" +
                            cause.substr(0, cause.find(":\n")) + ").");
    }
  }
  throw Error("there is no OpenCL device");
}

}  // namespace rangeline
