#pragma once

#include <functional>

namespace rangeline::ui {

/// Tells the window's thread, which sleeps while nothing happens, that there is news. Any thread
/// may call it.
using Wake = std::function<void()>;

}  // namespace rangeline::ui
