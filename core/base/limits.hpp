#pragma once

#include <cstddef>

/// Bounds on input, well above real use. Anything beyond them is refused before it costs memory.
namespace rangeline::limits {

inline constexpr int side_px = 16'384;
inline constexpr int scan_lines = 65'536;
inline constexpr std::size_t text_file_bytes = 16 << 20;

}  // namespace rangeline::limits
