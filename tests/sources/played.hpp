#pragma once

#include "core/sources/sources.hpp"

namespace rangeline::testing {

/// Plays a source to its end, and keeps its frames, its warnings and its final counts.
struct Played {
  std::vector<Frame> frames;
  std::string warnings;
  SourceHealth health;

  explicit Played(const std::vector<std::string>& names, const CameraSettings& camera = {}) {
    const auto source = open_frame_source(
        names, {.camera = camera, .warn = [this](const std::string& text) { warnings += text; }});
    while (const auto frame = source->next()) frames.push_back(*frame);
    health = source->health();
  }
};

}  // namespace rangeline::testing
