#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline {

/// The scene for `rangeline simulate`, as the command line describes it.
struct SceneChoice {
  std::string name{sim::scene_names().front().name};
  std::optional<Size> size;
  std::uint64_t seed = 1;
  std::optional<std::filesystem::path> rig_file;
  /// What options such as --noise do to the scene, once it is built.
  std::vector<std::function<void(sim::Scene&)>> changes;
};

/// The argument SCENE, and the options that vary the scene.
std::vector<Option> scene_options(const std::shared_ptr<SceneChoice>& into);

/// Builds the scene. Throws Error if the rig file cannot be read or cannot be simulated, or if an
/// option names a laser that the scene lacks.
sim::Scene chosen_scene(const SceneChoice& choice);

}  // namespace rangeline
