#pragma once

namespace rangeline {

/// PoCL compiles into a cache folder, and fails if it cannot write there. If that is so, this
/// points it at a private temporary folder that is removed at exit. Call it before the first OpenCL
/// call.
void ensure_kernel_cache();

}  // namespace rangeline
