#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/files/atomic_file.hpp"
#include "core/sinks/sink.hpp"

namespace rangeline {

/// The options that choose outputs, as the user typed them.
struct SinkOptions {
  std::vector<std::filesystem::path> files;  ///< --out; each format goes by its ending.
  /// --format: csv or jsonl, for the files whose ending says nothing, or else standard output.
  std::optional<std::string> format;
  bool summary = false;                  ///< --summary: a short line a frame on standard output.
  std::optional<std::string> step;       ///< --step X,Y,Z: a PLY sweep's move per frame.
  std::optional<std::string> turntable;  ///< --turntable X,Y,Z:AX,AY,AZ:DEGREES
  /// A live run cannot be repeated, so its CSV grows in place instead of appearing at the end.
  bool live = false;
};

/// Throws an Error for options that make no sense, without touching any file.
void check_sink_options(const SinkOptions& options);

/// Throws an Error if an output holds nothing but distances and the rig gives none.
void check_sinks_suit(const SinkOptions& options, const Rig& rig);

/// One sink that feeds all that were asked for; standard output gets CSV if nothing else was.
/// Opening fails at once where a file cannot be written. If the reader of a pipe has gone, write()
/// throws ClosedPipe, and finish() still completes the other outputs.
std::unique_ptr<Sink> open_sinks(const SinkOptions& options, const Warn& warn);

/// One file, by its ending: .csv, .jsonl, .ply, .mcap or .png.
std::unique_ptr<Sink> open_file_sink(const std::filesystem::path& path);

}  // namespace rangeline
