#include <fmt/core.h>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {
namespace {

struct PoseField {
  const char* label;
  double Mounting::*member;
  bool is_length;
  std::string_view help;
};

constexpr std::array<PoseField, 6> pose_fields{{
    {"Up", &Mounting::height_m, true, "The lens's height above the ground."},
    {"Pitch", &Mounting::pitch_deg, false, "Positive when the camera looks down."},
    {"Ahead", &Mounting::x_m, true, "How far the lens is ahead of the robot's origin."},
    {"Yaw", &Mounting::yaw_deg, false, "Positive when the camera looks to the left."},
    {"Left", &Mounting::y_m, true, "How far the lens is to the left of the robot's origin."},
    {"Roll", &Mounting::roll_deg, false, "Positive when the camera leans to the right."},
}};

double parse_pose_value(std::string_view text, const PoseField& field, Unit unit) {
  return field.is_length ? parse_length_m(with_unit(text, unit))
                         : parse_number(text.substr(0, text.find("°")));
}

/// The rig's file, its geometry, and its mounting on a robot.
class RigTab final : public Tab {
 public:
  explicit RigTab(Session& session) : Tab(session, "Rig") {}

  void draw_column() override {
    draw_file();
    draw_geometry();
    draw_mounting();
  }

 private:
  void draw_file() {
    const RigDocument& document = session_.document();
    fact("File", document.file() ? document.file()->string() : "none yet");
    const float third = share_of_row(3);
    if (button("New", "Start over with no calibration and the default settings.", third)) {
      session_.load(std::nullopt);
    }
    ImGui::SameLine();
    if (button("Load…", "Use the rig in a file. One can also be dropped on the window.", third)) {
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
    } else {
      fact("Model", rig.laser_plane ? "laser plane" : "angular");
      const double baseline_m =
          rig.laser_plane ? rig.laser_plane->distance_m : rig.angular->baseline_m;
      fact("Baseline", length_text(std::abs(baseline_m), session_.view.unit),
           "From the lens to the laser's light. Twice the baseline halves the error.");
    }
    if (rig.image_size) fact("Frame size", to_text(*rig.image_size) + " px");
    if (rig.lens) fact("Focal length", fmt::format("{:.1f} px", rig.lens->fx_px));
    if (!rig.image_size) return;
    row("Scale to",
        "Makes it a rig for another frame size. That mode must show the same view, scaled and not "
        "cropped.");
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
      rig.mounting = mounted ? std::optional(Mounting{}) : std::nullopt;
      rig.settings = unmounted(rig.settings);
      session_.apply(rig);
    }
    tooltip("Its pose gives the heights of points, so that a floor is not taken for an obstacle.");
    if (!rig.mounting) return;

    const float half = share_of_row(2);
    const float left = ImGui::GetCursorPosX();
    for (const PoseField& field : pose_fields) {
      if (!field.is_length) ImGui::SameLine(left + half + px(14));
      row(field.label, field.help, 46);
      if (field.is_length) ImGui::SetNextItemWidth(half - px(46));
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
    for (const char* name : {"guard", "height", "drop", "coordinates"})
      draw_setting(session_, setting_spec(name));
  }
};

}  // namespace

std::unique_ptr<Tab> make_rig_tab(Session& session) { return std::make_unique<RigTab>(session); }

}  // namespace rangeline::ui
