#include "app/ui/model/launch.hpp"

#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/error.hpp"

namespace rangeline::ui {

bool brings_own_rig(const std::vector<std::string>& source) {
  if (source.size() != 1) return false;
  std::error_code ignored;
  return is_sim_source(source[0]) ||
         (std::filesystem::is_regular_file(source[0], ignored) && is_recording(source[0]));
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

std::shared_ptr<Pipeline> open_first_source(PipelineOptions& options,
                                            const Pipeline::OpenSource& open) {
  if (!options.sources.empty()) return std::make_shared<Pipeline>(options, open);
  // Load the rig first. Otherwise an error in it would look like a camera that fails to open.
  if (options.rig_file) load_rig(*options.rig_file, [](const std::string&) {});
  for (const CameraInfo& camera : list_cameras()) {
    try {
      if (camera.needs_pipeline) throw Error(camera.problem.value());
      options.sources = {camera.path};
      return std::make_shared<Pipeline>(options, open);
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
  return std::make_shared<Pipeline>(options, open);
}

}  // namespace rangeline::ui
