#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Turns frames into scans on one OpenCL device. Use a Ranger from one thread at a time; any
/// number of them may work side by side. Every failure is an Error.
///
/// A frame of a recording or of the simulator brings its own rig and background. The Ranger's rig
/// then overrides only the values that it gives, as `--rig` does on the command line.
class Ranger {
 public:
  /// How many frames may be submitted and not yet collected.
  static constexpr std::size_t max_in_flight = 4;

  /// `device` is "auto" (a GPU if one works), "gpu", "cpu" or an index.
  explicit Ranger(const Rig& rig = {}, std::string_view device = "auto");
  Ranger(Ranger&& other) noexcept;
  Ranger& operator=(Ranger&& other) noexcept;
  ~Ranger();

  /// Ranges one frame. The same frame and rig give the same scan, bit for bit, on one device.
  [[nodiscard]] Scan measure(const Frame& frame) { return measure(Shot(frame)); }
  /// A shot's dark frame takes the place of the background.
  [[nodiscard]] Scan measure(const Shot& shot);

  /// measure() in two halves, so that a GPU uploads one frame while it works on another.
  /// collect() waits for the oldest submitted frame.
  void submit(const Frame& frame) { submit(Shot(frame)); }
  void submit(const Shot& shot);
  [[nodiscard]] Scan collect();
  [[nodiscard]] std::size_t in_flight() const;

  /// Holds from the next submitted frame. Nothing is recompiled. On an Error the old rig stays.
  void configure(const Rig& rig);
  [[nodiscard]] const Rig& rig() const;

  /// A laser-off frame to subtract, of the same size and in any format. It is copied.
  void set_background(const std::optional<Frame>& background);

  /// The scan lines in use: the rig's, with `automatic` replaced once its direction is known.
  [[nodiscard]] ScanLines scan_lines() const;

  /// Frames in these buffers are pinned for upload to a GPU. A CPU reads any frame in place.
  [[nodiscard]] FramePool pool() const;
  [[nodiscard]] std::string device_name() const;
  /// A sentence on each device that would have been preferred, but does not work.
  [[nodiscard]] std::vector<std::string> devices_passed_over() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
