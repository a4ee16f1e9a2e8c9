#include "app/ui/model/session.hpp"

#include "core/base/text.hpp"
#include "core/engine/devices.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {
namespace {

bool is_gpu_named(const std::string& device_name) {
  return std::ranges::any_of(list_devices(), [&](const DeviceInfo& device) {
    return device.is_gpu && trim(device.name) == device_name;
  });
}

}  // namespace

Session::Session(Launch launch, Wake wake, Pipeline::OpenSource open_source)
    : notices(launch.pipeline.warn, wake),
      outputs(notices.poster(Severity::info), notices.poster(Severity::warning),
              notices.poster(Severity::error)),
      tasks(wake),
      launch_(std::move(launch)),
      wake_(std::move(wake)),
      open_source_(std::move(open_source)),
      inspection_worker_(launch_.pipeline.device, wake_) {
  launch_.pipeline.warn = notices.poster(Severity::warning);
  launch_.pipeline.endless = true;
  PipelineOptions options = launch_.pipeline;
  auto pipeline = open_first_source(options, open_source_);
  lacks_camera_ = launch_.pipeline.sources.empty() && is_sim_source(options.sources.at(0));
  outputs.open(launch_.outputs, pipeline->source().info(), pipeline->setup()->rig,
               [pipeline] { return pipeline->source().health(); });
  start_playing(std::move(pipeline), options, false);
}

Session::~Session() { finish(); }

bool Session::finish() {
  close_source();
  return !outputs.failed();
}

Wake Session::waker() {
  return [this] {
    redraw_asked_ = true;
    wake_();
  };
}

bool Session::attempt(const std::function<void()>& action, Severity severity) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    notices.post(severity, error.what());
    return false;
  }
}

bool Session::update() {
  const auto steps = tasks.collect();
  for (const Tasks::Completion& step : steps) attempt(step);
  bool needs_redraw = redraw_asked_.exchange(false) || !steps.empty();
  needs_redraw |= take_results();
  needs_redraw |= poll_source();
  needs_redraw |= update_inspection();
  const auto current_notices = notices.current();
  needs_redraw |= std::exchange(drawn_notices_, current_notices) != current_notices;
  return needs_redraw;
}

/// Takes the player's new scans. Returns true only if the source changed the rig, as a recording
/// can. A new result alone needs no redraw, because it is drawn once its picture has been rendered.
bool Session::take_results() {
  if (!player_) return false;
  const Player::NewResults results = player_->take_new_results();
  if (!results.newest) return false;
  newest_ = results.newest;
  for (const auto& [scan, setup] : results.scans) gauge.add(scan, setup->rig);
  if (followed_setup_ && followed_setup_ != player_->pipeline().setup()) {
    followed_setup_ = player_->pipeline().setup();
    document_ = RigDocument(followed_setup_->rig, document_.file());
    background_ = followed_setup_->background;
    return true;
  }
  return false;
}

/// Copies the source's and the player's state. Returns true if a change needs a redraw.
bool Session::poll_source() {
  Playback playback;
  std::optional<std::string> ranging_problem = "No source is open.";
  if (player_) {
    const SourceHandle& source = player_->pipeline().source();
    source_ = source.info();
    playback = player_->playback();
    ranging_problem = playback.failure ? playback.failure : source.health().lost;
    if (!ranging_problem && newest_ && newest_->scan.stamp.fault == FrameFault::frozen)
      ranging_problem = source_.name + " is frozen: it repeats one picture.";
  }
  if (!ranging_problem && latest_inspection_) ranging_problem = latest_inspection_->failure;
  playback_.position = playback.position;  // A new position alone needs no redraw.
  const bool changed = playback != playback_ || ranging_problem != ranging_problem_;
  playback_ = playback;
  ranging_problem_ = ranging_problem;
  return changed;
}

