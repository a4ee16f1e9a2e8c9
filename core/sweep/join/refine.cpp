#include "core/sweep/join/refine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/angles.hpp"
#include "core/sweep/join/step_mistakes.hpp"

namespace rangeline::joining {
namespace {

bool has(const std::vector<Eigen::Index>& unknowns, Eigen::Index unknown) {
  return std::ranges::find(unknowns, unknown) != unknowns.end();
}

/// Joins phrases as in "a, b and c".
std::string listed(const std::vector<std::string>& phrases) {
  std::string text;
  for (std::size_t i = 0; i < phrases.size(); ++i)
    text += (i == 0 ? "" : i + 1 == phrases.size() ? " and " : ", ") + phrases[i];
  return text;
}

void note_corrections(const TableMotion& calibrated, const TableMotion& motion,
                      std::vector<std::string>& notes) {
  // Smaller corrections would be printed as 0.
  constexpr double min_printed = 0.005;
  const double shift_mm =
      1000 * (motion.origin_m - calibrated.origin_m).cross(calibrated.up).norm();
  const double tilt_deg = std::asin(motion.up.cross(calibrated.up).norm()) * deg_per_rad;
  const double step_percent = 100 * (motion.scale / calibrated.scale - 1);
  std::vector<std::string> changes;
  if (shift_mm > min_printed)
    changes.push_back(fmt::format("the axis's position by {:.2f} mm", shift_mm));
  if (tilt_deg > min_printed)
    changes.push_back(fmt::format("the axis's tilt by {:.2f}°", tilt_deg));
  if (std::abs(step_percent) > min_printed)
    changes.push_back(fmt::format("the step by {:+.2f}%", step_percent));
  if (!changes.empty()) notes.push_back(fmt::format("Refining corrected {}.", listed(changes)));
}

/// `unsettled` must list only unknowns that have kept their given values.
void note_unsettled(const std::vector<Eigen::Index>& unsettled, bool direction_settled,
                    bool seen_twice, std::vector<std::string>& notes) {
  std::vector<std::string> values;
  if (has(unsettled, shift_x)) {
    values.emplace_back(has(unsettled, shift_y) ? "the axis's position"
                                                : "the axis's position across the view");
  } else if (has(unsettled, shift_y)) {
    values.emplace_back("the axis's distance from the camera");
  }
  if (has(unsettled, tilt_x) || has(unsettled, tilt_y)) {
    values.emplace_back(has(unsettled, tilt_x) && has(unsettled, tilt_y)
                            ? "the axis's tilt"
                            : "one direction of the axis's tilt");
  }
  if (has(unsettled, step_scale)) values.emplace_back("the step");
  if (!direction_settled) values.emplace_back("the direction of turning");
  if (values.empty()) return;
  notes.push_back(fmt::format(
      "{} settle {}, so the given values were kept.",
      seen_twice ? "The object's shape does not" : "One laser and one revolution cannot",
      listed(values)));
}

void note_start(std::size_t run, bool settled, bool kept, bool ambiguous,
                std::vector<std::string>& notes) {
  if (!settled) {
    notes.push_back(
        fmt::format("The object's shape does not settle the starting angle of run {}{}.", run + 1,
                    kept ? ", so it was kept" : " exactly"));
  } else if (ambiguous) {
    notes.push_back(fmt::format(
        "The object is symmetric, so several starting angles fit run {}. The nearest to the given "
        "angle was taken.",
        run + 1));
  }
}

}  // namespace

TableMotion refine_motion(PosedProfiles& profiles, const TablePoints& table,
                          const TableMotion& given, std::vector<std::string>& notes,
                          const SweepStage& stage) {
  constexpr std::size_t queries = 8000;
  constexpr int iterations = 8;
  const auto [calibrated, motion, direction_settled] =
      search_with_step_mistakes(profiles, table, given, notes, stage.part(0, 0.4));
  apply_motion(motion, profiles);
  const float voxel_m = measure_sampling(profiles).voxel_m(compared_samples_per_pass);

  // Each stage samples the surfaces anew, since a change of the motion also changes their normals.
  Surfaces surfaces;
  Overlap overlap;
  const auto resample = [&](const TableMotion& with, const SweepStage& part) {
    apply_motion(with, profiles);
    surfaces = sample_surfaces(profiles, voxel_m, part);
    overlap = {&surfaces, with, pass_pairs(surfaces), queries};
  };
  resample(motion, stage.part(0.4, 0.5));
  MotionFit fit = fit_motion(overlap, table, calibrated, motion, {iterations, 2 * voxel_m},
                             stage.part(0.5, 0.6));

  resample(fit.motion, stage.part(0.6, 0.7));
  std::vector<bool> ambiguous(motion.start_rad.size());
  for (std::size_t run = 1; run < ambiguous.size(); ++run) {
    const StartChoice choice =
        choose_start(surfaces, overlap.sampled_with, fit.motion, run, calibrated.start_rad[run]);
    fit.motion.start_rad[run] = choice.start_rad;
    ambiguous[run] = choice.ambiguous;
    stage.part(0.7, 0.8).report(share_of(run + 1, ambiguous.size()));
  }

  fit = fit_motion(overlap, table, calibrated, fit.motion, {iterations}, stage.part(0.8, 0.9));

  // A good calibration is better than a fit, so it stays wherever the data do not contradict it.
  FitOptions last{.iterations = iterations, .held = fit.insignificant};
  for (std::size_t run = 1; run < ambiguous.size(); ++run) {
    const Eigen::Index start = first_start + static_cast<Eigen::Index>(run);
    if (!has(fit.unsettled, start)) continue;
    if (std::abs(fit.motion.start_rad[run] - calibrated.start_rad[run]) < same_start_rad)
      fit.motion.start_rad[run] = calibrated.start_rad[run];
    last.held.push_back(start);
  }
  TableMotion refined =
      fit_motion(overlap, table, calibrated, fit.motion, last, stage.part(0.9, 1)).motion;
  note_corrections(calibrated, refined, notes);
  // The data may fix a combination of two unknowns, though neither alone. One of them is then held,
  // and the other is corrected.
  std::vector<Eigen::Index> kept = fit.unsettled;
  std::erase_if(kept, [&](Eigen::Index unknown) { return !has(last.held, unknown); });
  note_unsettled(kept, direction_settled, !overlap.pairs.empty(), notes);
  for (std::size_t run = 1; run < ambiguous.size(); ++run) {
    note_start(run, !has(fit.unsettled, first_start + static_cast<Eigen::Index>(run)),
               refined.start_rad[run] == calibrated.start_rad[run], ambiguous[run], notes);
  }
  return refined;
}

}  // namespace rangeline::joining
