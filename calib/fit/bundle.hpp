#pragma once

#include <Eigen/Geometry>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "calib/model/calibration_options.hpp"
#include "rangeline/rig.hpp"

/// Bundle adjustment: a joint least-squares fit of the lens, the lasers' planes and the poses of
/// flat surfaces, to residuals in pixels. A plane is held as its normal divided by its distance, so
/// that 1 / z = plane · ray for the ray (x, y, 1) through a pixel.
namespace rangeline::calib {

/// Takes a surface's own coordinates to the camera's optical frame.
struct Pose {
  Eigen::Vector3d rotation = Eigen::Vector3d::Zero();  ///< The axis times the angle in radians.
  Eigen::Vector3d origin_m = Eigen::Vector3d::Zero();

  static Pose of(const Eigen::Isometry3d& transform);
  [[nodiscard]] Eigen::Isometry3d transform() const;
  [[nodiscard]] Eigen::Matrix3d axes() const;
  /// The plane of the surface's x and y axes, as normal / distance.
  [[nodiscard]] Eigen::Vector3d plane() const;
};

/// The flat target of one view. A board's pose comes from its marks, and a wall's from `tape_m`.
struct Surface {
  std::size_t view = 0;  ///< The index in Report::views.
  std::vector<Mark> marks;
  std::optional<double> tape_m;
  /// For each laser, samples of its stripe on the surface. There may be none.
  std::array<Pixels, Laser::most> stripes;
  Pose pose;

  [[nodiscard]] bool has_stripe(std::size_t laser) const { return !stripes.at(laser).empty(); }
  [[nodiscard]] bool has_any_stripe() const;
};

/// One laser's sheet of light.
struct Sheet {
  Eigen::Vector3d plane = Eigen::Vector3d::Zero();  ///< As normal / distance.
  double bow_per_m = 0;                             ///< The sheet's curvature; see inverse_depth().

  /// 1 / z where the ray (x, y, 1) meets the laser's light.
  [[nodiscard]] double inverse_depth_on(const Eigen::Vector3d& ray) const;
};

/// Whether a laser's stripe runs down the picture, and so moves sideways with the distance.
inline bool is_upright(const Eigen::Vector3d& plane) {
  return std::abs(plane.x()) > std::abs(plane.y());
}

/// The parameters that all views share.
struct Optics {
  Lens lens;
  std::array<Sheet, Laser::most> lasers;
  double tape_offset_m = 0;  ///< How far the lens lies behind the tape's zero.
};

/// Which of the optional parameters are fitted. The poses always are, and so is a laser's plane
/// if any surface has its stripe.
struct FreeParameters {
  /// How many distortion coefficients to fit. If unset, the whole lens stays fixed.
  std::optional<int> distortion_terms;
  bool tape_offset = false;
  std::array<bool, Laser::most> bows{};
};

struct Bundle {
  Size image_size;
  Optics optics;
  FreeParameters free_parameters;
  std::vector<Surface> surfaces;
};

/// A weak prior that keeps the lens like a real one: square pixels, a principal point near the
/// middle, and small distortion. It matters only where the views hardly determine a parameter.
std::vector<double> lens_prior_residuals(const Lens& lens, Size size);

/// The standard deviation that is assumed for a distance measured with a tape.
double tape_sigma_m(double distance_m);

/// Refines the bundle from its present values. Returns the fit's uncertainty as perturbed copies of
/// the optics: each copy is moved by one of the independent errors of one standard deviation.
std::vector<Optics> adjust(Bundle& bundle);

/// Refines the bundle likewise, and returns the standard deviation of one fitted parameter.
double adjust_and_get_sigma(Bundle& bundle, const std::function<double(const Optics&)>& parameter);

/// Returns the surface with the pose that its marks or its tape give, ignoring the stripe.
Surface posed_without_stripe(Surface surface, const Optics& optics);

/// The detected less the projected position of each mark, as x and then y.
std::vector<double> mark_residuals_px(const Surface& surface, const Lens& lens);
/// How far each point of a laser's stripe lies from where that laser meets the surface.
std::vector<double> stripe_residuals_px(const Surface& surface, const Optics& optics,
                                        std::size_t laser);

/// A lens with a webcam's field of view and no distortion. It is the start of a fit, and stands in
/// for a lens that is not known.
Lens nominal_lens(Size size);

/// Fits the boards' poses with a fixed lens.
Bundle place_boards(std::vector<Surface> boards, const Lens& lens, Size size);

/// Fits the lens and the boards' poses, with the simplest distortion model that explains the marks.
Bundle fit_lens(const std::vector<Surface>& boards, Size size);

/// The widest angle between any two of the boards.
double tilt_spread_deg(const std::vector<Surface>& boards);

/// The standard deviation of the marks' reprojection error along each axis, over all surfaces.
double mark_scatter_px(const Bundle& bundle);

}  // namespace rangeline::calib
