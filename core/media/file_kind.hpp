#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rangeline {

/// Returns the MIME type of a file that begins with these bytes, as libmagic identifies it.
std::string mime_type(std::string_view start);

/// Throws an Error with advice if a file that begins with `start` is a ROS bag, an archive, a PDF
/// or a HEIC picture. Such files contain pictures, and libav would misread them instead of failing.
void refuse_unsupported_kind(std::string_view start, std::string_view name);

/// Returns whether a file's content is JPEG, PNG, BMP, TIFF, PGM/PPM or WebP. Throws Error if the
/// file cannot be read.
bool holds_picture(const std::filesystem::path& path);

/// Returns whether a file that begins like a picture is really a video: an animated PNG, or a
/// series of concatenated JPEGs.
bool is_animation(std::string_view start);

}  // namespace rangeline
