#pragma once

#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// The main loop of `scan` and `measure`. It passes the pipeline's results to the outputs until the
/// source ends, a pipe's reader leaves, or no output is open any more. With `real_time`, a file
/// takes as long as it took to record.
///
/// Returns false if a frame of a file was skipped, or if an error ended the run early. If no frame
/// at all could be ranged it throws Error instead, so that the caller does not finish the outputs
/// and older files are not replaced.
bool range_all(Pipeline& pipeline, const PipelineOptions& options, Outputs& outputs,
               bool show_progress, bool real_time = false);

}  // namespace rangeline
