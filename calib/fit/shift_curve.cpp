#include "calib/fit/shift_curve.hpp"

#include "calib/fit/bundle.hpp"
#include "calib/fit/least_squares.hpp"
#include "calib/model/report.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {

using Eigen::Vector2d;
using Eigen::Vector3d;

namespace {

std::vector<double> shift_residuals_px(const ShiftCurve& curve, const std::vector<Block>& blocks) {
  std::vector<double> errors;
  for (const Block& block : blocks)
    errors.push_back((curve.step_m(block) / block.height_m - 1) * block.shift_px);
  return errors;
}

}  // namespace

ShiftCurve fit_shift_curve(const std::vector<Block>& blocks, Size size) {
  // b is the camera's distance over its baseline, divided by the focal length.
  constexpr double typical_distance_per_baseline = 1.5;
  constexpr double log_b_sigma = 1.2;  // A factor of about 3.
  constexpr double least_sigma_px = 0.05;
  constexpr double assumed_sigma_px = 0.3;  // Two blocks are too few to show their scatter.
  const double typical_b = typical_distance_per_baseline / nominal_lens(size).fx_px;
  const auto curve_of = [](const Eigen::VectorXd& values) {
    return ShiftCurve{std::exp(values[0]), std::exp(values[1])};
  };
  const Block& tallest = blocks.back();
  Eigen::VectorXd values = Vector2d(std::log(tallest.height_m * (1 / tallest.shift_px + typical_b)),
                                    std::log(typical_b));
  double sigma_px = blocks.size() > 2 ? least_sigma_px : assumed_sigma_px;
  // Each round estimates the scatter again, which sets the weight of the blocks against the prior.
  for (int round = 0; round < 3; ++round) {
    const auto residuals = [&](const Eigen::VectorXd& tried) {
      std::vector<double> errors = shift_residuals_px(curve_of(tried), blocks);
      for (double& error : errors) error /= sigma_px;
      errors.push_back((tried[1] - std::log(typical_b)) / log_b_sigma);
      return errors;
    };
    values = minimise({{{0, 1}, residuals}}, values).values;
    const auto count = static_cast<double>(blocks.size());
    if (count > 2)
      sigma_px = std::max(least_sigma_px, rms(shift_residuals_px(curve_of(values), blocks)) *
                                              std::sqrt(count / (count - 2)));
  }
  return curve_of(values);
}

Vector2d rise_of(const ShiftCurve& curve, const BedLine& bed, double depth_m, double focal_px) {
  return depth_m * curve.b_per_px / curve.a_m_per_px *
         Vector2d(1 / (curve.b_per_px * focal_px) - bed.offset, -1);
}

ShiftCurve with_possible_rise(const ShiftCurve& curve, const std::vector<Block>& blocks,
                              const std::function<double(const ShiftCurve&)>& rise) {
  constexpr double step_ratio = 1.02;
  constexpr int most_steps = 70;  // A factor of 4.
  constexpr double most_residual_px = 0.15;
  if (blocks.size() < 2 || rise(curve) >= least_rise) return curve;
  ShiftCurve bent = curve;
  for (int step = 0; step < most_steps && rise(bent) < 1; ++step) {
    bent.b_per_px *= step_ratio;
    bent.a_m_per_px *= blocks.back().height_m / bent.step_m(blocks.back());
  }
  return rise(bent) >= least_rise && rms(shift_residuals_px(bent, blocks)) < most_residual_px
             ? bent
             : curve;
}

Mounting set_bench_geometry(const ShiftCurve& curve, const BedLine& bed, double depth_m, Rig& rig) {
  const double per_ray = curve.b_per_px * rig.lens.value().fx_px;
  Vector2d rise = rise_of(curve, bed, depth_m, rig.lens->fx_px);
  if (rise.norm() < least_rise)
    throw Refusal(
        "the blocks' width does not fit their heights and the lens. Check it, and its unit.");
  // A point cannot move by less than its height. The heights are known better than the width, so
  // the depth is corrected.
  depth_m /= std::min(rise.norm(), 1.0);
  rise /= std::min(rise.norm(), 1.0);

  Vector3d sheet;
  sheet << bed.towards * per_ray / depth_m, (1 - per_ray * bed.offset) / depth_m;
  const Vector3d normal = sheet.normalized();
  rig.laser_plane = LaserPlane{{normal.x(), normal.y(), normal.z()}, 1 / sheet.norm()};

  // The bed's normal `up` must satisfy up · rise = 1. Two unit vectors do, mirrored about the sheet
  // of light, and both give the same heights. The one that faces the camera more is taken.
  const double along = std::min(1 / rise.norm(), 1.0);
  const Vector2d aside = std::sqrt(1 - along * along) * Vector2d(rise.y(), -rise.x()).normalized();
  const auto mounting_for = [&](const Vector2d& up) {
    Mounting mounting = levelled({}, {up.x() * bed.towards.x(), up.x() * bed.towards.y(), up.y()});
    mounting.height_m = -depth_m * up.dot(Vector2d(bed.offset, 1));
    return mounting;
  };
  const Vector2d to_camera = aside.y() < 0 ? aside : -aside;
  rig.mounting = mounting_for(along * rise.normalized() + to_camera);
  return mounting_for(along * rise.normalized() - to_camera);
}

}  // namespace rangeline::calib
