#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "core/engine/compile_notice.hpp"
#include "core/media/picture.hpp"
#include "core/sources/strobe/laser_switch.hpp"
#include "core/startup/pocl_environment.hpp"

int main(int argc, char** argv) {
  using namespace rangeline;
  set_pocl_environment();  // This must come before the first thread, which watch_signals() starts.
  watch_signals();
  silence_media_logs();
  const CompileListener compile_listener(print_message);
  const int status = run_command_line(
      {view_command(), scan_command(), sweep_command(), measure_command(), tune_command(),
       devices_command(), calibrate_command(), board_command(), simulate_command()},
      {argv + 1, argv + argc});
  // A laser that may still be on makes the run a failure, whatever the command returned.
  return lasers_not_switched_off() > 0 ? 1 : status;
}
