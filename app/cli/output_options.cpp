#include "app/cli/output_options.hpp"

#include <algorithm>

#include "core/sources/picture_source.hpp"

namespace rangeline {
namespace {

bool is_input(const std::filesystem::path& file, const PipelineOptions& options) {
  std::error_code error;
  if (!is_regular_file(file, error)) return false;
  std::vector<std::filesystem::path> inputs(options.sources.begin(), options.sources.end());
  for (const auto& path : {options.rig_file, options.background}) {
    if (path) inputs.push_back(*path);
  }
  return std::ranges::any_of(inputs, [&](const std::filesystem::path& input) {
    return equivalent(input, file, error) ||
           (equivalent(input, absolute(file).parent_path(), error) && is_meant_as_picture(file));
  });
}

}  // namespace

std::vector<Option> output_options(const std::shared_ptr<OutputOptions>& into) {
  std::vector<Option> options{
      {.name = "--out",
       .value = "FILE",
       .help = "Writes a file, by its ending: .csv, .jsonl, .ply, .mcap or .png (the annotated "
               "picture). Repeatable.",
       .take = [into](const std::string& path) { into->sinks.files.emplace_back(path); },
       .repeatable = true},
      {.name = "--format",
       .value = "csv|jsonl",
       .help = "What goes to standard output. Default for scan: csv, unless there is an --out.",
       .take = [into](const std::string& text) { into->sinks.format = text; }},
      {.name = "--summary",
       .help = "Prints one short line a frame instead, with the centre and the nearest range.",
       .take = [into](const std::string&) { into->sinks.summary = true; }},
      {.name = "--step",
       .value = "X,Y,Z",
       .help = "Makes a .ply a sweep, with this movement from one frame to the next.",
       .take = [into](const std::string& text) { into->sinks.step = text; }},
      {.name = "--turntable",
       .value = "X,Y,Z:AX,AY,AZ:DEGREES",
       .help = "Makes a .ply a sweep: a point on the axis, its direction, and the turn per frame.",
       .take = [into](const std::string& text) { into->sinks.turntable = text; }},
      {.name = "--record",
       .value = "FILE.mkv",
       .help = "Records the frames that were ranged, with the rig and settings, for exact replay.",
       .take = [into](const std::string& path) { into->recording = path; }},
      {.name = "--force",
       .help = "Lets --record overwrite a file.",
       .take = [into](const std::string&) { into->force = true; }},
  };
  for (Option& option : options) option.group = "Output";
  return options;
}

void check_outputs(const PipelineOptions& options, const OutputOptions& outputs) {
  try {
    check_sink_options(outputs.sinks);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  std::vector<std::filesystem::path> written = outputs.sinks.files;
  if (outputs.recording) written.push_back(*outputs.recording);
  for (const std::filesystem::path& output : written) {
    if (!is_input(output, options)) continue;
    throw UsageError(output.string() + " is one of the inputs: write the output somewhere else");
  }
}

}  // namespace rangeline
