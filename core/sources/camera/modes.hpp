#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/media/fields.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/camera/device.hpp"
#include "rangeline/frame.hpp"

namespace rangeline::v4l2 {

/// A V4L2 pixel format that rangeline can read.
struct Format {
  std::string_view name;  ///< The name that `--pixel-format` accepts.
  std::uint32_t fourcc = 0;
  std::optional<PixelFormat> pixels;  ///< Empty for JPEG.
  int grey16_bits = 16;               ///< How many of the low bits of a 16-bit sample are in use.
  Mosaic mosaic = Mosaic::none;       ///< The Bayer pattern of a raw format.
};

/// Returns all readable formats, in order of preference for ranging.
std::span<const Format> formats();

/// Returns null if rangeline cannot read the format with this code.
const Format* find_format(std::uint32_t fourcc);

/// Finds a format by its name or its four-character code, ignoring case. Throws an Error that lists
/// the names.
const Format& parse_format(std::string_view name);

/// Lists the device's modes that rangeline can read, or throws Error if there are none. A
/// continuous range of sizes or rates is represented by the common values in it and by the `wanted`
/// one.
std::vector<CameraMode> list_modes(const Device& device, const CameraSettings& wanted = {});

/// Returns the mode that is closest to `wanted`: first in size, then in format, then in rate. Where
/// `wanted` leaves a choice, it prefers in this order at least 25 frames/s, colour, a size near
/// 1280x720, the highest rate, and no compression. `modes` must not be empty.
CameraMode choose_mode(std::span<const CameraMode> modes, const CameraSettings& wanted);

/// Returns whether a mode meets every request. The rate may be 1% off, so that 29.97 passes for 30.
bool satisfies(const CameraMode& mode, const CameraSettings& wanted);

/// The mode that the driver has really set, and the layout of its frames.
struct ActiveMode {
  CameraMode mode;
  std::optional<FrameLayout> layout;  ///< Empty for JPEG.
  std::optional<Field> first_field;   ///< Set if the frames are interlaced.
};

/// Sets the mode that choose_mode() picks. The driver may adjust it, so the result is read back.
ActiveMode set_mode(const Device& device, const CameraSettings& wanted);

}  // namespace rangeline::v4l2
