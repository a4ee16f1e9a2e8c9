#pragma once

#include "app/cli/command.hpp"

namespace rangeline {

Command view_command();
Command scan_command();
Command tune_command();
Command devices_command();
Command calibrate_command();
Command board_command();
Command simulate_command();

}  // namespace rangeline
