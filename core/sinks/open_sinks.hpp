#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sinks/sink.hpp"

namespace rangeline {

/// The options that choose outputs, as the user typed them.
struct SinkOptions {
  std::vector<std::filesystem::path> files;  ///< --out; each format goes by its ending.
  std::optional<std::string> format;         ///< --format: csv or jsonl on standard output.
  bool summary = false;                      ///< --summary: a short line a frame instead.
  std::optional<std::string> step;           ///< --step X,Y,Z: a PLY sweep's move per frame.
  std::optional<std::string> turntable;      ///< --turntable X,Y,Z:AX,AY,AZ:DEGREES
};

/// The reader of a pipe has gone. It is no failure: the run ends quietly, and the other outputs
/// are finished. SIGPIPE must be ignored for this to be thrown.
class OutputClosed : public std::exception {};

/// Throws an Error for options that make no sense, without touching any file.
void check_sink_options(const SinkOptions& options);

/// One sink that feeds all that were asked for. Standard output gets CSV if nothing else was.
/// Opening fails at once where a file cannot be written; no file is replaced before finish().
std::unique_ptr<Sink> open_sinks(const SinkOptions& options, const Warn& warn);

/// One file, by its ending: .csv, .jsonl, .ply, .mcap or .png.
std::unique_ptr<Sink> open_file_sink(const std::filesystem::path& path);

}  // namespace rangeline
