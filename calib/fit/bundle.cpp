#include "calib/fit/bundle.hpp"

#include <algorithm>
#include <utility>

#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;
using Eigen::VectorXd;

// The layout of the parameter vector. It begins with fx, fy, cx and cy, and ends with six values
// for each surface's pose.
constexpr int distortion_at = 4;
constexpr int lasers_at = 12;
constexpr int values_per_laser = 4;  // The plane, and then the bow.
constexpr int tape_offset_at = lasers_at + values_per_laser * Laser::most;
constexpr int poses_at = tape_offset_at + 1;

int laser_at(std::size_t laser) { return lasers_at + values_per_laser * static_cast<int>(laser); }
int pose_at(std::size_t surface) { return poses_at + 6 * static_cast<int>(surface); }

VectorXd values_of(const Bundle& bundle) {
  const Lens& lens = bundle.optics.lens;
  VectorXd values(pose_at(bundle.surfaces.size()));
  values.head<lasers_at>() << lens.fx_px, lens.fy_px, lens.cx_px, lens.cy_px,
      Eigen::Vector<double, 8>(lens.distortion.data());
  for (std::size_t i = 0; i < Laser::most; ++i) {
    const Sheet& sheet = bundle.optics.lasers.at(i);
    values.segment<values_per_laser>(laser_at(i)) << sheet.plane, sheet.bow_per_m;
  }
  values[tape_offset_at] = bundle.optics.tape_offset_m;
  for (std::size_t i = 0; i < bundle.surfaces.size(); ++i) {
    const Pose& pose = bundle.surfaces[i].pose;
    values.segment<6>(pose_at(i)) << pose.rotation, pose.origin_m;
  }
  return values;
}

Optics optics_in(const VectorXd& values, DistortionModel model) {
  Lens lens{values[0], values[1], values[2], values[3], model};
  std::copy_n(&values[distortion_at], lens.distortion.size(), lens.distortion.begin());
  Optics optics{.lens = lens, .tape_offset_m = values[tape_offset_at]};
  for (std::size_t i = 0; i < Laser::most; ++i)
    optics.lasers.at(i) = {values.segment<3>(laser_at(i)), values[laser_at(i) + 3]};
  return optics;
}

Pose pose_in(const VectorXd& values, std::size_t surface) {
  return {values.segment<3>(pose_at(surface)), values.segment<3>(pose_at(surface) + 3)};
}

/// Appends `count` consecutive indices, from `first` on.
std::vector<int> with_index_range(std::vector<int> unknowns, int first, int count) {
  for (int i = 0; i < count; ++i) unknowns.push_back(first + i);
  return unknowns;
}

std::vector<double> in_sigmas(std::vector<double> residuals, double sigma) {
  for (double& residual : residuals) residual /= sigma;
  return residuals;
}

/// The prior on a wall's pose: it stands where the tape says, and square to the camera.
std::vector<double> wall_prior_residuals(const Pose& pose, double distance_m) {
  constexpr double squareness_rad = 0.005;
  const Vector3d turn = pose.rotation / squareness_rad;
  const Vector3d shift = (pose.origin_m - Vector3d(0, 0, distance_m)) / tape_sigma_m(distance_m);
  return {turn.x(), turn.y(), turn.z(), shift.x(), shift.y(), shift.z()};
}

/// The standard deviations by which the residuals are weighted. They are estimated from the
/// residuals themselves.
struct Scatter {
  double marks_px = 0;
  std::array<double, Laser::most> stripes_px{};

  /// Whether any of the values is smaller by a tenth than it was `before`.
  [[nodiscard]] bool has_shrunk_from(const Scatter& before) const {
    const auto is_steady = [](double now_px, double before_px) { return now_px > 0.9 * before_px; };
    return !is_steady(marks_px, before.marks_px) ||
           !std::ranges::equal(stripes_px, before.stripes_px, is_steady);
  }
};

