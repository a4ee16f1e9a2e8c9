#pragma once

#include <optional>
#include <string_view>

#include "core/files/orientation.hpp"

/// What libav does not tell about a picture file. Any bytes at all may be passed in.
namespace rangeline {

enum class PictureFormat { jpeg, png, bmp, tiff, pnm, webp };

/// By the file's first 32 bytes.
std::optional<PictureFormat> picture_format(std::string_view file);

/// What the file's EXIF data says. Broken EXIF data says nothing.
Orientation exif_orientation(std::string_view file);

/// What the file is, such as "a TIFF with tiles", if libav cannot read that. Of some such files it
/// would make a blank or a false picture without an error, and others it would call damaged.
std::optional<std::string_view> unsupported_kind(std::string_view file);

/// Whether a JPEG reaches its end marker. Half of a progressive one decodes without an error.
bool jpeg_is_whole(std::string_view file);

}  // namespace rangeline
