#pragma once

#include <filesystem>
#include <memory>

#include "core/sinks/sink.hpp"

/// Each of these hands a frame's text to the system in one piece. The path "-" is standard output.
namespace rangeline {

/// A row for every scan line. If it `grows`, the file takes its place with the first frame and not
/// at the end.
std::unique_ptr<Sink> open_csv_sink(const std::filesystem::path& path, bool grows);

/// A JSON object for every frame. The file grows, so that it can be followed.
std::unique_ptr<Sink> open_jsonl_sink(const std::filesystem::path& path);

/// A short line for every frame.
std::unique_ptr<Sink> open_summary_sink(const std::filesystem::path& path);

}  // namespace rangeline
