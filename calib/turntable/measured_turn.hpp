#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "calib/turntable/step_fit.hpp"

namespace rangeline::calib {

/// A turntable's axis in the optical frame. Heights count along it, from the height of the lens.
struct TableAxis {
  Eigen::Vector3d origin_m;  ///< The point of the axis that is nearest to the lens.
  Eigen::Vector3d direction;

  [[nodiscard]] Eigen::Vector3d at_height(double height_m) const {
    return origin_m + height_m * direction;
  }
  [[nodiscard]] double radius_of(const Eigen::Vector3d& point_m) const {
    return direction.cross(point_m - origin_m).norm();
  }
};

/// A mark or a board's corner that turns with the table.
struct TurningPoint {
  double radius_m = 0;
  double height_m = 0;
  bool is_on_level_surface = false;
};

/// What a board or a set of marks says about a turntable.
struct MeasuredTurn {
  static constexpr std::size_t fold_count = 4;

  /// A fit that was made without one of `fold_count` parts of the data.
  struct Fold {
    TableAxis axis;
    double step_deg = 0;
  };

  TableAxis axis;
  std::vector<FrameAngle> angles;  ///< By the right-hand rule about the axis.
  std::vector<TurningPoint> points;
  std::vector<Fold> folds;
  /// The RMS reprojection error in the frame's pixels, under the whole fit and under the fold that
  /// was made without the measurement.
  double residual_px = 0;
  double held_out_px = 0;
  double scale_error = 0;  ///< The relative standard deviation of all lengths, beyond the folds'.

  /// Makes the axis point the other way, without changing what is described.
  void reverse_axis() {
    axis.direction *= -1;
    for (FrameAngle& angle : angles) angle.angle_deg *= -1;
    for (TurningPoint& point : points) point.height_m *= -1;
    for (Fold& fold : folds) fold = {{fold.axis.origin_m, -fold.axis.direction}, -fold.step_deg};
  }

  void scale_by(double factor) {
    axis.origin_m *= factor;
    for (TurningPoint& point : points) {
      point.radius_m *= factor;
      point.height_m *= factor;
    }
    for (Fold& fold : folds) fold.axis.origin_m *= factor;
  }
};

/// The angle between the two most different positions of the table.
double span_deg(const std::vector<FrameAngle>& angles);

/// Throws a Refusal if the table has turned too little for a calibration.
void require_enough_turn(const std::vector<FrameAngle>& angles);

}  // namespace rangeline::calib
