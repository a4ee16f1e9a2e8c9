#pragma once

#include <cstddef>

/// Limits on the size of input, well above any real use. Larger input is refused before memory is
/// allocated for it.
namespace rangeline::limits {

inline constexpr int side_px = 16'384;          ///< A frame's width or height.
inline constexpr int decoded_px = 8192 * 8192;  ///< The area of a picture in a file or a stream.
inline constexpr int scan_lines = 65'536;
inline constexpr std::size_t text_file_bytes = 4 << 20;
inline constexpr std::size_t picture_file_bytes = 1 << 30;
inline constexpr std::size_t yaml_depth = 32;
/// The number of keys and values in a YAML file. An alias counts as all the nodes that it expands
/// to.
inline constexpr std::size_t yaml_nodes = 80'000;

}  // namespace rangeline::limits
