#pragma once

namespace rangeline {

/// Sets the environment variables that tune PoCL, the OpenCL driver for CPUs: the number of its
/// threads, their affinity, and a kernel cache that only rangeline uses. If the user has set the
/// thread count or the affinity, that value stays.
///
/// Changing the environment is unsafe while other threads run. So the library never does it, and
/// this function is not part of the library. rangeline's own programs call it first thing in
/// main(). The scans are the same without it.
void set_pocl_environment();

}  // namespace rangeline
