#include "app/cli/commands.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "app/cli/window_support.hpp"
#include "rangeline/error.hpp"
#if RANGELINE_WINDOW
#include "app/ui/screen.hpp"
#endif

namespace rangeline {
namespace {

#if RANGELINE_WINDOW

constexpr const char* view_summary =
    "Shows a source in the window. The default is the first camera, or else the demo.";

int run_view(const PipelineOptions& options, const OutputOptions& outputs) {
  check_outputs(options, outputs);
  PipelineOptions shown = with_outputs(options, outputs);
  // The window shows every frame, and may start a recording at any time.
  shown.keeps_scans_without_pose = true;
  return ui::run_window({shown, outputs}, catch_interrupts()) ? 0 : 1;
}

#else

constexpr const char* view_summary =
    "This build has no window. 'rangeline scan --serve' shows a source in a browser.";

int run_view(const PipelineOptions& /*options*/, const OutputOptions& /*outputs*/) {
  throw Error(std::string("this build has no window. To see a source in a browser, use 'rangeline "
                          "scan --serve', as "
                          "in:\n  ") +
              demo_command);
}

#endif

}  // namespace

Command view_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{.name = "view",
                  .summary = view_summary,
                  .examples = {"rangeline view", "rangeline view /dev/video0 --rig rig.yaml",
                               "rangeline view drive.mkv"},
                  .options = {source_argument(options, false)},
                  .run = [options, outputs] { return run_view(*options, *outputs); }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
