#include "core/sinks/output_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "core/base/text.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

/// The file endings that select a format, in the order of OutputKind.
constexpr std::array<std::string_view, 5> output_endings{".csv", ".jsonl", ".ply", ".mcap", ".png"};

std::optional<OutputKind> kind_by_ending(const fs::path& path) {
  const auto* const found = std::ranges::find(output_endings, to_lower(path.extension().string()));
  if (found == output_endings.end()) return std::nullopt;
  return static_cast<OutputKind>(found - output_endings.begin());
}

OutputKind kind_of_format(std::string_view format) {
  try {
    return static_cast<OutputKind>(
        parse_choice(format, std::array<std::string_view, 2>{"csv", "jsonl"}));
  } catch (const Error& error) {
    throw Error(fmt::format("--format: {} Other formats are chosen by the ending of --out FILE.",
                            error.what()));
  }
}

}  // namespace

bool is_same_file(const fs::path& a, const fs::path& b) {
  if (a == "-" || b == "-") return false;
  std::error_code error;
  if (fs::is_regular_file(a, error) && fs::equivalent(a, b, error)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a, error), error);
  return !error && resolved == fs::weakly_canonical(fs::absolute(b, error), error);
}

std::vector<OutputChoice> chosen_outputs(const OutputOptions& options) {
  const OutputKind fallback = kind_of_format(options.format.value_or("csv"));
  std::vector<OutputChoice> choices;
  bool format_is_used = false;
  for (const fs::path& path : options.files) {
    const auto kind = kind_by_ending(path);
    if (!kind && !options.format && path != "-") {
      throw Error(
          fmt::format("--out {}: the name must end in .csv, .jsonl, .ply, .mcap or .png, unless "
                      "--format gives the file's format.{}",
                      path.string(), did_you_mean(path.extension().string(), output_endings)));
    }
    if (std::ranges::any_of(choices,
                            [&](const auto& other) { return is_same_file(other.path, path); })) {
      throw Error(fmt::format("--out {} is given twice: give each file once", path.string()));
    }
    format_is_used |= !kind;
    choices.push_back({path, kind.value_or(fallback)});
  }
  if (options.summary) choices.push_back({"-", OutputKind::summary});
  if (options.format && !format_is_used) choices.push_back({"-", fallback});
  if (std::ranges::count(choices, fs::path("-"), &OutputChoice::path) > 1) {
    throw Error("standard output can carry --summary or one format, not both: use --out FILE");
  }
  if (options.ros_odometry && !options.ros)
    throw Error("--ros-odometry adds a subscription to --ros: give both");
  if (options.ros_picture && !options.ros)
    throw Error("--ros-picture adds a topic to --ros: give both");
  if (options.ros) choices.push_back({"ROS 2", OutputKind::ros});
  if (options.ros_names != ros::Names{} && !options.ros &&
      std::ranges::count(choices, OutputKind::mcap, &OutputChoice::kind) == 0) {
    throw Error(
        "--ros-namespace and --ros-base-frame apply only to ROS outputs: add --ros or --out "
        "FILE.mcap");
  }
  if (!options.recording) return choices;
  const auto is_recording = [&](const OutputChoice& other) {
    return is_same_file(other.path == "-" ? "/dev/stdout" : other.path, *options.recording);
  };
  if (std::ranges::any_of(choices, is_recording))
    throw Error(fmt::format("--record and another output both name {}: give each its own file",
                            options.recording->string()));
  choices.push_back({*options.recording, OutputKind::recording});
  return choices;
}

std::unique_ptr<Sink> open_sink(const OutputChoice& choice, const OutputOptions& options,
                                const SourceInfo& source, const Warn& warn,
                                const HealthQuery& query_health) {
  switch (choice.kind) {
    // A live run cannot be repeated, so its files grow in place instead of appearing at the end.
    case OutputKind::csv: return open_csv_sink(choice.path, source.live);
    case OutputKind::jsonl: return open_jsonl_sink(choice.path);
    case OutputKind::summary: return open_summary_sink(choice.path);
    case OutputKind::mcap: return open_mcap_sink(choice.path, source.live, options.ros_names);
    case OutputKind::ros:
      return open_ros_sink(options.ros_names, options.ros_picture, source, query_health);
    case OutputKind::png: return open_picture_sink(choice.path, warn);
    case OutputKind::recording: return open_recorder(choice.path, source, options.overwrite, warn);
    case OutputKind::ply: break;
  }
  return open_ply_sink(choice.path, source, warn);
}

}  // namespace rangeline
