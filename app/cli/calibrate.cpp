#include "app/cli/calibrate.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "calib/files/files.hpp"
#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {

SetupLayers CalibrateRequest::layers() const {
  const AtomicFile trial(out);
  return SetupLayers(starting_from(out, *pipeline));
}

calib::Job CalibrateRequest::job_for(const Rig& rig) const {
  calib::Job job{rig, std::nullopt, pipeline->device, baseline_m, tape_offset_m};
  state_limit_units(job.rig);
  if (camera_file) job.camera = calib::load_camera_file(*camera_file, tell);
  return job;
}

int CalibrateRequest::conclude(const calib::Report& report) const {
  // With the rig on standard output, the report must keep out of its way.
  const char* const report_file = out == "-" ? "/dev/stderr" : "-";
  if (!report.rig) {
    write_file(report_file, details_text(report));
    throw Error(fmt::format("{}{}", report.verdict,
                            holds_something(out) ? fmt::format(" {} is unchanged.", out.string())
                                                 : " Nothing was written."));
  }
  save_rig(*report.rig, out);
  write_file(report_file,
             fmt::format("{}{} Saved {}.\n", details_text(report), report.verdict, out.string()));
  return 0;
}

std::vector<Option> calibrate_options(const SharedRequest& into) {
  return {{"--out", "RIG",
           "The rig to write. One that is there keeps its other settings, and stays as it "
           "is unless the calibration succeeds.",
           store(into->out), Arity::one},
          {"--camera", "FILE",
           "The lens, from a file of ROS or OpenCV (YAML, XML, JSON) or from another rig.",
           store(into->camera_file)},
          {"--rig", "FILE", "The rig whose other settings to take over. Default: the one at --out.",
           store(into->pipeline->rig_file)}};
}

std::vector<Option> tape_options(const SharedRequest& into) {
  return {{"--tape-offset", "LENGTH",
           "How far the lens lies behind the tape's zero; 0 if you measured from the lens. "
           "Default: fitted.",
           store(into->tape_offset_m, calib::parse_tape_offset_m)},
          {"--baseline", "LENGTH",
           "From the lens to the laser. It gives the angular model its scale across the "
           "picture. Default: fitted.",
           store(into->baseline_m, calib::parse_baseline_m)}};
}

std::vector<Option> laser_options(const SharedRequest& into) {
  std::vector<Option> options{device_option(into->pipeline)};
  for (const std::string_view name : {"laser", "lines", "detector", "hue", "saturation",
                                      "lightness", "width", "sensitivity", "roi"}) {
    options.push_back(setting_option(into->pipeline, name));
  }
  return options;
}

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Makes a rig from a board, a wall, a table or blocks, and finds its floor.",
          .examples = {"rangeline calibrate board 0 --board 9x6 --square 25mm --out rig.yaml",
                       "rangeline calibrate wall a.jpg=40cm b.jpg=80cm c.jpg=2m --out rig.yaml",
                       "rangeline calibrate table readings.csv --size 640x480 --out rig.yaml"},
          .subcommands = {calibrate_board_command(), calibrate_wall_command(),
                          calibrate_table_command(), calibrate_floor_command(),
                          calibrate_blocks_command()}};
}

}  // namespace rangeline
