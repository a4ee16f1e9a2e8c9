#include "app/ui/model/units.hpp"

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

std::string difference_text(double length_m, Unit unit) {
  const double size_m = std::abs(length_m);
  return length_text(length_m, unit == Unit::m && size_m < 0.1 ? Unit::mm : unit,
                     std::clamp(size_m / 100, 0.00001, 0.001));
}

std::string hls_text(const Hls& hls) {
  return fmt::format("H {}°  L {:.2f}  S {:.2f}", std::lround(hls.hue_deg) % 360, hls.lightness,
                     hls.saturation);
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
