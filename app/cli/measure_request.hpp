#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/cli/command.hpp"
#include "core/sinks/listen_address.hpp"
#include "rangeline/pipeline.hpp"

/// The options of `rangeline measure`, and the checks that they can be carried out.
namespace rangeline {

struct MeasureRequest {
  std::vector<Tool> tools;
  /// Each --limit, as a tool's name and the unparsed MIN:MAX.
  std::vector<std::pair<std::string, std::string>> limits;
  std::optional<int> average_frames;
  std::optional<bool> parts;  ///< True for --parts, and false for --no-parts.
  /// The unparsed value of each option of part_setting_specs() that was given, by the option's
  /// name.
  std::map<std::string_view, std::string> part_settings;
  bool part_columns = false;
  std::vector<std::filesystem::path> files;
  std::optional<std::filesystem::path> save;
  std::optional<ListenAddress> modbus;
  std::optional<ListenAddress> serve;
};

/// Returns the options that fill in a request.
std::vector<Option> measure_options(const std::shared_ptr<MeasureRequest>& into);

/// Returns the pipeline's rig with the request applied. Any --tool replaces all the rig's own
/// tools. Throws a UsageError if the result cannot be measured.
Rig rig_to_measure_with(const MeasureRequest& request, const Pipeline& pipeline,
                        const PipelineOptions& options);

/// Throws an Error if a run that is being served could not follow this edit of its rig, or if a
/// wrong result could come of it.
void check_edit_during_measure(const MeasureRequest& request, const Rig& before, const Rig& after,
                               const FrameLayout& frames);

/// Checks each laser that has a tool.
void warn_of_weak_calibration(const Rig& rig);

}  // namespace rangeline
