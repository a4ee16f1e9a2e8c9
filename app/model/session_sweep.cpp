// The part of Session that starts and ends the runs of a 3D scan, and guards an unsaved one.

#include "app/model/actions.hpp"
#include "app/model/sweep_text.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::ui {

bool Session::can_turn_table() const {
  // Poses from elsewhere mean that something else turns the table.
  return has_ciclop_ && rig().motion.turntable && !source_options_.poses &&
         !source_options_.pose_of;
}

std::optional<std::string> Session::why_no_run() const {
  if (!rig().calibrated())
    return "A 3D scan needs a calibrated rig. Load one in the Rig tab, or use the Calibrate tab.";
  if (can_turn_table() || (player_ && player_->pipeline().has_poses())) return std::nullopt;
  if (!player_) return "No source is open. Choose one in the Source tab.";
  return "A 3D scan needs a pose for each frame. Calibrate a turntable in the Calibrate tab, enter "
         "a motion in the Rig tab, or choose poses in the Source tab.";
}

RunPlan Session::run_plan() const {
  RunPlan plan{.live = source_.live};
  if (sim_step_deg_ != 0) {
    plan.frames = std::llround(360 / std::abs(sim_step_deg_));
  } else if (source_.kind == SourceKind::simulator) {
    const double duration_s = sim::make_scene(scene_of(source_options_.sources.at(0))).duration_s;
    plan.frames = std::max(1LL, std::llround(duration_s * source_.frames_per_s));
  }
  return plan;
}

void Session::start_preview() {
  sweep.collector.clear();
  // A Ciclop's table stands still until a run turns it, so the rig's motion gives false poses.
  // A belt that is being inspected never ends, and a preview of it would only fill the memory.
  // The page has no 3D view.
  if (!run_ && !can_turn_table() && !rig().measuring.parts.enabled)
    sweep.collector.start_run(run_plan());
}

void Session::start_run(const RunChoice& choice) {
  require_own_source();
  if (const auto why = why_no_run()) throw Error(*why);
  if (choice.adds_to_scan && !sweep.collector.can_join(rig())) {
    throw Error(
        "This rig's camera, turntable or kind of motion differs from that of the scan, so a run "
        "cannot be "
        "added. Undo the change to the rig, or start a new scan.");
  }
  if (choice.adds_to_scan) sweep.collector.keep();
  // This is called once the source is ready, so a source that fails to open discards no scan.
  const auto begin = [this, choice] {
    if (!choice.adds_to_scan) sweep.collector.clear();
    sweep.collector.keep();
    sweep.collector.start_run(run_plan());
    sweep.show(SweepStage::scans);
  };

  PipelineOptions options = options_for_same_source();
  const std::vector<std::string> lasers =
      choice.laser ? std::vector{*choice.laser} : std::vector<std::string>();
  const bool keeps_lasers =
      choice.laser ? laser_names_of(rig()) == lasers : document_.unused_lasers().names().empty();
  // Any other run opens the source again: a file to play it from its start, and a live source to
  // switch other lasers or to turn the table.
  if (source_.live && !can_turn_table() && keeps_lasers) {
    begin();
    player_->set_playing(true);
    return;
  }
  options.only_lasers = lasers;
  options.turns_table = can_turn_table();
  options.endless = false;
  const bool was_recording = outputs.recording().has_value();
  open_in_background(options, !followed_setup_, [this, begin, was_recording] {
    begin();
    if (was_recording) start_recording(*this);
  });
}

/// Returns true if the window needs to be redrawn.
bool Session::update_sweep() {
  // If a Ciclop's rig has just got its turntable, the frames have poses although the table stands.
  if (const SweepStatus run = sweep.collector.status();
      can_turn_table() && !source_options_.turns_table && run.state == RunState::collecting) {
    if (run.is_preview) {
      start_preview();
    } else {
      sweep.collector.end_run(RunState::rig_changed);
    }
  }
  const SweepStatus before = sweep.status();
  const bool was_unsaved = sweep.unsaved();
  const bool changed = sweep.update();
  const SweepStatus& now = sweep.status();
  if (view.page == Page::scan && now.points > 0) {
    sweep.mark_as_seen();
    // Unlike a file's, a live source's frames cannot be played again.
    if (source_.live && now.is_preview) sweep.collector.keep();
  }
  if (was_unsaved && before.is_preview && now.is_preview &&
      now.revision.clearings != before.revision.clearings)
    notify("The 3D preview has started again. A scan that you start with New scan is kept.");
  if (now.state != before.state && sweep.unsaved() &&
      (now.state == RunState::full || now.state == RunState::rig_changed))
    notices.post(Severity::warning, run_text(now));

  if (source_options_.turns_table && player_) {
    // A source that fails may have left the motor on, and opening it again switches that off.
    if (const auto failure = player_->playback().failure;
        failure && sweep.collector.status().state == RunState::collecting) {
      notices.post(Severity::error, *failure);
      sweep.collector.end_run(RunState::source_closed);
    }
    // After the run, the source is opened again without the motor, so that the picture goes on.
    if (sweep.collector.status().state != RunState::collecting && !is_opening()) {
      source_options_.turns_table = false;
      use_poses(poses());
    }
  }
  return changed;
}

void Session::after_saving_scan(std::function<void()> action) {
  sweep.update();
  pending_action_ = std::move(action);
  if (sweep.unsaved()) {
    view.dialog = Dialog::unsaved_scan;
  } else {
    run_pending_action();
  }
}

void Session::save_scan_as(const std::filesystem::path& file, SweepProduct product) {
  const auto action = std::exchange(pending_action_, nullptr);
  close_dialog();
  if (const auto fault = fault_of_file_name(file, product))
    return notices.post(Severity::error, *fault);
  // The action would discard the scan, so no more frames may come after those that are saved.
  if (action) sweep.collector.end_run(RunState::stopped);
  sweep.start_job({product, rig().sweep, file}, [this, action] {
    if (action) after_saving_scan(action);
  });
}

}  // namespace rangeline::ui
