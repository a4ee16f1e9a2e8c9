#include "core/sweep/join/step_mistakes.hpp"

#include <fmt/format.h>

#include "core/base/averages.hpp"

namespace rangeline::joining {
namespace {

/// One reading of the given step, and how well the passes can be made to agree with it.
struct Hypothesis {
  double factor = 1;
  RoughMotion found;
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
  constexpr double min_ratio = 2;
  constexpr double min_difference = 0.015;
  const double misfit = a.found.agreement.misfit;
  return is_testable(a) && is_testable(b) &&
         b.found.agreement.misfit > std::max(min_ratio * misfit, misfit + min_difference);
}

/// Returns the share of the samples whose surface has the camera on one side and the laser on the
/// other, which is impossible.
double impossible_share(PosedProfiles& profiles, const TableMotion& motion, const Stage& stage) {
  constexpr double samples_per_pass = 8000;
  constexpr float min_cos = 0.08F;
  constexpr float max_roughness_per_voxel = 0.25F;
  apply_motion(motion, profiles);
  const Surfaces surfaces =
      sample_surfaces(profiles, measure_sampling(profiles).voxel_m(samples_per_pass), stage);
  std::size_t impossible = 0;
  std::size_t all = 0;
  for (const Surface& surface : surfaces.passes) {
    all += surface.samples.size();
    for (const Sample& sample : surface.samples) {
      const float camera = sample.normal.dot(sample.towards_camera);
      const float laser =
          sample.normal.dot(towards_laser(sample.towards_camera, sample.sheet_normal));
      if (sample.planar && sample.roughness_m < max_roughness_per_voxel * surfaces.voxel_m &&
          std::min(camera, laser) < -min_cos && std::max(camera, laser) > min_cos)
        ++impossible;
    }
  }
  return share_of(impossible, all);
}

/// The wrong direction gives a mirror image. Where the passes agree on that too, as with one laser
/// or with runs that may start anywhere, the camera still ends up behind some steep faces.
bool is_mirrored(PosedProfiles& profiles, const Hypothesis& forward, const Hypothesis& backward,
                 const Stage& stage) {
  constexpr double min_impossible_share = 0.003;
  constexpr double min_ratio = 4;
  if (is_clearly_better(backward, forward)) return true;
  if (is_clearly_better(forward, backward)) return false;
  const double share = impossible_share(profiles, forward.found.motion, stage.part(0, 0.5));
  if (getenv("JD"))
    fmt::print("impossible {} {}\n", share, impossible_share(profiles, backward.found.motion, {}));
  return share > min_impossible_share &&
         share > min_ratio * impossible_share(profiles, backward.found.motion, stage.part(0.5, 1));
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
                                        const Stage& stage) {
  constexpr double samples_per_pass = 1000;
  apply_motion(given, profiles);
  const float voxel_m = measure_sampling(profiles).voxel_m(samples_per_pass);
  const double frames = frames_per_scan(profiles);
  const auto test = [&](double factor, const Stage& part) {
    const TableMotion motion = given.with_angles_times(factor);
    apply_motion(motion, profiles);
    const Surfaces surfaces = sample_surfaces(profiles, voxel_m, part.part(0, 0.3));
    Hypothesis h{factor, search_motion(surfaces, table, motion, part.part(0.3, 1))};
    if (getenv("JD"))
      fmt::print("factor {} voxel {} overlap {} misfit {} start {} scale {}\n", factor, voxel_m,
                 h.found.agreement.overlap, h.found.agreement.misfit,
                 h.found.motion.start_rad.back() * 57.3, h.found.motion.scale);
    return h;
  };
  const auto in_better_direction = [&](double factor, const Stage& part) {
    const Hypothesis forward = test(factor, part.step(0, 3));
    const Hypothesis backward = test(-factor, part.step(1, 3));
    return is_mirrored(profiles, forward, backward, part.step(2, 3)) ? backward : forward;
  };

  Hypothesis best = in_better_direction(1, stage.step(0, frames > 1 ? 2 : 1));
  if (frames > 1) {
    const Hypothesis per_scan = in_better_direction(1 / frames, stage.step(1, 2));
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
  return {given.with_angles_times(best.factor), best.found.motion};
}

}  // namespace rangeline::joining
