// The part of Session that collects the results of the other threads, and says what is to be shown.

#include "app/model/session.hpp"

#include "app/model/calibration/calibration.hpp"
#include "core/rig/lasers.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {
namespace {

int line_count_of(const Scan& scan, std::size_t laser) {
  return static_cast<int>(laser < scan.parts.size() ? scan.parts[laser].lines->size()
                                                    : scan.points.size());
}

}  // namespace

Session::Session(Launch launch, Wake wake, Pipeline::OpenSource open_source,
                 std::nullopt_t /*no_source*/)
    : notices(launch.pipeline.warn, wake),
      outputs(notices.poster(Severity::info), notices.poster(Severity::warning),
              notices.poster(Severity::error)),
      sweep(notices, wake),
      travel(wake),
      tasks(wake),
      launch_(std::move(launch)),
      wake_(std::move(wake)),
      open_source_(std::move(open_source)),
      inspection_worker_(launch_.pipeline.device, wake_),
      calibration_(std::make_unique<Calibration>(*this)) {}

Session::Session(Launch launch, Wake wake, Pipeline::OpenSource open_source)
    : Session(std::move(launch), std::move(wake), std::move(open_source), std::nullopt) {
  launch_.pipeline.warn = notices.poster(Severity::warning);
  launch_.pipeline.endless = true;
  OpenedSource opened = open_first_source(launch_.pipeline, open_source_);
  const std::shared_ptr<Pipeline> pipeline = opened.pipeline;
  lacks_camera_ = launch_.pipeline.sources.empty() && is_sim_source(opened.options.sources.at(0));
  outputs.open(launch_.outputs, pipeline->source().info(), pipeline->setup()->rig,
               [pipeline] { return pipeline->source().health(); });
  start_playing(std::move(opened), false);
  if (rig().motion.turntable && !why_no_run()) view.page = Page::scan;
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

bool Session::update(bool requests_picture) {
  const auto steps = tasks.collect();
  for (const Tasks::Completion& step : steps) attempt(step);
  reopen_if_switches_changed();
  bool needs_redraw = redraw_asked_.exchange(false) || !steps.empty();
  if (is_watched(requests_picture)) take_results();
  needs_redraw |= follow_setup_of_source();
  needs_redraw |= update_sweep();
  needs_redraw |= poll_source();
  needs_redraw |= update_inspection(requests_picture);
  needs_redraw |= update_belt();
  needs_redraw |= travel.update();
  needs_redraw |= calibration_->update(newest_);
  const auto current_notices = notices.current();
  needs_redraw |= std::exchange(drawn_notices_, current_notices) != current_notices;
  return needs_redraw;
}

/// Takes the player's new scans. They need no redraw until their picture has been rendered.
void Session::take_results() {
  if (!player_) return;
  Player::NewResults results = player_->take_new_results();
  if (!results.newest) return;
  if (results.follows_absence) forget_results();
  newest_ = results.newest;
  newest_number_ = results.scans.back().number;
  for (RangedScan& ranged : results.scans) {
    attempt([&] { travel.add(ranged); });
    readings_.add(std::move(ranged));
  }
}

/// Takes over a rig that the source has changed, as a recording can, and returns true if it has.
/// This is needed even while nobody watches, or a script's edit would bring the old rig back.
bool Session::follow_setup_of_source() {
  if (!player_ || !followed_setup_) return false;
  const SharedSetup setup = player_->pipeline().setup();
  if (std::exchange(followed_setup_, setup) == setup) return false;
  document_ = RigDocument(setup->rig, document_.file(), document_.unused_lasers());
  background_ = setup->background;
  return true;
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
    if (!ranging_problem) ranging_problem = stall_of_run();
    // When the frames come back, the shown one is still from before the interruption.
    if (ranging_problem && !playback.failure) {
      interruption_ = ranging_problem;
      interrupted_at_number_ = newest_number_;
    } else if (!ranging_problem && playback.playing && shown_ &&
               shown_->request.number <= interrupted_at_number_) {
      ranging_problem = interruption_;
    }
  }
  if (!ranging_problem && latest_inspection_) ranging_problem = latest_inspection_->failure;
  if (run_ && (ranging_problem || !player_ || !player_->follows_command() ||
               rig().measuring.average_frames == 1))
    reported.clear();
  playback_.position = playback.position;  // A new position alone needs no redraw.
  const bool changed = playback != playback_ || ranging_problem != ranging_problem_;
  playback_ = playback;
  ranging_problem_ = ranging_problem;
  return changed;
}

/// Requests the picture that `view` calls for, and takes the worker's latest inspection. Returns
/// true if that inspection is new.
bool Session::update_inspection(bool requests_picture) {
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
  request.laser = std::min(laser(), newest_->setup->rig.laser_count() - 1);
  request.number = newest_number_;
  if (requests_picture) inspection_worker_.submit(request);

  const auto inspection = inspection_worker_.latest();
  if (!inspection || inspection == latest_inspection_) return false;
  latest_inspection_ = inspection;
  if (!inspection->failure) {
    shown_ = inspection;
    const Result& result = shown_->result();
    readings_.advance_to(
        {result.scan, result.setup, result.shot.lit.size(), shown_->request.number});
  }
  poll_source();
  return true;
}

/// Returns true if the Belt tab is open and has changed.
bool Session::update_belt() {
  // No result tells the collector that a camera is lost or paused.
  if (ranging_problem_ || (source_.live && !playback_.playing)) belt.collector.lose_sight();
  bool changed = belt.update_status();
  if (view.dialog != Dialog::save_map) belt.map_to_save = nullptr;
  if (view.page != Page::belt) return false;
  attempt([&] { changed |= belt.update_map(view.belt.length_m, playback_.playing); });
  return changed;
}

bool Session::is_newest_current() const {
  return !ranging_problem_ && newest_ && (!source_.live || playback_.playing);
}

std::optional<Guard> Session::guard() const {
  if (!has_guard(rig())) return std::nullopt;
  return is_newest_current() ? newest_->scan.guard.value_or(Guard::blind) : Guard::blind;
}

std::vector<std::string> Session::lasers_with_verdict(Guard verdict) const {
  std::vector<std::string> names;
  if (!is_newest_current()) return names;
  for (const ScanPart& part : newest_->scan.parts) {
    if (part.guard == verdict) names.push_back(part.laser);
  }
  return names;
}

int Session::selected_line() const {
  const int count = newest_ ? line_count_of(newest_->scan, laser()) : 0;
  return view.line && *view.line < count ? *view.line : count / 2;
}

}  // namespace rangeline::ui
