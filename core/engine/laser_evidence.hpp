#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <span>

#include "core/engine/plan.hpp"
#include "core/engine/searched_frame.hpp"

/// What a single point of a stripe says about which laser made it.
namespace rangeline {

/// Whether the colours of two lasers tell their stripes apart in frames of this layout.
bool differ_in_colour(const Rig& a, const Rig& b, const FrameLayout& layout);

/// Returns whether laser `own` is alone, has other lasers beside it, or has one of a similar colour
/// whose stripe can cross its own. All the `lasers` are on in frames of this layout.
OtherLasers others_of(std::span<const Rig> lasers, std::size_t own, const FrameLayout& layout);

/// Whether the light that a stripe and its glow add at a point has the laser's colour. White light
/// has no laser's colour, and the light where two stripes cross has that of both.
bool has_colour_of(const Rig& laser, const Eigen::Vector3f& added_light);

/// Returns the red, green and blue that a stripe and its glow add across their whole width.
Eigen::Vector3f light_added_across(const SearchedFrame& frame, const Point& point);

/// How well a point of a stripe fits a laser. The values are in rising order.
enum class Fit : std::uint8_t { impossible, out_of_range, in_range };

/// Where in the picture one laser's stripe can be.
class LaserReach {
 public:
  explicit LaserReach(const Plan& plan);

  /// Returns the ray (x, y, 1) through a point of this laser's own scan, or nothing if the rig is
  /// not calibrated.
  [[nodiscard]] std::optional<Eigen::Vector3d> ray_of(const Point& point) const;

  /// Returns how well a point, which lies on `ray`, would fit this laser.
  [[nodiscard]] Fit fit(const Point& point, const std::optional<Eigen::Vector3d>& ray) const;

  /// Whether this laser's stripe and the other's would be under `px` apart on a surface that either
  /// lights at this ray. This happens near the line where the two sheets of light intersect.
  [[nodiscard]] bool meets(const LaserReach& other, const Eigen::Vector3d& ray, double px) const;

 private:
  kernel::Box roi_;
  std::optional<Lens> lens_;  ///< Empty without a calibration, and then the rest is unused.
  Eigen::Vector3d sheet_ = Eigen::Vector3d::Zero();
  double bow_per_m_ = 0;
  double inverse_depth_per_px_ = 0;  ///< In 1/m.
  Interval range_m_;
  bool ranges_along_ground_ = false;
  Eigen::Isometry3d scan_from_optical_ = Eigen::Isometry3d::Identity();
  Eigen::Isometry3d optical_from_scan_ = Eigen::Isometry3d::Identity();
};

}  // namespace rangeline
