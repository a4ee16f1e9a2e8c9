#pragma once

#include <bitset>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/interfaces/table_steps.hpp"
#include "rangeline/error.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/source.hpp"

namespace rangeline {

using Clock = std::chrono::steady_clock;

/// A set of lasers. Bit i stands for the rig's laser i.
using LaserSet = std::bitset<Laser::most>;

/// Delivers frames to a Feed. Each kind of source implements this interface, and so does each stage
/// that wraps another source, such as the strobe. Only one thread at a time may read frames.
class FrameSource : public SourceHandle {
 public:
  /// Waits for the next frame, and returns nothing at the end. A strobe's dark frames are left out.
  virtual std::optional<Frame> next() = 0;
  /// As next(), but with the frame's dark frame and exposure if the source has them.
  virtual std::optional<Shot> next_shot() { return next(); }

  /// Returns how many shots could be read now without waiting for a camera, a file or a decoder.
  /// It is cheap. A stage that groups frames into shots estimates it.
  [[nodiscard]] virtual std::size_t frames_waiting() const { return 0; }
  /// Makes a fast live source keep its last few milliseconds of frames, and not only the newest. It
  /// suits a consumer that takes all the waiting frames in about the time of one.
  virtual void keep_backlog() {}

  /// Adjusts the exposure if it is automatic. Call this with each scan, before reading the next
  /// shot.
  virtual void steer_exposure(const Shot& /*shot*/, const Scan& /*scan*/) {}

  /// Makes next() return exactly the frame at this position, counted from 0. Live sources ignore
  /// it.
  virtual void seek(std::int64_t /*position*/) {}

  /// Ends the source and wakes a waiting next(). Any thread may call it.
  virtual void stop() = 0;

  /// Returns the set-up that a recording or the simulator holds for the latest frame, or for the
  /// first frame if none has been read yet. Other sources return null.
  [[nodiscard]] virtual SharedSetup setup() const { return nullptr; }

  /// Returns a name for messages about a frame: a picture's file, or else the source's name.
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }

  /// The source starts to drop frames if next() is called later than this.
  [[nodiscard]] virtual Clock::time_point deadline() const { return Clock::time_point::max(); }

  [[nodiscard]] SourceHealth health() const override { return {}; }
  [[nodiscard]] CameraControls* controls() override { return nullptr; }

  /// If the source turns a table, this gives the angle for each shot's number.
  [[nodiscard]] virtual std::optional<TableSteps> table_steps() const { return std::nullopt; }

  /// Switches the simulator's lasers, which stand in for a strobe's. Other sources ignore it.
  virtual void switch_simulated_lasers(LaserSet /*on*/) {}
  /// Makes the simulator's table stand at this angle, anticlockwise as seen from above, and keeps
  /// the simulator from ending. Other sources ignore it.
  virtual void turn_simulated_table(double /*angle_deg*/) {}
};

/// Returns the shot's lit frame. A source that implements next_shot() uses this for next().
inline std::optional<Frame> lit_frame_of(std::optional<Shot> shot) {
  return shot ? std::optional(std::move(shot->lit)) : std::nullopt;
}

/// The outcome of reading one frame from a file.
struct ReadResult {
  std::optional<Frame> frame;  ///< Empty if the frame was damaged and has been skipped.
  std::string warning;         ///< For the user. Empty if there is nothing new to report.
  SharedSetup setup;           ///< The set-up that a recording stores with the frame.
  std::optional<Frame> dark;   ///< The frame's laser-off partner in a strobed recording.
  std::vector<Turn> turns;     ///< Each laser's frame, in a recording of lasers that take turns.
};

/// Decodes the frames of one or more files, on demand. Only one thread may call read() and seek().
class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// info() and origin() are as in FrameSource. Any thread may call them.
  [[nodiscard]] virtual SourceInfo info() const = 0;
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }

  /// Reads the next frame. Returns nothing at the end of the input. An Error ends the source.
  virtual std::optional<ReadResult> read() = 0;
  virtual void seek(std::int64_t position) = 0;
};

/// What a source needs to know when it opens.
struct SourceOptions {
  /// A camera's mode and controls. The frame rate also gives times to frames that have none, and
  /// the simulator takes both its size and its rate from here.
  CameraSettings camera;
  FramePool pool;        ///< Provides the frames' buffers.
  bool endless = false;  ///< Makes the simulator run for ever, instead of showing its scene once.
  /// All frames must fit one calibration. So pictures whose orientation tags differ are refused,
  /// and a camera's autofocus is switched off.
  bool fixed_geometry = false;
  /// The scans get a guard's verdict, so a live source must report when frames fail to arrive.
  bool guarded = false;
  /// Whether the stripe moves down the picture as a target comes nearer. A strobe takes this into
  /// account when it chooses which frames to pair.
  bool nearer_is_down = false;
  Warn warn = [](const std::string&) {};
  bool with_true_poses = false;  ///< Makes the simulator give each frame its pose.
  /// The user's rig, for its turntable and its lasers: their names, switches, colours and planes.
  /// Its `camera` is not used.
  Rig rig;
  std::vector<std::string> only_lasers;  ///< These three are as in PipelineOptions.
  bool turns_table = false;
  FrameRange frames;  ///< Only a source that turns a table heeds this.
};

/// Returns the rig's camera settings. If they give no size, the calibrated size is filled in.
inline CameraSettings camera_request(const Rig& rig) {
  CameraSettings camera = rig.camera;
  if (!camera.size) camera.size = rig.image_size;
  return camera;
}

/// Returns the options for opening a source whose frames will be ranged with this rig.
SourceOptions source_options_for(const Rig& rig);

/// Formats SourceInfo::mode, as in "1280x720 mjpeg at 30 frames/s". A rate of 0 is left out.
inline std::string mode_text(Size size, std::string_view format, double frames_per_s) {
  std::string picture = to_text(size) + " " + std::string(format);
  if (frames_per_s <= 0) return picture;
  return picture + " at " + to_text(std::round(frames_per_s * 100) / 100) + " frames/s";
}

}  // namespace rangeline