Scatter scatter_of(const Bundle& bundle) {
  constexpr double least_px = 0.02;
  std::vector<double> marks;
  for (const Surface& surface : bundle.surfaces)
    std::ranges::copy(mark_residuals_px(surface, bundle.optics.lens), std::back_inserter(marks));
  Scatter scatter{std::max(robust_sigma(marks), least_px)};
  for (std::size_t laser = 0; laser < Laser::most; ++laser) {
    std::vector<double> stripe;
    std::vector<double> shared;
    for (const Surface& surface : bundle.surfaces) {
      const std::vector<double> own = stripe_residuals_px(surface, bundle.optics, laser);
      std::ranges::copy(own, std::back_inserter(stripe));
      // An error that a whole stripe shares, as on a warped board, does not average out over its
      // points. The stripes' sigma is raised to cover such errors, which would otherwise bias the
      // lens.
      if (!own.empty()) shared.push_back(median(own) * std::sqrt(own.size()));
    }
    scatter.stripes_px.at(laser) = std::max({robust_sigma(stripe), robust_sigma(shared), least_px});
  }
  return scatter;
}

std::vector<ResidualBlock> residual_blocks_of(const Bundle& bundle, Scatter scatter) {
  const auto optics = [model = bundle.optics.lens.model](const VectorXd& values) {
    return optics_in(values, model);
  };
  std::vector<ResidualBlock> blocks;
  std::vector<int> lens;
  if (const auto count = bundle.free_parameters.distortion_terms) {
    lens = with_index_range({}, 0, distortion_at + *count);
    blocks.push_back({lens, [optics, size = bundle.image_size](const VectorXd& values) {
                        return lens_prior_residuals(optics(values).lens, size);
                      }});
  }
  for (std::size_t i = 0; i < bundle.surfaces.size(); ++i) {
    const Surface& surface = bundle.surfaces[i];
    const auto posed = [&surface, i](const VectorXd& values) {
      Surface moved = surface;
      moved.pose = pose_in(values, i);
      return moved;
    };
    const auto marks = [=](const VectorXd& values) {
      return in_sigmas(mark_residuals_px(posed(values), optics(values).lens), scatter.marks_px);
    };
    const auto tape = [i, tape_m = surface.tape_m.value_or(0)](const VectorXd& values) {
      return wall_prior_residuals(pose_in(values, i), tape_m + values[tape_offset_at]);
    };
    const std::vector<int> own = with_index_range(lens, pose_at(i), 6);
    if (!surface.marks.empty()) blocks.push_back({own, marks, true});
    for (std::size_t laser = 0; laser < Laser::most; ++laser) {
      if (!surface.has_stripe(laser)) continue;
      const auto stripe = [=](const VectorXd& values) {
        return in_sigmas(stripe_residuals_px(posed(values), optics(values), laser),
                         scatter.stripes_px.at(laser));
      };
      const int count = bundle.free_parameters.bows.at(laser) ? 4 : 3;
      blocks.push_back({with_index_range(own, laser_at(laser), count), stripe, true});
    }
    if (surface.tape_m) {
      blocks.push_back(
          {with_index_range(own, tape_offset_at, bundle.free_parameters.tape_offset ? 1 : 0),
           tape});
    }
  }
  return blocks;
}

}  // namespace

bool Surface::has_any_stripe() const { return !std::ranges::all_of(stripes, &Pixels::empty); }

double Sheet::inverse_depth_on(const Vector3d& ray) const {
  return inverse_depth(plane, bow_per_m, ray);
}

Eigen::Matrix3d Pose::axes() const {
  return Eigen::AngleAxisd(rotation.norm(), rotation.normalized()).toRotationMatrix();
}

Eigen::Isometry3d Pose::transform() const {
  return Eigen::Translation3d(origin_m) * Eigen::Isometry3d(axes());
}

Pose Pose::of(const Eigen::Isometry3d& transform) {
  const Eigen::AngleAxisd turn(transform.linear());
  return {turn.angle() * turn.axis(), transform.translation()};
}

Vector3d Pose::plane() const {
  const Vector3d normal = axes().col(2);
  return normal / normal.dot(origin_m);
}

