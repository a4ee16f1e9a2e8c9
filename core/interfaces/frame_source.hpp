#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/source.hpp"

namespace rangeline {

using Clock = std::chrono::steady_clock;

/// Delivers frames to a Feed. Each kind of source implements it, and so does each stage that wraps
/// another source, such as the strobe. One thread at a time reads from it.
class FrameSource : public SourceHandle {
 public:
  /// As Source::next(). A strobe's dark frame is left out.
  virtual std::optional<Frame> next() = 0;
  virtual std::optional<Shot> next_shot() { return next(); }

  /// With `exposure: auto`, this must be given each scan before the next shot is read.
  virtual void steer_exposure(const Shot& /*shot*/, const Scan& /*scan*/) {}

  /// Makes next() give exactly the frame at this position, from 0. Live sources ignore it.
  virtual void seek(std::int64_t /*position*/) {}

  /// Ends the source and wakes a waiting next(). Any thread may call it.
  virtual void stop() = 0;

  /// The set-up that a recording or the simulator holds for the latest frame, or for the first one
  /// if none has been read yet. It is null for other sources.
  [[nodiscard]] virtual SharedSetup setup() const { return nullptr; }

  /// Names the place that a frame came from, for a message. For a picture that is its file.
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }

  /// The source starts to drop frames if next() is called later than this.
  [[nodiscard]] virtual Clock::time_point deadline() const { return Clock::time_point::max(); }

  [[nodiscard]] SourceHealth health() const override { return {}; }
  [[nodiscard]] CameraControls* controls() override { return nullptr; }

  /// Switches the simulator's laser, which stands in for a strobe's. Other sources ignore it.
  virtual void switch_own_laser(bool /*on*/) {}
};

inline std::optional<Frame> lit_frame_of(std::optional<Shot> shot) {
  return shot ? std::optional(std::move(shot->lit)) : std::nullopt;
}

/// One step through a file: a frame, or the news that one is lost.
struct Reading {
  std::optional<Frame> frame;
  std::string warning;        ///< Empty for a loss that an earlier one has covered.
  SharedSetup setup;          ///< What came with the frame, in a recording.
  std::optional<Frame> dark;  ///< In a strobed one.
};

/// Decodes the frames of a file or of several, on demand and on one thread.
class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// These two are as in FrameSource. Any thread may call them.
  [[nodiscard]] virtual SourceInfo info() const = 0;
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }

  /// Nothing at the end. An Error ends the source.
  virtual std::optional<Reading> read() = 0;
  virtual void seek(std::int64_t position) = 0;
};

struct SourceOptions {
  /// A camera's mode and controls. Its rate also spaces frames that have no times; the simulator
  /// takes both size and rate from it.
  CameraSettings camera;
  FramePool pool;
  bool endless = false;  ///< The simulator goes on for ever, instead of showing its scene once.
  /// The frames serve one geometry, so pictures that their tags turn differently are refused.
  /// A camera's autofocus is switched off.
  bool one_geometry = false;
  /// The scans get a guard's verdict, so a live source must report frames that do not come.
  bool guarded = false;
  /// By the rig, nearer things show their stripe lower in the picture. A strobe needs to know.
  bool nearer_is_down = false;
  Warn warn = [](const std::string&) {};
};

/// The rig's camera settings; where they name no size, the one that it was calibrated at.
inline CameraSettings camera_request(const Rig& rig) {
  CameraSettings camera = rig.camera;
  if (!camera.size) camera.size = rig.image_size;
  return camera;
}

/// How to open a source whose frames this rig is to range.
SourceOptions source_options_for(const Rig& rig);

/// As SourceInfo::mode. A rate of 0 is not known.
inline std::string mode_text(Size size, std::string_view format, double frames_per_s) {
  std::string picture = to_text(size) + " " + std::string(format);
  if (frames_per_s <= 0) return picture;
  return picture + " at " + to_text(std::round(frames_per_s * 100) / 100) + " frames/s";
}

}  // namespace rangeline
