#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "rangeline/rig.hpp"

/// The relation between a height above a bed and the shift of the stripe in the picture, and a rig
/// that reproduces that relation.
namespace rangeline::calib {

/// A block of known height, and how far it shifts the stripe from the bed.
struct Block {
  std::size_t view = 0;
  double height_m = 0;
  double shift_px = 0;
  /// How far this view's bed is from the median bed, in the direction of the shift.
  double bed_px = 0;
};

/// In any pinhole camera, a height h shifts the stripe by d = h / (a − b h).
struct ShiftCurve {
  double a_m_per_px = 0;
  double b_per_px = 0;

  [[nodiscard]] double shift_px(double height_m) const {
    return height_m / (a_m_per_px - b_per_px * height_m);
  }
  [[nodiscard]] double height_m(double shift_px) const {
    return a_m_per_px * shift_px / (1 + b_per_px * shift_px);
  }
  /// The block's height as the tool `step` will measure it: the level of its top less the level of
  /// the bed beside it.
  [[nodiscard]] double step_m(const Block& block) const {
    return height_m(block.bed_px + block.shift_px) - height_m(block.bed_px);
  }
};

/// Fits the curve by least squares, in the logarithms of a and b so that both stay positive. Low
/// blocks hardly determine b, so a weak prior keeps it near that of a typical rig. `blocks` must be
/// sorted by height.
ShiftCurve fit_shift_curve(const std::vector<Block>& blocks, Size size);

/// The bed's stripe in the picture: the rays r with towards · (r.x, r.y) = offset.
struct BedLine {
  Eigen::Vector2d towards;  ///< The direction in which a block shifts the stripe.
  double offset = 0;
  double drift_px = 0;  ///< The RMS movement of the bed's stripe between views.
};

/// How a lit point moves within the sheet of light for each metre of height, if the bed's stripe is
/// at `depth_m`. The components are the picture's direction `bed.towards`, and the optical axis. No
/// point can move by less than its height, so a true rise has a length of at least 1.
Eigen::Vector2d rise_of(const ShiftCurve& curve, const BedLine& bed, double depth_m,
                        double focal_px);

/// A rise shorter than this is impossible. It leaves 10% for the error of the blocks' width.
inline constexpr double least_rise = 0.9;

/// Low blocks hardly determine b, and a b that is too small gives an impossible rise. If so, this
/// returns the curve with the least b that gives a true rise, provided that the blocks fit it.
/// Otherwise it returns `curve`. `rise` gives the length of a curve's rise.
ShiftCurve with_possible_rise(const ShiftCurve& curve, const std::vector<Block>& blocks,
                              const std::function<double(const ShiftCurve&)>& rise);

/// Sets the rig's laser plane and mounting so that they give the curve's heights, with the bed's
/// stripe at `depth_m` from the camera. At a depth of a / b, a stripe in the middle of the picture
/// gives a camera that looks straight down. The rig must already have its lens.
///
/// Two mountings, mirrored about the sheet of light, give the same heights. The rig gets the one in
/// which the camera faces the bed more squarely, and the other is returned.
Mounting set_bench_geometry(const ShiftCurve& curve, const BedLine& bed, double depth_m, Rig& rig);

}  // namespace rangeline::calib
