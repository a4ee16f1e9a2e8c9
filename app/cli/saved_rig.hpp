#pragma once

#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Returns the rig to save after a run. `used` is the pipeline's rig with the command's changes.
/// With --only it lacks the lasers that are off, so those are put back, with their own tools and
/// with the settings that they had. `options` are those that the pipeline was opened with.
Rig with_all_lasers(const Rig& used, const Pipeline& pipeline, PipelineOptions options);

/// Returns the rig as it may be saved after a run on these `sources`. If they are the simulator,
/// its geometry must not pass for that of a real camera.
Rig fit_for_saving(Rig rig, const std::vector<std::string>& sources,
                   const PipelineOptions& options);

}  // namespace rangeline
