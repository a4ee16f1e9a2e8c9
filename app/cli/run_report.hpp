#pragma once

#include <string>

#include "app/cli/range_all.hpp"

/// What the program says on standard error at the end of a run.
namespace rangeline {

/// Prints the run's figures. For each laser that was hardly found, it then looks in the last frame
/// for the reason: a setting that excludes the stripe, or a stripe of another colour.
void report_run(Pipeline& pipeline, const PipelineOptions& options, const Statistics& statistics,
                const RunOutcome& run);

/// Returns the start of a message about one laser, such as "laser 'left': ". It is empty if the rig
/// has no list of lasers.
std::string message_prefix_of_laser(const Rig& rig, std::size_t index);

}  // namespace rangeline
