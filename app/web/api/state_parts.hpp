#pragma once

#include "app/model/session.hpp"
#include "app/model/setting_widgets.hpp"
#include "app/web/api/json_values.hpp"

/// The parts of live_state() and setup_state(). Each group is defined in the file that its comment
/// names.
namespace rangeline::web {

// live_state.cpp

struct Problem {
  std::string title;
  std::string text;
};

/// Says why the shown frame's results are not the present ones, or returns nothing if they are.
std::optional<Problem> present_problem(const ui::Session& session);

// scan_state.cpp

/// Adds the shown frame's points, and what is drawn from them. There must be no present_problem().
void add_scan_state(ui::Session& session, Json& state);

// measuring_state.cpp

/// Adds the profile, the tools' results and the selected scan line. Unless `fresh`, the tools are
/// listed without results, and the rest is left out.
void add_measuring_state(ui::Session& session, bool fresh, Json& state);
/// Returns the counts and the last parts, or null if the rig or the command inspects none.
Json belt_state(const ui::Session& session, bool fresh);

// setup_state.cpp

/// Describes a setting's widget, for its present value.
Json setting_state(const ui::Session& session, const SettingSpec& spec, const std::string& value);
/// Returns the camera's controls that a request may set. Those that take a text are left out.
std::vector<Control> offered_controls(ui::Session& session);
/// Says why a control cannot be set at present. The text is empty if it can.
std::string_view why_control_is_locked(const Control& control);

}  // namespace rangeline::web
