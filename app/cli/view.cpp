#include "app/cli/commands.hpp"
#include "app/cli/output_options.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "app/ui/run_window.hpp"

namespace rangeline {

Command view_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{
      .name = "view",
      .summary = "Opens the window on a source; without one, on the first camera or the demo.",
      .examples = {"rangeline view", "rangeline view /dev/video0 --rig rig.yaml",
                   "rangeline view drive.mkv"},
      .options = {source_argument(options, false)},
      .run = [options, outputs] {
        check_outputs(*options, *outputs);
        const ui::Launch launch{*options, outputs->sinks, outputs->recording, outputs->force};
        return ui::run_window(launch, catch_interrupts()) ? 0 : 1;
      }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
