// The Rig tab's list of lasers, with each one's name, plane, colour and switch.

#include <fmt/format.h>

#include <numbers>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline::ui {
namespace {

/// Says why lasers cannot be added, renamed or removed. The text is empty if they can.
std::string_view why_lasers_are_fixed(const Session& session) {
  if (session.shown() == nullptr || session.shown()->result().shot.turns.empty()) return {};
  const SourceKind kind = session.source().kind;
  if (kind == SourceKind::simulator || kind == SourceKind::recording)
    return "This source shows the lasers in turn, and names each frame's laser itself.";
  if (!strobe_of(session.camera()).order.empty())
    return "The strobe's order names these lasers. Remove the order in the Source tab first.";
  return {};
}

void draw_plane_row(const std::optional<LaserPlane>& plane, Unit unit) {
  if (!plane) return value_row("Plane", "not calibrated");
  const auto [x, y, z] = plane->normal;
  const double angle_deg = std::atan2(std::abs(z), std::hypot(x, y)) * 180 / std::numbers::pi;
  const bool beside = std::abs(x) > std::abs(y);
  const bool positive = (beside ? x : y) * plane->distance_m > 0;
  const char* const side = beside ? (positive ? "right" : "left") : (positive ? "below" : "above");
  value_row("Plane",
            fmt::format("{} {}, {:.1f}°", length_text(std::abs(plane->distance_m), unit), side,
                        angle_deg),
            fmt::format("Where the laser's light passes the lens, and its angle to the optical "
                        "axis.\n\nnormal: [{:.4f}]\ndistance_m: {:.5f}",
                        fmt::join(plane->normal, ", "), plane->distance_m));
}

/// Draws one laser's rows, and makes the user's change in `rig`.
void draw_laser_rows(const Session& session, std::size_t index, Rig& rig) {
  const Laser& laser = session.rig().lasers[index];
  const std::string_view fixed = why_lasers_are_fixed(session);
  const Box place = free_box();
  ImGui::GetWindowDrawList()->AddCircleFilled(
      {place.left + px(72), place.top + ImGui::GetFrameHeight() / 2}, px(5),
      colour::lasers.at(index));
  ImGui::BeginDisabled(!fixed.empty());
  row("Name",
      fixed.empty() ? "The laser's name in the outputs, the options and the ROS topics." : fixed);
  ImGui::SetNextItemWidth(equal_width(1) - px(78));
  if (const auto typed = text_field("name", laser.name))
    rename_laser(rig, index, std::string(trim(*typed)));
  ImGui::SameLine();
  ImGui::BeginDisabled(session.rig().lasers.size() == 1);
  const bool removed = button(
      "Remove", "Remove this laser and its tools from the rig. Ctrl+Z brings them back.", -1);
  ImGui::EndDisabled();
  ImGui::EndDisabled();

  draw_plane_row(laser.plane, session.view.unit);

  std::vector<std::string_view> colours{"red", "green", "blue", "mono"};
  const std::string present = session.rig().of_laser(index).settings.get("laser");
  const std::string hue = present + "°";
  const auto current =
      static_cast<std::size_t>(std::ranges::find(colours, present) - colours.begin());
  if (current == colours.size()) colours.push_back(hue);
  row("Colour", "The colour of the laser's light.");
  if (const auto chosen = segmented("colour", colours, current); chosen && chosen != current) {
    // `rig` may hold a name that was just typed and is not valid.
    Rig recoloured = session.rig();
    edit_setting(recoloured, laser.name + ".laser", colours[*chosen]);
    rig.lasers.at(index).settings = recoloured.lasers[index].settings;
  }

  row("Switch",
      "The serial or GPIO line that switches this laser, written as for --strobe. Lasers that have "
      "their own switches take turns. Leave it empty for a laser that is always on.");
  if (const auto typed =
          text_field("switch", laser.strobe.value_or(""), "none, or serial:…, gpio:…")) {
    const std::string text(trim(*typed));
    rig.lasers.at(index).strobe = text.empty() ? std::nullopt : std::optional(text);
  }
  if (removed) remove_laser(rig, index);
}

std::string_view why_no_laser_can_be_added(const Session& session) {
  if (session.rig().calibrated())
    return "Each laser of a calibrated rig needs a plane. To add one, calibrate all the lasers "
           "together in the Calibrate tab.";
  if (session.document().whole_rig().laser_count() == Laser::most)
    return "A rig may have at most four lasers.";
  return why_lasers_are_fixed(session);
}

}  // namespace

void draw_laser_list(Session& session) {
  if (session.rig().lasers.empty() && session.rig().calibrated()) return;
  heading("Lasers");
  Rig rig = session.rig();
  for (std::size_t i = 0; i < rig.lasers.size() && rig.lasers.size() == session.rig().lasers.size();
       ++i) {
    ImGui::PushID(static_cast<int>(i));
    draw_laser_rows(session, i, rig);
    ImGui::PopID();
    ImGui::Dummy({0, px(2)});
  }
  for (const std::string& name : session.document().unused_lasers().names())
    value_row(name, "not in use", "--only leaves this laser out. Saving the rig keeps it.");

  const std::string_view reason = why_no_laser_can_be_added(session);
  ImGui::BeginDisabled(!reason.empty());
  if (button("Add a laser",
             reason.empty() ? "Look for one more stripe, with settings of its own." : reason, -1))
    add_laser(rig, laser_names_of(session.document().whole_rig()));
  ImGui::EndDisabled();
  if (rig != session.rig()) session.apply(rig);
}

}  // namespace rangeline::ui
