#include "app/ui/model/session.hpp"

#include "core/rig/rig_check.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {

Session::Session(Launch launch, Wake wake, Pipeline::OpenSource open_source)
    : notices(launch.pipeline.warn, wake),
      outputs(notices.poster(Severity::info), notices.poster(Severity::warning),
              notices.poster(Severity::error)),
      tasks(wake),
      launch_(std::move(launch)),
      wake_(std::move(wake)),
      open_source_(std::move(open_source)),
      examiner_(launch_.pipeline.device, wake_) {
  launch_.pipeline.warn = notices.poster(Severity::warning);
  launch_.pipeline.endless = true;
  PipelineOptions options = launch_.pipeline;
  auto pipeline = open_first_source(options, open_source_);
  lacks_camera_ = launch_.pipeline.sources.empty() && is_sim_source(options.sources.at(0));
  outputs.open(launch_.outputs, pipeline->source().info(), pipeline->setup()->rig,
               [pipeline] { return pipeline->source().health(); });
  adopt(std::move(pipeline), options, false);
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
  for (const Tasks::Finish& step : steps) attempt(step);
  bool news = redraw_asked_.exchange(false) || !steps.empty();
  news |= take_results();
  news |= watch_source();
  news |= show_newest();
  const auto current_notices = notices.current();
  news |= std::exchange(drawn_notices_, current_notices) != current_notices;
  return news;
}

/// A result by itself is no news: it is drawn when its picture is ready.
bool Session::take_results() {
  if (!player_) return false;
  const Player::News news = player_->take_news();
  if (!news.newest) return false;
  newest_ = news.newest;
  for (const auto& [scan, setup] : news.scans) gauge.add(scan, setup->rig);
  if (followed_ && followed_ != player_->pipeline().setup()) {
    followed_ = player_->pipeline().setup();
    document_ = RigDocument(followed_->rig, document_.file());
    background_ = followed_->background;
    return true;
  }
  return false;
}

bool Session::watch_source() {
  Playback playback;
  std::optional<std::string> trouble = "No source is open.";
  if (player_) {
    const SourceHandle& source = player_->pipeline().source();
    source_ = source.info();
    playback = player_->playback();
    trouble = playback.failure ? playback.failure : source.health().lost;
    if (!trouble && newest_ && newest_->scan.stamp.fault == FrameFault::frozen)
      trouble = source_.name + " is frozen: it repeats one picture.";
  }
  if (!trouble && answered_) trouble = answered_->failure;
  playback_.position = playback.position;
  const bool changed = playback != playback_ || trouble != trouble_;
  playback_ = playback;
  trouble_ = trouble;
  return changed;
}

bool Session::show_newest() {
  if (!newest_) return false;
  const Size frame = newest_->shot.lit.size();
  Viewport viewport = view.viewport;
  viewport.set_frame(frame);
  const bool focus = view.mode == PictureMode::focus;
  Question question{newest_,
                    {focus ? View::colour : static_cast<View>(view.mode), focus,
                     viewport.region_in_view(), viewport.render_size()}};
  if (view.page == Page::tune && !newest_->scan.points.empty()) question.line = selected_line();
  if (view.hovered && view.hovered->x < frame.width && view.hovered->y < frame.height) {
    question.pixel = view.hovered;
  }
  question.ghost = view.ghost;
  examiner_.ask(question);

  const auto answer = examiner_.answer();
  if (!answer || answer == answered_) return false;
  answered_ = answer;
  if (!answer->failure) shown_ = answer;
  watch_source();
  return true;
}

std::optional<Guard> Session::guard() const {
  if (!rig().settings.guard_m) return std::nullopt;
  if (trouble_ || !newest_ || (source_.live && !playback_.playing)) return Guard::blind;
  return newest_->scan.guard.value_or(Guard::blind);
}

int Session::selected_line() const {
  const int count = newest_ ? static_cast<int>(newest_->scan.points.size()) : 0;
  return view.line && *view.line < count ? *view.line : count / 2;
}

