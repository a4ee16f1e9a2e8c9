// run_kernel FILE: shows a compiler's bug without any of rangeline's code. It runs the kernel
// `test` of FILE as one work-item on the first OpenCL device. The kernel gets a buffer in which
// values[i] is i, and leaves what it computed in values[0] and the right answer in values[1]. The
// exit status is 0 if the two agree, 1 if they differ, and 2 if the kernel did not run.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <array>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give one .cl file");
  std::ostringstream source;
  if (!(source << std::ifstream(argv[1]).rdbuf())) throw std::runtime_error("cannot read the file");
  const cl::Program program(source.str());
  program.build("-cl-std=CL1.2");

  std::array<float, 64> values{};
  std::iota(values.begin(), values.end(), 0.0F);
  const cl::Buffer buffer(values.begin(), values.end(), /*readOnly=*/false);
  cl::KernelFunctor<cl::Buffer>(program, "test")(cl::EnqueueArgs(cl::NDRange(1)), buffer);
  cl::copy(buffer, values.begin(), values.end());

  std::cout << argv[1] << " gives " << values[0] << " and should give " << values[1] << ", on "
            << cl::Device::getDefault().getInfo<CL_DEVICE_NAME>() << '\n';
  return values[0] == values[1] ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "run_kernel: " << error.what() << '\n';
  return 2;
}
