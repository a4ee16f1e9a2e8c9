#pragma once

#include "app/cli/sweep_outputs.hpp"

namespace rangeline {

/// What `sweep` has collected before it joins the runs.
struct ScannedSweep {
  Sweep sweep;
  RunsOutcome outcome;
  /// The files to which the points of live runs were written as they came. A live run cannot be
  /// repeated, so these stay until the outputs are safe.
  std::vector<std::filesystem::path> backups;
  bool has_faults = false;  ///< A frame of a file was skipped, or a recording has failed.
};

/// Ranges the runs with a progress bar, records them, and reports on each. Ctrl-C ends it early.
/// Throws Error if there is no scan.
ScannedSweep scan_with_progress(const std::vector<SweepRun>& runs, const PipelineOptions& options,
                                const SweepFiles& files);

}  // namespace rangeline
