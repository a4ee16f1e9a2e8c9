#include "core/sweep/join/table_motion.hpp"

#include <algorithm>

#include "core/base/angles.hpp"

namespace rangeline::joining {
namespace {

/// Returns the lowest and the highest turn of each run.
std::vector<std::pair<double, double>> turn_ranges(const PosedProfiles& profiles) {
  std::vector<std::pair<double, double>> ranges(profiles.back().run + 1);
  for (const PosedProfile& profile : profiles) {
    auto& [lowest, highest] = ranges[profile.run];
    lowest = std::min(lowest, profile.turn_rad);
    highest = std::max(highest, profile.turn_rad);
  }
  return ranges;
}

}  // namespace

Eigen::Isometry3d TableMotion::table_from_optical() const {
  // A camera on the axis has no direction that leads away from it, so its own x axis serves.
  constexpr double on_axis = 1e-3;
  Eigen::Vector3d right = origin_m.normalized().cross(up);
  if (right.norm() < on_axis) right = Eigen::Vector3d::UnitX() - up.x() * up;
  if (right.norm() < on_axis) right = up.unitOrthogonal();
  right.normalize();
  Eigen::Isometry3d optical_from_table(Eigen::Translation3d{origin_m});
  optical_from_table.linear() << right, up.cross(right), up;
  return optical_from_table.inverse();
}

TableMotion TableMotion::upside_down() const {
  TableMotion motion = with_angles_times(-1);
  motion.up = -up;
  return motion;
}

TableMotion TableMotion::with_angles_times(double factor) const {
  TableMotion motion = *this;
  motion.scale *= factor;
  for (double& start : motion.start_rad) start *= factor;
  return motion;
}

std::optional<double> turn_between(const Turntable& turntable, const SweepProfile& from,
                                   const SweepProfile& to) {
  constexpr double max_tilt_rad = 1e-3;
  constexpr double max_shift_m = 1e-4;
  const Eigen::Vector3d pivot(turntable.point_m.data());
  const Eigen::Vector3d axis = Eigen::Vector3d(turntable.axis.data()).normalized();
  const Eigen::Isometry3d moved = to.fixed_from_optical.inverse() * from.fixed_from_optical;
  if ((moved * pivot - pivot).norm() > max_shift_m ||
      (moved.linear() * axis - axis).norm() > max_tilt_rad)
    return std::nullopt;
  const Eigen::Vector3d before = axis.unitOrthogonal();
  const Eigen::Vector3d after = moved.linear() * before;
  return std::atan2(before.cross(after).dot(axis), before.dot(after));
}

TableMotion motion_of(const Turntable& turntable) {
  // A camera is usually above its table. If it is about level with the given point, that says
  // little, and the top of the picture decides.
  constexpr double weight_of_height = 4;
  const TableMotion motion{.origin_m = Eigen::Vector3d(turntable.point_m.data()),
                           .up = Eigen::Vector3d(turntable.axis.data()).normalized(),
                           .start_rad = {0}};
  const double downward =
      weight_of_height * motion.up.dot(motion.origin_m.normalized()) + motion.up.y();
  return downward > 0 ? motion.upside_down() : motion;
}

std::optional<TableMotion> read_table_motion(const SweepProfiles& collected,
                                             PosedProfiles& profiles) {
  if (!collected.turntable) return std::nullopt;
  std::vector<double> angles_rad;
  for (const auto& profile : collected.profiles) {
    const auto angle = turn_between(*collected.turntable, *collected.profiles.front(), *profile);
    if (!angle) return std::nullopt;
    angles_rad.push_back(*angle);
  }
  TableMotion motion = motion_of(*collected.turntable);
  motion.start_rad.resize(profiles.back().run + 1);
  for (std::size_t i = 1; i < profiles.size(); ++i) {
    if (profiles[i].run != profiles[i - 1].run) {
      motion.start_rad[profiles[i].run] = motion.scale * angles_rad[i];
      continue;
    }
    // Across many missing frames, only the step tells how many revolutions have passed.
    constexpr double same_rad = 1e-4;
    const double turn = wrapped_rad(angles_rad[i] - angles_rad[i - 1]);
    const double even_turn = static_cast<double>(profiles[i].frame - profiles[i - 1].frame) *
                             wrapped_rad(collected.turntable->step_deg * rad_per_deg);
    const bool even = std::abs(wrapped_rad(turn - even_turn)) < same_rad;
    profiles[i].turn_rad = profiles[i - 1].turn_rad + (even ? even_turn : turn);
  }
  return motion;
}

void apply_motion(const TableMotion& motion, PosedProfiles& profiles) {
  // The few profiles with which a run overshoots its last revolution make no surface by themselves.
  constexpr double min_revolutions = 0.04;
  const Eigen::Isometry3d table_from_optical = motion.table_from_optical();
  const auto ranges = turn_ranges(profiles);
  for (PosedProfile& profile : profiles) {
    const double angle = motion.angle_rad(profile.run, profile.turn_rad);
    profile.cloud_from_optical =
        Eigen::AngleAxisd(-angle, Eigen::Vector3d::UnitZ()) * table_from_optical;
    const auto [lowest, highest] = ranges[profile.run];
    const double revolutions_per_rad = std::abs(motion.scale) / revolution_rad;
    const double last =
        std::max(0.0, std::max(highest, -lowest) * revolutions_per_rad - min_revolutions);
    profile.revolution =
        static_cast<std::size_t>(std::min(std::abs(profile.turn_rad) * revolutions_per_rad, last));
  }
}

double widest_turn_rad(const PosedProfiles& profiles) {
  double widest = 0;
  for (const auto& [lowest, highest] : turn_ranges(profiles))
    widest = std::max(widest, highest - lowest);
  return widest;
}

Turntable turntable_of(const TableMotion& motion, const Turntable& given) {
  // Without a step, the angles come from a file, and only the axis can carry their direction.
  const bool reversed = given.step_deg == 0 ? motion.scale < 0
                                            : motion.up.dot(Eigen::Vector3d(given.axis.data())) < 0;
  const TableMotion used = reversed ? motion.upside_down() : motion;
  return {.point_m = {used.origin_m.x(), used.origin_m.y(), used.origin_m.z()},
          .axis = {used.up.x(), used.up.y(), used.up.z()},
          .step_deg = given.step_deg * used.scale};
}

}  // namespace rangeline::joining
