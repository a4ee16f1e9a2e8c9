#pragma once

#include <functional>
#include <string>

namespace rangeline {

/// Tells the user something that does not end the job. Any thread may call it.
using Warn = std::function<void(const std::string& message)>;

}  // namespace rangeline
