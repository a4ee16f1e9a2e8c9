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
