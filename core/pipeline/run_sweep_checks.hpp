#pragma once

#include "rangeline/sweep_runs.hpp"

/// Finds the mistakes in a sweep's runs before any of them is ranged.
namespace rangeline {

/// Returns the options with which a run is opened.
PipelineOptions options_of_run(const SweepRun& run, PipelineOptions options);

/// Gives a single file of poses to all the runs through `options`, or else one to each run. Throws
/// Error for any other number.
void assign_poses(const std::vector<std::string>& poses, std::vector<SweepRun>& runs,
                  PipelineOptions& options);

/// Returns the run as the user would write it, such as "left=run1/".
std::string name_of_run(const SweepRun& run);

/// Throws Error if a source cannot be read, or does not fit its rig, its poses or the other runs.
/// Live sources are not opened, since that would use up frames or switch lasers. Returns
/// RunsOutcome::rig.
Rig check_runs(const std::vector<SweepRun>& runs, const PipelineOptions& options);

/// Throws the Error for a run that has no frame among `frames`.
[[noreturn]] void fail_without_frames(const SourceInfo& source, const FrameRange& frames);

/// Throws the Error for a run without any poses. It names the ways to give them.
[[noreturn]] void fail_without_motion(const SourceInfo& source, const Rig& rig);

}  // namespace rangeline
