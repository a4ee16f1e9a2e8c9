#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The contents of a sensor_msgs/LaserScan: ranges at equally spaced angles. As REP 117 specifies,
/// −Inf means too near, +Inf means that nothing is within range, and NaN means unknown.
struct LaserScan {
  float angle_min_rad = 0;
  float angle_step_rad = 0;
  float range_min_m = 0;
  float range_max_m = 0;
  std::vector<float> ranges_m;
  std::vector<float> intensities;
};

/// Converts scans to what a 2D lidar in the laser plane would measure. The lidar's frame, called
/// "laser", has its origin at the point of that plane that is closest to the camera. Its x points
/// ahead, and its z points up, or to the left if the plane is upright.
class VirtualLidar {
 public:
  /// The rig must be calibrated, and be that of one laser, as from LaserSplitter.
  VirtualLidar(const Rig& rig, Size frame_size);

  [[nodiscard]] const Eigen::Isometry3d& optical_from_laser() const { return optical_from_laser_; }

  /// Resamples a scan to equally spaced rays, as many as it has scan lines. Each ray takes the
  /// nearest point that falls on it. A ray that falls between two points is interpolated only if
  /// they come from adjacent scan lines and lie on one surface.
  [[nodiscard]] LaserScan resample(const Scan& scan) const;

 private:
  /// A point in the lidar's polar coordinates.
  struct Return {
    double angle_rad;
    double range_m;
  };

  [[nodiscard]] std::optional<double> angle_of_pixel(const Eigen::Vector2d& pixel) const;
  [[nodiscard]] std::optional<Return> return_of(const Point& point) const;

  Lens lens_;
  Eigen::Isometry3d optical_from_laser_;
  Eigen::Isometry3d laser_from_optical_;
  Eigen::Isometry3d laser_from_scan_;
  Interval angles_rad_;  ///< The field of view.
  Interval ranges_m_;    ///< The lidar's nominal limits of range.
};

}  // namespace rangeline
