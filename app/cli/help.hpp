#pragma once

#include <string>

#include "app/cli/command.hpp"

namespace rangeline {

/// Returns what --help prints for a command. `path` is the part of the command line that names the
/// command, such as "rangeline scan".
std::string help_text(const Command& command, const std::string& path);

}  // namespace rangeline
