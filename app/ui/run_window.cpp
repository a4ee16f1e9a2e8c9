// The window's event loop. It sleeps until there is input or a new result, and only then draws.

#include "app/model/actions.hpp"
#include "app/model/sweep_actions.hpp"
#include "app/ui/screen.hpp"
#include "app/ui/start_session.hpp"
#include "app/ui/toolkit/window.hpp"

namespace rangeline::ui {
namespace {

/// Dear ImGui needs a few more frames after an input event before its layout stops changing.
constexpr int settling_frames = 4;
/// How often to draw while the 3D view waits to replace a draft.
constexpr double draft_poll_s = 0.15;

/// The longest time to sleep without being woken. Losing a camera and the expiry of a notice send
/// no wake-up, so the loop polls while either could happen.
double sleep_timeout_s(Session& session) {
  if (session.source().live && session.playback().playing) return 0.2;
  return session.notices.current().empty() ? 60 : 0.5;
}

/// Handles the input that no widget takes: shortcut keys, dropped files and the close button.
void handle_input(Session& session, const Window::Input& input) {
  const bool in_dialog = session.view.dialog != Dialog::none;
  const bool in_list = !in_dialog && ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  for (const std::string& key : input.keys) {
    if (in_list) {
      if (key == "Esc") ImGui::SetWindowFocus(nullptr);  // Losing the focus closes the list.
    } else if (!input.typing || (in_dialog && key == "Esc")) {
      press_key(session, key);
    }
  }
  if (!input.dropped.empty()) open_files(session, input.dropped);
  if (input.close) session.request_quit();
}

}  // namespace

bool run_window(const Launch& launch, const std::stop_token& stop) {
  Window window;
  const std::stop_callback on_stop(stop, Window::wake);
  const std::unique_ptr<Session> started = start_session(launch, window);
  Session& session = *started;
  Screen screen(session);

  int frames_to_draw = settling_frames;
  while (!session.quitting() && !stop.stop_requested()) {
    const bool shows_draft = window.visible() && screen.shows_draft();
    const double timeout_s = shows_draft ? draft_poll_s : sleep_timeout_s(session);
    if (window.wait(frames_to_draw > 0 ? 0 : timeout_s)) frames_to_draw = settling_frames;
    const bool needs_redraw = session.update() || shows_draft;
    if (!window.visible()) frames_to_draw = 0;
    if (!window.visible() || (!needs_redraw && frames_to_draw == 0)) continue;
    handle_input(session, window.begin_frame());
    screen.draw();
    window.end_frame(window_title(session));
    frames_to_draw = std::max(0, frames_to_draw - 1);
    // A widget may have changed the view, which needs a new picture from the worker.
    if (session.update()) frames_to_draw = std::max(1, frames_to_draw);
  }
  window.hide();
  if (!session.quitting() && session.document().unsaved()) {
    launch.pipeline.warn("the changes to the rig were not saved");
  }
  const bool has_written_all = session.finish();
  if (!session.quitting()) rescue_scan(session);
  return has_written_all;
}

}  // namespace rangeline::ui
