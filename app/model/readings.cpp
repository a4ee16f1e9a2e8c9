#include "app/model/readings.hpp"

#include <cmath>
#include <utility>

#include "core/rig/geometry.hpp"
#include "core/rig/laser_splitter.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {
namespace {

/// Returns one laser's scan, in coordinates that move with the rig. With Coordinates::fixed, a scan
/// without a pose has ranges but no positions, so those are triangulated again from the pixels.
Scan scan_relative_to_rig(const RangedScan& ranged, std::size_t laser, const Rig& laser_rig) {
  const Rig& whole = ranged.setup->rig;
  Scan scan = scan_of_one_laser(ranged.scan, whole, laser);
  if (whole.settings.coordinates != Coordinates::fixed || scan.stamp.pose || !whole.calibrated())
    return scan;
  const PointLocator locate(laser_rig, ranged.frame_size);
  const Eigen::Isometry3d scan_from_optical = optical_from_scan(laser_rig).inverse();
  for (Point& point : scan.points) {
    const auto optical = std::isnan(point.range_m) ? std::nullopt : locate(point);
    if (!optical) continue;
    const Eigen::Vector3f position = (scan_from_optical * *optical).cast<float>();
    point.x_m = position.x();
    point.y_m = position.y();
    point.z_m = position.z();
  }
  return scan;
}

}  // namespace

bool same_fixed_frame(const Rig& a, const Rig& b) {
  return same_geometry(a, b) && a.motion == b.motion;
}

const std::vector<Rig>& Readings::laser_rigs_of(const SharedSetup& setup) {
  if (std::exchange(split_setup_, setup) != setup) {
    laser_rigs_.clear();
    for (std::size_t laser = 0; laser < setup->rig.laser_count(); ++laser)
      laser_rigs_.push_back(rig_of_one_laser(setup->rig, laser));
  }
  return laser_rigs_;
}

void Readings::add(RangedScan ranged) {
  const Stamp& stamp = ranged.scan.stamp;
  if (ranged.seeks != trail_seeks_ || stamp.time < trail_time_ ||
      (trail_setup_ && !same_fixed_frame(trail_setup_->rig, ranged.setup->rig)))
    trail_.clear();
  trail_setup_ = ranged.setup;
  trail_seeks_ = ranged.seeks;
  trail_time_ = stamp.time;
  for (std::size_t laser = 0; stamp.pose && laser < ranged.setup->rig.laser_count(); ++laser) {
    const Rig& rig = laser_rigs_of(ranged.setup)[laser];
    trail_.add(scan_relative_to_rig(ranged, laser, rig), rig, laser);
  }

  constexpr std::size_t most_queued = 2 * Measuring::most_averaged;
  if (queued_.size() == most_queued) queued_.pop_front();
  queued_.push_back(std::move(ranged));
}

void Readings::advance_to(const RangedScan& shown) {
  for (; !queued_.empty() && queued_.front().number <= shown.number; queued_.pop_front())
    add_to_gauges(queued_.front());
  if (gauged_number_ < shown.number) add_to_gauges(shown);
}

void Readings::add_to_gauges(const RangedScan& ranged) {
  const std::vector<Rig>& rigs = laser_rigs_of(ranged.setup);
  if (std::exchange(gauges_in_use_, rigs.size()) != rigs.size()) gauges_ = {};
  for (std::size_t laser = 0; laser < rigs.size(); ++laser)
    gauges_.at(laser).add(scan_relative_to_rig(ranged, laser, rigs[laser]), rigs[laser]);
  gauged_number_ = ranged.number;
}

}  // namespace rangeline::ui
