#include "core/rig/sweep_settings.hpp"

#include <array>

#include "core/base/text.hpp"

namespace rangeline {
namespace {

void check_resolution(double resolution_m) {
  constexpr double finest_m = 1e-6;
  constexpr double coarsest_m = 0.1;
  if (resolution_m >= finest_m && resolution_m <= coarsest_m) return;
  throw Error(to_text(resolution_m) +
              " m is not from 0.001mm to 10cm. A number without a unit is in metres");
}

}  // namespace

bool parse_on_off(std::string_view text) {
  constexpr std::array<std::string_view, 6> words{"on", "off", "true", "false", "yes", "no"};
  return parse_choice(text, words) % 2 == 0;
}

std::optional<double> parse_resolution_m(std::string_view text) {
  if (to_lower(trim(text)) == "auto") return std::nullopt;
  const double resolution_m = parse_length_m(text);
  check_resolution(resolution_m);
  return resolution_m;
}

void check_sweep_settings(const SweepSettings& settings) {
  if (settings.resolution_m)
    in_context("sweep: resolution_m", [&] { check_resolution(*settings.resolution_m); });
}

}  // namespace rangeline
