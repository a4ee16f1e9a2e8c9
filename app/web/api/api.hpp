#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/model/session.hpp"

/// The session as JSON, and the actions that a request may ask for. This folder knows no HTTP.
namespace rangeline::web {

/// Returns what changes with each frame: the shown frame's points, the verdict, the tools' results,
/// the source's health, the messages and the calibration's guidance.
nlohmann::json live_state(ui::Session& session);

/// Returns what changes only with an edit: the settings and the camera's controls, each with what a
/// widget needs, and whether the rig can be saved or an edit undone.
nlohmann::json setup_state(ui::Session& session);

/// Carries out a request such as {"action": "undo"}. Throws Error if the action is unknown or is
/// refused, and then nothing has changed.
void perform_action(ui::Session& session, const nlohmann::json& request);

}  // namespace rangeline::web
