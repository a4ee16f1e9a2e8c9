#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"

int main(int argc, char** argv) {
  rangeline::watch_signals();
  return rangeline::run_command_line(rangeline::all_commands(), {argv + 1, argv + argc});
}
