// The part of Session that opens, changes and closes the source.

#include "app/model/session.hpp"
#include "core/base/text.hpp"
#include "core/engine/devices.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline::ui {
namespace {

constexpr const char* opening_label = "Opening the source";

bool is_gpu_named(const std::string& device_name) {
  return std::ranges::any_of(list_devices(), [&](const DeviceInfo& device) {
    return device.is_gpu && trim(device.name) == device_name;
  });
}

bool has_switched_laser(const Rig& rig) {
  return std::ranges::any_of(rig.lasers,
                             [](const Laser& laser) { return laser.strobe.has_value(); });
}

bool is_switched_by_ciclop(const Rig& rig) {
  const StrobePlan plan =
      plan_strobe({.camera = rig.camera, .rig = rig}, nullptr, StrobeTarget::live);
  return std::ranges::any_of(plan.wires, is_ciclop);
}

double simulated_step_deg(const OpenedSource& opened) {
  if (!is_sim_source(opened.options.sources.at(0)) || !opened.own_setup) return 0;
  return opened.own_setup->rig.motion.turntable.value_or(Turntable{}).step_deg;
}

/// Returns the launch's live poses if they hold for this source. A robot's odometry holds for any
/// of its cameras, but not for a file or a scene that is opened later.
decltype(PipelineOptions::pose_of) odometry_for(const std::vector<std::string>& source,
                                                const PipelineOptions& launched) {
  const bool is_live = is_camera_name(source.at(0)) || is_stream_name(source.at(0));
  return is_live || source == launched.sources ? launched.pose_of : nullptr;
}

}  // namespace

/// Whether the source, if opened for one rig, switches and names the lasers as the other needs.
bool Session::same_switching(const Rig& a, const Rig& b) const {
  if (!source_.strobed && !has_switched_laser(a) && !has_switched_laser(b)) return true;
  return std::ranges::equal(a.lasers, b.lasers, [](const Laser& one, const Laser& other) {
    return one.name == other.name && one.strobe == other.strobe;
  });
}

void Session::open(const std::vector<std::string>& source) {
  attempt([&] {
    require_own_source();
    // Offer to save the rig if the new source will replace it, unless it is the simulator's rig.
    const bool leaves_rig =
        rig_from_source_ ? source_.kind != SourceKind::simulator : brings_own_rig(source);
    if (leaves_rig) {
      after_saving([this, source] { start_opening(source); });
    } else {
      start_opening(source);
    }
  });
}

void Session::reopen_with(const CameraSettings& camera) {
  if (run_) {
    attempt([&] { change_open_camera(camera); });
    return;
  }
  if (source_.kind == SourceKind::simulator) {
    sim_camera_ = camera;
  } else {
    set_camera(camera);
  }
  reopen();
}

/// A source's own rig that has not been edited is read from the source again.
PipelineOptions Session::options_for_same_source() const {
  PipelineOptions options =
      followed_setup_ ? source_options_ : options_with_present_rig(source_options_.sources);
  options.poses = source_options_.poses;
  options.pose_of = source_options_.pose_of;
  options.frames = source_options_.frames;
  options.endless = source_options_.endless;
  if (source_.kind == SourceKind::simulator) options.camera = source_options_.camera;
  return options;
}

void Session::use_poses(const std::optional<std::string>& poses) {
  PipelineOptions options = options_for_same_source();
  options.poses = poses;
  options.pose_of = poses ? nullptr : odometry_for(options.sources, launch_.pipeline);
  attempt([&] { open_in_background(options, !followed_setup_); });
}

bool Session::is_opening() const { return tasks.running(opening_label); }

/// A source learns the lasers' names and switches when it opens, so a change to them needs a
/// restart.
void Session::reopen_if_switches_changed() {
  if (run_ || source_.kind == SourceKind::simulator || source_.kind == SourceKind::recording)
    return;
  if (!is_opening() && !same_switching(rig(), rig_at_opening_)) use_poses(poses());
}

PipelineOptions Session::options_with_present_rig(const std::vector<std::string>& source) const {
  PipelineOptions options{.sources = source,
                          .rig = document_.whole_rig(),
                          .camera = rig().camera,
                          .device = device(),
                          .warn = launch_.pipeline.warn};
  if (!document_.unused_lasers().names().empty()) options.only_lasers = laser_names_of(rig());
  return options;
}

void Session::start_opening(const std::vector<std::string>& source) {
  const bool keeps_rig = !rig_from_source_ && !brings_own_rig(source);
  PipelineOptions options =
      keeps_rig ? options_with_present_rig(source) : options_for(source, launch_.pipeline);
  // The kept rig is applied once the source is open. Opening needs it only if it has a list of
  // lasers or a motion.
  if (rig().lasers.empty() && rig().motion == RigMotion{}) options.rig.reset();
  if (is_sim_source(source.at(0))) options.camera = sim_camera_;
  // A file of poses belongs to one source.
  if (source == source_options_.sources) {
    options.poses = source_options_.poses;
    options.pose_of = source_options_.pose_of;
  } else {
    options.pose_of = odometry_for(source, launch_.pipeline);
  }
  open_in_background(options, keeps_rig);
}

