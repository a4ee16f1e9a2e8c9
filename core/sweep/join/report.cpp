#include "core/sweep/join/report.hpp"

#include <fmt/format.h>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/sweep/join/overlap.hpp"
#include "core/sweep/join/refine.hpp"

namespace rangeline::joining {

void require_points(const PosedProfiles& profiles, const SweepReport& report) {
  if (count_points(profiles) > 0) return;
  if (report.table_points + report.background_points + report.stray_points == 0) {
    throw Error(
        "the sweep has no points. Check in the window or the web page that the laser is found on "
        "the "
        "object, and that the scans have poses.");
  }
  throw Error(fmt::format(
      "no object is left in the sweep: {} points were the table, {} the background and {} strays. "
      "Check that the object is in the laser's light and that the rig's motion is right, or switch "
      "the cleaning off to see all the points.",
      report.table_points, report.background_points, report.stray_points));
}

void report_gaps(PosedProfiles& profiles, const std::optional<TableMotion>& given,
                 const std::optional<TableMotion>& refined, SweepReport& report,
                 const SweepStage& stage) {
  if (passes_of(profiles).size() < 2) return;
  const float voxel_m = measure_sampling(profiles).voxel_m(compared_samples_per_pass);
  report.gap_after_m = measure_gap(sample_surfaces(profiles, voxel_m, stage.part(0, 0.5)));
  report.gap_before_m = report.gap_after_m;
  if (!refined || !report.gap_after_m) return;
  apply_motion(*given, profiles);
  const Surfaces before = sample_surfaces(profiles, voxel_m, stage.part(0.5, 1));
  report.gap_before_m = measure_gap(before);
  if (!report.gap_before_m)
    report.gap_before_m = measure_separation(before).value_or(*report.gap_after_m);
  apply_motion(*refined, profiles);
}

void note_large_gap(const Surfaces& surfaces, SweepReport& report) {
  constexpr double far_worse = 3;
  if (!report.gap_after_m) return;
  std::vector<double> sigmas_m;
  for (const Surface& surface : surfaces.passes)
    for (const Sample& sample : surface.samples)
      sigmas_m.push_back(std::hypot(sample.sigma_m, sample.roughness_m));
  const double expected_m = std::numbers::sqrt2 * median(sigmas_m);
  if (*report.gap_after_m <= far_worse * expected_m) return;
  report.notes.push_back(fmt::format(
      "The lasers, runs or revolutions are still {:.2f} mm apart, where the points' sigmas explain "
      "{:.2f} mm. Check the lasers' calibration and the motion, and that the object has not "
      "slipped.",
      1000 * *report.gap_after_m, 1000 * expected_m));
}

void report_motion(const TableMotion& motion, const Turntable& given, SweepReport& report) {
  report.turntable = turntable_of(motion, given);
  const double sign = motion.up.dot(Eigen::Vector3d(report.turntable->axis.data())) < 0 ? -1 : 1;
  // Adding 0 turns a negative zero into a plain one.
  for (const double start_rad : motion.start_rad)
    report.start_deg.push_back(sign * wrapped_rad(start_rad) * deg_per_rad + 0.0);
}

}  // namespace rangeline::joining