/// Requests the picture that `view` calls for, and takes the worker's latest inspection. Returns
/// true if that inspection is new.
bool Session::update_inspection() {
  if (!newest_) return false;
  const Size frame = newest_->shot.lit.size();
  Viewport viewport = view.viewport;
  viewport.set_frame(frame);
  const bool focus = view.mode == PictureMode::focus;
  InspectionRequest request{newest_,
                            {focus ? View::colour : static_cast<View>(view.mode), focus,
                             viewport.region_in_view(), viewport.render_size()}};
  if (view.page == Page::tune && !newest_->scan.points.empty()) request.line = selected_line();
  if (view.hovered && view.hovered->x < frame.width && view.hovered->y < frame.height) {
    request.pixel = view.hovered;
  }
  request.reference_setup = view.reference_setup;
  inspection_worker_.submit(request);

  const auto inspection = inspection_worker_.latest();
  if (!inspection || inspection == latest_inspection_) return false;
  latest_inspection_ = inspection;
  if (!inspection->failure) shown_ = inspection;
  poll_source();
  return true;
}

std::optional<Guard> Session::guard() const {
  if (!rig().settings.guard_m) return std::nullopt;
  if (ranging_problem_ || !newest_ || (source_.live && !playback_.playing)) return Guard::blind;
  return newest_->scan.guard.value_or(Guard::blind);
}

int Session::selected_line() const {
  const int count = newest_ ? static_cast<int>(newest_->scan.points.size()) : 0;
  return view.line && *view.line < count ? *view.line : count / 2;
}

