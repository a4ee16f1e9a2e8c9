#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Frames from a camera, a stream, files or the simulator.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Waits for a frame: live, the newest; from files, the next. Nothing at the end or after
  /// stop(). A lost camera is waited for. Throws Error.
  virtual std::optional<Frame> next() = 0;

  /// Ends the source and wakes a waiting next(). Any thread may call it.
  virtual void stop() = 0;
};

/// Opens what the command line takes as SOURCE. A camera is set to the rig's mode and controls.
std::unique_ptr<Source> open_source(const std::string& name, const Rig& rig = {},
                                    const FramePool& pool = {});

}  // namespace rangeline
