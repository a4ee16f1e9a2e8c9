// `rangeline calibrate travel` ranges an object of known size as it passes on a belt, and saves the
// belt's step in the rig.

#include <fmt/format.h>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "calib/methods/travel_calibration.hpp"
#include "calib/model/laser_finder.hpp"
#include "core/base/text.hpp"
#include "core/pipeline/timed_travel.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {
namespace {

struct TravelRequest {
  std::optional<calib::TravelObject> block;
  std::optional<calib::TravelObject> disc;
  std::optional<Direction> moves;
};

/// Ranges the source until it ends, or until there are as many scans as can be used. Ctrl-C ends a
/// live source.
std::vector<calib::TravelScan> watch_belt(FrameSource& source,
                                          const calib::CalibrationOptions& job) {
  Ranger ranger(calib::without_position_limits(with_only_lasers(job.rig, job.only)), job.device);
  const SourceInfo info = source.info();
  const std::stop_callback on_interrupt(info.live ? catch_interrupts() : std::stop_token(),
                                        [&] { source.stop(); });
  if (info.live) {
    print_message(
        fmt::format("let the object pass under the stripe, once or several times, and then press "
                    "Ctrl-C.\n{}: {}",
                    info.name, info.mode));
  }
  std::vector<calib::TravelScan> scans;
  ProgressBar bar("frames", info.frame_count);
  while (const std::optional<Shot> shot = source.next_shot()) {
    if (scans.size() == calib::most_travel_scans) {
      print_message(fmt::format("only the first {} scans are used.", scans.size()));
      break;
    }
    scans.push_back(calib::travel_scan_of(ranger.measure(*shot), ranger.rig(), shot->lit.size()));
    bar.update(shot->lit.stamp.sequence + 1);
  }
  return scans;
}

int run_calibrate_travel(const CalibrateRequest& request, const TravelRequest& given) {
  if (given.block.has_value() == given.disc.has_value())
    throw UsageError("give the object's sizes with either --block or --disc");
  calib::TravelObject object = given.block ? *given.block : given.disc.value();
  object.moves = given.moves;
  SetupLayers layers = request.layers();
  auto source = open_frame_source(request.pipeline->sources, request.source_options(layers));
  calib::CalibrationOptions job = request.job_for(layers.over(source->setup())->rig);
  const SourceInfo info = source->info();
  if (info.live) refuse_practice_rig(job.rig, "the rig", info.name);
  job.rig.practice |= info.kind == SourceKind::simulator;
  calib::check_travel_input(job.rig, object);
  const std::vector<calib::TravelScan> scans = watch_belt(*source, job);
  source.reset();  // This switches the lasers off.
  return request.save_and_report(
      calib::calibrate_travel(scans, job.rig, object, has_true_times(info, job.rig)));
}

}  // namespace

Command calibrate_travel_command() {
  using Outline = calib::TravelObject::Outline;
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<TravelRequest>();
  Command command{
      .name = "travel",
      .summary = "Finds a belt's direction and its travel in each frame, from a known object.",
      .examples =
          {"rangeline calibrate travel 0 --rig rig.yaml --block 60mm,40mm,10mm --out rig.yaml",
           "rangeline calibrate travel run/ --rig rig.yaml --disc 50mm,8mm --out rig.yaml",
           "rangeline calibrate travel sim:belt-blocks --block 30mm,20mm --out practice-belt.yaml"},
      .options = {source_argument(request->pipeline, true),
                  {"--block", "LENGTH,BREADTH[,HEIGHT]",
                   "The sizes of a rectangular block that passes, at any angle. The height is "
                   "needed if the rig has no mounting.",
                   [given](const std::string& text) {
                     given->block = calib::parse_travel_object(Outline::block, text);
                   }},
                  {"--disc", "DIAMETER[,HEIGHT]", "The sizes of a disc, in place of a block.",
                   [given](const std::string& text) {
                     given->disc = calib::parse_travel_object(Outline::disc, text);
                   }},
                  {"--moves", "up|down|left|right",
                   "The way that the object moves through the picture. Default: found from its "
                   "shadows.",
                   store(given->moves, one_of<Direction>(direction_words))}},
      .run = [request, given] { return run_calibrate_travel(*request, *given); }};
  command.add(calibrate_options(request));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--camera"; });
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
