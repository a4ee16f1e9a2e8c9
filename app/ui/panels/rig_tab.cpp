#include <fmt/core.h>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/rig/laser_changes.hpp"

namespace rangeline::ui {
namespace {

/// One editable number of the camera's pose. The fields are laid out in pairs of a length and an
/// angle.
struct PoseField {
  const char* label;
  double Mounting::*member;
  bool is_length;
  std::string_view help;
};

constexpr std::array<PoseField, 6> pose_fields{{
    {"z (up)", &Mounting::height_m, true,
     "The lens's z coordinate, which is its height above the ground."},
    {"Pitch", &Mounting::pitch_deg, false, "The pitch is positive when the camera looks down."},
    {"x (ahead)", &Mounting::x_m, true,
     "The lens's x coordinate. It is positive ahead of the robot's origin, and negative behind "
     "it."},
    {"Yaw", &Mounting::yaw_deg, false, "The yaw is positive when the camera looks to the left."},
    {"y (left)", &Mounting::y_m, true,
     "The lens's y coordinate. It is positive to the left of the robot's origin, and negative to "
     "the right."},
    {"Roll", &Mounting::roll_deg, false,
     "The roll is positive when the camera leans to the right."},
}};

double parse_pose_value(std::string_view text, const PoseField& field, Unit unit) {
  return field.is_length ? parse_length_m(with_unit(text, unit))
                         : parse_number(text.substr(0, text.find("°")));
}

/// The Rig tab: the rig's file, its calibrated geometry, the camera's mounting on a robot, the
/// lasers and the motion.
class RigTab final : public Tab {
 public:
  explicit RigTab(Session& session) : Tab(session, "Rig") {}

  void draw_column() override {
    draw_file();
    draw_geometry();
    draw_laser_list(session_);
    draw_mounting();
    draw_motion(session_);
  }

 private:
  void draw_file() {
    const RigDocument& document = session_.document();
    value_row("File", document.file() ? document.file()->string() : "none yet");
    const float third = equal_width(3);
    if (button("New", "Start over with no calibration and the default settings.", third)) {
      session_.load(std::nullopt);
    }
    ImGui::SameLine();
    if (button("Load…", "Load a rig from a file. You can also drop the file on the window.",
               third)) {
      session_.view.dialog = Dialog::load_rig;
    }
    ImGui::SameLine();
    if (button("Save as…", "Save the rig under another name.", third)) {
      session_.view.dialog = Dialog::save_rig;
    }
  }

  void draw_geometry() const {
    const Rig& rig = session_.rig();
    heading("Geometry");
    if (!rig.calibrated()) {
      callout("Not calibrated. Load a rig, or make one in the Calibrate tab.", colour::warning);
    } else if (rig.lasers.empty()) {
      value_row("Model", rig.laser_plane ? "laser plane" : "angular");
      const double baseline_m =
          rig.laser_plane ? rig.laser_plane->distance_m : rig.angular->baseline_m;
      value_row(
          "Baseline", length_text(std::abs(baseline_m), session_.view.unit),
          "The distance from the lens to the laser's light. Doubling it halves the range error.");
    }
    if (rig.image_size) value_row("Frame size", to_text(*rig.image_size) + " px");
    if (rig.lens) value_row("Focal length", fmt::format("{:.1f} px", rig.lens->fx_px));
    if (!rig.image_size) return;
    row("Scale to",
        "Converts the rig to another frame size. The camera's mode must show the same view at that "
        "size, scaled and not cropped.");
    if (const auto typed = text_field("scale", "", "such as 640x360")) {
      session_.attempt([&] { session_.apply(scaled_rig(rig, parse_size(*typed))); },
                       Severity::warning);
    }
  }

  void draw_mounting() {
    Rig rig = session_.rig();
    heading("Mounting");
    bool mounted = rig.mounting.has_value();
    if (ImGui::Checkbox("The camera is above a floor or a bed", &mounted)) {
      if (mounted) {
        rig.mounting = Mounting{};
      } else {
        remove_mounting(rig);
      }
      session_.apply(rig);
    }
    tooltip(
        "The camera's pose gives each point a height, so that the floor is not taken for an "
        "obstacle.");
    if (!rig.mounting) return;

    paragraph("The lens's coordinates and angles on the robot:", colour::muted, Font::small);
    const float half = equal_width(2);
    const float left = ImGui::GetCursorPosX();
    for (const PoseField& field : pose_fields) {
      if (!field.is_length) ImGui::SameLine(left + half + px(24));
      row(field.label, field.help, field.is_length ? 70 : 46);
      if (field.is_length) ImGui::SetNextItemWidth(half - px(60));
      double& value = (*rig.mounting).*field.member;
      const std::string shown = field.is_length
                                    ? fmt::format("{:g} {}", in_unit(value, session_.view.unit),
                                                  name_of(session_.view.unit))
                                    : fmt::format("{:g}°", value);
      const auto typed = text_field(field.label, shown);
      tooltip(field.help);
      if (typed &&
          session_.attempt([&] { value = parse_pose_value(*typed, field, session_.view.unit); },
                           Severity::warning)) {
        session_.apply(rig);
      }
    }
    draw_edit_scope(session_);
    for (const char* name : {"guard", "height", "drop", "coordinates"})
      draw_setting(session_, setting_spec(name));
  }
};

}  // namespace

std::unique_ptr<Tab> make_rig_tab(Session& session) { return std::make_unique<RigTab>(session); }

}  // namespace rangeline::ui
