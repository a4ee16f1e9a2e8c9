#include <fmt/format.h>

#include <algorithm>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "calib/guide/arm_coach.hpp"
#include "core/base/text.hpp"
#include "core/pipeline/shot_poser.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

using calib::ArmView;

/// A source whose shots get the arm's poses.
class ArmSource {
 public:
  /// `rig` gives the offset between the clocks.
  ArmSource(FrameSource& frames, const PipelineOptions& options, const Rig& rig)
      : frames_(frames), poser_(options, frames.info()) {
    rig_.motion.pose_offset_s = options.pose_offset_s.value_or(rig.motion.pose_offset_s);
    if (!poser_.has_poses(rig_)) {
      throw UsageError(
          "give the flange's pose for each picture, as --poses FILE with the columns frame or "
          "time_s, and x_m,y_m,z_m,qx,qy,qz,qw");
    }
    if (!options.poses) return;
    // With any axis and direction, a file of angles or of travel is read, and is then refused for
    // what it lacks.
    rig_.motion.turntable = Turntable{.axis = {0, 0, 1}};
    rig_.motion.step_m = {1, 0, 0};
  }

  /// Returns the next shot, which may lack a pose. Throws an Error at the end if all of them did.
  std::optional<Shot> next() {
    std::optional<Shot> shot = frames_.next_shot();
    if (shot) {
      poser_.set_poses(*shot, rig_, frames_.setup());
    } else {
      poser_.finish();
    }
    return shot;
  }

  /// Returns the shot at `position`, which must lie after the shots that have been read.
  std::optional<Shot> skip_to(std::int64_t position) {
    const SourceKind kind = frames_.info().kind;
    // In a video, decoding the frames in between is quicker than seeking past them.
    if (position > position_ && (kind == SourceKind::images || kind == SourceKind::simulator))
      seek(position);
    for (; position_ < position; ++position_) frames_.next_shot();
    ++position_;
    return next();
  }

  void seek(std::int64_t position) { frames_.seek(position_ = position); }
  void stop() {
    poser_.stop();
    frames_.stop();
  }
  [[nodiscard]] const FrameSource& frames() const { return frames_; }

 private:
  FrameSource& frames_;
  ShotPoser poser_;
  Rig rig_;
  std::int64_t position_ = 0;
};

/// Looks for the board in every `stride`th shot.
std::vector<ArmView> examine_arm_pictures(ArmSource& source, std::int64_t stride,
                                          const calib::Board& board,
                                          const calib::CalibrationOptions& job) {
  const SourceInfo info = source.frames().info();
  calib::BoardDetector detector(board, job);
  std::vector<ArmView> views;
  ProgressBar bar("frames", info.frame_count);
  for (std::int64_t position = 0; const auto shot = source.skip_to(position); position += stride) {
    views.push_back({detector.examine(*shot, view_name(source.frames(), shot->lit)),
                     calib::flange_pose_of(shot->lit.stamp)});
    const calib::BoardView& view = views.back().picture;
    const std::string status =
        fmt::format("{}: {}", view.name, view.board.found() ? "board" : "no board");
    // Without a terminal there is no progress bar, so a line for each picture shows the progress.
    if (info.kind == SourceKind::images && !bar.is_visible()) print_message(status);
    bar.update(position + 1, status);
  }
  return views;
}

/// Captures a view whenever the arm rests in a new pose, until the source ends or the user presses
/// Ctrl-C. A live source also ends once there are enough views.
std::vector<ArmView> capture_arm_stops(ArmSource& source, const calib::Board& board,
                                       const calib::CalibrationOptions& job) {
  constexpr double looks_per_s = 6;
  const SourceInfo info = source.frames().info();
  const std::stop_callback on_interrupt(info.live ? catch_interrupts() : std::stop_token(),
                                        [&] { source.stop(); });
  if (info.live) {
    print_message(
        "stop the arm in one pose after another, with the board in view. Press Ctrl-C to calibrate "
        "from the views so far.");
  }
  const std::int64_t stride =
      info.live ? 1 : std::max<std::int64_t>(1, std::llround(info.frames_per_s / looks_per_s));
  calib::ArmCoach coach(board, job, {});
  const calib::BoardProgress& progress = coach.progress();
  ProgressBar bar("frames", info.frame_count);
  for (std::int64_t position = 0; const auto shot = source.skip_to(position); position += stride) {
    const std::size_t before = progress.captured;
    coach.see(*shot, view_name(source.frames(), shot->lit));
    if (info.live && progress.captured > before)
      print_message(fmt::format("captured view {}. {}", progress.captured, progress.hint));
    if (info.live && progress.ready) break;
    bar.update(position + 1,
               info.live ? progress.hint : fmt::format("{} views", progress.captured));
  }
  return coach.views();
}

