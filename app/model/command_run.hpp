#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/model/launch.hpp"

namespace rangeline::ui {

/// The run of a command such as `scan --serve`, to which a Session can be attached. The command's
/// own loop does the ranging and owns its outputs. The session shows the results and edits the rig.
struct CommandRun {
  OpenedSource source;
  Rig rig;  ///< The pipeline's rig, with the tools of the command line.
  /// The only file that saving may write. Without one, saving is refused.
  std::optional<std::filesystem::path> rig_file;
  /// The tools are only for this run, so saving leaves the file's own tools as they are.
  bool keeps_tools_of_file = false;
  std::filesystem::path folder;  ///< Where snapshots and recordings go.
  bool inspects_parts = false;   ///< The command reports its parts to the session's BeltCollector.
  /// If the run starts without a guard and an output could not carry its verdicts later, this is
  /// the message with which switching it on is refused.
  std::optional<std::string> why_no_new_guard;
  /// Throws an Error if the command's outputs could not follow a change from one rig to the other.
  /// It must also accept the way back, which is an undo.
  std::function<void(const Rig& before, const Rig& after, const FrameLayout& frames)> check_edit;
};

/// Returns each laser's scan lines on such frames. Throws the Error that ranging them with this rig
/// would throw, as for a region that lies outside the frame.
std::vector<std::vector<Segment>> planned_scan_lines(const Rig& rig, const FrameLayout& frames);

/// Names what differs, such as "the calibration" or "--sensitivity 1.5". Settings are written as
/// the options that would give them again.
std::vector<std::string> changes_between(const Rig& before, const Rig& after);

}  // namespace rangeline::ui
