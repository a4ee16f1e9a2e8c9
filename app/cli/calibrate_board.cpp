#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "calib/board/board.hpp"
#include "calib/guide/board_coach.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/text.hpp"
#include "core/settings/lighting.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

using calib::BoardView;

/// Guides the user through the poses in front of a live source. It captures views until there are
/// enough, the source ends, or the user presses Ctrl-C.
std::vector<BoardView> capture_live_views(FrameSource& source, const calib::Board& board,
                                          const calib::CalibrationOptions& job) {
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { source.stop(); });
  calib::BoardCoach coach(board, job);
  const calib::BoardProgress& progress = coach.progress();
  print_message(
      fmt::format("hold the board still in one pose after another. Press Ctrl-C to calibrate from "
                  "the views so far.\n{}: {}",
                  source.info().name, source.info().mode));
  ProgressBar bar("views", std::nullopt);
  while (!progress.ready) {
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    const std::size_t before = progress.captured;
    coach.see(*shot);
    if (progress.captured > before) {
      print_message(fmt::format("captured view {}. {}", progress.captured, progress.hint));
    }
    bar.update(static_cast<std::int64_t>(progress.captured), progress.hint);
  }
  return coach.views();
}

/// Returns n such that every nth frame is searched for the board. A search takes about a tenth of a
/// second, which is too long for every frame of a video.
std::int64_t search_stride(const SourceInfo& info) {
  constexpr std::int64_t most_examined = 150;
  constexpr double examined_per_s = 4;  // For a source whose length is unknown.
  if (info.frame_count) return 1 + (*info.frame_count - 1) / most_examined;
  return std::max<std::int64_t>(1, std::llround(info.frames_per_s / examined_per_s));
}

/// Searches a file or a folder for views of the board, and returns a varied selection of them.
std::vector<BoardView> find_views_in_files(FrameSource& source, const calib::Board& board,
                                           const calib::CalibrationOptions& job) {
  const SourceInfo info = source.info();
  const std::int64_t stride = search_stride(info);
  // Frames may show the lasers in turn without the source knowing it. So consecutive frames are
  // searched, enough for each laser and a dark one.
  const std::size_t lasers = lasers_to_fit(job);
  const bool may_take_turns = lasers > 1 && !info.strobed && info.kind != SourceKind::simulator;
  const std::int64_t run = may_take_turns ? static_cast<std::int64_t>(lasers) + 1 : 1;
  calib::BoardDetector examiner(board, job);
  std::vector<BoardView> views;
  ProgressBar bar("frames", info.frame_count);
  // In a video, decoding the frames in between is quicker than seeking past them.
  const bool seeks =
      stride > 1 && (info.kind == SourceKind::images || info.kind == SourceKind::simulator);
  for (std::int64_t position = 0;; ++position) {
    const bool is_searched = position / run % stride == 0;
    if (seeks && !is_searched) continue;
    if (seeks) source.seek(position);
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    if (!is_searched) continue;
    examiner.append(*shot, view_name(source, shot->lit), views);
    const BoardView& view = views.back();
    const std::string status =
        fmt::format("{}: {}, {}", view.name, view.board.found() ? "board" : "no board",
                    view.laser.found() ? "stripe" : "no stripe");
    // Without a terminal there is no progress bar, so a line for each picture shows the progress.
    if (info.kind == SourceKind::images && !bar.is_visible()) print_message(status);
    bar.update(position + 1, status);
  }
  return calib::select_distinct_views(views, static_cast<std::size_t>(run - 1));
}

/// Looks in the middle and the first frame for a board of another size or pattern than `board`, so
/// that the error message can suggest the right options.
std::optional<calib::Board> find_other_board(FrameSource& source, const calib::Board& board,
                                             const calib::CalibrationOptions& job) {
  const std::int64_t count = source.info().frame_count.value_or(1);
  for (const std::int64_t position : {count / 2, std::int64_t{0}}) {
    source.seek(position);
    const std::optional<Frame> frame = source.next();
    if (!frame) continue;
    if (auto other = calib::other_board_in(*frame, board, job.rig.settings.laser_hue_deg)) {
      return other;
    }
  }
  return std::nullopt;
}

/// Returns how many lasers an order such as "external:left,right,off" names, if the rig has no
/// list.
std::optional<std::size_t> lasers_named_by_strobe(const SourceOptions& options) {
  std::set<std::string> names;
  const Strobe strobe = strobe_of(options.camera);
  for (const StrobeStep& step : strobe.order) {
    if (step.laser != dark_step_name) names.insert(step.laser);
  }
  return names.size() > 1 && options.rig.lasers.empty() ? std::optional(names.size())
                                                        : std::nullopt;
}

int run_calibrate_board(const CalibrateRequest& request, const calib::Board& board,
                        std::optional<std::size_t> lasers) {
  SetupLayers layers = request.layers();
  SourceOptions source_options = request.source_options(layers, request.has_pictures());
  // A source cannot group the frames of lasers that the rig does not have yet, and would pair them
  // wrongly. The calibration groups them itself, by the board's pose.
  if (source_options.camera.strobe == "external" && lasers > source_options.rig.laser_count())
    source_options.camera.strobe = "off";
  const auto source = open_frame_source(request.pipeline->sources, source_options);
  calib::CalibrationOptions job = request.job_for(layers.over(source->setup())->rig);
  job.rig.settings.shape = Shape::line;
  job.lasers = lasers ? lasers : lasers_named_by_strobe(source_options);
  options_for_lasers_on(job);  // It throws before the work is done if lasers would be lost.
  calib::prepare_source_for_calibration(*source, job.rig, print_message);
  if (source->info().live) {
    return request.save_and_report(
        calibrate_board(capture_live_views(*source, board, job), board, job));
  }
  const std::vector<BoardView> views = find_views_in_files(*source, board, job);
  calib::Report report = calibrate_board(views, board, job);
  if (std::ranges::none_of(views, [](const BoardView& view) { return view.board.found(); })) {
    if (const auto other = find_other_board(*source, board, job)) {
      report.verdict =
          fmt::format("Not calibrated: the pictures show a {}, not a {}. Use {}{}",
                      describe(*other), describe(board), board_options_text(*other),
                      other->pattern == calib::Pattern::chessboard ? " without --pattern." : ".");
    }
  }
  return request.save_and_report(report);
}

}  // namespace

Command calibrate_board_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto board = std::make_shared<calib::Board>();
  const auto lasers = std::make_shared<std::optional<std::size_t>>();
  Command command{
      .name = "board",
      .summary = "Calibrates the lens and each laser's plane from views of a board.",
      .examples = {"rangeline calibrate board pictures/ --board 9x6 --square 25mm --out rig.yaml",
                   "rangeline calibrate board /dev/video0 --square 25mm --out rig.yaml",
                   "rangeline calibrate board pictures/ --square 25mm --lasers 2 --out rig.yaml",
                   "rangeline calibrate board sim:board --square 30mm --out practice-lens.yaml"},
      .options = {source_argument(request->pipeline, true),
                  {"--lasers", "N",
                   "How many lasers to calibrate, up to 4. They may be on together or in turn. "
                   "Default: as many as the rig has, or 1.",
                   [lasers](const std::string& text) {
                     *lasers = parse_integer(text, 1, Laser::most);
                   }}},
      .run = [request, board, lasers] { return run_calibrate_board(*request, *board, *lasers); }};
  command.add(board_options(board, "Measure it on the print.", Arity::one));
  command.add(calibrate_options(request));
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
