#pragma once

#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Returns the rig to save after a run. `used` is the pipeline's rig with the command's changes.
/// With --only it lacks the lasers that are off, so those are put back, with their own tools and
/// with the settings that they had. `options` are those that the pipeline was opened with.
Rig with_all_lasers(const Rig& used, const Pipeline& pipeline, PipelineOptions options);

}  // namespace rangeline
