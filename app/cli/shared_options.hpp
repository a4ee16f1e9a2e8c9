#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "app/cli/command.hpp"
#include "core/pipeline/pipeline_options.hpp"

/// The options that several commands share. Each fills in a part of one PipelineOptions.
namespace rangeline {

/// Empty options whose warnings go to standard error.
std::shared_ptr<PipelineOptions> make_pipeline_options();

/// "N" or "FIRST:END", as --frames takes it.
FrameRange parse_frame_range(std::string_view text);

/// SOURCE..., which fills `sources`.
Option source_argument(const std::shared_ptr<PipelineOptions>& into, bool required);

/// The option of one of setting_specs(), such as "laser".
Option setting_option(const std::shared_ptr<PipelineOptions>& into, std::string_view name);

/// --size, --fps, --pixel-format and --control.
std::vector<Option> camera_options(const std::shared_ptr<PipelineOptions>& into);

/// --device.
Option device_option(const std::shared_ptr<PipelineOptions>& into);

/// All that `scan`, `view` and `tune` share besides SOURCE: --rig, --background, --frames, every
/// setting, the camera's options and --device.
std::vector<Option> pipeline_options(const std::shared_ptr<PipelineOptions>& into);

/// Whether this is a file, and not an empty one.
bool holds_something(const std::filesystem::path& path);

/// Without --rig, the rig at `out` is the starting point, so that replacing it loses nothing.
PipelineOptions starting_from(const std::filesystem::path& out, PipelineOptions options);

}  // namespace rangeline
