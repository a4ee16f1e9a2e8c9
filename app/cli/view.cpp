#include "app/cli/commands.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "app/ui/screen.hpp"

namespace rangeline {

Command view_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{
      .name = "view",
      .summary = "Shows a source in the window. The default is the first camera, or else the demo.",
      .examples = {"rangeline view", "rangeline view /dev/video0 --rig rig.yaml",
                   "rangeline view drive.mkv"},
      .options = {source_argument(options, false)},
      .run = [options, outputs] {
        check_outputs(*options, *outputs);
        PipelineOptions shown = with_outputs(*options, *outputs);
        // The window shows every frame, and may start a recording at any time.
        shown.keeps_scans_without_pose = true;
        return ui::run_window({shown, *outputs}, catch_interrupts()) ? 0 : 1;
      }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
