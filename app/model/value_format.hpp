#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/model/units.hpp"
#include "core/gauge/tools.hpp"

/// Formats measured values by two rules. A value has only the digits that its standard deviation
/// (sigma) supports, and a distance is a positive length with its direction in words.
namespace rangeline::ui {

/// A formatted value, in parts so that a readout can give each its own font.
struct ValueText {
  std::string digits = "—";
  std::string_view unit;       ///< Empty if the value is unknown.
  std::string_view direction;  ///< Such as "nearer". It may be empty.
  std::string sigma;           ///< Such as "± 0.4 mm". Empty if the sigma is unknown.

  /// Returns the digits, the unit and the direction: "12 mm nearer".
  [[nodiscard]] std::string joined() const;
};

/// Formats a rig's values. These are metres, shown in the user's unit, if the rig is calibrated,
/// and pixels if it is not.
class ValueFormat {
 public:
  ValueFormat(bool calibrated, Unit unit) : calibrated_(calibrated), unit_(unit) {}

  /// Returns the format for values up to `largest`. Below half a metre, it uses millimetres in
  /// place of metres.
  [[nodiscard]] ValueFormat for_size(double largest) const;

  [[nodiscard]] Unit unit() const { return unit_; }
  [[nodiscard]] std::string_view unit_name() const { return calibrated_ ? name_of(unit_) : "px"; }
  /// Returns the factor that converts a value to the unit shown.
  [[nodiscard]] double per_value() const { return calibrated_ ? in_unit(1, unit_) : 1; }
  /// Returns the smallest difference that a plot needs to resolve: 0.1 mm or 0.01 px.
  [[nodiscard]] double resolution() const { return calibrated_ ? 0.0001 : 0.01; }

  /// Rounds `value` and `sigma` to the same place. Without a positive sigma, the value is shown to
  /// about 1 mm or 0.01 px. A readout that is redrawn for every frame should pass its `rounding`.
  [[nodiscard]] ValueText parts(double value, double sigma, const Directions& directions = {},
                                SteadyRounding* rounding = nullptr) const;
  [[nodiscard]] std::string text(double value, double sigma,
                                 const Directions& directions = {}) const {
    return parts(value, sigma, directions).joined();
  }

 private:
  bool calibrated_;
  Unit unit_;
};

// In the functions below, `rows` says whether the scan lines are rows, so that the stripe is
// upright.

/// Returns the words for a scan line's reading, less the rig's zero if it has one.
Directions range_directions(const Rig& rig, bool rows);
/// Returns the words for a position along the stripe, as seen in the picture.
Directions across_directions(const Rig& rig, bool rows);
/// Returns the words for a level of the profile.
Directions level_directions(const Rig& rig, bool rows);

/// Formats a measuring tool's result.
ValueText tool_value_text(const Tool& tool, const std::optional<Measurement>& measurement,
                          const Rig& rig, bool rows, Unit unit, SteadyRounding* rounding = nullptr);

/// Returns a point's status as words, such as "no laser".
std::string status_words(Status status);

/// Explains why the profile of a rig with LevelReference::light shows no heights.
std::string_view why_levels_are_not_heights(const Rig& rig);

}  // namespace rangeline::ui
