#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rangeline/settings.hpp"

namespace rangeline {

/// A measurement, such as a step's height, that `rangeline measure` and the window take from each
/// scan. docs/measuring.md describes each kind.
struct Tool {
  enum class Kind { step, height, width, angle, radius, groove, flatness };
  /// The part of the stripe that a tool looks at. `span` is in metres across the profile or, if
  /// `in_pixels` is set, in the picture's columns (rows, for a vertical stripe).
  struct Window {
    Interval span;
    bool in_pixels = false;
    friend bool operator==(const Window&, const Window&) = default;
  };

  std::string name;
  Kind kind = Kind::step;
  std::vector<Window> windows;
  /// The range of values that pass, in the unit of the tool's value. Either end may be infinite.
  std::optional<Interval> limit;
  /// The unit in which the user gave a limit on a length. A tool measures metres with a calibrated
  /// rig and pixels without one, and a limit in the other unit is refused.
  enum class LimitUnit { unstated, metres, pixels };
  LimitUnit limit_unit = LimitUnit::unstated;
  std::string laser;  ///< The name of the laser whose stripe is measured. Empty means the first.
  friend bool operator==(const Tool&, const Tool&) = default;
};

/// The reference surface that the rig saw when the user set the zero. Measurements then count from
/// this surface. Lengths are in metres, or in pixels if the rig is not calibrated.
struct Zero {
  /// The level of a straight line fitted to the profile, at position 0 across it.
  double level = 0;
  double slope = 0;  ///< The slope of that line.
  /// Each scan line's range (without a calibration, the stripe's position), or 0 if it had no
  /// point.
  std::vector<float> by_line;
  friend bool operator==(const Zero&, const Zero&) = default;
};

/// The measuring tools of a rig, and the settings that they share.
struct Measuring {
  static constexpr int most_averaged = 64;  ///< The greatest value of `average_frames`.

  std::vector<Tool> tools;
  int average_frames = 1;    ///< How many consecutive scans are averaged before the tools measure.
  std::optional<Zero> zero;  ///< In a rig with a list of lasers, each has its own Laser::zero.
  friend bool operator==(const Measuring&, const Measuring&) = default;
};

}  // namespace rangeline
