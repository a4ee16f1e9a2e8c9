#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "app/cli/command.hpp"
#include "calib/board/board.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/sinks/output_choice.hpp"

/// The options that several commands share. Each function returns options whose handlers fill in a
/// part of `into`.
namespace rangeline {

/// Returns default options whose warnings are printed on standard error.
std::shared_ptr<PipelineOptions> make_pipeline_options();

/// Parses the value of --frames, which is "N" or "FIRST:END".
FrameRange parse_frame_range(std::string_view text);

/// The positional argument SOURCE..., which fills `into->sources`.
Option source_argument(const std::shared_ptr<PipelineOptions>& into, bool required);

/// The option for one of setting_specs(), such as --laser for the name "laser".
Option setting_option(const std::shared_ptr<PipelineOptions>& into, std::string_view name);

/// The options that say how to read files: --pixel-format, --bit-depth and --orientation.
std::vector<Option> file_options(const std::shared_ptr<PipelineOptions>& into);

/// --size, --fps, --strobe, --exposure and --control, followed by file_options().
std::vector<Option> camera_options(const std::shared_ptr<PipelineOptions>& into);

/// --device, which chooses the OpenCL device.
Option device_option(const std::shared_ptr<PipelineOptions>& into);

/// The options that `scan`, `view`, `measure` and `tune` share: --rig, --scaled, --background,
/// --frames, --device, the options on poses, every setting, and camera_options().
std::vector<Option> pipeline_options(const std::shared_ptr<PipelineOptions>& into);

/// Whether `path` is a regular file that is not empty.
bool is_nonempty_file(const std::filesystem::path& path);

/// For a command that writes a rig to `out`. If no --rig was given and `out` exists, returns the
/// options with `out` as their rig file, so that replacing it loses none of its content.
PipelineOptions with_starting_rig(const std::filesystem::path& out, PipelineOptions options);

/// The options that choose what `scan` and `view` write.
std::vector<Option> output_options(const std::shared_ptr<OutputOptions>& into);

/// Adapts the options to the outputs. A recording gets the frames without a pose too, and
/// --ros-odometry subscribes to the poses. Throws Error.
PipelineOptions with_outputs(PipelineOptions options, const OutputOptions& outputs);

/// Throws a UsageError if one of the `written` files is an input of the run.
void check_inputs_survive(const PipelineOptions& options,
                          const std::vector<std::filesystem::path>& written);
/// Throws a UsageError if the output options make no sense, or if an output would replace an input
/// or a file of another kind.
void check_outputs(const PipelineOptions& options, const OutputOptions& outputs);
/// The same check for `measure`, whose `files` always hold CSV, and which may also save a rig.
void check_csv_outputs(const PipelineOptions& options,
                       const std::vector<std::filesystem::path>& files,
                       const std::optional<std::filesystem::path>& saved_rig);

/// --board, --square and --pattern. `square_hint` ends the help of --square. `calibrate board`
/// makes --square required, because no picture can reveal that the square's size is wrong.
std::vector<Option> board_options(const std::shared_ptr<calib::Board>& into,
                                  std::string_view square_hint,
                                  Arity square_arity = Arity::optional);

}  // namespace rangeline
