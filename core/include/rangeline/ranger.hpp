#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Turns frames into scans on one OpenCL device. Use each Ranger from one thread at a time. Several
/// Rangers may work at once. Every failure is thrown as an Error.
///
/// A frame from a recording or from the simulator carries its own rig and background. The Ranger's
/// rig then overrides only the values that it sets, as `--rig` does on the command line.
class Ranger {
 public:
  /// How many frames, or stacks of frames, may be submitted and not yet collected.
  static constexpr std::size_t max_in_flight = 4;

  /// `device` is "auto" (a GPU if one works), "gpu", "cpu" or an index.
  explicit Ranger(const Rig& rig = {}, std::string_view device = "auto");
  Ranger(Ranger&& other) noexcept;
  Ranger& operator=(Ranger&& other) noexcept;
  ~Ranger();

  /// Finds the laser in one frame and triangulates it. On one device, the same frame and rig always
  /// give the same scan, bit for bit.
  [[nodiscard]] Scan measure(const Frame& frame) { return measure(Shot(frame)); }
  /// As above. If the shot has a dark frame, that frame is used instead of the background. If it
  /// has turns, each laser is sought in its own frame.
  [[nodiscard]] Scan measure(const Shot& shot);
  /// Ranges a stack of frames, and returns the scans that they would give one by one. Many small
  /// frames share each launch of the kernels, which on a GPU is many times faster.
  [[nodiscard]] std::vector<Scan> measure(std::span<const Frame> frames);
  [[nodiscard]] std::vector<Scan> measure(std::span<const Shot> shots);

  /// submit() and collect() are the two halves of measure(). With several frames in flight, a GPU
  /// uploads one frame while it works on another. collect() waits for the oldest submitted frame
  /// and returns its scan.
  void submit(const Frame& frame) { submit(Shot(frame)); }
  void submit(const Shot& shot) { submit(std::span(&shot, 1)); }
  /// Submits a stack, whose scans are collected one at a time. With a long stack, this returns only
  /// when the device has reached its last frames. If it throws, none of the stack is submitted.
  void submit(std::span<const Frame> frames);
  void submit(std::span<const Shot> shots);
  [[nodiscard]] Scan collect();
  /// Drops all the submitted frames. The guard does not remember them.
  void discard();
  /// Returns how many frames have been submitted and not yet collected.
  [[nodiscard]] std::size_t in_flight() const;
  /// Returns whether fewer than `max_in_flight` frames or stacks have scans yet to be collected.
  [[nodiscard]] bool can_submit() const;

  /// Replaces the rig, from the next submitted frame on. No kernel is recompiled. If this throws an
  /// Error, the previous rig stays in use.
  void configure(const Rig& rig);
  [[nodiscard]] const Rig& rig() const;

  /// Sets or clears a frame with the laser off, which is subtracted from each frame. The background
  /// must have the frames' size, but may have any format. Its pixels are copied.
  void set_background(const std::optional<Frame>& background);

  /// Returns a laser's scan lines, with `automatic` replaced by `columns` or `rows` once the
  /// stripe's direction is known.
  [[nodiscard]] ScanLines scan_lines(std::size_t laser = 0) const;

  /// Returns a pool of pinned buffers, from which a GPU uploads frames fastest. A CPU device reads
  /// any frame in place, so the pool makes no difference there.
  [[nodiscard]] FramePool pool() const;
  [[nodiscard]] bool uses_gpu() const;
  [[nodiscard]] std::string device_name() const;
  /// Returns a sentence on each device that would have been preferred but does not work.
  [[nodiscard]] std::vector<std::string> devices_passed_over() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
