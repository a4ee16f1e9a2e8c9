#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "rangeline/controls.hpp"
#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

enum class SourceKind { camera, stream, video, recording, images, simulator };

struct SourceInfo {
  SourceKind kind = SourceKind::images;
  std::string name;  ///< As the user would write it.
  std::string mode;  ///< What the source really delivers: "1280x720 mjpeg at 30 frames/s".
  /// A live source gives its newest frame and drops older ones. It cannot seek.
  bool live = false;
  double frames_per_s = 0;  ///< 0 if the rate is not known.
  std::optional<std::int64_t> frame_count;
  /// Whether the lasers blink, so that each shot has a dark frame, or turns, or both.
  bool strobed = false;
  /// Whether the source gives its frames a Stamp::pose, as a recording that was made with poses
  /// does. Some frames may still lack one.
  bool has_poses = false;
};

/// Counts a source's frames since it was opened, and says what is wrong with it now.
struct SourceHealth {
  std::int64_t captured = 0;
  std::int64_t dropped = 0;         ///< Frames that a live source replaced with newer ones.
  std::int64_t damaged = 0;         ///< Frames that were skipped with a warning.
  std::optional<std::string> lost;  ///< Why no frames come at present.
  bool not_blinking = false;        ///< There is a strobe, but the frames do not show it blink.
};

/// What any thread may ask of a source, even while another thread reads its frames.
class SourceHandle {
 public:
  SourceHandle() = default;
  SourceHandle(const SourceHandle&) = delete;
  SourceHandle& operator=(const SourceHandle&) = delete;
  virtual ~SourceHandle() = default;

  [[nodiscard]] virtual SourceInfo info() const = 0;
  [[nodiscard]] virtual SourceHealth health() const = 0;
  /// The controls of a camera or of the simulator, which last as long as the source does. It is
  /// null for files and streams.
  [[nodiscard]] virtual CameraControls* controls() = 0;
};

/// Frames from a camera, a stream, files or the simulator, for a program that ranges them with a
/// Ranger of its own. The scans and warnings are those that a Pipeline gives.
class Source : public SourceHandle {
 public:
  /// Waits for a frame. A live source gives its newest, and a file its next. It returns nothing at
  /// the end or after stop(), and waits for a lost camera to come back. Throws Error.
  ///
  /// If the rig has a guard and a live source has been silent for half a second, the last frame is
  /// given again, marked FrameFault::missing, so that the caller gets the verdict `blind`.
  virtual std::optional<Frame> next() = 0;

  /// Like next(), but it also shows the caller a strobe's dark frame and the exposure time.
  virtual std::optional<Shot> next_shot() = 0;

  /// Gives `exposure: auto` the scan to set the next exposure by. A Ranger does this for every
  /// frame of this source, so it is only needed if you range a changed copy of the pixels.
  virtual void steer_exposure(const Shot& shot, const Scan& scan) = 0;

  /// The rig and the background that a recording or the simulator holds for the latest frame, or
  /// for the first frame if none has been read yet.
  [[nodiscard]] virtual std::optional<Rig> own_rig() const = 0;
  [[nodiscard]] virtual std::optional<Frame> own_background() const = 0;

  /// Ends the source and wakes a waiting next(). Any thread may call it.
  virtual void stop() = 0;
};

/// Opens what the command line takes as SOURCE. A camera is set to the rig's mode and controls.
/// `warn` is told of damaged frames, a lost camera and whatever else the program warns of.
std::unique_ptr<Source> open_source(const std::string& name, const Rig& rig = {},
                                    const FramePool& pool = {}, const Warn& warn = print_warning);

}  // namespace rangeline
