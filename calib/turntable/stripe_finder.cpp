#include "calib/turntable/stripe_finder.hpp"

#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

/// Fills in the points of a stripe from the scan of a rig that has only its laser.
void locate_stripe(TurnStripe& stripe, const Scan& scan, const Rig& rig, Size size) {
  const PointLocator locate(rig, size);
  for (const Point& point : scan.points) {
    const auto position_m = point.status == Status::ok ? locate(point) : std::nullopt;
    if (position_m) stripe.points_m.emplace_back(position_m->cast<float>());
  }
  std::ranges::sort(stripe.points_m, {},
                    [&](const Eigen::Vector3f& point) { return point[stripe.along] / point.z(); });
}

}  // namespace

TurnStripeFinder::TurnStripeFinder(const Rig& rig, std::string_view device)
    : rig_(without_position_limits(rig)), ranger_(rig_, device) {}

ShotStripes TurnStripeFinder::find(const Shot& shot) {
  constexpr std::size_t least_points = 20;
  if (ranger_.rig().laser_count() != rig_.laser_count()) ranger_.configure(rig_);
  const Scan scan = ranger_.measure(shot);
  std::vector<bool> upright;
  for (std::size_t laser = 0; laser < rig_.laser_count(); ++laser)
    upright.push_back(ranger_.scan_lines(laser).kind == ScanLines::Kind::rows);

  ShotStripes stripes;
  for (std::size_t laser = 0; laser < rig_.laser_count(); ++laser) {
    const Rig rig = rig_.of_laser(laser);
    Scan own = scan.of_laser(laser);
    TurnStripe stripe{own.stamp.sequence, laser, upright[laser] ? 1 : 0};
    stripe.is_doubtful = shot.turns.empty() && !scan.parts.empty() &&
                         scan.parts[laser].contested_lines >
                             std::ranges::count(own.points, Status::ok, &Point::status);
    if (stripe.is_doubtful) {
      ranger_.configure(rig);
      own = ranger_.measure(shot);
    }
    if (shot.turns.empty() || shot.lit.stamp.time == own.stamp.time)
      stripes.in_lit_frame.push_back(
          observation_of(own, upright[laser], rig.settings.laser_hue_deg));
    if (rig.laser_plane) locate_stripe(stripe, own, rig, shot.lit.size());
    if (stripe.points_m.size() >= least_points) stripes.in_space.push_back(std::move(stripe));
  }
  return stripes;
}

}  // namespace rangeline::calib
