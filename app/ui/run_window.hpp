#pragma once

#include <stop_token>

#include "app/ui/model/launch.hpp"

namespace rangeline::ui {

/// Shows the window until the user quits or `stop` is requested. False if a file that it wrote
/// failed. Throws Error if the window or the first source cannot be opened.
bool run_window(const Launch& launch, const std::stop_token& stop);

}  // namespace rangeline::ui
