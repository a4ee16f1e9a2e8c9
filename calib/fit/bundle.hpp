#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "calib/model/job.hpp"
#include "rangeline/rig.hpp"

/// One fit of lens, laser plane and the poses of flat surfaces, to residuals in pixels. A plane is
/// held as normal / distance: then 1 / z = plane · ray for the ray (x, y, 1) through a pixel.
namespace rangeline::calib {

struct Pose {
  Eigen::Vector3d rotation = Eigen::Vector3d::Zero();  ///< Its axis times its angle.
  Eigen::Vector3d origin_m = Eigen::Vector3d::Zero();

  [[nodiscard]] Eigen::Matrix3d axes() const;
  /// The plane of its x and y axes.
  [[nodiscard]] Eigen::Vector3d plane() const;
};

/// A board, placed by its marks, or a wall, placed by a tape.
struct Surface {
  std::size_t view = 0;  ///< Its row in the report.
  std::vector<Mark> marks;
  std::optional<double> tape_m;
  Pixels stripe;
  Pose pose;
};

/// What all views share.
struct Optics {
  Lens lens;
  Eigen::Vector3d laser = Eigen::Vector3d::Zero();
  double tape_offset_m = 0;  ///< How far the lens lies behind the tape's zero.
  double bow_per_m = 0;      ///< As inverse_depth() takes it.

  /// 1 / z where the ray (x, y, 1) meets the laser's light.
  [[nodiscard]] double inverse_depth_on(const Eigen::Vector3d& ray) const;
};

/// The laser and the poses are always fitted.
struct Freedom {
  std::optional<int> distortion_terms;  ///< Without a count the lens stays as it is.
  bool tape_offset = false;
  bool bow = false;
};

struct Bundle {
  Size image_size;
  Optics optics;
  Freedom freedom;
  std::vector<Surface> surfaces;
};

/// What a tape is good to, and the fit takes for granted.
double tape_sigma_m(double distance_m);

/// Refines the bundle from where it stands. Returns its optics, changed by each of the fit's
/// independent errors of one standard deviation in turn.
std::vector<Optics> adjust(Bundle& bundle);

/// The surface as its marks or its tape place it, without the stripe's say.
Surface placed_alone(Surface surface, const Optics& optics);

/// Seen less predicted: across and down for each mark.
std::vector<double> mark_residuals_px(const Surface& surface, const Lens& lens);
/// How far each of the stripe's points lies from where the laser meets the surface.
std::vector<double> stripe_residuals_px(const Surface& surface, const Optics& optics);

/// A lens without distortion, of a webcam's field of view: a start, or a stand-in.
Lens nominal_lens(Size size);

/// The boards' poses through a lens that stays as it is.
Bundle place_boards(std::vector<Surface> boards, const Lens& lens, Size size);

/// The lens and the boards' poses, by the simplest model of distortion that explains the marks.
Bundle fit_lens(const std::vector<Surface>& boards, Size size);

/// The widest angle between any two of the boards.
double tilt_spread_deg(const std::vector<Surface>& boards);

/// How far the marks of all surfaces typically lie from their prediction, along each axis.
double mark_scatter_px(const Bundle& bundle);

}  // namespace rangeline::calib
