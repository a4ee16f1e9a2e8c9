#pragma once

#include "app/cli/command_pipeline.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// How much of one named laser's stripe a run found.
struct LaserCounts {
  std::string name;
  std::int64_t lines = 0;  ///< Scan lines, summed over all frames.
  std::int64_t points = 0;
  std::int64_t contested_lines = 0;
};

/// Adds a scan to the counts of its lasers.
void count_lines(const Scan& scan, std::vector<LaserCounts>& lasers);

struct RunOutcome {
  /// False if a frame of a file was skipped, or if an error ended the run early.
  bool complete = true;
  std::vector<LaserCounts> lasers;  ///< Empty if the rig had no list of lasers.
};

/// The main loop of `scan` and `measure`. It passes the pipeline's results to the outputs until the
/// source ends, a pipe's reader leaves, or no output is open any more. With `real_time`, a file
/// takes as long as it took to record. With --serve, the results also go to the page.
///
/// If no frame at all could be ranged it throws Error, so that the caller does not finish the
/// outputs and older files are not replaced.
RunOutcome range_all(CommandPipeline& command, Outputs& outputs, bool show_progress,
                     bool real_time);

}  // namespace rangeline
