#include "app/model/calibration/distance_comparison.hpp"

#include <fmt/format.h>

#include "app/model/value_format.hpp"
#include "calib/model/calibration_options.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

CalibrationMessage comparison_message(const std::optional<calib::DistanceCheck::Outcome>& outcome,
                                      double known_m, const std::string& prefix, Unit unit) {
  if (!outcome)
    return {prefix + "There is no range in the middle of the picture.", CalibrationTone::muted};
  const ValueFormat format(true, unit);
  const ValueText error = format.for_size(std::abs(outcome->error_m))
                              .parts(outcome->error_m, outcome->sigma_m, {"too short", "too long"});
  return {fmt::format("{}{}: measured {}{}", prefix, outcome->agrees ? "Agrees" : "Differs",
                      format.for_size(known_m).text(outcome->measured_m, outcome->sigma_m),
                      error.direction.empty() ? "" : ", " + error.joined()),
          outcome->agrees ? CalibrationTone::good : CalibrationTone::warning};
}

}  // namespace

void DistanceComparison::observe(const Inspection& inspection) {
  const std::int64_t number = inspection.request.number;
  if (std::exchange(observed_number_, number) == number) return;
  const std::vector<Result>& by_laser = *inspection.by_laser;
  checks_.resize(by_laser.size());
  for (std::size_t i = 0; i < by_laser.size(); ++i)
    checks_[i].see(by_laser[i].scan, by_laser[i].setup->rig);
}

CalibrationField DistanceComparison::field(Unit unit, std::optional<double> simulated_m) const {
  return {
      .key = "known",
      .label = "Known",
      .help = "Face a wall or a box squarely, and type its distance as measured with a tape.",
      .placeholder = simulated_m ? "simulated: " + length_text(*simulated_m, unit) : "such as 1m",
      .value = known_};
}

std::vector<CalibrationMessage> DistanceComparison::outcomes(
    const Session& session, std::optional<double> simulated_m) const {
  const bool typed = !trim(known_).empty();
  if (!typed && !simulated_m) return {{"Give a distance to compare with.", CalibrationTone::muted}};
  if (session.ranging_problem())
    return {{"There are no ranges at present.", CalibrationTone::muted}};
  try {
    const Unit unit = session.view.unit;
    const double known_m = typed ? calib::parse_distance_m(with_unit(known_, unit)) : *simulated_m;
    const std::vector<Laser>& lasers = session.rig().lasers;
    std::vector<CalibrationMessage> messages;
    for (std::size_t i = 0; i < checks_.size(); ++i) {
      messages.push_back(comparison_message(checks_[i].against(known_m), known_m,
                                            i < lasers.size() ? lasers[i].name + ": " : "", unit));
    }
    return messages;
  } catch (const Error& error) {
    return {{error.what(), CalibrationTone::muted}};
  }
}

}  // namespace rangeline::ui