void Session::open(const std::vector<std::string>& source) {
  attempt([&] {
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
  if (source_.kind == SourceKind::simulator) {
    sim_camera_ = camera;
  } else {
    set_camera(camera);
  }
  reopen();
}

/// Opens the source in a background task, and switches to it once it is open.
void Session::start_opening(const std::vector<std::string>& source) {
  const std::string label = "Opening the source";
  if (tasks.running(label)) {
    notices.post(Severity::warning,
                 "Another source is still being opened. Try again when it is open.");
    return;
  }
  PipelineOptions options = options_for(source, launch_.pipeline);
  const bool keeps_rig = !rig_from_source_ && !brings_own_rig(source);
  if (keeps_rig) {
    options = {.sources = source, .camera = rig().camera, .device = device(), .warn = options.warn};
  }
  if (is_sim_source(source.at(0))) options.camera = sim_camera_;
  // A camera, or the serial or GPIO line that switches a strobed laser, cannot be opened twice, so
  // the old source must close first. Any other source keeps playing until the new one has opened.
  const bool needs_switch = !std::holds_alternative<std::monostate>(strobe_of(options.camera).wire);
  if ((source_.kind == SourceKind::camera && is_camera_name(source.at(0))) ||
      (source_.strobed && needs_switch))
    close_source();
  tasks.start(label, [this, options, keeps_rig, open = open_source_]() -> Tasks::Completion {
    return [this, options, keeps_rig, pipeline = std::make_shared<Pipeline>(options, open)] {
      close_source();
      lacks_camera_ = false;
      if (keeps_rig) pipeline->replace_setup(std::make_shared<const Setup>(Setup{rig(), {}}));
      // Closing the old source closed its output files too. Only ROS publishing is started again.
      attempt([&] {
        if (launch_.outputs.ros)
          outputs.open({.ros = true,
                        .ros_picture = launch_.outputs.ros_picture,
                        .ros_names = launch_.outputs.ros_names},
                       pipeline->source().info(), pipeline->setup()->rig,
                       [pipeline] { return pipeline->source().health(); });
      });
      start_playing(pipeline, options, keeps_rig);
    };
  });
}

/// Makes an opened pipeline the window's source. Unless `keeps_rig` is set, the pipeline's rig
/// replaces the one being edited.
void Session::start_playing(std::shared_ptr<Pipeline> pipeline, const PipelineOptions& options,
                            bool keeps_rig) {
  source_ = pipeline->source().info();
  ranges_on_gpu_ = is_gpu_named(pipeline->device_name());
  rig_from_source_ = source_.kind == SourceKind::simulator || source_.kind == SourceKind::recording;
  const auto setup = pipeline->setup();
  followed_setup_ = rig_from_source_ ? setup : nullptr;
  background_ = setup->background;
  const Rig before = rig();
  if (!keeps_rig) document_ = RigDocument(setup->rig, options.rig_file);
  source_names_ = options.sources;
  if (source_.kind == SourceKind::simulator)
    sim_camera_ = {.strobe = options.camera.strobe, .exposure = options.camera.exposure};
  view.line.reset();
  view.reference_setup = nullptr;
  view.viewport.fit();
  player_ = std::make_unique<Player>(std::move(pipeline), options.frames, outputs, wake_);
  // Carry the tools, averaging and zero over, if the new rig has none and has the same geometry.
  if (Rig now = rig(); now.measuring == Measuring{} && same_geometry(now, before)) {
    now.measuring = before.measuring;
    apply(now);
  }
}

void Session::close_source() {
  player_.reset();
  outputs.finish();
  gauge.clear();
  inspection_worker_.discard();
  newest_ = nullptr;
  shown_ = latest_inspection_ = nullptr;
}

void Session::adjust(Rig rig) {
  if (rig == this->rig()) return;
  // The zero is a stored reading that the readouts count from. It is not valid after a change to
  // the rig's geometry or coordinate system.
  if (!same_geometry(rig, this->rig()) ||
      rig.settings.coordinates != this->rig().settings.coordinates)
    rig.measuring.zero.reset();
  attempt(
      [&] {
        check_rig(rig);
        document_.edit(rig);
        send_setup_to_player();
      },
      Severity::warning);
}

void Session::apply(const Rig& rig) {
  end_edit();
  adjust(rig);
  end_edit();
}

void Session::undo() {
  if (!document_.can_undo()) return;
  document_.undo();
  send_setup_to_player();
}

void Session::redo() {
  if (!document_.can_redo()) return;
  document_.redo();
  send_setup_to_player();
}

void Session::set_camera(const CameraSettings& camera) {
  if (!rig_from_source_) document_.set_camera(camera);
  if (source_.kind == SourceKind::camera) send_setup_to_player();
}

void Session::set_background(const std::optional<Frame>& background) {
  background_ = background;
  send_setup_to_player();
}

/// Gives the player the edited rig and background. From then on, a recording's own rig is ignored.
void Session::send_setup_to_player() {
  followed_setup_ = nullptr;
  if (!player_) return;
  attempt([&] {
    player_->replace_setup(std::make_shared<const Setup>(Setup{rig(), background_}));
  });
}

void Session::load(const std::optional<std::filesystem::path>& file,
                   const std::function<void()>& afterwards) {
  after_saving([this, file, afterwards] {
    const CameraSettings camera_before = rig().camera;
    document_ = RigDocument(file ? load_rig(*file, launch_.pipeline.warn) : Rig{}, file);
    treat_rig_as_users_own();
    send_setup_to_player();
    if (source_.kind == SourceKind::camera && rig().camera != camera_before) reopen();
    afterwards();
  });
}

/// After a load or a save, the rig is kept when the source changes, and its file replaces the
/// command line's rig options.
void Session::treat_rig_as_users_own() {
  rig_from_source_ = false;
  followed_setup_ = nullptr;
  launch_.pipeline.rig_file = document_.file();
  launch_.pipeline.settings.clear();
  launch_.pipeline.camera = {};
  launch_.pipeline.scaled_to.reset();
}

void Session::save() {
  if (const auto file = document_.file()) {
    save_as(*file);
  } else {
    view.dialog = Dialog::save_rig;
  }
}

void Session::save_as(const std::filesystem::path& file) {
  if (attempt([&] { document_.save_as(file); })) {
    if (source_.kind != SourceKind::simulator) treat_rig_as_users_own();
    notify("Saved " + file.string());
    run_pending_action();
  } else {
    close_dialog();
  }
}

void Session::after_saving(std::function<void()> action) {
  pending_action_ = std::move(action);
  if (document_.unsaved()) {
    view.dialog = Dialog::unsaved;
  } else {
    run_pending_action();
  }
}

void Session::run_pending_action() {
  const auto action = std::exchange(pending_action_, nullptr);
  close_dialog();
  if (action) attempt(action);
}

void Session::close_dialog() {
  pending_action_ = nullptr;
  view.dialog = Dialog::none;
}

void Session::request_quit() {
  after_saving([this] { quitting_ = true; });
}

}  // namespace rangeline::ui
