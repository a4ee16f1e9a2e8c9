#include "app/ui/calibration/distance_check_section.hpp"

#include <fmt/format.h>

#include "app/model/units.hpp"
#include "app/model/value_format.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "calib/model/calibration_options.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

void draw_distance_outcome(const std::optional<calib::DistanceCheck::Outcome>& outcome,
                           double known_m, const std::string& prefix, Unit unit) {
  if (!outcome)
    return callout(prefix + "There is no range in the middle of the picture.", colour::muted);
  const ValueFormat format(true, unit);
  const ValueText error = format.for_size(std::abs(outcome->error_m))
                              .parts(outcome->error_m, outcome->sigma_m, {"too short", "too long"});
  callout(fmt::format("{}{}: measured {}{}", prefix, outcome->agrees ? "Agrees" : "Differs",
                      format.for_size(known_m).text(outcome->measured_m, outcome->sigma_m),
                      error.direction.empty() ? "" : ", " + error.joined()),
          outcome->agrees ? colour::good : colour::warning);
}

}  // namespace

void DistanceCheckSection::observe(const Result& result) {
  const std::vector<Result> by_laser = splitter_.split(result);
  checks_.resize(by_laser.size());
  for (std::size_t i = 0; i < by_laser.size(); ++i)
    checks_[i].see(by_laser[i].scan, by_laser[i].setup->rig);
}

void DistanceCheckSection::draw(Session& session, std::optional<double> simulated_m) {
  const Unit unit = session.view.unit;
  heading("Check");
  const std::string hint =
      simulated_m ? "simulated: " + length_text(*simulated_m, unit) : "such as 1m";
  row("Known", "Face a wall or a box squarely, and type its distance as measured with a tape.");
  text_input("known", known_distance_, hint.c_str());
  const bool typed = !trim(known_distance_).empty();
  if (!typed && !simulated_m) return callout("Give a distance to compare with.", colour::muted);
  try {
    const double known_m =
        typed ? calib::parse_distance_m(with_unit(known_distance_, unit)) : *simulated_m;
    const std::vector<Laser>& lasers = session.rig().lasers;
    for (std::size_t i = 0; i < checks_.size(); ++i)
      draw_distance_outcome(checks_[i].against(known_m), known_m,
                            i < lasers.size() ? lasers[i].name + ": " : "", unit);
  } catch (const Error& error) {
    callout(error.what(), colour::muted);
  }
}

}  // namespace rangeline::ui
