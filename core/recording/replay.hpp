#pragma once

#include <filesystem>
#include <memory>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Whether a Recorder wrote this file. Any other Matroska file is an ordinary video.
bool is_recording(const std::filesystem::path& path);

/// Replays a recording: each frame with the stamp and the Setup that it had. Throws Error.
std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                            const SourceOptions& options);

}  // namespace rangeline
