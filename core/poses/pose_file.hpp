#pragma once

#include <memory>

#include "core/poses/pose_source.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Whether the name of a source or of poses means standard input.
inline bool is_standard_input(std::string_view name) {
  return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0";
}

/// Opens the file or pipe that `options.poses` names, for the frames of `source`. A file is read
/// whole, and any fault in it is thrown as an Error now. A pipe is read by a thread as it is
/// written, and opening it never waits.
std::unique_ptr<PoseSource> open_pose_file(const PipelineOptions& options,
                                           const SourceInfo& source);

}  // namespace rangeline