/// Opens a source in a background task, and switches to it once it is open. If the source is for a
/// run of the 3D scan, `begin_run` is called just before its first frame.
void Session::open_in_background(const PipelineOptions& options, bool keeps_rig,
                                 const std::function<void()>& begin_run) {
  require_own_source();
  if (is_opening()) {
    notices.post(Severity::warning,
                 "Another source is still being opened. Try again when it is open.");
    return;
  }
  rig_at_opening_ = rig();
  // A camera, or the serial or GPIO line that switches a strobed laser, cannot be opened twice, so
  // the old source must close first. Any other source keeps playing until the new one has opened.
  const bool needs_switch = has_switch(
      {.camera = options.camera, .lasers = keeps_rig ? rig().lasers : std::vector<Laser>()});
  if ((source_.kind == SourceKind::camera && is_camera_name(options.sources.at(0))) ||
      (source_.strobed && needs_switch))
    close_source();
  // The background belongs to a scene, so it is kept only if the source and the camera settings
  // stay the same.
  const bool keeps_background =
      options.sources == source_options_.sources && options.camera == source_options_.camera;
  tasks.start(opening_label,
              [this, options, keeps_rig, keeps_background, begin_run,
               open = open_source_]() -> Tasks::Completion {
                return [this, keeps_rig, keeps_background, begin_run,
                        opened = open_pipeline(options, open)] {
                  const std::shared_ptr<Pipeline>& pipeline = opened.pipeline;
                  if (keeps_rig && begin_run) fit_rig_to_run(opened);
                  if (keeps_rig)
                    pipeline->replace_setup(std::make_shared<const Setup>(
                        Setup{rig(), keeps_background ? background_ : std::nullopt}));
                  close_source();
                  lacks_camera_ = false;
                  // Closing the old source closed its output files too. Only ROS publishing is
                  // started again.
                  attempt([&] {
                    if (launch_.outputs.ros)
                      outputs.open({.ros = true,
                                    .ros_picture = launch_.outputs.ros_picture,
                                    .ros_names = launch_.outputs.ros_names},
                                   pipeline->source().info(), pipeline->setup()->rig,
                                   [pipeline] { return pipeline->source().health(); });
                  });
                  start_playing(opened, keeps_rig, begin_run);
                };
              });
}

/// Puts the lasers of a 3D scan's run in use, in a rig that is kept.
void Session::fit_rig_to_run(const OpenedSource& opened) {
  document_.use_only(opened.options.only_lasers);
  rig_at_opening_ = rig();
  // A simulated table turns once in each cycle of its lasers, and their number may have changed.
  if (Rig fitted = rig(); fitted.motion.turntable && sim_step_deg_ != 0) {
    fitted.motion.turntable->step_deg *= simulated_step_deg(opened) / sim_step_deg_;
    document_.edit(fitted);
  }
}

/// Makes an opened pipeline the session's source. Unless `keeps_rig` is set, the pipeline's rig
/// replaces the one being edited.
void Session::start_playing(OpenedSource opened, bool keeps_rig,
                            const std::function<void()>& begin_run) {
  // The counts go on only for a live source that is opened again, since its parts are new.
  const bool is_same_source = opened.options.sources == source_options_.sources;
  if (!source_.live || !is_same_source) {
    belt.collector.reset_counts();
    view.belt.selected_part = nullptr;
  }
  sim_step_deg_ = simulated_step_deg(opened);
  source_options_ = std::move(opened.options);
  const PipelineOptions& options = source_options_;
  source_ = opened.pipeline->source().info();
  travel.change_source(source_);
  simulates_driving_ =
      source_.kind == SourceKind::simulator && is_driving_scene(options.sources.at(0));
  ranges_on_gpu_ = is_gpu_named(opened.pipeline->device_name());
  const auto setup = opened.pipeline->setup();
  background_ = setup->background;
  has_ciclop_ = source_.live && source_.strobed && is_switched_by_ciclop(setup->rig);
  const Rig before = rig();
  if (!keeps_rig) {
    rig_from_source_ =
        source_.kind == SourceKind::simulator || source_.kind == SourceKind::recording;
    document_ = RigDocument(setup->rig, options.rig_file, std::move(opened.unused_lasers));
    rig_at_opening_ = rig();
  }
  followed_setup_ = rig_from_source_ && !keeps_rig ? setup : nullptr;
  if (source_.kind == SourceKind::simulator)
    sim_camera_ = {.strobe = options.camera.strobe, .exposure = options.camera.exposure};
  view.line.reset();
  view.reference_setup = nullptr;
  view.viewport.fit();
  if (begin_run) {
    begin_run();
  } else if (const SweepStatus scan = sweep.collector.status();
             scan.is_preview || scan.points == 0) {
    start_preview();
  }
  player_ = std::make_unique<Player>(std::move(opened.pipeline), options.frames, outputs,
                                     sweep.collector, belt.collector, wake_,
                                     run_ ? Player::Driver::command : Player::Driver::player);
  if (run_) return;
  if (begin_run && source_.kind == SourceKind::images) player_->set_playing(true);
  carry_measuring_over(before);
  if (!is_same_source && rig().measuring.parts.enabled && view.page != Page::calibrate)
    view.page = Page::belt;
}

/// Keeps the previous rig's tools, averaging and zeros, if the new rig has none and has the same
/// geometry and lasers.
void Session::carry_measuring_over(const Rig& before) {
  Rig now = rig();
  if (now.measuring != Measuring{} || !same_geometry(now, before) ||
      laser_names_of(now) != laser_names_of(before))
    return;
  now.measuring = before.measuring;
  for (std::size_t i = 0; i < now.lasers.size(); ++i) {
    if (!now.lasers[i].zero) now.lasers[i].zero = before.lasers[i].zero;
  }
  apply(now);
}

void Session::close_source() {
  player_.reset();
  sweep.collector.end_run(RunState::source_closed);
  belt.collector.change_source();
  outputs.finish();
  forget_results();
}

void Session::forget_results() {
  interruption_.reset();
  readings_.clear();
  inspection_worker_.discard();
  newest_ = nullptr;
  shown_ = latest_inspection_ = nullptr;
}

}  // namespace rangeline::ui
