#pragma once

#include <cstddef>

/// Bounds on input, well above real use. Anything beyond them is refused before it costs memory.
namespace rangeline::limits {

inline constexpr int side_px = 16'384;
inline constexpr int decoded_px = 8192 * 8192;  ///< Of a picture in a file or a stream.
inline constexpr int scan_lines = 65'536;
inline constexpr std::size_t text_file_bytes = 4 << 20;
inline constexpr std::size_t picture_file_bytes = 1 << 30;
inline constexpr std::size_t yaml_depth = 32;
/// Keys and values, with an alias counted as all that it stands for.
inline constexpr std::size_t yaml_nodes = 80'000;

}  // namespace rangeline::limits
