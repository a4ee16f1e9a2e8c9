#include "app/ui/panels/dialogs.hpp"

#include <fmt/format.h>

#include "app/model/actions.hpp"
#include "app/model/belt_actions.hpp"
#include "app/model/sweep_text.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

void draw_cancel(Session& session) {
  ImGui::SameLine();
  if (button("Cancel", "Esc", px(100))) session.close_dialog();
}

void draw_keys(Session& session) {
  for (const Shortcut& shortcut : shortcuts()) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(19)});
    const Box box = item_box();
    float left = box.left;
    for (const std::string_view key : split(shortcut.keys, ' ')) {
      left =
          paint_chip({left, box.centre_y()}, {0, 0.5F}, key, colour::text, colour::control_hovered)
              .right +
          px(4);
    }
    paint_text({box.left + px(248), box.centre_y()}, {0, 0.5F}, shortcut.help, colour::text,
               Font::body);
  }
  ImGui::Dummy({0, px(2)});
  paragraph(
      "On the picture, the wheel zooms, a drag pans, a double click shows the whole frame, and a "
      "click selects a scan line. A right click on a setting lets you type its value.",
      colour::muted);
  if (button("Close", "Esc", px(100))) session.close_dialog();
}

void draw_unsaved(Session& session) {
  const auto& file = session.document().file();
  paragraph(
      file ? fmt::format("The changes to {} will be lost unless you save them.", file->string())
           : "The settings and any calibration will be lost unless you save them.");
  ImGui::Dummy({0, px(4)});
  if (button("Save", "Enter", px(100), Look::primary)) session.save();
  ImGui::SameLine();
  if (button("Discard", "d", px(100))) session.run_pending_action();
  draw_cancel(session);
}

void draw_unsaved_scan(Session& session) {
  paragraph(
      fmt::format("Its {} will be lost unless you save them.", size_text(session.sweep.status())));
  ImGui::Dummy({0, px(4)});
  if (button("Save mesh…", "Enter", px(116), Look::primary))
    session.view.dialog = Dialog::save_mesh;
  ImGui::SameLine();
  if (button("Save cloud…", "", px(116))) session.view.dialog = Dialog::save_cloud;
  ImGui::SameLine();
  if (button("Discard", "d", px(100))) session.run_pending_action();
  draw_cancel(session);
}

std::filesystem::path suggested_file(const Session& session, FileChooser::Purpose purpose) {
  if (purpose == FileChooser::Purpose::new_mesh) return "scan.stl";
  if (purpose == FileChooser::Purpose::new_cloud) return "scan.ply";
  if (purpose == FileChooser::Purpose::new_map) return "map.tiff";
  if (purpose == FileChooser::Purpose::new_rig)
    return session.document().file().value_or("rig.yaml");
  return {};
}

}  // namespace

void Dialogs::draw(Session& session) {
  constexpr std::array<const char*, 11> titles{"",
                                               "Keys",
                                               "Open a source",
                                               "Load a rig",
                                               "Save the rig",
                                               "The rig has unsaved changes",
                                               "Open a file of poses",
                                               "The 3D scan has not been saved",
                                               "Save the mesh",
                                               "Save the cloud",
                                               "Save the height map"};
  const Dialog dialog = session.view.dialog;
  const char* title = titles.at(static_cast<std::size_t>(dialog));
  if (std::exchange(open_, dialog) != dialog) {
    chooser_.reset();
    if (dialog != Dialog::none) ImGui::OpenPopup(title);
  }
  if (dialog == Dialog::none) return;  // Dear ImGui closes a popup that is no longer drawn.

  ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({px(dialog == Dialog::keys ? 620 : 520), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(20), px(16)});
  const bool visible = ImGui::BeginPopupModal(
      title, nullptr,
      ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!visible) return;
  paragraph(title, colour::text, Font::medium);
  switch (dialog) {
    case Dialog::keys: draw_keys(session); break;
    case Dialog::unsaved: draw_unsaved(session); break;
    case Dialog::open_source: draw_chooser(session, FileChooser::Purpose::source); break;
    case Dialog::load_rig: draw_chooser(session, FileChooser::Purpose::rig); break;
    case Dialog::save_rig: draw_chooser(session, FileChooser::Purpose::new_rig); break;
    case Dialog::open_poses: draw_chooser(session, FileChooser::Purpose::poses); break;
    case Dialog::unsaved_scan: draw_unsaved_scan(session); break;
    case Dialog::save_mesh: draw_chooser(session, FileChooser::Purpose::new_mesh); break;
    case Dialog::save_cloud: draw_chooser(session, FileChooser::Purpose::new_cloud); break;
    case Dialog::save_map: draw_chooser(session, FileChooser::Purpose::new_map); break;
    case Dialog::none: break;
  }
  ImGui::EndPopup();
}

void Dialogs::draw_chooser(Session& session, FileChooser::Purpose purpose) {
  if (!chooser_) chooser_.emplace(purpose, suggested_file(session, purpose));
  const auto name = chooser_->draw();
  draw_cancel(session);
  if (!name) return;
  if (purpose == FileChooser::Purpose::new_rig) return session.save_as(*name);
  if (purpose == FileChooser::Purpose::new_map) return save_map_as(session, *name);
  if (purpose == FileChooser::Purpose::new_mesh)
    return session.save_scan_as(*name, SweepProduct::mesh);
  if (purpose == FileChooser::Purpose::new_cloud)
    return session.save_scan_as(*name, SweepProduct::cloud);
  session.close_dialog();
  if (purpose == FileChooser::Purpose::rig) {
    session.load(*name);
  } else if (purpose == FileChooser::Purpose::poses) {
    session.use_poses(name);
  } else {
    open_files(session, {*name});
  }
}

}  // namespace rangeline::ui
