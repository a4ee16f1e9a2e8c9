#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "rangeline/frame.hpp"

namespace rangeline::v4l2 {

/// A pixel format of V4L2's that rangeline reads.
struct Format {
  std::string_view name;  ///< As `--pixel-format` takes it.
  std::uint32_t fourcc = 0;
  std::optional<PixelFormat> pixels;  ///< Nothing for JPEG.
  int grey16_bits = 16;
};

/// From the one that suits ranging best to the one that suits it least.
std::span<const Format> formats();

/// Null if rangeline cannot read it.
const Format* find_format(std::uint32_t fourcc);

/// By its name or its four-character code, in any case. Throws an Error that lists the names.
const Format& parse_format(std::string_view name);

}  // namespace rangeline::v4l2
