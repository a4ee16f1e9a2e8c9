#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warn.hpp"
#include "rangeline/source.hpp"

namespace rangeline {

class CameraControls;

/// Everything besides the frame that decides a scan. It is shared and never changed: a change is
/// a new Setup, so comparing pointers tells whether there was one.
struct Setup {
  Rig rig;
  std::optional<Frame> background;
};

enum class SourceKind { camera, stream, video, recording, images, simulator };

struct SourceInfo {
  SourceKind kind = SourceKind::images;
  std::string name;   ///< As the user would name it.
  std::string mode;   ///< What it really delivers: "1280x720 mjpeg at 30 frames/s".
  bool live = false;  ///< The newest frame wins, and there is no seeking.
  double frames_per_s = 0;
  std::optional<std::int64_t> frame_count;
};

struct SourceHealth {
  std::int64_t captured = 0;
  std::int64_t dropped = 0;
  std::int64_t damaged = 0;         ///< Skipped, each with a warning.
  std::optional<std::string> lost;  ///< Why no frames come at present.
};

/// A Source as the pipeline and the window need it. info() and health() are thread-safe.
class FrameSource : public Source {
 public:
  [[nodiscard]] virtual SourceInfo info() const = 0;
  [[nodiscard]] virtual SourceHealth health() const = 0;

  /// What to call a frame of this source in a message: for a picture, its file.
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }

  /// Makes next() give exactly the frame at this position, from 0. Live sources ignore it.
  virtual void seek(std::int64_t /*position*/) {}

  /// What came with the frame that next() gave last (before that: with the first one), from a
  /// recording or the simulator. Other sources have none.
  [[nodiscard]] virtual std::shared_ptr<const Setup> setup() const { return nullptr; }

  /// A camera's controls, for as long as the source lives. Other sources have none.
  [[nodiscard]] virtual CameraControls* controls() { return nullptr; }
};

struct SourceOptions {
  /// A camera's mode and controls. Its rate also spaces still images; the simulator takes both
  /// size and rate from it.
  CameraSettings camera;
  FramePool pool;
  bool endless = false;  ///< The simulator goes on for ever, instead of showing its scene once.
  Warn warn = [](const std::string&) {};
};

/// The rig's camera settings; where they name no size, the one that it was calibrated at.
CameraSettings camera_request(const Rig& rig);

/// Opens one source of any kind, or several pictures as one.
std::unique_ptr<FrameSource> open_frame_source(const std::vector<std::string>& names,
                                               const SourceOptions& options);

}  // namespace rangeline
