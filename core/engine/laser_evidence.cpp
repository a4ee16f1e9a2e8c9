#include "core/engine/laser_evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/pixel_format.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/plane_crossing.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline {
namespace {

double inverse_depth_per_px(const Eigen::Vector3d& sheet, const Lens& lens) {
  return std::hypot(sheet.x() / lens.fx_px, sheet.y() / lens.fy_px);
}

/// Whether two stripes can cross in the picture. They do so on the line in which the two sheets of
/// light meet.
bool can_cross(const Rig& a, const Rig& b, Size size) {
  if (!a.calibrated()) return true;
  const Lens& lens = a.lens.value();
  const Eigen::Vector3d sheet = sheet_of(a);
  // Parallel sheets meet at the horizon, where nothing is ranged.
  return planes_meet_in_view(sheet, sheet_of(b), lens, {size.width, size.height},
                             past_infinity_px * inverse_depth_per_px(sheet, lens));
}

}  // namespace

bool differ_in_colour(const Rig& a, const Rig& b, const FrameLayout& layout) {
  return !is_mono(layout) && have_distinct_colours(a.settings, b.settings);
}

OtherLasers others_of(std::span<const Rig> lasers, std::size_t own, const FrameLayout& layout) {
  for (std::size_t other = 0; other < lasers.size(); ++other) {
    if (other != own && !differ_in_colour(lasers[own], lasers[other], layout) &&
        can_cross(lasers[own], lasers[other], layout.size))
      return OtherLasers::crossing;
  }
  return lasers.size() > 1 ? OtherLasers::some : OtherLasers::none;
}

bool has_colour_of(const Rig& laser, const Eigen::Vector3f& added_light) {
  // A pure colour gives 0.82 of the light's strength, an even mix of two gives 0.29, and white 0.
  constexpr float min_tint_share = 0.1F;
  const Eigen::Vector3f colour = colour_of_hue(laser.settings.laser_hue_deg.value());
  const Eigen::Vector3f tint_weights = (colour.array() - colour.mean()).matrix().normalized();
  return added_light.dot(tint_weights) > min_tint_share * added_light.norm();
}

Eigen::Vector3f light_added_across(const SearchedFrame& frame, const Point& point) {
  const float line = frame.line_of(point);
  const float step = frame.step_of(point);
  const auto reach = static_cast<int>(flank_distance_px(point.width_px));
  const auto at = [&](int away) { return frame.rgb(line, step + static_cast<float>(away)); };
  const Eigen::Vector3f base = (at(-reach - 1) + at(reach + 1)) / 2;
  Eigen::Vector3f sum = Eigen::Vector3f::Zero();
  for (int away = -reach; away <= reach; ++away) sum += at(away) - base;
  return sum;
}

LaserReach::LaserReach(const Plan& plan) : roi_(plan.searches.front().params.roi) {
  const Rig& rig = plan.rig;
  if (!rig.calibrated()) return;
  lens_ = rig.lens.value();
  sheet_ = sheet_of(rig);
  bow_per_m_ = bow_per_m_of(rig);
  inverse_depth_per_px_ = inverse_depth_per_px(sheet_, *lens_);
  range_m_ = rig.settings.range_m.value_or(Interval{0, HUGE_VAL});
  // A guard must expect an obstacle anywhere within its reach, whatever the range says.
  if (const auto reach_m = rig.settings.guard_m) range_m_ = {0, std::max(range_m_.max, *reach_m)};
  ranges_along_ground_ = moving_coordinates(rig) == Coordinates::robot;
  optical_from_scan_ = optical_from_scan(rig);
  scan_from_optical_ = optical_from_scan_.inverse();
}

std::optional<Eigen::Vector3d> LaserReach::ray_of(const Point& point) const {
  if (!lens_) return std::nullopt;
  if (std::isnan(point.z_m)) return unproject(*lens_, {point.u_px, point.v_px});
  const Eigen::Vector3d position = optical_from_scan_ * position_of(point);
  return position / position.z();
}

Fit LaserReach::fit(const Point& point, const std::optional<Eigen::Vector3d>& ray) const {
  const auto within = [](float at, int first, int last) {
    return at >= static_cast<float>(first) - 0.5F && at <= static_cast<float>(last) + 0.5F;
  };
  if (!within(point.u_px, roi_.x0, roi_.x1) || !within(point.v_px, roi_.y0, roi_.y1))
    return Fit::impossible;
  if (!ray) return Fit::in_range;
  const double inverse = inverse_depth(sheet_, bow_per_m_, *ray);
  if (inverse < -past_infinity_px * inverse_depth_per_px_) return Fit::impossible;
  if (inverse <= 0) return Fit::out_of_range;
  const double range_m = ranges_along_ground_
                             ? (scan_from_optical_ * (*ray / inverse)).head<2>().norm()
                             : ray->norm() / inverse;
  return range_m > range_m_.min && range_m <= range_m_.max ? Fit::in_range : Fit::out_of_range;
}

bool LaserReach::meets(const LaserReach& other, const Eigen::Vector3d& ray, double px) const {
  return std::abs((sheet_ - other.sheet_).dot(ray)) < px * other.inverse_depth_per_px_;
}

}  // namespace rangeline
