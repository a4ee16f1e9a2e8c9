#pragma once

#include <filesystem>
#include <memory>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Every frame of a video file, upright and with its own time. Seeking is exact to the frame.
/// Damaged frames and a cut-off end are warned of and counted. Throws Error if the file is no video
/// or not one frame of it can be decoded.
std::unique_ptr<FrameSource> open_video(const std::filesystem::path& path,
                                        const SourceOptions& options);

}  // namespace rangeline
