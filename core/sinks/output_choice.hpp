#pragma once

#include "core/interfaces/sink.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {

/// The command-line options that choose outputs, as the user gave them.
struct OutputOptions {
  std::vector<std::filesystem::path> files;  ///< --out. A file's ending selects its format.
  /// --format: csv or jsonl. It applies to the files that have no known ending, or to standard
  /// output if there are no such files.
  std::optional<std::string> format;
  bool summary = false;  ///< --summary: one line a frame on standard output.
  std::optional<std::filesystem::path> recording;  ///< --record
  bool overwrite = false;                          ///< --force
  bool ros = false;                                ///< --ros
  bool ros_picture = false;                        ///< --ros-picture
  ros::Names ros_names;                            ///< --ros-namespace and --ros-base-frame
  std::optional<std::string> ros_odometry;         ///< --ros-odometry TOPIC
};

enum class OutputKind { csv, jsonl, ply, mcap, png, summary, recording, ros };

/// One output to open. The path "-" is standard output.
struct OutputChoice {
  std::filesystem::path path;
  OutputKind kind;
};

/// Whether two paths lead to one file, which need not exist yet.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Returns the outputs that the options ask for, without creating any file. Throws Error if the
/// options are malformed or contradict each other.
std::vector<OutputChoice> chosen_outputs(const OutputOptions& options);

/// Opens the sink for one of the chosen outputs. Throws Error if it cannot be written.
std::unique_ptr<Sink> open_sink(const OutputChoice& choice, const OutputOptions& options,
                                const SourceInfo& source, const Warn& warn,
                                const HealthQuery& query_health = {});

}  // namespace rangeline
