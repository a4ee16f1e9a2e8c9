// The table of keyboard shortcuts, and the dispatch of key presses.

#include "app/model/actions.hpp"
#include "app/model/belt_actions.hpp"
#include "app/model/sweep_actions.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

void jump_to_end(Session& session, int which) {
  const Playback& playback = session.playback();
  const auto end = which == 0 ? playback.first : playback.last;
  if (session.player() != nullptr && end) session.player()->seek(*end);
}

void zoom_picture(Session& session, int which) {
  ViewState& view = session.view;
  const bool in_3d = view.page == Page::scan;
  const float factor = which == 0 ? 1.5F : 1 / 1.5F;
  if (which == 2) {
    in_3d ? view.orbit.reset() : view.viewport.fit();
  } else {
    in_3d ? view.orbit.zoom_by(factor) : view.viewport.zoom_by(factor);
  }
}

void choose_view(Session& session, int which) {
  if (session.view.page != Page::scan) {
    session.view.mode = static_cast<PictureMode>(which);
  } else if (which <= static_cast<int>(CloudColours::photo)) {
    session.view.cloud_colours = static_cast<CloudColours>(which);
  }
}

/// These keys work only in the 3D and Belt tabs, where their effect can be seen.
void command_scan(Session& session, int which) {
  if (session.view.page == Page::belt && which == 0) reset_part_counts(session);
  if (session.view.page == Page::belt && which == 2) ask_to_save_map(session);
  if (session.view.page != Page::scan) return;
  if (which == 0) start_new_scan(session);
  if (which == 1) start_meshing(session);
  if (which == 2 && session.sweep.status().points > 0) session.view.dialog = Dialog::save_mesh;
}

void next_unit(Session& session, int /*which*/) {
  Unit& unit = session.view.unit;
  unit = static_cast<Unit>((static_cast<std::size_t>(unit) + 1) % unit_names.size());
}

constexpr std::array all_shortcuts{
    Shortcut{"Space", "Pause or play", [](Session& s, int) { toggle_pause(s); }},
    Shortcut{"Left Right", "Step one frame back or forward",
             [](Session& s, int which) { step_frames(s, 2 * which - 1); }},
    Shortcut{"Home End", "First or last frame", jump_to_end},
    Shortcut{"Up Down", "Select the previous or next scan line",
             [](Session& s, int which) { select_line(s, s.selected_line() + 2 * which - 1); }},
    Shortcut{"l", "Select the next laser",
             [](Session& s, int) { select_laser(s, (s.laser() + 1) % s.rig().laser_count()); }},
    Shortcut{"1 2 3 4 5", "Colour, grey, mask, response, focus", choose_view},
    Shortcut{"+ - 0", "Zoom in, zoom out, fit", zoom_picture},
    Shortcut{"h", "Hide or show the overlay",
             [](Session& s, int) { s.view.overlay = !s.view.overlay; }},
    Shortcut{"F1 F2 F3 F4 F5 F6 F7 F8", "Open the tabs, from left to right",
             [](Session& s, int which) { s.view.page = static_cast<Page>(which); }},
    Shortcut{"z", "Set or clear the zero", [](Session& s, int) { toggle_zero(s); }},
    Shortcut{"p", "Large or small profile", [](Session& s, int) { toggle_large_profile(s); }},
    Shortcut{"g", "Start or stop comparing settings",
             [](Session& s, int) { toggle_comparison(s); }},
    Shortcut{"u", "Change the unit of length", next_unit},
    Shortcut{"a", "Tune automatically", [](Session& s, int) { tune_automatically(s); }},
    Shortcut{"b", "Take this frame as the background", [](Session& s, int) { take_background(s); }},
    Shortcut{"c", "Snapshot: raw PNG, annotated PNG and CSV",
             [](Session& s, int) { take_snapshot(s); }},
    Shortcut{"r", "Start or stop recording", [](Session& s, int) { toggle_recording(s); }},
    Shortcut{"n m e", "New scan or counts, make mesh, save mesh or map", command_scan},
    Shortcut{"Ctrl+Z Ctrl+Y", "Undo, redo",
             [](Session& s, int which) { which == 0 ? s.undo() : s.redo(); }},
    Shortcut{"Ctrl+O", "Open a file", [](Session& s, int) { s.view.dialog = Dialog::open_source; }},
    Shortcut{"Ctrl+S", "Save the rig", [](Session& s, int) { s.save(); }},
    Shortcut{"?", "This list", [](Session& s, int) { s.view.dialog = Dialog::keys; }},
    Shortcut{"q Esc", "Quit", [](Session& s, int) { s.request_quit(); }},
};

}  // namespace

std::span<const Shortcut> shortcuts() { return all_shortcuts; }

void press_key(Session& session, std::string_view key) {
  ViewState& view = session.view;
  if (view.dialog != Dialog::none) {
    if (key == "Esc" || (view.dialog == Dialog::keys && (key == "?" || key == "q"))) {
      session.close_dialog();
    } else if ((view.dialog == Dialog::unsaved || view.dialog == Dialog::unsaved_scan) &&
               key == "d") {
      session.run_pending_action();
    } else if (view.dialog == Dialog::unsaved_scan && key == "Enter") {
      view.dialog = Dialog::save_mesh;
    } else if (view.dialog == Dialog::unsaved && (key == "Enter" || key == "Ctrl+S")) {
      session.save();
    }
    return;
  }
  // Esc cancels a pending mouse action, if there is one, instead of quitting.
  if (key == "Esc" && (view.mouse_mode != MouseMode::select_line || view.new_tool)) {
    view.new_tool.reset();
    view.mouse_mode = MouseMode::select_line;
    return;
  }
  for (const Shortcut& shortcut : all_shortcuts) {
    const auto keys = split(shortcut.keys, ' ');
    if (const auto found = std::ranges::find(keys, key); found != keys.end()) {
      shortcut.act(session, static_cast<int>(found - keys.begin()));
    }
  }
}

}  // namespace rangeline::ui
