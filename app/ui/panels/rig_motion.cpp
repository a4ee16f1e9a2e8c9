// The rows that say where each scan was taken: the Rig tab's motion, and the Source tab's poses.

#include <fmt/format.h>

#include "app/model/belt_actions.hpp"
#include "app/model/tool_edits.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/settings/quantity_text.hpp"

namespace rangeline::ui {
namespace {

/// Draws a row for one number, which is shown with `suffix` and may be typed with or without it.
void edit_number(Session& session, const char* label, std::string_view help, double& value,
                 std::string_view suffix) {
  row(label, help);
  if (const auto typed = text_field(label, to_text(value) + std::string(suffix))) {
    session.attempt(
        [&] {
          value = parse_number(trim(std::string_view(*typed).substr(0, typed->find(trim(suffix)))));
        },
        Severity::warning);
  }
}

/// Draws a row with a field for each of x, y and z. Lengths are in the window's unit.
void edit_vector(Session& session, const std::string& label, std::string_view help,
                 std::array<double, 3>& vector, bool is_length) {
  const Unit unit = session.view.unit;
  row(is_length ? fmt::format("{}, {}", label, name_of(unit)) : label,
      std::string(help) + " The fields are the camera's x (right), y (down) and z (forward).");
  const float third = equal_width(3);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    if (i > 0) ImGui::SameLine();
    ImGui::SetNextItemWidth(third);
    double& value = vector.at(i);
    const auto typed = text_field((label + std::to_string(i)).c_str(),
                                  fmt::format("{:.4g}", is_length ? in_unit(value, unit) : value));
    if (!typed) continue;
    session.attempt(
        [&] {
          value =
              is_length ? parse_decimal_length_m(with_unit(*typed, unit)) : parse_number(*typed);
        },
        Severity::warning);
  }
}

void edit_speed(Session& session, RigMotion& motion) {
  ToolUnit unit = tool_unit("m", session.view.unit);
  unit.name += "/s";
  row("Speed",
      "With a speed, the travel follows the frames' times, and so holds at any frame rate. Leave "
      "it empty to move by the step.\n--speed");
  std::optional<double>& speed = motion.speed_m_per_s;
  const auto typed =
      text_field("speed", speed ? unit.after(fmt::format("{:.5g}", *speed * unit.per_value)) : "",
                 "by the step");
  if (!typed) return;
  session.attempt(
      [&] {
        speed = trim(*typed).empty() ? std::nullopt
                                     : std::optional(parse_speed_m_per_s(unit.completed(*typed)));
      },
      Severity::warning);
}

void edit_clock_offset(Session& session, RigMotion& motion) {
  edit_number(session, "Clock offset",
              "This is added to a frame's time to give the time on the clock of the poses. It is "
              "saved in the rig.",
              motion.pose_offset_s, " s");
}

}  // namespace

void draw_motion(Session& session) {
  const Rig rig = session.rig();
  RigMotion motion = rig.motion;
  if (!rig.calibrated() && motion == RigMotion{}) return;
  heading("Motion");
  enum Kind : std::size_t { none, step, turntable };
  constexpr std::array<std::string_view, 3> kinds{"none", "step", "turntable"};
  const std::size_t present = motion.turntable                        ? turntable
                              : motion.step_m || motion.speed_m_per_s ? step
                                                                      : none;
  row("Kind",
      "An even motion from each frame to the next, which gives each scan a pose. For measured "
      "poses, see the Source tab.");
  if (const auto kind = segmented("motion", kinds, present); kind && kind != present) {
    motion = {.pose_offset_s = motion.pose_offset_s};
    if (kind == step) motion.step_m = {0, 0.001, 0};
    if (kind == turntable)
      motion.turntable = {.point_m = {0, 0, 0.3}, .axis = {0, -1, 0}, .step_deg = 1};
  }
  if (motion.step_m) {
    edit_vector(session, "Step",
                "The rig's move from one frame to the next, as over a belt. With a speed, it gives "
                "only the direction.",
                *motion.step_m, true);
  }
  if (motion.step_m || motion.speed_m_per_s) edit_speed(session, motion);
  if (motion.turntable) {
    edit_vector(session, "Point", "Where the axis meets the table.", motion.turntable->point_m,
                true);
    edit_vector(session, "Axis", "The direction of the table's axis.", motion.turntable->axis,
                false);
    edit_number(session, "Turn",
                "The table's rotation from one frame to the next, by the right-hand rule.",
                motion.turntable->step_deg, "°");
  }
  if (motion.pose_offset_s != 0) edit_clock_offset(session, motion);
  if (motion != session.rig().motion) set_typed_motion(session, motion);
  // With a mounting, the `coordinates` row is drawn in the mounting's section instead.
  if (!rig.mounting && (session.has_poses() || rig.settings.coordinates == Coordinates::fixed))
    draw_setting(session, setting_spec("coordinates"));
}

void draw_poses(Session& session) {
  heading("Poses");
  enum Origin : std::size_t { automatic, off, file, simulator };
  const std::optional<std::string> poses = session.poses();
  const std::size_t present = !poses           ? automatic
                              : poses == "off" ? off
                              : poses == "sim" ? simulator
                                               : file;
  std::vector<std::string_view> origins{"auto", "off", "file…"};
  if (session.source().kind == SourceKind::simulator) origins.emplace_back("simulator");
  row("From",
      "With a pose for each frame, the view from above and the guard remember earlier points. Auto "
      "takes the poses of a recording, of odometry or of the rig's motion, if there are any. A "
      "file is CSV or a TUM trajectory. A change starts the source again.\n--poses");
  if (const auto chosen = segmented("poses", origins, present); chosen == file) {
    session.view.dialog = Dialog::open_poses;
  } else if (chosen && chosen != present) {
    session.use_poses(chosen == automatic
                          ? std::nullopt
                          : std::optional<std::string>(chosen == off ? "off" : "sim"));
  }
  if (present == file) value_row("File", *poses, *poses);
  if (present == off || present == simulator) return;
  Rig rig = session.rig();
  edit_clock_offset(session, rig.motion);
  if (rig != session.rig()) session.apply(rig);
}

}  // namespace rangeline::ui
