#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Whether a SOURCE is a stream: a URL, or "-" for standard input.
bool is_stream_name(std::string_view name);

/// Opens a URL, "-" or a named pipe. A pipe ends when its writer does; a URL that is lost is opened
/// again, unless it was a file of known length. Throws Error.
std::unique_ptr<FrameSource> open_stream(const std::string& name, const SourceOptions& options);

}  // namespace rangeline
