#include "app/model/launch.hpp"

#include "core/pipeline/setup_layers.hpp"
#include "core/sim/scenes.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/error.hpp"

namespace rangeline::ui {

OpenedSource open_pipeline(PipelineOptions options, const Pipeline::OpenSource& open) {
  options.keeps_scans_without_pose = true;  // Otherwise the picture would freeze without poses.
  const auto sources_setup = std::make_shared<SharedSetup>();
  const auto open_and_note_setup = [open, sources_setup](const std::vector<std::string>& names,
                                                         const SourceOptions& source_options) {
    auto source = open(names, source_options);
    *sources_setup = source->setup();
    return source;
  };
  OpenedSource opened{std::make_shared<Pipeline>(options, open_and_note_setup), options};
  opened.own_setup = *sources_setup;
  if (options.only_lasers.empty()) return opened;
  // The pipeline's rig lacks the other lasers, so the layers are put together again with them.
  options.only_lasers.clear();
  options.warn = [](const std::string&) {};
  opened.unused_lasers = {SetupLayers(options).over(*sources_setup)->rig,
                          opened.options.only_lasers};
  return opened;
}

bool brings_own_rig(const std::vector<std::string>& source) {
  if (source.size() != 1) return false;
  std::error_code ignored;
  return is_sim_source(source[0]) ||
         (std::filesystem::is_regular_file(source[0], ignored) && is_recording(source[0]));
}

std::string scene_of(const std::string& source_name) {
  const auto colon = source_name.find(':');
  return colon == std::string::npos ? std::string(sim::scene_names().front().name)
                                    : source_name.substr(colon + 1);
}

bool is_driving_scene(const std::string& source_name) {
  const sim::Scene scene = sim::make_scene(scene_of(source_name));
  return scene.rig.mounting && scene.camera_motion;
}

PipelineOptions options_for(const std::vector<std::string>& source, const PipelineOptions& given) {
  PipelineOptions options{
      .sources = source, .endless = given.endless, .device = given.device, .warn = given.warn};
  if (!brings_own_rig(source)) {
    options.rig_file = given.rig_file;
    options.settings = given.settings;
    options.camera = given.camera;
    options.scaled_to = given.scaled_to;
  }
  return options;
}

OpenedSource open_first_source(PipelineOptions options, const Pipeline::OpenSource& open) {
  if (!options.sources.empty()) return open_pipeline(options, open);
  // Load the rig first. Otherwise an error in it would look like a camera that fails to open.
  if (options.rig_file) load_rig(*options.rig_file, [](const std::string&) {});
  for (const CameraInfo& camera : list_cameras()) {
    try {
      if (camera.needs_pipeline) throw Error(camera.problem.value());
      options.sources = {camera.path};
      return open_pipeline(options, open);
    } catch (const Error& error) {
      options.warn(error.what());
    }
  }
  options.warn(
      "no camera could be opened, so this is the simulated demo. 'rangeline devices' lists the "
      "cameras.");
  // The demo has its own rig and camera, but the command line's detection settings still apply.
  const auto settings = options.settings;
  options = options_for({"sim"}, options);
  options.settings = settings;
  return open_pipeline(options, open);
}

}  // namespace rangeline::ui
