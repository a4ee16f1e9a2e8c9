#include "core/sinks/sweep.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

Eigen::Vector3d parse_triple(std::string_view text, double (*parse)(std::string_view)) {
  const auto parts = split(text, ',');
  if (parts.size() != 3)
    throw Error(fmt::format("'{}' is not three values with commas between", text));
  return {parse(parts[0]), parse(parts[1]), parse(parts[2])};
}

Sweep parse_turntable(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 3) throw Error(fmt::format("'{}' is not POINT:AXIS:DEGREES", text));
  const Eigen::Vector3d axis = parse_triple(parts[1], parse_number);
  if (!std::isnormal(axis.squaredNorm()))
    throw Error(fmt::format(
        "the axis '{}' has no direction, since its length is zero or out of range", parts[1]));
  return {.pivot_m = parse_triple(parts[0], parse_length_m),
          .axis = axis.normalized(),
          .turn_rad = parse_number(parts[2]) * std::numbers::pi / 180};
}

}  // namespace

std::optional<Sweep> parse_sweep(const std::optional<std::string>& step,
                                 const std::optional<std::string>& turntable) {
  if (step && turntable) throw Error("give --step or --turntable, not both");
  try {
    if (step) return Sweep{.step_m = parse_triple(*step, parse_length_m)};
    if (turntable) return parse_turntable(*turntable);
    return std::nullopt;
  } catch (const Error& error) {
    throw Error(step ? fmt::format("--step: {}. For example: --step 0.5mm,0,0", error.what())
                     : fmt::format("--turntable: {}. For example: --turntable 0,0,30cm:0,-1,0:2",
                                   error.what()));
  }
}

Eigen::Isometry3d start_from_frame(const Sweep& sweep, std::int64_t frame) {
  const auto frames = static_cast<double>(frame);
  return Eigen::Translation3d(sweep.pivot_m + frames * sweep.step_m) *
         Eigen::AngleAxisd(-frames * sweep.turn_rad, sweep.axis) *
         Eigen::Translation3d(-sweep.pivot_m);
}

}  // namespace rangeline
