#include <numbers>
#include <opencv2/calib3d.hpp>

#include "calib/fit/bundle.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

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
  bundle.freedom.distortion_terms = distortion_terms;
  adjust(bundle);
  return bundle;
}

/// Through a lens that is far off, a board may settle tilted the wrong way, and no refinement turns
/// it over. So the boards are placed afresh until the focal length holds.
Bundle fit_from(Lens lens, const std::vector<Surface>& boards, Size size) {
  constexpr int most_rounds = 4;
  Bundle bundle;
  for (int round = 0; round < most_rounds; ++round) {
    bundle = with_free_lens(place_boards(boards, lens, size), 4);
    if (std::abs(bundle.optics.lens.fx_px / lens.fx_px - 1) < 0.15) break;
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
    board = placed_alone(board, {lens});
  }
  return {.image_size = size, .optics = {lens}, .surfaces = std::move(boards)};
}

Bundle fit_lens(const std::vector<Surface>& boards, Size size) {
  Lens fisheye = nominal_lens(size);
  fisheye.model = DistortionModel::equidistant;
  fisheye.fx_px = fisheye.fy_px = 0.65 * fisheye.fx_px;

  Bundle best = fit_from(nominal_lens(size), boards, size);
  // A richer model runs wild where no board has been, so it has to earn its place.
  constexpr double worthwhile = 0.92;
  const auto consider = [&](const Bundle& richer) {
    if (mark_scatter_px(richer) < worthwhile * mark_scatter_px(best)) best = richer;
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
  std::vector<double> misses;
  for (const Surface& surface : bundle.surfaces) {
    for (const double miss : mark_residuals_px(surface, bundle.optics.lens)) {
      misses.push_back(std::abs(miss));
    }
  }
  // The mean, unlike the median, feels the few marks at the edge that tell two models apart.
  return std::sqrt(std::numbers::pi / 2) * mean(misses);
}

}  // namespace rangeline::calib
