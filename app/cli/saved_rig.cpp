#include "app/cli/saved_rig.hpp"

#include <algorithm>
#include <utility>

#include "core/pipeline/feed.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline {
namespace {

/// Returns the tools, each with the name of its laser even if that is the rig's first.
std::vector<Tool> tools_with_lasers(const Rig& rig) {
  std::vector<Tool> tools = rig.measuring.tools;
  for (Tool& tool : tools) {
    if (tool.laser.empty()) tool.laser = rig.lasers.front().name;
  }
  return tools;
}

}  // namespace

Rig with_all_lasers(const Rig& used, const Pipeline& pipeline, PipelineOptions options) {
  if (options.only_lasers.empty()) return used;
  const std::vector<std::string> names = std::exchange(options.only_lasers, {});
  options.background.reset();
  options.warn = [](const std::string&) {};  // The pipeline has given these warnings already.
  // An option such as --laser was meant for the lasers that are on, and `used` has it for those.
  std::erase_if(options.settings, [](const auto& setting) {
    return split_setting_name(setting.first).first.empty();
  });
  const SharedSetup sources_own = dynamic_cast<const Feed&>(pipeline.source()).source().setup();
  Rig rig = SetupLayers(options).over(sources_own)->rig;
  rig.settings.coordinates = used.settings.coordinates;
  rig.settings.memory_s = used.settings.memory_s;
  for (const Laser& laser : used.lasers) {
    rig.lasers[laser_index(rig, laser.name)].settings =
        own_settings(settings_of_laser(used, laser), rig.settings);
  }

  std::vector<Tool> tools = tools_with_lasers(used);
  for (const Tool& tool : tools_with_lasers(rig)) {
    if (std::ranges::count(used.lasers, tool.laser, &Laser::name) > 0) continue;
    if (std::ranges::count(tools, tool.name, &Tool::name) > 0) {
      throw Error("the rig was not saved, because the laser '" + tool.laser +
                  "' already has a tool named '" + tool.name + "'. Choose another name.");
    }
    tools.push_back(tool);
  }
  // Tools that the command did not change keep their order.
  if (used.measuring.tools != with_only_lasers(rig, names).measuring.tools)
    rig.measuring.tools = tools;
  rig.measuring.average_frames = used.measuring.average_frames;
  return rig;
}

}  // namespace rangeline
