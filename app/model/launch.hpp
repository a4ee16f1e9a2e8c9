#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/model/laser_edits.hpp"
#include "core/sinks/output_choice.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

/// What the command line asks of a session that opens its own sources.
struct Launch {
  PipelineOptions pipeline;  ///< With no source, the first camera that opens is used, or the demo.
  OutputOptions outputs;
};

/// A source that has been opened, and is not playing yet.
struct OpenedSource {
  std::shared_ptr<Pipeline> pipeline;
  PipelineOptions options;
  UnusedLasers unused_lasers;  ///< Those that PipelineOptions::only_lasers leaves out.
  SharedSetup own_setup;       ///< What the source itself supplies, or null.
};

/// Throws Error.
OpenedSource open_pipeline(PipelineOptions options, const Pipeline::OpenSource& open);

/// Returns true if the source is the simulator or a recording, each of which comes with a rig.
bool brings_own_rig(const std::vector<std::string>& source);

/// Returns the scene in a name such as "sim:wall". Plain "sim" means the first scene.
std::string scene_of(const std::string& source_name);
/// Returns true if the simulated source of this name shows a robot that moves.
bool is_driving_scene(const std::string& source_name);

/// Adapts the command line's options to a source that is opened later. The frame range and the
/// background are dropped. So are the rig, settings and camera options, if the source has its own
/// rig.
PipelineOptions options_for(const std::vector<std::string>& source, const PipelineOptions& given);

/// Opens the source named in `options`. If none is named, it opens the first camera that works, or
/// else the simulator. Throws Error.
OpenedSource open_first_source(PipelineOptions options, const Pipeline::OpenSource& open);

}  // namespace rangeline::ui
