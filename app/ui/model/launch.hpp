#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/sinks/output_choice.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

/// What the command line asks of the window.
struct Launch {
  PipelineOptions pipeline;  ///< With no source, the first camera that opens is used, or the demo.
  OutputOptions outputs;
};

/// Returns true if the source is the simulator or a recording, each of which comes with a rig.
bool brings_own_rig(const std::vector<std::string>& source);

/// Adapts the command line's options to a source that is opened later. The frame range and the
/// background are dropped. So are the rig, settings and camera options, if the source has its own
/// rig.
PipelineOptions options_for(const std::vector<std::string>& source, const PipelineOptions& given);

/// Opens the source named in `options`. If none is named, it opens the first camera that works, or
/// else the simulator, and writes that choice into `options`. Throws Error.
std::shared_ptr<Pipeline> open_first_source(PipelineOptions& options,
                                            const Pipeline::OpenSource& open);

}  // namespace rangeline::ui
