#pragma once

#include "core/interfaces/sink.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {

/// The options that choose outputs, as the user typed them.
struct OutputOptions {
  std::vector<std::filesystem::path> files;  ///< --out; each format goes by its ending.
  /// --format: csv or jsonl, for the files whose ending says nothing, or else standard output.
  std::optional<std::string> format;
  bool summary = false;                  ///< --summary: a short line a frame on standard output.
  std::optional<std::string> step;       ///< --step X,Y,Z: a PLY sweep's move per frame.
  std::optional<std::string> turntable;  ///< --turntable X,Y,Z:AX,AY,AZ:DEGREES
  std::optional<std::filesystem::path> recording;  ///< --record
  bool overwrite = false;                          ///< --force
  bool ros = false;                                ///< --ros
  bool ros_picture = false;                        ///< --ros-picture
  ros::Names ros_names;
};

enum class OutputKind { csv, jsonl, ply, mcap, png, summary, recording, ros };

struct OutputChoice {
  std::filesystem::path path;
  OutputKind kind;
};

/// Whether two paths lead to one file, which need not exist yet.
bool same_place(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws an Error for options that make no sense, without touching any file.
std::vector<OutputChoice> chosen_outputs(const OutputOptions& options);

std::unique_ptr<Sink> open_sink(const OutputChoice& choice, const OutputOptions& options,
                                const SourceInfo& source, const Warn& warn,
                                const AskHealth& ask_health = {});

}  // namespace rangeline
