#pragma once

#include "app/cli/command.hpp"

/// The program's commands. Each is defined in the file of its name.
namespace rangeline {

Command view_command();
Command scan_command();
Command sweep_command();
Command measure_command();
Command tune_command();
Command devices_command();
Command calibrate_command();
Command board_command();
Command simulate_command();

}  // namespace rangeline
