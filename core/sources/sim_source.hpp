#pragma once

#include <memory>
#include <string_view>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Whether `name` is "sim" or "sim:SCENE".
bool is_sim_source(std::string_view name);

/// A simulated scene, which comes with its true rig as its setup(). It is replayed like a video of
/// info().frame_count frames, after which next() gives nothing. Its motion repeats, so it loops
/// without a jump; with `SourceOptions::endless` it has no count and never ends.
std::unique_ptr<FrameSource> open_sim_source(std::string_view name, const SourceOptions& options);

}  // namespace rangeline
