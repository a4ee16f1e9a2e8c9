#include "calib/fit/arm_bundle.hpp"

#include <algorithm>
#include <numeric>

#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Isometry3d;
using Eigen::VectorXd;

/// The layout of the parameter vector. It begins with fx, fy, cx and cy. Each pose is a rotation
/// vector and a translation, by which the bundle's pose is moved in its own frame.
struct ArmLayout {
  static constexpr int distortion = 4;
  static constexpr int camera = 12;
  static constexpr int board = 18;
  static constexpr int scale = 24;
  static int correction(std::size_t surface) { return scale + 1 + 6 * static_cast<int>(surface); }
};

std::vector<int> consecutive_indices(int first, int count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

Isometry3d movement_in(const VectorXd& values, int first) {
  return Pose{values.segment<3>(first), values.segment<3>(first + 3)}.transform();
}

Lens arm_lens_in(const VectorXd& values, const ArmBundle& bundle) {
  Lens lens{values[0], values[1], values[2], values[3], bundle.boards.optics.lens.model};
  std::copy_n(&values[ArmLayout::distortion], lens.distortion.size(), lens.distortion.begin());
  return lens;
}

HandEye hand_eye_in(const VectorXd& values, const ArmBundle& bundle) {
  return {bundle.hand_eye.flange_from_camera * movement_in(values, ArmLayout::camera),
          bundle.hand_eye.base_from_board * movement_in(values, ArmLayout::board),
          values[ArmLayout::scale]};
}

/// The board's pose in one view, by the arm's corrected pose.
Pose board_pose_in(const VectorXd& values, const ArmBundle& bundle, std::size_t surface) {
  const Isometry3d& flange = bundle.flanges[bundle.boards.surfaces[surface].view];
  return Pose::of(
      hand_eye_in(values, bundle)
          .camera_from_board(flange * movement_in(values, ArmLayout::correction(surface))));
}

/// The corrections start at the values that reproduce the boards' present poses.
VectorXd arm_values_of(const ArmBundle& bundle) {
  const Lens& lens = bundle.boards.optics.lens;
  const auto& [flange_from_camera, base_from_board, board_scale] = bundle.hand_eye;
  VectorXd values = VectorXd::Zero(ArmLayout::correction(bundle.boards.surfaces.size()));
  values.head<ArmLayout::camera>() << lens.fx_px, lens.fy_px, lens.cx_px, lens.cy_px,
      Eigen::Vector<double, 8>(lens.distortion.data());
  values[ArmLayout::scale] = board_scale;
  for (std::size_t i = 0; i < bundle.boards.surfaces.size(); ++i) {
    const Surface& surface = bundle.boards.surfaces[i];
    const Pose scaled{surface.pose.rotation, board_scale * surface.pose.origin_m};
    const Pose correction = Pose::of(bundle.flanges[surface.view].inverse() * base_from_board *
                                     (flange_from_camera * scaled.transform()).inverse());
    values.segment<6>(ArmLayout::correction(i)) << correction.rotation, correction.origin_m;
  }
  return values;
}

std::vector<ResidualBlock> arm_residual_blocks(const ArmBundle& bundle) {
  constexpr double least_scatter_px = 0.02;
  constexpr double scale_sigma = 0.2;  // It matters only if the poses say nothing of the scale.
  const double scatter_px = std::max(mark_scatter_px(bundle.boards), least_scatter_px);
  std::vector<ResidualBlock> blocks;
  std::vector<int> shared = consecutive_indices(ArmLayout::camera, 12);
  if (const auto terms = bundle.boards.free_parameters.distortion_terms) {
    const std::vector<int> lens = consecutive_indices(0, ArmLayout::distortion + *terms);
    shared.insert(shared.end(), lens.begin(), lens.end());
    blocks.push_back({lens, [&bundle](const VectorXd& values) {
                        return lens_prior_residuals(arm_lens_in(values, bundle),
                                                    bundle.boards.image_size);
                      }});
  }
  if (bundle.fits_board_scale) {
    shared.push_back(ArmLayout::scale);
    blocks.push_back({{ArmLayout::scale}, [](const VectorXd& values) {
                        return std::vector{(values[ArmLayout::scale] - 1) / scale_sigma};
                      }});
  }
  for (std::size_t i = 0; i < bundle.boards.surfaces.size(); ++i) {
    const int first = ArmLayout::correction(i);
    std::vector<int> unknowns = consecutive_indices(first, 6);
    blocks.push_back({unknowns, [first, sigma = bundle.arm_scatter](const VectorXd& values) {
                        std::vector<double> residuals(6);
                        for (int k = 0; k < 6; ++k)
                          residuals[k] =
                              values[first + k] / (k < 3 ? sigma.rotation_rad : sigma.position_m);
                        return residuals;
                      }});
    const auto marks = [&bundle, i, scatter_px](const VectorXd& values) {
      std::vector<double> residuals = mark_residuals_px(
          {.marks = bundle.boards.surfaces[i].marks, .pose = board_pose_in(values, bundle, i)},
          arm_lens_in(values, bundle));
      for (double& residual : residuals) residual /= scatter_px;
      return residuals;
    };
    unknowns.insert(unknowns.end(), shared.begin(), shared.end());
    blocks.push_back({unknowns, marks, true});
  }
  return blocks;
}

/// Refines the bundle with the arm's scatter as it is.
Solution refine_arm(ArmBundle& bundle) {
  Solution solution = minimise(arm_residual_blocks(bundle), arm_values_of(bundle));
  for (std::size_t i = 0; i < bundle.boards.surfaces.size(); ++i)
    bundle.boards.surfaces[i].pose = board_pose_in(solution.values, bundle, i);
  bundle.boards.optics.lens = arm_lens_in(solution.values, bundle);
  bundle.hand_eye = hand_eye_in(solution.values, bundle);
  return solution;
}

/// Estimates the arm's scatter from its corrections, as a variance component: their sum of squares
/// over their redundancy. `offset` is 0 for the rotations and 3 for the positions, and `sigma` is
/// the scatter that the solution assumed.
double scatter_of_corrections(const Solution& solution, int offset, double sigma) {
  constexpr double least_redundancy = 0.1;
  double squares = 0;
  double redundancy = 0;
  for (int at = ArmLayout::correction(0) + offset; at < solution.values.size(); at += 6) {
    squares += solution.values.segment<3>(at).squaredNorm();
    redundancy += 3 - solution.covariance.block<3, 3>(at, at).trace() / (sigma * sigma);
  }
  return std::sqrt(squares / std::max(redundancy, least_redundancy));
}

/// The transform from a board's marks to the flange's frame, by the picture alone.
Eigen::Affine3d board_seen_from_flange(const ArmBundle& bundle, const Surface& board) {
  return bundle.hand_eye.flange_from_camera * Eigen::Scaling(bundle.hand_eye.board_scale) *
         posed_without_stripe(board, bundle.boards.optics).pose.transform();
}

/// The same transform by the arm's pose alone.
Eigen::Affine3d board_expected_from_flange(const ArmBundle& bundle, const Surface& board) {
  return bundle.flanges[board.view].inverse() * bundle.hand_eye.base_from_board *
         Eigen::Scaling(bundle.hand_eye.board_scale);
}

double gap_between_m(const Eigen::Affine3d& a, const Eigen::Affine3d& b,
                     const std::vector<Mark>& marks) {
  std::vector<double> gaps_m;
  for (const Mark& mark : marks) {
    const Eigen::Vector3d at(mark.on_board_m.x(), mark.on_board_m.y(), 0);
    gaps_m.push_back((a * at - b * at).norm());
  }
  return rms(gaps_m);
}

}  // namespace

