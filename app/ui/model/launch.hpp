#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/sinks/output_choice.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

/// What the command line asks of the window.
struct Launch {
  PipelineOptions pipeline;  ///< Without a source: the first camera that opens, else the demo.
  OutputOptions outputs;
};

/// Whether a source is the simulator or a recording.
bool brings_own_rig(const std::vector<std::string>& source);

/// The options for a source that was not named on the command line: those that were meant for
/// another source are left out.
PipelineOptions options_for(const std::vector<std::string>& source, const PipelineOptions& given);

/// Opens the source in `options`, or chooses one and puts it there. Throws Error.
std::shared_ptr<Pipeline> open_first_source(PipelineOptions& options,
                                            const Pipeline::OpenSource& open);

}  // namespace rangeline::ui
