#pragma once

#include <string>

namespace rangeline {

/// Returns the OpenCL C source of all kernels as one program. The build embeds it from `kernels/`.
std::string kernel_source();

}  // namespace rangeline
