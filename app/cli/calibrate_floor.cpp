#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "calib/methods/floor_calibration.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// One straight stripe could lie on a wall as well as on the floor, but only on the floor does it
/// stay in place while the robot rolls. This asks the user to roll the robot, and feeds shots to
/// `floor` until it is sure of the floor, the time is up, or the user presses Ctrl-C.
void watch_rolling(FrameSource& source, calib::FloorCalibration& floor) {
  constexpr std::chrono::seconds time_limit{15};
  constexpr std::chrono::milliseconds shot_interval{200};
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { source.stop(); });
  print_message(
      "now roll the robot half a metre over open floor, to show that the stripe is not on a wall. "
      "Press Ctrl-C to calibrate from what has been seen so far.");
  const Clock::time_point end = Clock::now() + time_limit;
  for (Clock::time_point due; Clock::now() < end && floor.needs_rolling();) {
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    if (Clock::now() < due) continue;
    floor.see(*shot);
    due = Clock::now() + shot_interval;
  }
}

struct FloorRequest {
  std::optional<double> lens_height_m;
  /// Its `square_m` stays 0 unless --square is given.
  std::shared_ptr<calib::Board> board = std::make_shared<calib::Board>(calib::Board{.square_m = 0});
};

int run_calibrate_floor(const CalibrateRequest& request, const FloorRequest& given) {
  if (given.lens_height_m.has_value() == (given.board->square_m > 0))
    throw UsageError(
        "give either --lens-height, or --board and --square for a board that lies on the floor");
  SetupLayers layers = request.layers();
  const auto source = open_frame_source(request.pipeline->sources, request.source_options(layers));
  using Reference = calib::FloorCalibration::Reference;
  calib::CalibrationOptions job = request.job_for(layers.over(source->setup())->rig);
  const SourceInfo info = source->info();
  if (info.live) refuse_practice_rig(job.rig, "the rig", info.name);
  job.rig.practice |= info.kind == SourceKind::simulator;
  calib::FloorCalibration floor(
      job, given.lens_height_m ? Reference(*given.lens_height_m) : Reference(*given.board));
  for_each_sampled_shot(*source, static_cast<std::int64_t>(floor.frames_wanted()),
                        [&](const Shot& shot) { floor.see(shot); });
  if (info.live && floor.needs_rolling()) watch_rolling(*source, floor);
  return request.save_and_report(floor.fit());
}

}  // namespace

Command calibrate_floor_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<FloorRequest>();
  Command command{
      .name = "floor",
      .summary = "Finds a calibrated rig's mounting, from the stripe or a board on the floor.",
      .examples = {"rangeline calibrate floor 0 --rig rig.yaml --lens-height 40cm --out rig.yaml",
                   "rangeline calibrate floor bed.png --rig rig.yaml --board 9x6 --square 10mm "
                   "--out rig.yaml"},
      .options = {source_argument(request->pipeline, true),
                  {"--lens-height", "LENGTH",
                   "The measured height of the middle of the lens above the floor.",
                   store(given->lens_height_m, calib::parse_lens_height_m)}},
      .run = [request, given] { return run_calibrate_floor(*request, *given); }};
  command.add(board_options(given->board, "Measure it on the print."));
  command.add(calibrate_options(request));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--camera"; });
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
