#pragma once

#include <vector>

#include "app/cli/command.hpp"

namespace rangeline {

Command scan_command();

Command tune_command();
Command devices_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      scan_command(),

      tune_command(),
      devices_command(),
  };
}

}  // namespace rangeline
