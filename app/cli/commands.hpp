#pragma once

#include <vector>

#include "app/cli/command.hpp"

namespace rangeline {

Command view_command();

Command scan_command();

Command tune_command();
Command simulate_command();
Command devices_command();
Command calibrate_command();
Command board_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      view_command(),

      scan_command(),

      tune_command(), devices_command(), calibrate_command(), board_command(), simulate_command(),
  };
}

}  // namespace rangeline