void Session::open(const std::vector<std::string>& source) {
  attempt([&] {
    // Changes to the demo's rig are not worth a question.
    const bool leaves_rig =
        rig_is_sources_ ? source_.kind != SourceKind::simulator : brings_own_rig(source);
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

void Session::start_opening(const std::vector<std::string>& source) {
  const std::string label = "Opening the source";
  if (tasks.running(label)) {
    notices.post(Severity::warning, "Another source is still being opened.");
    return;
  }
  PipelineOptions options = options_for(source, launch_.pipeline);
  const bool keeps_rig = !rig_is_sources_ && !brings_own_rig(source);
  if (keeps_rig) {
    options = {.sources = source, .camera = rig().camera, .device = device(), .warn = options.warn};
  }
  if (is_sim_source(source.at(0))) options.camera = sim_camera_;
  // A camera or a switch can be open only once. Any other source goes on until the new one has
  // proved good.
  const bool needs_switch = !std::holds_alternative<std::monostate>(strobe_of(options.camera).wire);
  if ((source_.kind == SourceKind::camera && is_camera_name(source.at(0))) ||
      (source_.strobed && needs_switch))
    close_source();
  tasks.start(label, [this, options, keeps_rig, open = open_source_]() -> Tasks::Finish {
    return [this, options, keeps_rig, pipeline = std::make_shared<Pipeline>(options, open)] {
      close_source();
      lacks_camera_ = false;
      if (keeps_rig) pipeline->replace_setup(std::make_shared<const Setup>(Setup{rig(), {}}));
      // Files end with their source, but subscribers go on with the next.
      attempt([&] {
        if (launch_.outputs.ros)
          outputs.open({.ros = true,
                        .ros_picture = launch_.outputs.ros_picture,
                        .ros_names = launch_.outputs.ros_names},
                       pipeline->source().info(), pipeline->setup()->rig,
                       [pipeline] { return pipeline->source().health(); });
      });
      adopt(pipeline, options, keeps_rig);
    };
  });
}

void Session::adopt(std::shared_ptr<Pipeline> pipeline, const PipelineOptions& options,
                    bool keeps_rig) {
  source_ = pipeline->source().info();
  rig_is_sources_ = source_.kind == SourceKind::simulator || source_.kind == SourceKind::recording;
  const auto setup = pipeline->setup();
  followed_ = rig_is_sources_ ? setup : nullptr;
  background_ = setup->background;
  const Rig before = rig();
  if (!keeps_rig) document_ = RigDocument(setup->rig, options.rig_file);
  opened_ = options.sources;
  if (source_.kind == SourceKind::simulator)
    sim_camera_ = {.strobe = options.camera.strobe, .exposure = options.camera.exposure};
  view.line.reset();
  view.ghost = nullptr;
  view.viewport.fit();
  player_ = std::make_unique<Player>(std::move(pipeline), options.frames, outputs, wake_);
  // Tools go along to a source that has none of its own, if it shows the same rig.
  if (Rig now = rig(); now.measuring == Measuring{} && same_geometry(now, before)) {
    now.measuring = before.measuring;
    apply(now);
  }
}

void Session::close_source() {
  player_.reset();
  outputs.finish();
  gauge.clear();
  examiner_.forget();
  newest_ = nullptr;
  shown_ = answered_ = nullptr;
}

void Session::adjust(Rig rig) {
  if (rig == this->rig()) return;
  if (!same_geometry(rig, this->rig()) ||
      rig.settings.coordinates != this->rig().settings.coordinates)
    rig.measuring.zero.reset();
  attempt(
      [&] {
        check_rig(rig);
        document_.edit(rig);
        push_setup();
      },
      Severity::warning);
}

void Session::apply(const Rig& rig) {
  settle();
  adjust(rig);
  settle();
}

void Session::undo() {
  if (!document_.can_undo()) return;
  document_.undo();
  push_setup();
}

void Session::redo() {
  if (!document_.can_redo()) return;
  document_.redo();
  push_setup();
}

void Session::set_camera(const CameraSettings& camera) {
  if (!rig_is_sources_) document_.set_camera(camera);
  if (source_.kind == SourceKind::camera) push_setup();
}

void Session::set_background(const std::optional<Frame>& background) {
  background_ = background;
  push_setup();
}

void Session::push_setup() {
  followed_ = nullptr;
  if (!player_) return;
  attempt([&] {
    player_->replace_setup(std::make_shared<const Setup>(Setup{rig(), background_}));
  });
}

void Session::load(const std::optional<std::filesystem::path>& file) {
  after_saving([this, file] {
    const CameraSettings camera_before = rig().camera;
    document_ = RigDocument(file ? load_rig(*file, launch_.pipeline.warn) : Rig{}, file);
    make_rig_the_users();
    push_setup();
    if (source_.kind == SourceKind::camera && rig().camera != camera_before) reopen();
  });
}

void Session::make_rig_the_users() {
  rig_is_sources_ = false;
  followed_ = nullptr;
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
    if (source_.kind != SourceKind::simulator) make_rig_the_users();
    tell("Saved " + file.string());
    go_ahead();
  } else {
    close_dialog();
  }
}

void Session::after_saving(std::function<void()> action) {
  after_saving_ = std::move(action);
  if (document_.unsaved()) {
    view.dialog = Dialog::unsaved;
  } else {
    go_ahead();
  }
}

void Session::go_ahead() {
  const auto action = std::exchange(after_saving_, nullptr);
  close_dialog();
  if (action) attempt(action);
}

void Session::close_dialog() {
  after_saving_ = nullptr;
  view.dialog = Dialog::none;
}

void Session::request_quit() {
  after_saving([this] { quitting_ = true; });
}

}  // namespace rangeline::ui
