#pragma once

#include <limits>
#include <optional>

#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// The delay between a command to switch lasers and the frames that show it. A command is *given
/// at* the newest frame that the camera had delivered by then. Both delays are counted in frames
/// from that one.
struct SwitchingLag {
  std::int64_t first_affected = 1;  ///< Earlier frames are sure to show nothing of the command.
  std::int64_t first_settled = 1;   ///< From this frame on, every row is sure to show it.
};

/// Gives the number of the newest frame that a camera has delivered. If its reader is late, that is
/// not the frame that was taken last.
class NewestFrameNumber {
 public:
  explicit NewestFrameNumber(const FrameSource& camera)
      : camera_(camera), live_(camera.info().live) {}

  /// Call this for each frame, as soon as it has been taken from the camera.
  void take(const Frame& frame);
  [[nodiscard]] std::int64_t get() const;

 private:
  const FrameSource& camera_;
  bool live_;
  std::int64_t last_taken_ = 0;
  /// The smallest difference so far between the source's count of captured frames and the number of
  /// the frame just taken. It occurs when no newer frame is waiting, so it is the offset that
  /// converts that count to the newest frame's number.
  std::int64_t least_surplus_ = std::numeric_limits<std::int64_t>::max();
};

/// Measures how late a camera shows that lasers have been switched. It flashes one laser after the
/// other, until it sees a flash.
///
/// A rolling shutter can catch a laser half on. With lasers in turn, such a frame has one laser's
/// stripe above some row, and the next laser's below it. If the light of a flash rises over two
/// frames, the first of them is the half-lit one. If it rises within one frame, a neighbouring
/// frame may still have been half lit, in rows that the stripe does not cross. So the lag is then
/// widened by a frame on either side.
class LagMeter {
 public:
  struct Options {
    LaserSet lasers;      ///< Those that may be flashed.
    int dark_frames = 2;  ///< How long the lasers stay off before the first flash.
    /// Two flashes must give the same lag, so that a moving object is not taken for a flash.
    bool confirms = false;
    /// Commands always come at the same moment of a frame, as in the simulator. A stripe that comes
    /// on at once in all rows then proves that no frame is half lit.
    bool has_exact_timing = false;
  };
  explicit LagMeter(const Options& options)
      : options_(options), dark_frames_left_(options.dark_frames) {}

  /// Returns the lasers to switch on after the frame that has just come. Call it before take(),
  /// which is slower, so that the flash is timed as later commands are.
  LaserSet next_command(std::int64_t newest_frame);
  /// Looks for the flash in a frame. Returns the lag once it is known.
  std::optional<SwitchingLag> take(const Frame& frame);

  /// A flash that has not shown after this many frames is taken to have been missed.
  static constexpr int longest_lag_frames = 12;

 private:
  std::optional<SwitchingLag> finish_flash(const SwitchingLag& lag);

  Options options_;
  int dark_frames_left_;
  std::size_t laser_ = 0;                   ///< The laser to flash.
  std::optional<std::int64_t> flashed_at_;  ///< The frame at which the flash began.
  std::optional<Frame> previous_;
  std::optional<SwitchingLag> rise_;  ///< The frames in which the light has risen so far.
  bool rose_in_all_rows_ = false;
  bool rose_twice_ = false;
  std::optional<SwitchingLag> unconfirmed_;
};

}  // namespace rangeline
