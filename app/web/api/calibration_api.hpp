#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/model/session.hpp"

namespace rangeline::web {

/// Returns all that the page's Calibrate tab shows, so that a browser needs no state of its own.
nlohmann::json calibration_state(ui::Session& session);

/// Carries out a request whose action starts with "calibration.". Throws Error if the action is
/// unknown or is refused. No request can name a file or change the source.
void perform_calibration_action(ui::Session& session, const nlohmann::json& request);

}  // namespace rangeline::web
