#include "app/cli/saved_rig.hpp"

#include <algorithm>
#include <utility>

#include "core/pipeline/feed.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/simulated_geometry.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {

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
  Rig whole = SetupLayers(options).over(sources_own)->rig;
  whole.settings.coordinates = used.settings.coordinates;
  whole.settings.memory_s = used.settings.memory_s;

  Rig rig = with_only_lasers(whole, names);
  for (const Laser& laser : used.lasers)
    set_laser_settings(rig, laser_index(rig, laser.name), settings_of_laser(used, laser));
  rig.measuring.tools = used.measuring.tools;
  rig.measuring.average_frames = used.measuring.average_frames;
  rig.measuring.parts = used.measuring.parts;

  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < whole.lasers.size(); ++i) {
    const std::string& laser = whole.lasers[i].name;
    if (std::ranges::count(names, laser) > 0) continue;
    left_out.push_back(laser);
    const Rig own = whole.of_laser(i);
    for (const Tool& tool : own.measuring.tools) {
      if (!uses_every_laser(tool) &&
          std::ranges::count(rig.measuring.tools, tool.name, &Tool::name) > 0) {
        throw Error("the rig was not saved, because the laser '" + laser +
                    "' already has a tool named '" + tool.name + "'. Choose another name.");
      }
    }
  }
  return with_lasers_restored(rig, whole, left_out);
}

Rig fit_for_saving(Rig rig, const std::vector<std::string>& sources,
                   const PipelineOptions& options) {
  if (std::ranges::none_of(sources, is_sim_source)) return rig;
  // The pipeline has given any warnings already.
  const Rig own = options.rig_file ? load_rig(*options.rig_file, [](const std::string&) {}) : Rig{};
  mark_simulated_geometry(rig, own, Rig(rig));
  return rig;
}

}  // namespace rangeline
