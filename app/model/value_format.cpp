#include "app/model/value_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rangeline::ui {
namespace {

bool is_usable_sigma(double sigma) { return sigma > 0 && std::isfinite(sigma); }

/// Returns the power of ten to which a value with the standard deviation `sigma` is rounded.
int rounding_place(double sigma, SteadyRounding* rounding) {
  return rounding != nullptr ? rounding->place_for(sigma) : last_digit_place(sigma);
}

/// Formats an angle in degrees. It keeps its minus sign, whereas a distance gets a direction word.
ValueText angle_text(const Measurement& angle, SteadyRounding* rounding) {
  if (!is_usable_sigma(angle.sigma)) return {.digits = number_text(angle.value, 1) + "°"};
  constexpr double finest_sigma_deg = 0.002;
  const double sigma_deg = std::max(angle.sigma, finest_sigma_deg);
  const int place = rounding_place(sigma_deg, rounding);
  return {.digits = digits_to_place(angle.value, place) + "°",
          .sigma = "± " + digits_to_place(sigma_deg, place) + "°"};
}

}  // namespace

std::string ValueText::joined() const {
  std::string text = digits;
  for (const std::string_view word : {unit, direction}) {
    if (!word.empty()) text.append(" ").append(word);
  }
  return text;
}

ValueFormat ValueFormat::for_size(double largest) const {
  return {calibrated_, unit_ == Unit::m && largest < 0.5 ? Unit::mm : unit_};
}

ValueText ValueFormat::parts(double value, double sigma, const Directions& directions,
                             SteadyRounding* rounding) const {
  if (!std::isfinite(value)) return {};
  ValueText text{.unit = unit_name()};
  int place = -decimals_for((calibrated_ ? 0.001 : 0.01) * per_value());
  if (is_usable_sigma(sigma)) {
    // A noiseless source has a sigma near zero, which would ask for any number of digits.
    sigma = std::max(sigma, resolution() / 50);
    place = rounding_place(sigma * per_value(), rounding);
    // A metric sigma is shown in millimetres, which shifts its place by whole powers of ten.
    const ValueFormat fine(calibrated_, unit_ == Unit::in ? Unit::in : Unit::mm);
    const auto shift = static_cast<int>(std::lround(std::log10(fine.per_value() / per_value())));
    text.sigma = fmt::format("± {} {}", digits_to_place(sigma * fine.per_value(), place + shift),
                             fine.unit_name());
  }
  text.digits = digits_to_place(directions.magnitude(value) * per_value(), place);
  text.direction = directions.word_for(value, text.digits);
  return text;
}

Directions range_directions(const Rig& rig, bool rows) {
  if (!rig.measuring.zero) return {};
  if (rig.calibrated()) return {"nearer", "farther"};
  return rows ? Directions{"left", "right"} : Directions{"up", "down"};
}

Directions across_directions(const Rig& rig, bool rows) {
  if (!rig.calibrated()) return {};  // The position is then a column or a row of the picture.
  return rows ? Directions{"to top", "to bottom"} : Directions{"left", "right"};
}

Directions level_directions(const Rig& rig, bool rows) {
  if (level_reference_of(rig) == LevelReference::bed) return {"below", "above"};
  if (level_reference_of(rig) == LevelReference::pixels)
    return rows ? Directions{"left", "right"} : Directions{"down", "up"};
  // Here a level is a distance within the laser plane, and it increases towards the rig. It counts
  // from the zero that the user has set, or else from the lens, so that a level in front of the
  // lens is negative.
  return rig.measuring.zero ? Directions{"farther", "nearer"} : Directions{"away", "behind"};
}

ValueText tool_value_text(const Tool& tool, const std::optional<Measurement>& measurement,
                          const Rig& rig, bool rows, Unit unit, SteadyRounding* rounding) {
  if (!measurement) return {};
  if (tool.kind == Tool::Kind::angle) return angle_text(*measurement, rounding);
  // The tool's name describes a positive result, such as a height or a groove's depth. So only a
  // negative result needs a direction word.
  std::string_view negative = level_directions(rig, rows).negative;
  if (tool.kind == Tool::Kind::step && level_reference_of(rig) == LevelReference::light)
    negative = "farther";
  if (tool.kind == Tool::Kind::groove) negative = "raised";
  return ValueFormat(rig.calibrated(), unit)
      .for_size(std::abs(measurement->value))
      .parts(measurement->value, measurement->sigma, {negative}, rounding);
}

std::string status_words(Status status) {
  std::string words(name_of(status));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string_view why_levels_are_not_heights(const Rig& rig) {
  if (rig.mounting && rig.mounting->height_m > 0) {
    return "The laser does not point down at the floor or bed, so the profile shows distances "
           "along its light, and not heights.";
  }
  return "The rig does not know where the bed is, so the profile shows distances along the laser's "
         "light, and not heights. To get heights, calibrate with Floor or Blocks.";
}

}  // namespace rangeline::ui