HandEyeSigmas adjust_arm(ArmBundle& bundle) {
  constexpr int most_rounds = 8;
  constexpr PoseSigma best_arm{5e-6, 2e-5};
  const auto is_steady = [](double now, double before) { return std::abs(now / before - 1) < 0.1; };
  Solution solution;
  for (int round = 0; round < most_rounds; ++round) {
    solution = refine_arm(bundle);
    const auto [position_m, rotation_rad] = bundle.arm_scatter;
    bundle.arm_scatter = {
        std::max(best_arm.position_m, scatter_of_corrections(solution, 3, position_m)),
        std::max(best_arm.rotation_rad, scatter_of_corrections(solution, 0, rotation_rad))};
    if (is_steady(bundle.arm_scatter.position_m, position_m) &&
        is_steady(bundle.arm_scatter.rotation_rad, rotation_rad))
      break;
  }
  const auto sigma = [&](int first, int count) {
    return std::sqrt(solution.covariance.diagonal().segment(first, count).sum());
  };
  return {{sigma(ArmLayout::camera + 3, 3), sigma(ArmLayout::camera, 3)},
          sigma(ArmLayout::scale, 1)};
}

double board_error_m(const ArmBundle& bundle, const Surface& board) {
  return gap_between_m(board_seen_from_flange(bundle, board),
                       board_expected_from_flange(bundle, board), board.marks);
}

ArmCrossCheck cross_check(const ArmBundle& bundle) {
  constexpr std::size_t most_folds = 16;
  const std::vector<Surface>& boards = bundle.boards.surfaces;
  const std::size_t folds = std::min(boards.size(), most_folds);
  ArmCrossCheck check{std::vector<double>(boards.size())};
  std::vector<double> shifts_m;
  std::vector<double> turns_rad;
  std::vector<double> point_shifts_m;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    ArmBundle rest = bundle;
    rest.boards.surfaces.clear();
    for (std::size_t i = 0; i < boards.size(); ++i) {
      if (i % folds != fold) rest.boards.surfaces.push_back(boards[i]);
    }
    refine_arm(rest);
    for (std::size_t i = fold; i < boards.size(); i += folds) {
      const Surface& board = boards[i];
      const Eigen::Affine3d seen = board_seen_from_flange(rest, board);
      check.held_out_m[i] =
          gap_between_m(seen, board_expected_from_flange(rest, board), board.marks);
      point_shifts_m.push_back(
          gap_between_m(seen, board_seen_from_flange(bundle, board), board.marks));
    }
    const Pose change =
        Pose::of(bundle.hand_eye.flange_from_camera.inverse() * rest.hand_eye.flange_from_camera);
    shifts_m.push_back(change.origin_m.norm());
    turns_rad.push_back(change.rotation.norm());
  }
  const double jackknife_factor = std::sqrt(static_cast<double>(folds - 1));
  check.camera = {jackknife_factor * rms(shifts_m), jackknife_factor * rms(turns_rad)};
  check.point_sigma_m = jackknife_factor * rms(point_shifts_m);
  return check;
}

}  // namespace rangeline::calib
