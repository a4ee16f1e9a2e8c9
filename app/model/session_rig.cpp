// The part of Session that edits, loads and saves the rig, and asks about unsaved changes.

#include "app/model/session.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {

void Session::adjust(Rig rig) {
  if (rig == this->rig()) return;
  clear_invalid_zeros(rig, this->rig());
  attempt(
      [&] {
        check_rig(rig);
        check_rig(document_.unused_lasers().restored_to(rig));
        send_rig_to_player(rig);
        document_.edit(rig);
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
  if (!send_setup_to_player() && run_) document_.redo();
}

void Session::redo() {
  if (!document_.can_redo()) return;
  document_.redo();
  if (!send_setup_to_player() && run_) document_.undo();
}

void Session::set_camera(const CameraSettings& camera) {
  if (!rig_from_source_) document_.set_camera(camera);
  if (source_.kind == SourceKind::camera) send_setup_to_player();
}

void Session::set_background(const std::optional<Frame>& background) {
  background_ = background;
  send_setup_to_player();
}

/// Gives the player a rig and the background. From then on, a recording's own rig is ignored.
/// Throws Error if the pipeline refuses the rig.
void Session::send_rig_to_player(const Rig& rig) {
  if (run_) check_run_can_use(rig);
  if (player_) {
    const SharedSetup before = player_->pipeline().setup();
    player_->replace_setup(std::make_shared<const Setup>(Setup{rig, background_}));
    // A frame gets its pose when it is read, so the present frame has to be read again.
    if (rig.motion != before->rig.motion) player_->read_again();
    if (run_) warn_if_guard_ends(before->rig, rig);
  }
  followed_setup_ = nullptr;
  if (view.reference_setup && laser_names_of(view.reference_setup->rig) != laser_names_of(rig))
    view.reference_setup = nullptr;
}

/// Returns false, with a notice, if the rig was refused.
bool Session::send_setup_to_player() {
  followed_setup_ = nullptr;
  return attempt([&] { send_rig_to_player(rig()); });
}

void Session::load(const std::optional<std::filesystem::path>& file,
                   const std::function<void()>& afterwards) {
  if (run_) return notices.post(Severity::error, "Only the command line can choose the rig file.");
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
  } else if (const auto why = why_no_saving()) {
    notices.post(Severity::error, *why);
  } else {
    view.dialog = Dialog::save_rig;
  }
}

void Session::save_as(const std::filesystem::path& file) {
  if (attempt([&] { run_ ? save_to_file_of_run(file) : document_.save_as(file); })) {
    if (!run_ && source_.kind != SourceKind::simulator) treat_rig_as_users_own();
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
  after_saving_scan([this] { after_saving([this] { quitting_ = true; }); });
}

}  // namespace rangeline::ui