/// Takes every picture of a short source. Of a long one it takes the arm's stops, or frames at even
/// intervals if the arm hardly stops.
std::vector<ArmView> collect_arm_views(ArmSource& source, const calib::Board& board,
                                       const calib::CalibrationOptions& job) {
  constexpr std::int64_t most_examined = 100;
  constexpr std::size_t enough_stops = 8;
  constexpr std::int64_t frames_in_motion = 40;
  const SourceInfo info = source.frames().info();
  const std::int64_t count = info.live ? 0 : info.frame_count.value_or(0);
  if (count > 0 && count <= most_examined) return examine_arm_pictures(source, 1, board, job);
  std::vector<ArmView> stops = capture_arm_stops(source, board, job);
  if (count == 0 || stops.size() >= enough_stops) return stops;
  print_message(fmt::format(
      "the arm rests before the board in only {} poses, so frames are taken at even intervals.",
      stops.size()));
  source.seek(0);
  return examine_arm_pictures(source, count / frames_in_motion, board, job);
}

/// `posing` has the options on poses. They are kept apart so that they do not end up in the rig.
int run_calibrate_hand_eye(const CalibrateRequest& request, const calib::Board& board,
                           PipelineOptions posing) {
  posing.sources = request.pipeline->sources;
  check_pose_options(posing);
  SetupLayers layers = request.layers();
  SourceOptions source_options = request.source_options(layers, request.has_pictures());
  source_options.with_true_poses = posing.poses == "sim";
  const auto frames = open_frame_source(posing.sources, source_options);
  calib::CalibrationOptions job = request.job_for(layers.over(frames->setup())->rig);
  const SourceInfo info = frames->info();
  if (info.live && job.rig.lens) refuse_practice_rig(job.rig, "the rig", info.name);
  const bool keeps_practice_lens = job.rig.practice && job.rig.lens;
  calib::prepare_source_for_calibration(*frames, job.rig, print_message);
  job.rig.practice |= keeps_practice_lens;
  calib::with_known_lens(job);  // It throws before the work is done if the lenses differ.
  ArmSource source(*frames, posing, job.rig);
  return request.save_and_report(
      calibrate_hand_eye(collect_arm_views(source, board, job), board, job));
}

}  // namespace

Command calibrate_hand_eye_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto board = std::make_shared<calib::Board>();
  const auto posing = make_pipeline_options();
  Command command{
      .name = "hand-eye",
      .summary = "Finds the camera's pose on an arm's flange, from views of a fixed board.",
      .examples =
          {"rangeline calibrate hand-eye pictures/ --poses poses.csv --board 9x6 --square "
           "5mm --out rig.yaml",
           "rangeline calibrate hand-eye sim:arm-board --square 5mm --out practice-arm.yaml"},
      .options =
          {source_argument(request->pipeline, true),
           {"--poses", "FILE|-",
            "The flange's pose in the arm's base for each picture. Give a CSV file or a pipe "
            "with the columns frame or time_s, and then x_m,y_m,z_m,qx,qy,qz,qw. Frames "
            "count from 0. Default: the poses of a recording or the simulator.",
            store(posing->poses)},
           {"--pose-offset", "SECONDS",
            "Is added to each frame's time, to give the time on the clock of the poses. "
            "Default: the rig's, or 0.",
            store(posing->pose_offset_s, parse_number)}},
      .run = [request, board, posing] {
        return run_calibrate_hand_eye(*request, *board, *posing);
      }};
  command.add(board_options(board, "Measure it on the print.", Arity::one));
  command.add(calibrate_options(request));
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
