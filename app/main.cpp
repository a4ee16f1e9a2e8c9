#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"

int main(int argc, char** argv) {
  using namespace rangeline;
  watch_signals();
  return run_command_line({view_command(), scan_command(), tune_command(), devices_command(),
                           calibrate_command(), board_command(), simulate_command()},
                          {argv + 1, argv + argc});
}
