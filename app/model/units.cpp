#include "app/model/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace rangeline::ui {

std::string_view name_of(Unit unit) { return unit_names.at(static_cast<std::size_t>(unit)); }

double in_unit(double length_m, Unit unit) {
  return length_m / metres_per(name_of(unit)).value_or(1);
}

std::string with_unit(std::string_view typed, Unit unit) {
  typed = trim(typed);
  const bool bare = typed.find_first_not_of("0123456789.+-eE") == std::string_view::npos;
  return fmt::format("{}{}", typed, bare ? name_of(unit) : "");
}

std::string number_text(double value, int decimals) {
  if (!std::isfinite(value)) return "—";
  const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
  const bool shows_as_zero = digits.find_first_not_of("0.") == std::string::npos;
  return value < 0 && !shows_as_zero ? "−" + digits : digits;
}

std::string length_digits(double length_m, Unit unit, double resolution_m) {
  return number_text(in_unit(length_m, unit), decimals_for(in_unit(resolution_m, unit)));
}

std::string length_text(double length_m, Unit unit, double resolution_m) {
  if (!std::isfinite(length_m)) return "—";
  return fmt::format("{} {}", length_digits(length_m, unit, resolution_m), name_of(unit));
}

int last_digit_place(double sigma) {
  constexpr double slack = 1e-6;  // So that 0.001, however it was rounded, gives -3.
  return static_cast<int>(std::floor(std::log10(sigma) + slack));
}

int SteadyRounding::place_for(double sigma) {
  const int first = last_digit_place(sigma);
  const bool keeps_second_digit = place_ == first - 1 && sigma < 2 * std::pow(10.0, first);
  if (!keeps_second_digit) place_ = first;
  return place_.value();
}

std::string digits_to_place(double value, int place) {
  if (place <= 0) return number_text(value, -place);
  const double step = std::pow(10.0, place);
  return number_text(step * std::round(value / step), 0);
}

std::string_view Directions::word_for(double value, std::string_view digits) const {
  if (digits.find_first_of("123456789") == std::string_view::npos) return "";
  return value < 0 ? negative : positive;
}

std::string height_text(double height_m, Unit unit, double resolution_m) {
  const std::string length = length_text(std::abs(height_m), unit, resolution_m);
  const std::string_view word = Directions{"below", "above"}.word_for(height_m, length);
  return word.empty() ? length : fmt::format("{} {}", length, word);
}

std::string_view name_of(ColourOf colour) {
  return colour == ColourOf::pixel ? "pixel" : "added light";
}

ColourOf colour_judged_by(Detector detector) {
  return detector == Detector::classic ? ColourOf::pixel : ColourOf::added_light;
}

std::string hls_text(const Hls& hls, ColourOf colour) {
  return fmt::format("{}: H {}°  L {:.2f}  S {:.2f}", name_of(colour),
                     std::lround(hls.hue_deg) % 360, hls.lightness, hls.saturation);
}

double round_step(double least) {
  if (!(least > 0) || !std::isfinite(least)) return 1;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

int decimals_for(double step) {
  if (!(step > 0)) return 0;
  constexpr double slack = 1e-6;  // So that 0.1, however it was rounded, gets one decimal.
  return static_cast<int>(std::clamp(std::ceil(-std::log10(step) - slack), 0.0, 6.0));
}

}  // namespace rangeline::ui
