#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rangeline {

/// The values from `min` to `max`.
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

/// A scan line from pixel (x0, y0) to pixel (x1, y1), both included. Any part of it that lies
/// outside the frame is skipped.
struct Segment {
  int x0 = 0;
  int y0 = 0;
  int x1 = 0;
  int y1 = 0;
  friend bool operator==(const Segment&, const Segment&) = default;
};

/// The lines along which the stripe is sought. Each scan line gives one point, so the lines should
/// cross the stripe. `automatic` chooses columns or rows from the rig or from the first stripe
/// seen.
struct ScanLines {
  enum class Kind { automatic, columns, rows, fan, segments };
  Kind kind = Kind::automatic;
  int count = 0;       ///< The number of lines. For columns and rows, 0 means all of them.
  double fan_deg = 0;  ///< The angle between the fan's outermost lines.
  /// The fan's middle line, starting at its apex. By default it runs from the middle of the top row
  /// to the centre of the frame.
  std::optional<Segment> fan_axis;
  std::vector<Segment> segments;  ///< The lines of Kind::segments.
  friend bool operator==(const ScanLines&, const ScanLines&) = default;
};

/// The limits within which a colour counts as the laser's, in HLS. Saturation and lightness run
/// from 0 to 1.
struct ColourGate {
  /// The hues from `min` upwards to `max`, passing through 0 if `max` is the smaller. If this is
  /// empty, the detector uses its default window around the laser's hue.
  std::optional<Interval> hue_deg;
  Interval saturation;
  Interval lightness;
  friend bool operator==(const ColourGate&, const ColourGate&) = default;
};

/// `stripe` looks for light that is added to a surface. `classic` thresholds each pixel's colour.
enum class Detector { stripe, classic };
/// Which stripe to report where a scan line crosses several.
enum class Peak { best, nearest, farthest };
/// Whether the laser projects a line, or a single spot as a pointer does.
enum class Shape { line, dot };
/// The frame of reference of the points. See Point.
enum class Coordinates { camera, robot, fixed };

/// Records which settings were given by name, through Settings::set() or in a rig file. Such a
/// setting overrides a recording's even if its value is the default. This record is ignored when
/// Settings are compared.
struct ExplicitSettings {
  std::uint64_t bits = 0;
  friend bool operator==(const ExplicitSettings&, const ExplicitSettings&) { return true; }
};

/// The detector's settings. Any of them may be changed between two frames.
struct Settings {
  /// Red is 0, green 120 and blue 240. Empty means mono: hue and saturation are not tested.
  std::optional<double> laser_hue_deg = 0.0;
  Detector detector = Detector::stripe;
  Shape shape = Shape::line;
  Peak peak = Peak::best;
  ScanLines lines;
  /// Detector::stripe applies this gate to the light that is added to the local background.
  ColourGate stripe_gate{std::nullopt, {0, 1}, {0, 1}};
  /// Detector::classic applies this gate to each pixel's own colour.
  ColourGate classic_gate{std::nullopt, {2.0 / 3, 1}, {0, 1}};
  Interval width_px{0.5, 128};  ///< Limits on the stripe's full width at half maximum.
  double sensitivity = 1;       ///< A candidate needs a probability of 1 / (1 + sensitivity²).
  /// How many lines to each side help to smooth a point on the same surface.
  int smoothing_lines = 8;
  std::optional<Region> roi;        ///< The part of the frame to search. Empty means all of it.
  std::optional<Interval> range_m;  ///< Points outside these ranges are `too_near` or `too_far`.
  /// The heights above the ground that count as obstacles. Needs Rig::mounting.
  std::optional<Interval> height_m;
  /// A point this far below the ground is a `drop`. Needs Rig::mounting.
  std::optional<double> drop_m;
  Coordinates coordinates = Coordinates::camera;  ///< See Point.
  /// Gives each scan a Guard verdict, which is `stop` for an obstacle within this range.
  std::optional<double> guard_m;
  /// If scans have poses, the guard and the window's view from above remember their points for this
  /// long. 0 switches that off.
  double memory_s = 5;
  ExplicitSettings explicit_settings;

  /// Returns the gate of the selected detector.
  [[nodiscard]] ColourGate& gate() {
    return detector == Detector::stripe ? stripe_gate : classic_gate;
  }
  [[nodiscard]] const ColourGate& gate() const {
    return detector == Detector::stripe ? stripe_gate : classic_gate;
  }

  /// Sets a value as the command line does: `set("range", "20cm:3m")`. Throws Error.
  void set(std::string_view name, std::string_view text);
  /// Returns a setting's value as text that set() reads back exactly.
  [[nodiscard]] std::string get(std::string_view name) const;

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace rangeline
