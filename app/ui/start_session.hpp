#pragma once

#include <memory>

#include "app/model/session.hpp"
#include "app/ui/toolkit/window.hpp"

namespace rangeline::ui {

/// Opens the device and the first source. The window stays hidden meanwhile, unless the kernels
/// have to be compiled: then it appears and says so. Throws Error.
std::unique_ptr<Session> start_session(const Launch& launch, Window& window);

}  // namespace rangeline::ui
