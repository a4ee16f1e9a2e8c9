#include <fmt/format.h>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "calib/methods/turntable_calibration.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

struct TurntableRequest {
  calib::TurntableOptions options;
  /// Its `square_m` stays 0 unless --square is given.
  std::shared_ptr<calib::Board> board = std::make_shared<calib::Board>(calib::Board{.square_m = 0});
  bool describes_board = false;
};

/// The turntable by which a Ciclop's controller is driven here. Its axis points up, and its middle
/// is far out of view, so that the source does not judge the motor's direction by an axis that is
/// still to be found. The step is a whole number of a motor's steps.
constexpr Turntable unknown_table{.point_m = {0, 100, 1}, .axis = {0, -1, 0}, .step_deg = 3.6};

/// Feeds shots to the calibration until it has a full turn or the source ends. Ctrl-C ends a live
/// source.
void watch_turn(FrameSource& source, calib::TurntableCalibration& calibration) {
  const SourceInfo info = source.info();
  std::optional<std::stop_callback<std::function<void()>>> on_interrupt;
  if (info.live || source.table_steps()) {
    on_interrupt.emplace(catch_interrupts(), [&] { source.stop(); });
    print_message(fmt::format(
        "{} Press Ctrl-C to calibrate from what has been seen so far.\n{}: {}",
        source.table_steps() ? "the table makes one turn." : "let the table make a full turn.",
        info.name, info.mode));
  }
  ProgressBar bar("frames", info.frame_count);
  while (!calibration.has_enough()) {
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    calibration.see(*shot, view_name(source, shot->lit));
    const double turned_deg = calibration.turned_deg();
    bar.update(shot->lit.stamp.sequence + 1,
               turned_deg > 0 ? fmt::format("turned by about {:.0f}°", turned_deg) : "");
  }
}

int run_calibrate_turntable(const CalibrateRequest& request, TurntableRequest given) {
  if (given.board->square_m > 0) {
    given.options.board = *given.board;
  } else if (given.describes_board) {
    throw UsageError("a board needs --square, the measured size of its squares");
  }
  SetupLayers layers = request.layers();
  SourceOptions source_options = request.source_options(layers);
  source_options.turns_table = true;
  source_options.rig.motion = {.turntable = unknown_table};
  auto source = open_frame_source(request.pipeline->sources, source_options);
  if (source->table_steps()) given.options.commanded_step_deg = unknown_table.step_deg;
  calib::CalibrationOptions job = request.job_for(layers.over(source->setup())->rig);
  const SourceInfo info = source->info();
  if (info.live && info.kind != SourceKind::simulator)
    refuse_practice_rig(job.rig, "the rig", info.name);
  job.rig.practice |= info.kind == SourceKind::simulator;
  calib::TurntableCalibration calibration(job, given.options);
  watch_turn(*source, calibration);
  source.reset();  // This switches the lasers and the motor off.
  return request.save_and_report(calibration.fit());
}

}  // namespace

Command calibrate_turntable_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<TurntableRequest>();
  Command command{
      .name = "turntable",
      .summary = "Finds a turntable's axis, height and step, from a board or any marks on it.",
      .examples = {"rangeline calibrate turntable turn/ --rig rig.yaml --out rig.yaml",
                   "rangeline calibrate turntable 0 --rig rig.yaml --board 9x6 --square 13mm "
                   "--out rig.yaml",
                   "rangeline calibrate turntable sim:turntable-marks --out practice-marks.yaml"},
      .options = {source_argument(request->pipeline, true)},
      .run = [request, given] { return run_calibrate_turntable(*request, *given); }};
  for (Option& option : board_options(given->board, "Without it, any marks that turn are used.")) {
    option.handler = [given, handle = option.handler](const std::string& text) {
      handle(text);
      given->describes_board = true;
    };
    command.options.push_back(std::move(option));
  }
  command.add(
      {{"--board-height", "LENGTH",
        "How far the board's lowest inner corners are above the table, or a flat board's "
        "thickness. Default: measured by the stripe.",
        store(given->options.board_height_m, calib::parse_board_height_m)},
       {"--distance", "LENGTH",
        "From the lens to the middle of the table. It gives the scale if there is neither a "
        "board nor a stripe.",
        store(given->options.distance_m, calib::parse_distance_m)}});
  command.add(calibrate_options(request));
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
