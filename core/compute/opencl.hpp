#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

#include "rangeline/error.hpp"

namespace rangeline {

/// "CL_OUT_OF_RESOURCES" for −5.
std::string opencl_error_name(cl_int code);

/// Calls `work`, and turns a failed OpenCL call into an Error that names the call and the cause.
template <typename Work>
decltype(auto) with_opencl(Work&& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw Error(std::string("OpenCL: ") + error.what() + " failed with " +
                opencl_error_name(error.err()));
  }
}

/// Sets a kernel's arguments, from the first.
template <typename... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
}

}  // namespace rangeline
