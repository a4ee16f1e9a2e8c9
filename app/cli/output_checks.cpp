// Refuses outputs that would destroy a file which the user did not mean to replace.

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "app/cli/shared_options.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/pipeline/shot_poser.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

/// A regular file's device and inode, which are the same under each of its names.
using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> id_of(const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

/// Returns the entries of a folder, or none if `folder` is not a folder.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

/// The files that the run reads: the sources, the pictures in source folders, the rig, the
/// background and the poses.
std::set<FileId> input_files(const PipelineOptions& options) {
  std::vector<fs::path> inputs;
  for (const std::string& source : options.sources) {
    inputs.push_back(file_behind(source));
    std::ranges::copy_if(files_in(source), std::back_inserter(inputs), is_meant_as_picture);
  }
  for (const auto& path : {options.rig_file, options.background}) {
    if (path) inputs.push_back(*path);
  }
  if (options.poses) inputs.push_back(file_behind(*options.poses));
  std::set<FileId> ids;
  for (const fs::path& input : inputs) {
    if (const auto id = id_of(input)) ids.insert(*id);
  }
  return ids;
}

/// The existing files that an output would replace. A PNG name with a number pattern, such as
/// frame%04d.png, may replace many.
std::vector<fs::path> replaced_files(const OutputChoice& output) {
  std::vector<fs::path> files;
  if (output.kind == OutputKind::png) {
    std::ranges::copy_if(files_in(fs::absolute(output.path).parent_path()),
                         std::back_inserter(files),
                         [&](const fs::path& file) { return is_numbered_by(output.path, file); });
  }
  if (output.kind != OutputKind::ros && output.path != "-" && id_of(output.path))
    files.push_back(output.path);
  return files;
}

/// CSV and JSON Lines can be written to a file of any name, so a slip could replace a rig or a
/// video. Throws an Error if such a file exists and does not begin as rangeline's results do.
void refuse_to_replace_another_kind(const OutputChoice& output) {
  const std::string ending = to_lower(output.path.extension().string());
  const bool is_text = output.kind == OutputKind::csv || output.kind == OutputKind::jsonl;
  if (!is_text || ending == ".csv" || ending == ".jsonl" || output.path == "-" ||
      output.path.string().starts_with("/dev/") || !is_nonempty_file(output.path))
    return;
  const std::string start = read_file_start(output.path, 16);
  if (start.starts_with("frame,time_s,") || start.starts_with("{\"frame\":")) return;
  throw Error(
      fmt::format("{} holds something other than rangeline's results, and would be lost. Choose "
                  "another name, or remove it first.",
                  output.path.string()));
}

}  // namespace

void check_inputs_survive(const PipelineOptions& options, const std::vector<fs::path>& written) {
  std::optional<std::set<FileId>> inputs;
  for (const fs::path& file : written) {
    const std::optional<FileId> id = id_of(file);
    if (!id) continue;
    if (!inputs) inputs = input_files(options);
    if (inputs->contains(*id))
      throw UsageError(file.string() + " is one of the inputs: write the output somewhere else");
  }
}

void check_outputs(const PipelineOptions& options, const OutputOptions& outputs) {
  try {
    check_pose_options(options);
    for (const OutputChoice& output : chosen_outputs(outputs)) {
      check_inputs_survive(options, replaced_files(output));
      refuse_to_replace_another_kind(output);
    }
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

void check_csv_outputs(const PipelineOptions& options, const std::vector<fs::path>& files,
                       const std::optional<fs::path>& saved_rig) {
  constexpr std::array other_endings{".yaml", ".yml", ".jsonl", ".ply", ".mcap", ".png", ".mkv"};
  for (const fs::path& file : files) {
    if (std::ranges::count(other_endings, to_lower(file.extension().string())) > 0) {
      throw UsageError(fmt::format(
          "--out {}: the measurements are CSV, so name a .csv file. To write a rig, give --save.",
          file.string()));
    }
    if (saved_rig && is_same_file(file, *saved_rig))
      throw UsageError(fmt::format("--out and --save both name {}", file.string()));
  }
  check_outputs(options, {.files = files, .format = "csv"});
}

}  // namespace rangeline
