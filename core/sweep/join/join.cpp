#include <algorithm>

#include "core/sweep/join/foot_height.hpp"
#include "core/sweep/join/refine.hpp"
#include "core/sweep/join/report.hpp"
#include "core/sweep/join/strays.hpp"
#include "core/sweep/join/support_plane.hpp"

namespace rangeline {
namespace joining {
namespace {

constexpr std::string_view other_poses_note =
    "The poses are not turns about the axis of the rig's turntable, so they were used as they are.";

/// Samples the surfaces as finely as the points allow. Very dense points share their normals.
Surfaces detailed_surfaces(const PosedProfiles& profiles, const SweepStage& stage) {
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
    in_parallel(surface.profiles.size(), [&](std::size_t i) {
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

}  // namespace
}  // namespace joining

JoinedSweep join_profiles(const SweepProfiles& profiles, const SweepSettings& settings,
                          const Progress& progress) {
  using namespace joining;
  const SweepStage isolating{&progress, "finding the object", 0, 0.1};
  const SweepStage refining{&progress, "refining the motion", 0.1, 0.5};
  const SweepStage cleaning{&progress, "removing stray points", 0.5, 0.75};
  const SweepStage measuring{&progress, "measuring the gap", 0.75, 0.85};
  const SweepStage finishing{&progress, "estimating normals", 0.85, 1};
  isolating.report(0);
  SweepReport report;
  PosedProfiles posed = posed_as_given(profiles);
  require_points(posed, report);

  std::optional<TableMotion> given = read_table_motion(profiles, posed);
  std::optional<TableMotion> refined;
  std::optional<TablePlane> table;
  if (given) {
    table = TablePlane{};
    const TablePoints table_points = isolate_on_turntable(posed, *given, report, isolating);
    if (settings.refine && count_points(posed) > 0)
      refined = refine_motion(posed, table_points, *given, report.notes, refining);
    apply_motion(refined.value_or(*given), posed);
    if (refined && table_points.points_m.empty()) {
      refined->origin_m += unlit_table_height_m(posed, *given, *refined) * refined->up;
      apply_motion(*refined, posed);
    }
    report_motion(refined.value_or(*given), *profiles.turntable, report);
  } else {
    if (profiles.turntable) report.notes.emplace_back(other_poses_note);
    number_strokes(posed);
    table = isolate_on_plane(posed, report, isolating);
  }

  if (settings.clean) {
    require_points(posed, report);
    const Surfaces surfaces = detailed_surfaces(posed, cleaning.part(0, 0.5));
    report.stray_points = remove_strays(posed, surfaces, table, cleaning.part(0.5, 1));
    require_points(posed, report);
  }
  report_gaps(posed, given, refined, report, measuring);
  // The table and the background would have misled all of the above, so they come back only now.
  if (!settings.clean) {
    restore_points(posed);
    report.table_points = report.background_points = 0;
  }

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
