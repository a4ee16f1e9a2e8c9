// The part of Session that differs when it is attached to a command's run. Nothing that is done to
// such a session may pause that run, end it, or close one of its outputs.

#include <fmt/format.h>

#include "app/model/session.hpp"
#include "core/pipeline/feed.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/simulated_geometry.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline::ui {

Session::Session(CommandRun run, Wake wake)
    : Session(Launch{.pipeline = run.source.options}, std::move(wake), nullptr, std::nullopt) {
  run_ = std::move(run);
  start_playing(run_->source, false);
  document_ = RigDocument(run_->rig, run_->rig_file, run_->source.unused_lasers);
}

std::filesystem::path Session::output_folder() const {
  return run_ ? run_->folder : std::filesystem::path();
}

bool Session::gets_parts() const {
  return !run_ || run_->inspects_parts || !player_->follows_command();
}

/// Throws an Error if the session is attached, since the source then belongs to the command.
void Session::require_own_source() const {
  if (!run_) return;
  throw Error(
      "The source cannot be changed or opened again while the command runs, since that would close "
      "its outputs. For another source, size, frame rate, strobe or poses, start the command again "
      "with those options.");
}

/// Throws an Error unless the command can go on with this rig.
void Session::check_run_can_use(const Rig& rig) const {
  const std::shared_ptr<const Result> newest = player_->newest();
  if (!newest) throw Error("No frame has been ranged yet. Try again when there is a picture.");
  const SharedSetup in_use = player_->pipeline().setup();
  const Rig& before = in_use->rig;
  if (!same_switching(rig, before)) require_own_source();
  if (source_.live) refuse_practice_rig(rig, "the rig", source_.name);
  const FrameLayout& frames = newest->shot.lit.layout();
  planned_scan_lines(rig, frames);
  if (!player_->follows_command()) return;
  if (run_->why_no_new_guard && has_guard(rig) && !has_guard(before) && !has_guard(run_->rig))
    throw Error(*run_->why_no_new_guard);
  if (run_->check_edit) run_->check_edit(before, rig, frames);
}

/// A robot may depend on the guard, and an undo or a reset switches it off without naming it.
void Session::warn_if_guard_ends(const Rig& before, const Rig& after) {
  if (has_guard(before) && !has_guard(after)) {
    return notices.post(Severity::warning,
                        "The guard has been switched off from the page. The outputs carry no "
                        "verdict until it is switched on again.");
  }
  for (const Laser& laser : before.lasers) {
    const auto now = std::ranges::find(after.lasers, laser.name, &Laser::name);
    if (now == after.lasers.end() || !settings_of_laser(before, laser).guard_m ||
        settings_of_laser(after, *now).guard_m)
      continue;
    notices.post(Severity::warning,
                 fmt::format("The guard of the laser '{}' has been switched off from the page.",
                             laser.name));
  }
}

/// Changes what can be changed while the source stays open, which is the exposure. Throws Error.
void Session::change_open_camera(const CameraSettings& wanted) {
  CameraSettings settings = camera();
  settings.exposure = wanted.exposure;
  if (settings != wanted) require_own_source();
  auto& feed = dynamic_cast<Feed&>(player_->pipeline().source());
  feed.set_exposure(exposure_of(settings));
  if (source_.kind == SourceKind::simulator) {
    sim_camera_ = settings;
  } else {
    settings.controls = feed.controls()->chosen();
    set_camera(settings);
  }
}

std::optional<std::string> Session::why_no_saving() const {
  if (!run_ || run_->rig_file) return std::nullopt;
  return "The command line names no rig file to save to. Start the command again with --rig FILE. "
         "The file need not exist yet.";
}

/// Saves to the file that the command line named. It takes care that what holds only for this run,
/// such as --tool or the simulator's geometry, does not spoil the file. Throws Error.
void Session::save_to_file_of_run(const std::filesystem::path& file) {
  if (file != run_->rig_file)
    throw Error(why_no_saving().value_or("Only the rig that the command line named can be saved."));
  const Rig old = std::filesystem::exists(file) ? load_rig(file, [](const std::string&) {}) : Rig{};
  Rig whole = document_.whole_rig();
  const bool keeps_tools = run_->keeps_tools_of_file && !old.measuring.tools.empty();
  if (keeps_tools) {
    whole.measuring.tools = old.measuring.tools;
    // Tools are made either for parts or for single scans, so that choice stays with them.
    whole.measuring.parts.enabled = old.measuring.parts.enabled;
  }
  const bool takes_simulated_geometry =
      source_.kind == SourceKind::simulator && mark_simulated_geometry(whole, old, run_->rig);
  whole.practice |= old.practice && same_geometry(whole, old);
  save_rig(whole, file);
  document_.mark_as_saved();
  const auto warn = [&](std::string_view text) {
    notices.post(Severity::warning, fmt::format("{} {}", file.string(), text));
  };
  if (keeps_tools) warn("keeps its own tools. To save those of --tool, give --save.");
  if (takes_simulated_geometry)
    warn(
        "now holds the simulator's geometry, so it is marked 'practice: true', and a real camera "
        "will refuse it.");
}

/// While nobody asks for pictures, an attached session leaves the results with the player, which
/// then stops copying their scans.
bool Session::is_watched(bool requests_picture) {
  if (requests_picture) picture_requested_at_ = Clock::now();
  return !run_ || Clock::now() - picture_requested_at_ < Player::longest_unread_time;
}

/// Says so if the command's loop has stopped handing over results, although its source is not lost.
std::optional<std::string> Session::stall_of_run() const {
  constexpr double awaited_frames = 5;
  constexpr std::chrono::duration<double> least_wait(3);
  const std::chrono::duration<double> wait(
      source_.frames_per_s > 0 ? awaited_frames / source_.frames_per_s : 0);
  if (!player_->follows_command() || player_->time_without_result() < std::max(wait, least_wait))
    return std::nullopt;
  return "No new frame has been ranged for some seconds. The source may have stalled, or the "
         "program that reads the command's output may have stopped reading.";
}

}  // namespace rangeline::ui
