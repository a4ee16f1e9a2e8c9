#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rangeline {

struct Interval {
  double min = 0;
  double max = 0;
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// A rectangle of pixels.
struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  friend bool operator==(const Region&, const Region&) = default;
};

/// A scan line from one pixel to another, both included. What lies outside the frame is skipped.
struct Segment {
  int x0 = 0;
  int y0 = 0;
  int x1 = 0;
  int y1 = 0;
  friend bool operator==(const Segment&, const Segment&) = default;
};

/// Where to look for the stripe.
struct ScanLines {
  enum class Kind { automatic, columns, rows, fan, segments };
  Kind kind = Kind::automatic;
  int count = 0;       ///< For columns and rows, 0 means every one.
  double fan_deg = 0;  ///< The angle between the fan's outermost lines.
  /// The fan's middle line, from its apex. Without one: top centre to the middle row.
  std::optional<Segment> fan_axis;
  std::vector<Segment> segments;
  friend bool operator==(const ScanLines&, const ScanLines&) = default;
};

/// Bounds in HLS on the colour that counts as the laser's.
struct ColourGate {
  /// From `min` upwards to `max`, through 0 if `max` is the smaller. Without one, the detector's
  /// own window around the laser's hue.
  std::optional<Interval> hue_deg;
  Interval saturation;
  Interval lightness;
  friend bool operator==(const ColourGate&, const ColourGate&) = default;
};

enum class Detector { stripe, classic };
enum class Peak { best, nearest, farthest };
enum class Shape { line, dot };
enum class Coordinates { camera, robot };

/// Records which settings were given by name, through Settings::set() or in a rig file. Such a
/// setting overrides a recording's even if its value is the default. It plays no part in equality.
struct ExplicitSettings {
  std::uint64_t bits = 0;
  friend bool operator==(const ExplicitSettings&, const ExplicitSettings&) { return true; }
};

/// How the laser is found. Any of it may change between two frames.
struct Settings {
  /// Red is 0, green 120 and blue 240. Without a hue (mono) there is no colour gate.
  std::optional<double> laser_hue_deg = 0.0;
  Detector detector = Detector::stripe;
  Shape shape = Shape::line;
  Peak peak = Peak::best;
  ScanLines lines;
  /// Judges the light that is added to the local background.
  ColourGate stripe_gate{std::nullopt, {0, 1}, {0, 1}};
  /// Judges each pixel's own colour.
  ColourGate classic_gate{std::nullopt, {2.0 / 3, 1}, {0, 1}};
  Interval width_px{0.5, 128};  ///< The stripe's full width at half height.
  double sensitivity = 1;       ///< A candidate needs a probability of 1 / (1 + sensitivity²).
  int smoothing_lines = 8;      ///< Lines to each side that steady a point on the same surface.
  std::optional<Region> roi;
  std::optional<Interval> range_m;
  std::optional<Interval> height_m;  ///< Above the ground; needs the rig's mounting.
  std::optional<double> drop_m;      ///< A point this far below the ground is a `drop`; likewise.
  Coordinates coordinates = Coordinates::camera;  ///< `robot` needs the mounting too.
  /// Gives each scan a Guard verdict, which is `stop` for an obstacle within this range.
  std::optional<double> guard_m;
  ExplicitSettings explicit_settings;

  /// The gate of the detector in use.
  [[nodiscard]] ColourGate& gate() {
    return detector == Detector::stripe ? stripe_gate : classic_gate;
  }
  [[nodiscard]] const ColourGate& gate() const {
    return detector == Detector::stripe ? stripe_gate : classic_gate;
  }

  /// Sets a value as the command line does: `set("range", "20cm:3m")`. Throws Error.
  void set(std::string_view name, std::string_view text);
  /// The value as text that set() reads back exactly.
  [[nodiscard]] std::string get(std::string_view name) const;

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace rangeline
