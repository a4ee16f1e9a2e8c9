#include <fmt/format.h>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

struct BlocksRequest {
  std::vector<std::pair<std::string, double>>
      heights_m;  ///< Each source's name, and its block's height.
  std::optional<double> width_m;
};

int run_calibrate_blocks(const CalibrateRequest& request, const BlocksRequest& given) {
  constexpr int shots_per_block = 16;
  SetupLayers layers = request.layers();
  calib::CalibrationOptions job = request.job_for(layers.over(nullptr)->rig);
  job.rig.settings.shape = Shape::line;
  job.block_width_m = given.width_m;
  calib::LaserFinder finder(options_for_one_laser(job, calib::OneLaserMethod::blocks).rig.settings,
                            job.device);
  // The files are ordinary pictures even if the rig has a strobe, so only --strobe counts.
  CameraSettings camera = job.rig.camera;
  camera.strobe = request.pipeline->camera.strobe;
  std::vector<calib::BlockView> views;
  for (const auto& [name, height_m] : given.heights_m) {
    calib::BlockView& view = views.emplace_back(
        calib::BlockView{.name = std::filesystem::path(name).filename(), .height_m = height_m});
    const auto source = open_frame_source(
        {name}, {.camera = camera, .fixed_geometry = true, .warn = print_message});
    calib::prepare_source_for_calibration(*source, job.rig, print_message);
    // All blocks must be seen with the same focus.
    camera.controls = job.rig.camera.controls;
    for_each_sampled_shot(*source, shots_per_block, [&](const Shot& shot) {
      if (view.frames.empty()) view.size = shot.lit.size();
      if (shot.lit.size() == view.size) view.frames.push_back(finder.find({shot.lit, shot.dark}));
    });
    if (view.frames.empty()) throw Error("no frame of " + name + " could be read");
  }
  return request.save_and_report(calibrate_blocks(views, job));
}

}  // namespace

Command calibrate_blocks_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<BlocksRequest>();
  Command command{
      .name = "blocks",
      .summary = "Calibrates heights above a bed, from blocks of known height.",
      .examples = {"rangeline calibrate blocks a.png=2mm b.png=10mm c.mp4=25mm --block-width 30mm "
                   "--out rig.yaml"},
      .options =
          {{"SOURCE=HEIGHT", "",
            "A picture or a video of the stripe across one block and the bed beside it, and the "
            "block's height. A height of 0 is the bare bed.",
            [given](const std::string& text) {
              const std::size_t equals = text.rfind('=');
              if (equals == std::string::npos)
                throw Error(fmt::format("'{0}' has no height: write it as {0}=5mm", text));
              given->heights_m.emplace_back(text.substr(0, equals),
                                            calib::parse_block_height_m(text.substr(equals + 1)));
            },
            Arity::at_least_one},
           {"--block-width", "LENGTH",
            "The blocks' width along the stripe. With it, widths, angles and radii are calibrated "
            "too.",
            store(given->width_m, calib::parse_block_width_m)}},
      .run = [request, given] { return run_calibrate_blocks(*request, *given); }};
  command.add(calibrate_options(request));
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
