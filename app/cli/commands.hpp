#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "core/sim/scenes.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// What --help prints. `path` is the words that lead to the command: "rangeline scan".
std::string help_text(const Command& command, const std::string& path);

/// Whether all frames could be ranged. Throws Error only if none was: then no older file is to be
/// replaced. With `paced`, a file takes as long as it took to record.
bool range_all(Pipeline& pipeline, const PipelineOptions& options, Outputs& outputs,
               bool show_progress, bool paced = false);

Command view_command();
Command scan_command();
Command measure_command();
Command tune_command();
Command devices_command();
Command calibrate_command();
Command board_command();
Command simulate_command();

/// A scene as the command line describes it.
struct SceneChoice {
  std::string name{sim::scene_names().front().name};
  std::optional<Size> size;
  std::uint64_t seed = 1;
  std::optional<std::filesystem::path> rig_file;
  std::vector<std::function<void(sim::Scene&)>> changes;
};

/// SCENE, and the options that vary it.
std::vector<Option> scene_options(const std::shared_ptr<SceneChoice>& into);

sim::Scene chosen_scene(const SceneChoice& choice);

}  // namespace rangeline
