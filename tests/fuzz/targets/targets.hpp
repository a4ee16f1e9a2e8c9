#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// There is a fuzz target for each of the project's own parsers. `./run test fuzz` drives them with
/// libFuzzer, and the ordinary tests drive them with reproducible random mutations.
namespace rangeline::fuzz {

struct Target {
  std::string name;
  /// Parses arbitrary bytes. It may refuse them with an Error, but any other exception is a bug.
  void (*run)(const std::string& bytes);
  /// Valid inputs, which the fuzzer mutates.
  std::vector<std::string> seeds;
};

/// Reports a bug if a property that must hold for every accepted input does not.
inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("broken: " + std::string(property));
}

Target rig_target();
Target settings_target();
Target picture_target();
Target h264_target();
Target recording_note_target();
Target table_target();
Target camera_file_target();
Target web_request_target();
Target web_action_target();

inline std::vector<Target> all_targets() {
  return {rig_target(),         settings_target(),       picture_target(),
          h264_target(),        recording_note_target(), table_target(),
          camera_file_target(), web_request_target(),    web_action_target()};
}

}  // namespace rangeline::fuzz
