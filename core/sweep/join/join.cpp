#include <fmt/format.h>

#include <algorithm>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/sweep/join/overlap.hpp"
#include "core/sweep/join/refine.hpp"
#include "core/sweep/join/strays.hpp"
#include "core/sweep/join/support_plane.hpp"

namespace rangeline {
namespace joining {
namespace {

void require_points(const PosedProfiles& profiles, const SweepReport& report) {
  if (count_points(profiles) > 0) return;
  if (report.table_points + report.background_points + report.stray_points == 0) {
    throw Error(
        "the sweep has no points. Check with 'rangeline view' that the laser is found on the "
        "object, and that the scans have poses.");
  }
  throw Error(fmt::format(
      "no object is left in the sweep: {} points were the table, {} the background and {} strays. "
      "Check that the object is in the laser's light and that the rig's motion is right, or switch "
      "the cleaning off to see all the points.",
      report.table_points, report.background_points, report.stray_points));
}

/// Samples the surfaces as finely as the points allow. Very dense points share their normals.
Surfaces detailed_surfaces(const PosedProfiles& profiles, const Stage& stage) {
  constexpr double min_samples = 50'000;
  constexpr double points_per_sample = 12;
  const Sampling sampling = measure_sampling(profiles);
  const double samples = std::max(min_samples, sampling.points_per_pass / points_per_sample);
  return sample_surfaces(profiles, sampling.voxel_m(samples), stage);
}

Cloud cloud_of(const PosedProfiles& profiles, const Surfaces& surfaces) {
  std::vector<std::size_t> firsts{0};
  for (const PosedProfile& profile : profiles)
    firsts.push_back(firsts.back() + profile.points.size());
  Cloud cloud{.points = std::vector<CloudPoint>(firsts.back())};
  for (const Surface& surface : surfaces.passes) {
    for_each_index(surface.profiles.size(), [&](std::size_t i) {
      const PosedProfile& profile = profiles[surface.profiles[i]];
      for (std::size_t j = 0; j < profile.points.size(); ++j) {
        const ProfilePoint& point = profile.points[j];
        const Eigen::Vector3f at =
            (profile.cloud_from_optical * point.position_m.cast<double>()).cast<float>();
        const Eigen::Vector3f& normal = surface.samples[surface.sample_of[i][j]].normal;
        cloud.points[firsts[surface.profiles[i]] + j] = {{at.x(), at.y(), at.z()},
                                                         {normal.x(), normal.y(), normal.z()},
                                                         point.sigma_m,
                                                         point.rgb,
                                                         static_cast<std::uint8_t>(profile.laser)};
      }
    });
  }
  return cloud;
}

/// Measures the gap with the given motion and with the refined one, on the same points and in the
/// same way. It leaves the profiles with the refined motion.
void report_gaps(PosedProfiles& profiles, const std::optional<TableMotion>& given,
                 const std::optional<TableMotion>& refined, SweepReport& report,
                 const Stage& stage) {
  if (passes_of(profiles).size() < 2) return;
  const float voxel_m = measure_sampling(profiles).voxel_m(compared_samples_per_pass);
  report.gap_after_m = measure_gap(sample_surfaces(profiles, voxel_m, stage.part(0, 0.5)));
  report.gap_before_m = report.gap_after_m;
  if (!refined || !report.gap_after_m) return;
  apply_motion(*given, profiles);
  if (const auto gap_m = measure_gap(sample_surfaces(profiles, voxel_m, stage.part(0.5, 1))))
    report.gap_before_m = gap_m;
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

}  // namespace
}  // namespace joining

JoinedSweep join_profiles(const SweepProfiles& profiles, const SweepSettings& settings,
                          const Progress& progress) {
  using namespace joining;
  const Stage isolating{&progress, "finding the object", 0, 0.1};
  const Stage refining{&progress, "refining the motion", 0.1, 0.5};
  const Stage cleaning{&progress, "removing stray points", 0.5, 0.75};
  const Stage measuring{&progress, "measuring the gap", 0.75, 0.85};
  const Stage finishing{&progress, "estimating normals", 0.85, 1};
  isolating.report(0);
  SweepReport report;
  PosedProfiles posed = posed_as_given(profiles);
  require_points(posed, report);

  // Without cleaning, the table and the background stay in the cloud. They would mislead the
  // refinement, so the object is still isolated, in a copy.
  PosedProfiles copy;
  SweepReport uncounted;
  std::optional<TableMotion> given = read_table_motion(profiles, posed);
  if (!settings.clean) copy = posed;
  PosedProfiles& object = settings.clean ? posed : copy;
  SweepReport& removed = settings.clean ? report : uncounted;

  std::optional<TablePlane> table;
  std::optional<TableMotion> refined;
  if (given) {
    const TablePoints table_points = isolate_on_turntable(object, *given, removed, isolating);
    table = TablePlane{};
    if (settings.refine && count_points(object) > 0)
      refined = refine_motion(object, table_points, *given, report.notes, refining);
    apply_motion(refined.value_or(*given), posed);
    apply_motion(refined.value_or(*given), object);
    report_motion(refined.value_or(*given), *profiles.turntable, report);
  } else {
    number_strokes(object);
    table = isolate_on_plane(object, removed, isolating);
    if (profiles.turntable) {
      report.notes.emplace_back(
          "The poses are not turns about the axis of the rig's turntable, so they were used as "
          "they are.");
    }
  }
  require_points(posed, report);

  if (settings.clean) {
    const Surfaces surfaces = detailed_surfaces(posed, cleaning.part(0, 0.5));
    report.stray_points = remove_strays(posed, surfaces, table, cleaning.part(0.5, 1));
    require_points(posed, report);
  }
  report_gaps(object, given, refined, report, measuring);

  const Surfaces surfaces = detailed_surfaces(posed, finishing.part(0, 0.9));
  note_large_gap(surfaces, report);
  JoinedSweep joined{cloud_of(posed, surfaces), std::move(report)};
  joined.cloud.lasers = profiles.lasers;
  joined.cloud.table = table;
  finishing.report(1);
  return joined;
}

Eigen::Isometry3d cloud_from_fixed(const SweepProfiles& profiles) {
  const SweepProfile& first = *profiles.profiles.front();
  if (!profiles.turntable ||
      !joining::turn_between(*profiles.turntable, first, *profiles.profiles.back()))
    return Eigen::Isometry3d::Identity();
  return joining::motion_of(*profiles.turntable).table_from_optical() *
         first.fixed_from_optical.inverse();
}

}  // namespace rangeline
