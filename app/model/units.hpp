#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/engine/inspector.hpp"

/// Formats numbers, lengths and colours for the window and the web page.
namespace rangeline::ui {

/// The unit in which lengths are shown.
enum class Unit : std::uint8_t { mm, cm, m, in };
inline constexpr std::array<std::string_view, 4> unit_names{"mm", "cm", "m", "in"};

std::string_view name_of(Unit unit);
double in_unit(double length_m, Unit unit);

/// Appends the name of `unit` to a typed length that is a bare number.
std::string with_unit(std::string_view typed, Unit unit);

/// Formats a number with a typographic minus sign, and never as "−0". NaN gives a dash.
std::string number_text(double value, int decimals);

/// Formats a length in `unit`, with enough decimals to show `resolution_m`. This is for lengths
/// that have no sigma; ValueFormat formats measured values.
std::string length_digits(double length_m, Unit unit, double resolution_m = 0.001);
/// Works like length_digits(), and appends the unit's name: "1.234 m".
std::string length_text(double length_m, Unit unit, double resolution_m = 0.001);

/// Returns the power of ten to round a value to, given its standard deviation, which must be
/// positive. That is the place of the sigma's first significant digit.
int last_digit_place(double sigma);

/// Adds hysteresis to last_digit_place(), so that a live readout does not gain and lose a digit as
/// its sigma fluctuates. A digit that appears when the sigma falls below 1 mm, say, stays until the
/// sigma reaches 2 mm.
class SteadyRounding {
 public:
  int place_for(double sigma);

 private:
  std::optional<int> place_;
};

/// Rounds to a multiple of ten to the power `place`: 3198 gives "3200" at place 1.
std::string digits_to_place(double value, int place);

/// The words that stand in for the sign of a distance, such as "left" and "right". Either may be
/// empty. If `negative` is empty, a negative value keeps its minus sign.
struct Directions {
  std::string_view negative;
  std::string_view positive;

  /// Returns the number to print beside the word.
  [[nodiscard]] double magnitude(double value) const {
    return negative.empty() || value > 0 ? value : -value;
  }
  /// Returns the word for `value`, or no word if it was printed as `digits` and those read zero.
  [[nodiscard]] std::string_view word_for(double value, std::string_view digits) const;
};

/// Formats a height relative to the ground: "0.20 m below".
std::string height_text(double height_m, Unit unit, double resolution_m);

/// The window shows two kinds of colour, and labels each.
enum class ColourOf : std::uint8_t {
  pixel,       ///< A pixel's own colour, which mixes the laser with the surface under it.
  added_light  ///< The stripe's colour after subtracting that of the surface beside it.
};
std::string_view name_of(ColourOf colour);
/// Returns the kind of colour that a detector's colour gate is applied to.
ColourOf colour_judged_by(Detector detector);
/// Gives, for example, "pixel: H 355°  L 0.52  S 0.90".
std::string hls_text(const Hls& hls, ColourOf colour);

/// Returns the smallest of 1, 2 or 5 times a power of ten that is at least `least`.
double round_step(double least);
/// Returns how many decimals are needed to distinguish values that are `step` apart.
int decimals_for(double step);

}  // namespace rangeline::ui
