#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "rangeline/frame.hpp"

namespace rangeline {

/// Returns a 4:2:0 JPEG of packed RGBA pixels, at a `quality` from 1 to 100. It is for live
/// previews, where encode_jpeg() would cost too much time. Throws Error.
std::string encode_rgba_jpeg(std::span<const std::uint8_t> rgba, Size size, int quality);

}  // namespace rangeline