std::vector<double> lens_prior_residuals(const Lens& lens, Size size) {
  const auto& k = lens.distortion;
  const bool fisheye = lens.model == DistortionModel::equidistant;
  constexpr double aspect_sigma = 0.05;
  constexpr double centre_sigma = 0.1;  // As a share of the picture's side.
  // k[2] and k[3] are radial terms of a fisheye, and otherwise the smaller tangential terms. The
  // other coefficients have a sigma of 1.
  const double third_sigma = fisheye ? 0.1 : 0.02;
  return {(lens.fx_px / lens.fy_px - 1) / aspect_sigma,
          (lens.cx_px / size.width - 0.5) / centre_sigma,
          (lens.cy_px / size.height - 0.5) / centre_sigma,
          k[0],
          k[1],
          k[2] / third_sigma,
          k[3] / third_sigma,
          k[4]};
}

double tape_sigma_m(double distance_m) { return std::hypot(0.0007, 0.0003 * distance_m); }

std::vector<Optics> adjust(Bundle& bundle) {
  constexpr int most_rounds = 6;
  const DistortionModel model = bundle.optics.lens.model;
  // What counts as an outlier depends on the scatter, which shrinks as the fit improves.
  Solution solution;
  Scatter scatter = scatter_of(bundle);
  for (int round = 0; round < most_rounds; ++round) {
    solution = minimise(residual_blocks_of(bundle, scatter), values_of(bundle));
    bundle.optics = optics_in(solution.values, model);
    for (std::size_t i = 0; i < bundle.surfaces.size(); ++i) {
      bundle.surfaces[i].pose = pose_in(solution.values, i);
    }
    const Scatter before = std::exchange(scatter, scatter_of(bundle));
    if (!scatter.has_shrunk_from(before)) break;
  }

  const Eigen::MatrixXd errors =
      principal_errors(solution.covariance.topLeftCorner(poses_at, poses_at));
  std::vector<Optics> perturbed;
  for (const auto& error : errors.colwise()) {
    perturbed.push_back(optics_in(solution.values.head(poses_at) + error, model));
  }
  return perturbed;
}

double adjust_and_get_sigma(Bundle& bundle, const std::function<double(const Optics&)>& parameter) {
  double variance = 0;
  for (const Optics& perturbed : adjust(bundle))
    variance += std::pow(parameter(perturbed) - parameter(bundle.optics), 2);
  return std::sqrt(variance);
}

Surface posed_without_stripe(Surface surface, const Optics& optics) {
  if (surface.tape_m) {
    surface.pose.origin_m = {0, 0, *surface.tape_m + optics.tape_offset_m};
    return surface;
  }
  Bundle alone{.optics = optics, .surfaces = {{.marks = surface.marks, .pose = surface.pose}}};
  adjust(alone);
  surface.pose = alone.surfaces.front().pose;
  return surface;
}

std::vector<double> mark_residuals_px(const Surface& surface, const Lens& lens) {
  const Eigen::Matrix<double, 3, 2> axes = surface.pose.axes().leftCols<2>();
  std::vector<double> residuals;
  for (const Mark& mark : surface.marks) {
    const Pixel error = mark.pixel - project(lens, axes * mark.on_board_m + surface.pose.origin_m);
    residuals.insert(residuals.end(), {error.x(), error.y()});
  }
  return residuals;
}

std::vector<double> stripe_residuals_px(const Surface& surface, const Optics& optics,
                                        std::size_t laser) {
  constexpr double unreachable_px = 100;  // The penalty where distortion cannot be undone.
  // The stripe is predicted where the laser and the surface have the same depth, which is a line in
  // the undistorted picture, or nearly so with a bow. Each residual is the distance to that line.
  const Vector3d plane = surface.pose.plane();
  const Sheet& sheet = optics.lasers.at(laser);
  const Eigen::Vector2d gradient = (sheet.plane - plane).head<2>();
  const Vector3d across(gradient.normalized().x(), gradient.normalized().y(), 0);
  std::vector<double> residuals;
  for (const Pixel& pixel : surface.stripes.at(laser)) {
    const auto ray = unproject(optics.lens, pixel);
    if (!ray) {
      residuals.push_back(unreachable_px);
      continue;
    }
    const double beside = (sheet.inverse_depth_on(*ray) - plane.dot(*ray)) / gradient.norm();
    const Pixel foot = project(optics.lens, *ray - beside * across);
    residuals.push_back(std::copysign((pixel - foot).norm(), beside));
  }
  return residuals;
}

}  // namespace rangeline::calib
