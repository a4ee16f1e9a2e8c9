#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warn.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Positions in a source, from 0. `end` is excluded.
struct FrameRange {
  std::int64_t first = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

/// What the user asked for. Settings beat the rig file, which beats the source's own set-up (a
/// recording's or the simulator's), which beats the defaults.
struct PipelineOptions {
  std::vector<std::string> sources;  ///< One source of any kind, or several pictures.
  std::optional<std::filesystem::path> rig_file;
  std::map<std::string, std::string> settings;  ///< By name, as Settings::set() takes them.
  std::optional<std::filesystem::path> background;
  CameraSettings camera;
  FrameRange frames;
  bool endless = false;  ///< The simulator goes on for ever; it also does up to `frames.end`.
  std::string device = "auto";
  Warn warn = [](const std::string&) {};
};

}  // namespace rangeline
