// Fits a lens to views of a board, and chooses its distortion model.
#include <numbers>
#include <opencv2/calib3d.hpp>

#include "calib/fit/bundle.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

/// A board's approximate pose by perspective-n-point, as a start for bundle adjustment.
Pose first_pose(const std::vector<Mark>& marks, const Lens& lens) {
  std::vector<cv::Point3d> printed;
  std::vector<cv::Point2d> seen;
  for (const Mark& mark : marks) {
    const Eigen::Vector3d undistorted((mark.pixel.x() - lens.cx_px) / lens.fx_px,
                                      (mark.pixel.y() - lens.cy_px) / lens.fy_px, 1);
    const Eigen::Vector3d ray = unproject(lens, mark.pixel).value_or(undistorted);
    printed.emplace_back(mark.on_board_m.x(), mark.on_board_m.y(), 0);
    seen.emplace_back(ray.x(), ray.y());
  }
  cv::Vec3d rotation;
  cv::Vec3d origin;
  cv::solvePnP(printed, seen, cv::Matx33d::eye(), cv::noArray(), rotation, origin);
  return {Eigen::Vector3d(rotation.val), Eigen::Vector3d(origin.val)};
}

Bundle with_free_lens(Bundle bundle, int distortion_terms) {
  bundle.free_parameters.distortion_terms = distortion_terms;
  adjust(bundle);
  return bundle;
}

/// Fits a lens with four distortion terms, starting from `lens`. If the start is far off, a board
/// may get the mirrored tilt, a local minimum that refinement cannot leave. So the poses are found
/// afresh until the focal length stops changing.
Bundle fit_from(Lens lens, const std::vector<Surface>& boards, Size size) {
  constexpr int most_rounds = 4;
  Bundle bundle;
  for (int round = 0; round < most_rounds; ++round) {
    bundle = with_free_lens(place_boards(boards, lens, size), 4);
    constexpr double settled_focal_share = 0.15;
    if (std::abs(bundle.optics.lens.fx_px / lens.fx_px - 1) < settled_focal_share) break;
    lens = bundle.optics.lens;
  }
  return bundle;
}

}  // namespace

Lens nominal_lens(Size size) {
  const double focal_px = 0.75 * std::max(size.width, size.height);  // A view of 67°.
  return {focal_px, focal_px, (size.width - 1) / 2.0, (size.height - 1) / 2.0};
}

Bundle place_boards(std::vector<Surface> boards, const Lens& lens, Size size) {
  for (Surface& board : boards) {
    board.pose = first_pose(board.marks, lens);
    board = posed_without_stripe(board, {lens});
  }
  return {.image_size = size, .optics = {lens}, .surfaces = std::move(boards)};
}

Bundle fit_lens(const std::vector<Surface>& boards, Size size) {
  Lens fisheye = nominal_lens(size);
  fisheye.model = DistortionModel::equidistant;
  // The fit of a fisheye starts from a wider view than a webcam's.
  constexpr double fisheye_focal_ratio = 0.65;
  fisheye.fx_px = fisheye.fy_px = fisheye_focal_ratio * fisheye.fx_px;

  Bundle best = fit_from(nominal_lens(size), boards, size);
  // A model with more terms extrapolates badly where no board was seen, so it is taken only if it
  // reduces the scatter clearly.
  constexpr double most_scatter_ratio = 0.92;
  const auto consider = [&](const Bundle& richer) {
    if (mark_scatter_px(richer) < most_scatter_ratio * mark_scatter_px(best)) best = richer;
  };
  consider(with_free_lens(best, 5));

  const bool wide = best.optics.lens.fx_px < std::max(size.width, size.height);
  if (wide) consider(fit_from(fisheye, boards, size));
  return best;
}

double tilt_spread_deg(const std::vector<Surface>& boards) {
  double least_cosine = 1;
  for (const Surface& a : boards) {
    for (const Surface& b : boards) {
      const double cosine = a.pose.plane().normalized().dot(b.pose.plane().normalized());
      least_cosine = std::min(least_cosine, cosine);
    }
  }
  return std::acos(least_cosine) * 180 / std::numbers::pi;
}

double mark_scatter_px(const Bundle& bundle) {
  std::vector<double> errors;
  for (const Surface& surface : bundle.surfaces) {
    for (const double error : mark_residuals_px(surface, bundle.optics.lens)) {
      errors.push_back(std::abs(error));
    }
  }
  // The mean is used because, unlike the median, it responds to the few marks at the picture's edge
  // that tell two models apart. The factor turns it into a normal distribution's sigma.
  return std::sqrt(std::numbers::pi / 2) * mean(errors);
}

}  // namespace rangeline::calib
