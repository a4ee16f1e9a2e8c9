#include "core/sweep/join/step_mistakes.hpp"

#include <fmt/format.h>

#include "core/base/averages.hpp"
#include "core/sweep/join/free_space.hpp"

namespace rangeline::joining {
namespace {

/// One reading of the given step, and how well the passes can be made to agree with it.
struct Hypothesis {
  double factor = 1;
  RoughMotion found;
  bool direction_settled = true;
};

/// Returns the usual difference between the frame numbers of consecutive scans.
double frames_per_scan(const PosedProfiles& profiles) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < profiles.size(); ++i) {
    if (profiles[i].run == profiles[i - 1].run && profiles[i].frame > profiles[i - 1].frame)
      gaps.push_back(static_cast<double>(profiles[i].frame - profiles[i - 1].frame));
  }
  return median(gaps);
}

bool is_testable(const Hypothesis& hypothesis) {
  constexpr double min_overlap = 0.1;
  return hypothesis.found.agreement.overlap >= min_overlap;
}

bool is_clearly_better(const Hypothesis& a, const Hypothesis& b) {
  // On a round object with edges, the sampling alone makes the two misfits differ by up to this.
  constexpr double min_ratio = 3;
  constexpr double min_difference = 0.05;
  const double misfit = a.found.agreement.misfit;
  return is_testable(a) && is_testable(b) &&
         b.found.agreement.misfit > std::max(min_ratio * misfit, misfit + min_difference);
}

/// Returns the share of the surface that the camera could not have seen as it did: it has looked
/// through it, or it was on one side of it while the laser was on the other.
double impossible_share(PosedProfiles& profiles, const TableMotion& motion,
                        const SweepStage& stage) {
  constexpr double samples_per_pass = 8000;
  constexpr std::size_t max_tested = 3000;
  constexpr float min_cos = 0.1F;
  apply_motion(motion, profiles);
  const Sampling sampling = measure_sampling(profiles);
  const float voxel_m = sampling.voxel_m(samples_per_pass);
  const Surfaces surfaces = sample_surfaces(profiles, voxel_m, stage);
  const FreeSpace free_space(
      profiles, {.clearance_m = voxel_m, .gap_m = 4 * voxel_m, .depth_m = 3 * voxel_m});
  std::size_t impossible = 0;
  std::size_t tested = 0;
  for (const Surface& surface : surfaces.passes) {
    const std::size_t stride =
        stride_for(surface.samples.size() * surfaces.passes.size(), max_tested);
    for (std::size_t i = 0; i < surface.samples.size(); i += stride) {
      const Sample& sample = surface.samples[i];
      if (!sample.interior) continue;
      const float camera = sample.normal.dot(sample.towards_camera);
      const float laser =
          sample.normal.dot(towards_laser(sample.towards_camera, sample.sheet_normal));
      const bool opposite = std::min(camera, laser) < -min_cos && std::max(camera, laser) > min_cos;
      ++tested;

      if (opposite || free_space.contains(sample.position_m)) ++impossible;
    }
  }
  return share_of(impossible, tested);
}

/// The wrong direction gives a mirror image. The passes agree on that too if there is one laser, or
/// if the runs may start anywhere. But the camera is not mirrored, so its lines of sight do not
/// fit.
Hypothesis in_likelier_direction(PosedProfiles& profiles, const Hypothesis& forward,
                                 const Hypothesis& backward, const SweepStage& stage) {
  constexpr double min_impossible_share = 0.008;
  constexpr double min_ratio = 4;
  if (is_clearly_better(backward, forward)) return backward;
  if (is_clearly_better(forward, backward)) return forward;
  const double forward_share = impossible_share(profiles, forward.found.motion, stage.step(0, 2));
  const double backward_share = impossible_share(profiles, backward.found.motion, stage.step(1, 2));
  if (forward_share > std::max(min_impossible_share, min_ratio * backward_share)) return backward;
  Hypothesis kept = forward;
  kept.direction_settled =
      backward_share > std::max(min_impossible_share, min_ratio * forward_share);
  return kept;
}

/// Whether the step was meant for each scan. With one laser, that leaves a single revolution with
/// nothing to compare, so it is enough that the supposed revolutions contradict each other.
bool is_step_per_scan(const Hypothesis& per_frame, const Hypothesis& per_scan, double turn_rad) {
  constexpr double contradicting_misfit = 0.2;
  constexpr double min_revolutions = 0.9;
  if (is_testable(per_scan)) return is_clearly_better(per_scan, per_frame);
  return is_testable(per_frame) && per_frame.found.agreement.misfit > contradicting_misfit &&
         std::abs(per_scan.factor) * turn_rad > min_revolutions * revolution_rad;
}

}  // namespace

CheckedMotion search_with_step_mistakes(PosedProfiles& profiles, const TablePoints& table,
                                        const TableMotion& given, std::vector<std::string>& notes,
                                        const SweepStage& stage) {
  constexpr double samples_per_pass = 1000;
  apply_motion(given, profiles);
  const float voxel_m = measure_sampling(profiles).voxel_m(samples_per_pass);
  const double frames = frames_per_scan(profiles);
  const auto test = [&](double factor, const SweepStage& part) {
    const TableMotion motion = given.with_angles_times(factor);
    apply_motion(motion, profiles);
    const Surfaces surfaces = sample_surfaces(profiles, voxel_m, part.part(0, 0.3));
    return Hypothesis{factor, search_motion(surfaces, table, motion, part.part(0.3, 1))};
  };
  const auto test_both_ways = [&](double factor, const SweepStage& part) {
    const Hypothesis forward = test(factor, part.step(0, 3));
    const Hypothesis backward = test(-factor, part.step(1, 3));
    return in_likelier_direction(profiles, forward, backward, part.step(2, 3));
  };

  Hypothesis best = test_both_ways(1, stage.step(0, frames > 1 ? 2 : 1));
  if (frames > 1) {
    const Hypothesis per_scan = test_both_ways(1 / frames, stage.step(1, 2));
    if (is_step_per_scan(best, per_scan, widest_turn_rad(profiles))) {
      best = per_scan;
      notes.push_back(fmt::format(
          "The step counts every frame, and a scan takes {0} frames here. The scans agree only if "
          "the table turned by the given step once in each scan, so the step was divided by {0}.",
          frames));
    }
  }
  if (best.factor < 0) {
    notes.emplace_back(
        "The table turns the other way than was given, which would have mirrored the object. The "
        "direction was reversed. Change the sign of the step or of the angles.");
  }
  return {given.with_angles_times(best.factor), best.found.motion, best.direction_settled};
}

}  // namespace rangeline::joining
