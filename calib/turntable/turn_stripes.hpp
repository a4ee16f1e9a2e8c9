#pragma once

#include <optional>
#include <vector>

#include "calib/turntable/mark_bundle.hpp"
#include "calib/turntable/measured_turn.hpp"

/// What the lasers' stripes add to a turntable's calibration: a scale, and the table's height.
namespace rangeline::calib {

/// One laser's stripe in one frame.
struct TurnStripe {
  std::int64_t number = 0;
  std::size_t laser = 0;
  /// The axis of the picture along which the stripe runs: 0 for x, and 1 for y.
  int along = 1;
  std::vector<Eigen::Vector3f> points_m;  ///< In the optical frame, and in order along the stripe.
  /// Whether it may be another laser's. The same stripe is then listed for that laser too.
  bool is_doubtful = false;
};

struct StripeScale {
  double unit_m = 0;  ///< The length of the bundle's unit.
  double error = 0;   ///< Its relative standard deviation.
  std::size_t crossings = 0;
};

/// Where a mark passes through a stripe, the laser gives its distance in metres and the bundle
/// gives it in its own unit. Returns the ratio that most such crossings agree on, or nothing.
std::optional<StripeScale> scale_from_crossings(const MarkBundle& bundle,
                                                const TurnPictures& pictures,
                                                const std::vector<TurnStripe>& stripes);

/// A surface square to the axis on which a stripe lies in many frames.
struct LevelSurface {
  double height_m = 0;
  double inner_radius_m = 0;
  double outer_radius_m = 0;
  /// Whether its outer end moves in and out, as on the top of a box and unlike on a round table.
  bool has_corners = false;
  double length_m = 0;  ///< The length of stripe on it, summed over the frames.
};

/// Returns the level surfaces that the stripes show, the highest first.
std::vector<LevelSurface> level_surfaces(const std::vector<TurnStripe>& stripes,
                                         const TableAxis& axis);

}  // namespace rangeline::calib
