#pragma once

#include <string>

#include "app/cli/command.hpp"

namespace rangeline {

/// What --help prints. `path` is the words that lead to the command: "rangeline scan".
std::string help_text(const Command& command, const std::string& path);

}  // namespace rangeline
