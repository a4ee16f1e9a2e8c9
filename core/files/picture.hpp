#pragma once

#include <filesystem>
#include <string_view>

#include "rangeline/frame.hpp"

namespace rangeline {

/// Whether a file that begins with these bytes (32 are enough) is a JPEG, PNG, BMP, TIFF, PGM/PPM
/// or WebP.
bool is_picture(std::string_view file_start);

/// Reads a picture by its content, whatever its ending, and turns it upright as its EXIF says.
/// JPEGs stay planar YUV, a picture without any colour comes back grey, and 16-bit grey says how
/// many of its bits are in use. A damaged or cut-off file is an Error that names it.
Frame read_picture(const std::filesystem::path& path, const FramePool& pool = {});

/// Writes a frame of any format atomically. Grey stays grey, at its depth; the rest becomes RGB.
void write_png(const Frame& frame, const std::filesystem::path& path);

/// Writes a JPEG as a webcam would send it. The frame must be planar YUV, BT.601 at full range.
/// `quality` runs from 1 to 100.
void write_jpeg(const Frame& frame, const std::filesystem::path& path, int quality);

}  // namespace rangeline
