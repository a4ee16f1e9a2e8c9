#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// Draws the logo, which is a stripe across a step, and the program's name. Returns their right
/// edge.
float paint_logo(ImVec2 left_middle) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto at = [&](float x, float y) {
    return ImVec2{left_middle.x + px(x), left_middle.y + px(y)};
  };
  const std::array step{at(0, 4), at(6, 4), at(6, -4), at(14, -4), at(14, 4), at(20, 4)};
  draw.AddPolyline(step.data(), step.size(), colour::danger, 0, px(2));
  return paint_text(at(28, 0), {0, 0.5F}, "rangeline", colour::text, Font::strong).right;
}

/// Draws the choice of the picture's view at the right end of `box`, and returns its left edge.
float draw_picture_modes(Session& session, const Box& box) {
  constexpr std::array<std::string_view, 5> modes{"Colour", "Grey", "Mask", "Response", "Focus"};
  const float modes_left = box.right - px(310);
  ImGui::SetCursorScreenPos({modes_left, box.centre_y() - ImGui::GetFrameHeight() / 2});
  if (const auto mode =
          segmented("mode", modes, static_cast<std::size_t>(session.view.mode), px(310))) {
    session.view.mode = static_cast<PictureMode>(*mode);
  }
  tooltip(
      fmt::format("Mask shows the pixels where the colour of the {} passes the colour gate. "
                  "Response shows how much each pixel stands out as a stripe. Focus measures the "
                  "fine detail in the middle of the view. The keys are 1 to 5.",
                  name_of(colour_judged_by(session.laser_rig().settings.detector))));
  return modes_left;
}

/// Does the same for the 3D view's stage and colours.
float draw_scan_modes(Session& session, const Box& box) {
  constexpr std::array<std::string_view, 3> stages{"Scans", "Joined", "Mesh"};
  constexpr std::array<std::string_view, 3> of_cloud{"Laser", "Sigma", "Photo"};
  constexpr std::array<std::string_view, 2> of_mesh{"Plain", "Photo"};
  const float width = px(190);
  const float top = box.centre_y() - ImGui::GetFrameHeight() / 2;
  CloudColours& colours = session.view.cloud_colours;
  ImGui::SetCursorScreenPos({box.right - width, top});
  if (session.sweep.stage() == SweepStage::mesh) {
    if (const auto chosen =
            segmented("colours", of_mesh, colours == CloudColours::photo ? 1 : 0, width))
      colours = chosen == 1 ? CloudColours::photo : CloudColours::laser;
  } else if (const auto chosen =
                 segmented("colours", of_cloud, static_cast<std::size_t>(colours), width)) {
    colours = static_cast<CloudColours>(*chosen);
  }
  tooltip(
      "Sigma is a point's standard deviation along the camera's ray. Photo is the surface's colour "
      "in the camera's picture. The keys are 1 to 3.");
  if (session.sweep.last_stage() == SweepStage::scans) return box.right - width;

  const float left = box.right - 2 * width - px(12);
  const auto made =
      std::span(stages).first(static_cast<std::size_t>(session.sweep.last_stage()) + 1);
  ImGui::SetCursorScreenPos({left, top});
  if (const auto chosen =
          segmented("stage", made, static_cast<std::size_t>(session.sweep.stage()), width))
    session.sweep.show(static_cast<SweepStage>(*chosen));
  tooltip(
      "Scans shows every point as it was measured. Joined shows the cloud after refining and "
      "cleaning.");
  return left;
}

}  // namespace

void draw_source_header(Session& session, const Box& box) {
  const float modes_left = session.view.page == Page::belt   ? box.right
                           : session.view.page == Page::scan ? draw_scan_modes(session, box)
                                                             : draw_picture_modes(session, box);
  const float left = paint_logo({box.left + px(4), box.centre_y()}) + px(20);
  const float room = modes_left - px(12) - left;
  paint_text({left, box.centre_y()}, {0, 0.5F}, shortened(short_source_name(session), room),
             colour::text, Font::body);
}

void draw_command_header(Session& session, const Box& box) {
  ImGui::SetCursorScreenPos({box.left, box.centre_y() - ImGui::GetFrameHeight() / 2});
  const float help_width = px(28);
  const float width = (box.width() - help_width) / 3 - ImGui::GetStyle().ItemSpacing.x;
  if (button("Snapshot", "Save this frame as a plain PNG, an annotated PNG and a CSV file (c).",
             width)) {
    take_snapshot(session);
  }
  ImGui::SameLine();
  const bool recording = session.outputs.recording().has_value();
  if (button(recording ? "Stop" : "Record",
             "Record the frames, the rig and the settings, so that they replay exactly (r).", width,
             recording ? Look::alarm : Look::plain)) {
    toggle_recording(session);
  }
  ImGui::SameLine();
  const bool unsaved = session.document().unsaved();
  if (button(unsaved ? "Save rig •" : "Save rig",
             unsaved ? "The rig has unsaved changes (Ctrl+S)."
                     : "Save the calibration and the settings (Ctrl+S).",
             width, unsaved ? Look::primary : Look::plain)) {
    session.save();
  }
  ImGui::SameLine();
  if (button("?", "List the keys.", help_width)) session.view.dialog = Dialog::keys;
}

}  // namespace rangeline::ui
