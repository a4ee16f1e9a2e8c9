#include "calib/turntable/step_fit.hpp"

#include <span>

#include "core/base/averages.hpp"

namespace rangeline::calib {

StepFit fit_step(const std::vector<FrameAngle>& angles) {
  constexpr double same_angle_deg = 0.2;
  std::vector<FrameAngle> moving;
  std::vector<double> steps_deg;
  for (const FrameAngle& now : angles) {
    if (!moving.empty()) {
      const double turn_deg = now.angle_deg - moving.back().angle_deg;
      if (std::abs(turn_deg) < same_angle_deg) continue;
      steps_deg.push_back(turn_deg / static_cast<double>(now.number - moving.back().number));
    }
    moving.push_back(now);
  }
  StepFit fit{.step_deg = median(steps_deg)};
  if (steps_deg.size() < 2) return fit;

  // Each stretch is moved to its own mean, so that all can share one line through the origin.
  std::vector<std::pair<double, double>> centred;
  const auto add_stretch = [&](std::span<const FrameAngle> stretch) {
    double mean_number = 0;
    double mean_angle_deg = 0;
    for (const auto& [number, angle_deg] : stretch) {
      mean_number += static_cast<double>(number) / static_cast<double>(stretch.size());
      mean_angle_deg += angle_deg / static_cast<double>(stretch.size());
    }
    for (const auto& [number, angle_deg] : stretch)
      centred.emplace_back(static_cast<double>(number) - mean_number, angle_deg - mean_angle_deg);
  };
  std::size_t first = 0;
  for (std::size_t i = 1; i < moving.size(); ++i) {
    const auto frames = static_cast<double>(moving[i].number - moving[i - 1].number);
    const double expected_deg = fit.step_deg * frames;
    // A missing frame shows as a whole step. Less than that is the drive's play, or over a long gap
    // the error of the median step.
    const double tolerance_steps = std::max(std::clamp(0.3 * frames, 0.45, 0.8), 0.01 * frames);
    const double tolerance_deg = std::max(tolerance_steps * std::abs(fit.step_deg), same_angle_deg);
    if (std::abs(moving[i].angle_deg - moving[i - 1].angle_deg - expected_deg) <= tolerance_deg)
      continue;
    fit.breaks.push_back(moving[i].number);
    add_stretch(std::span(moving).subspan(first, i - first));
    first = i;
  }
  add_stretch(std::span(moving).subspan(first));

  double squares = 0;
  double products = 0;
  for (const auto& [frames, angle_deg] : centred) {
    squares += frames * frames;
    products += frames * angle_deg;
  }
  const double freedom = static_cast<double>(moving.size() - fit.breaks.size()) - 2;
  if (freedom < 1) return fit;
  fit.step_deg = products / squares;
  double errors = 0;
  for (const auto& [frames, angle_deg] : centred)
    errors += std::pow(angle_deg - fit.step_deg * frames, 2);
  fit.scatter_deg = std::sqrt(errors / freedom);
  fit.sigma_deg = fit.scatter_deg / std::sqrt(squares);
  constexpr double most_break_share = 0.3;
  constexpr double most_scatter_deg = 1.5;
  fit.is_even = fit.scatter_deg < most_scatter_deg &&
                static_cast<double>(fit.breaks.size()) <=
                    most_break_share * static_cast<double>(steps_deg.size());
  return fit;
}

}  // namespace rangeline::calib
