#pragma once

#include <filesystem>
#include <memory>

#include "core/sinks/sink.hpp"

namespace rangeline {

/// The last frame as an annotated PNG. A name with %d or %04d in it gives one for every frame.
std::unique_ptr<Sink> open_picture_sink(const std::filesystem::path& path, const Warn& warn);

}  // namespace rangeline
