// Finds a first hand-eye solution despite wrong poses and the board's symmetry. RANSAC on triples
// of stations finds those whose rotations agree, and how each board is numbered. OpenCV's solvers
// then give the rotation from all of these, and a robust linear fit gives the translations.
#include <Eigen/Cholesky>
#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/core/eigen.hpp>
#include <random>

#include "calib/fit/hand_eye.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// Stations whose typical error is larger than this, which is about 2°, agree on nothing.
constexpr double largest_typical_station_error = 0.035;

/// The mean of Cauchy's loss.
double robust_mean_cost(std::vector<double> errors) {
  constexpr double negligible_error = 0.002;
  for (double& error : errors) error = std::log1p(std::pow(error / negligible_error, 2));
  return mean(errors);
}

/// The largest error of an inlier, or 0 if the stations do not agree. It goes by a quantile below
/// the median, so that it holds even if half of the stations are wrong.
double inlier_limit_of(std::vector<double> errors) {
  constexpr std::size_t least_agreeing = 4;
  constexpr double outlier_ratio = 5;
  constexpr double least_limit = 0.02;
  std::ranges::sort(errors);
  const double typical = errors.at(std::max(least_agreeing - 1, 2 * errors.size() / 5));
  return typical < largest_typical_station_error ? std::max(outlier_ratio * typical, least_limit)
                                                 : 0;
}

/// The board's orientation in the base, as one station sees it.
Matrix3d board_axes_in_base(const Station& station, const Matrix3d& flange_from_camera) {
  return station.base_from_flange.linear() * flange_from_camera *
         station.camera_from_board.linear();
}

/// A solution for the two rotations, and each station's error under it in radians.
struct RotationCandidate {
  Matrix3d flange_from_camera = Matrix3d::Identity();
  Matrix3d base_from_board = Matrix3d::Identity();
  std::vector<double> errors;
  double cost = std::numeric_limits<double>::infinity();

  /// Takes these rotations if they fit the stations better.
  void consider(const Matrix3d& camera, const Matrix3d& board, const std::vector<Station>& stations,
                BoardSymmetry symmetry) {
    std::vector<double> angles;
    for (const Station& station : stations) {
      const Matrix3d gap = board.transpose() * board_axes_in_base(station, camera);
      angles.push_back(
          Eigen::AngleAxisd(nearest_symmetric_turn(gap, symmetry).transpose() * gap).angle());
    }
    if (const double own = robust_mean_cost(angles); own < cost)
      *this = {camera, board, std::move(angles), own};
  }
};

/// One motion's rotation vector, in the flange's frame and in the camera's.
struct MotionAxes {
  Vector3d on_flange;
  Vector3d on_camera;
};

/// Returns the motion between two stations, for each numbering of the second board with which the
/// camera turns by about the same angle as the flange.
std::vector<MotionAxes> possible_motions(const Station& from, const Station& to,
                                         BoardSymmetry symmetry) {
  const Eigen::AngleAxisd flange(from.base_from_flange.linear().transpose() *
                                 to.base_from_flange.linear());
  std::vector<MotionAxes> motions;
  const int numberings = static_cast<int>(symmetry);
  for (int i = 0; i < numberings; ++i) {
    const Eigen::AngleAxisd turn(2 * std::numbers::pi * i / numberings, Vector3d::UnitZ());
    const Eigen::AngleAxisd camera(from.camera_from_board.linear() * turn.toRotationMatrix() *
                                   to.camera_from_board.linear().transpose());
    if (std::abs(camera.angle() - flange.angle()) < 2 * largest_typical_station_error)
      motions.push_back({flange.angle() * flange.axis(), camera.angle() * camera.axis()});
  }
  return motions;
}

/// An orthonormal basis that is fixed to two vectors. It is not finite if they are parallel.
Matrix3d basis_of_two(const Vector3d& a, const Vector3d& b) {
  const Vector3d along = a / a.norm();
  const Vector3d normal = a.cross(b) / a.cross(b).norm();
  Matrix3d basis;
  basis << along, normal, along.cross(normal);
  return basis;
}

RotationCandidate best_of_triples(const std::vector<Station>& stations, BoardSymmetry symmetry) {
  constexpr int triples = 150;
  // The seed is fixed, so that the same input always gives the same result.
  std::mt19937 random(static_cast<unsigned>(stations.size()));
  RotationCandidate best;
  for (int triple = 0; triple < triples; ++triple) {
    const std::size_t a = random() % stations.size();
    const std::size_t b = random() % stations.size();
    const std::size_t c = random() % stations.size();
    if (a == b || b == c || a == c) continue;
    for (const MotionAxes& one : possible_motions(stations[a], stations[b], symmetry)) {
      for (const MotionAxes& other : possible_motions(stations[a], stations[c], symmetry)) {
        const Matrix3d camera = basis_of_two(one.on_flange, other.on_flange) *
                                basis_of_two(one.on_camera, other.on_camera).transpose();
        if (camera.allFinite())
          best.consider(camera, board_axes_in_base(stations[a], camera), stations, symmetry);
      }
    }
  }
  return best;
}

/// Returns the stations that agree with the rotations, with their boards numbered alike.
std::vector<Station> renumbered_inliers(const std::vector<Station>& stations,
                                        const RotationCandidate& rotations,
                                        BoardSymmetry symmetry) {
  if (rotations.errors.empty()) return {};
  const double limit = inlier_limit_of(rotations.errors);
  std::vector<Station> inliers;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    if (rotations.errors[i] >= limit) continue;
    const Matrix3d gap = rotations.base_from_board.transpose() *
                         board_axes_in_base(stations[i], rotations.flange_from_camera);
    inliers.push_back(stations[i]);
    inliers.back().camera_from_board.rotate(nearest_symmetric_turn(gap, symmetry).transpose());
  }
  return inliers;
}

/// The camera's orientation on the flange by one of OpenCV's solvers, or nothing if that fails.
std::optional<Matrix3d> rotation_by_opencv(const std::vector<Station>& stations,
                                           cv::HandEyeCalibrationMethod method) {
  struct Poses {
    std::vector<cv::Mat> rotations;
    std::vector<cv::Mat> translations;
    void add(const Eigen::Isometry3d& pose) {
      cv::eigen2cv(Matrix3d(pose.linear()), rotations.emplace_back());
      cv::eigen2cv(Vector3d(pose.translation()), translations.emplace_back());
    }
  };
  Poses flanges;
  Poses boards;
  for (const Station& station : stations) {
    flanges.add(station.base_from_flange);
    boards.add(station.camera_from_board);
  }
  cv::Mat rotation;
  cv::Mat translation;
  try {
    cv::calibrateHandEye(flanges.rotations, flanges.translations, boards.rotations,
                         boards.translations, rotation, translation, method);
  } catch (const cv::Exception&) {
    return std::nullopt;
  }
  Matrix3d result;
  cv::cv2eigen(rotation, result);
  return result.isUnitary(1e-6) && result.determinant() > 0 ? std::optional(result) : std::nullopt;
}

Matrix3d mean_board_axes(const std::vector<Station>& stations, const Matrix3d& flange_from_camera) {
  Eigen::Vector4d sum = Eigen::Vector4d::Zero();
  for (const Station& station : stations) {
    const Eigen::Quaterniond own(board_axes_in_base(station, flange_from_camera));
    sum += std::copysign(1.0, sum.dot(own.coeffs())) * own.coeffs();
  }
  return Eigen::Quaterniond(sum.normalized()).toRotationMatrix();
}

/// Fits both translations and the board's scale, by iteratively reweighted least squares.
void fit_translations(const std::vector<Station>& stations, HandEye& hand_eye) {
  constexpr int rounds = 30;
  constexpr double least_sigma_share = 0.003;  // Of the board's distance.
  // If the board keeps its place in the picture, nothing gives its scale, and this prior holds it.
  constexpr double scale_sigma = 0.2;
  constexpr int scale_at = 6;
  const double least_sigma_m =
      least_sigma_share * stations.front().camera_from_board.translation().norm();
  std::vector<Eigen::MatrixXd> slopes;
  for (const auto& [flange, board] : stations) {
    slopes.emplace_back(3, scale_at + 1) << -flange.linear(), Matrix3d::Identity(),
        -flange.linear() * hand_eye.flange_from_camera.linear() * board.translation();
  }
  std::vector<double> errors_m(stations.size());
  Eigen::VectorXd values;
  for (int round = 0; round < rounds; ++round) {
    const double sigma_m = std::max(median(errors_m), least_sigma_m);
    Eigen::MatrixXd information = Eigen::MatrixXd::Zero(scale_at + 1, scale_at + 1);
    Eigen::VectorXd target = Eigen::VectorXd::Zero(scale_at + 1);
    information(scale_at, scale_at) = target[scale_at] = 1 / (scale_sigma * scale_sigma);
    for (std::size_t i = 0; i < stations.size(); ++i) {
      const Eigen::MatrixXd weighted =
          slopes[i].transpose() / (sigma_m * sigma_m + errors_m[i] * errors_m[i]);
      information += weighted.lazyProduct(slopes[i]);
      target += weighted.lazyProduct(stations[i].base_from_flange.translation());
    }
    values = information.ldlt().solve(target);
    for (std::size_t i = 0; i < stations.size(); ++i)
      errors_m[i] =
          (slopes[i].lazyProduct(values) - stations[i].base_from_flange.translation()).norm();
  }
  hand_eye.flange_from_camera.translation() = values.head<3>();
  hand_eye.base_from_board.translation() = values.segment<3>(3);
  hand_eye.board_scale = values[scale_at];
}

}  // namespace

HandEyeConsensus find_hand_eye_consensus(const std::vector<Station>& stations,
                                         BoardSymmetry symmetry) {
  constexpr std::size_t least_stations = 4;
  if (stations.size() < least_stations) return {};
  RotationCandidate rotations = best_of_triples(stations, symmetry);
  const std::vector<Station> inliers = renumbered_inliers(stations, rotations, symmetry);
  if (inliers.empty()) return {};
  // These two solve for the rotation alone, so the translations' units do not matter. Either may
  // fail if two stations are half a turn apart, and the triple's rotation is then kept.
  for (const auto method : {cv::CALIB_HAND_EYE_PARK, cv::CALIB_HAND_EYE_HORAUD}) {
    if (const std::optional<Matrix3d> camera = rotation_by_opencv(inliers, method))
      rotations.consider(*camera, mean_board_axes(inliers, *camera), stations, symmetry);
  }
  HandEye hand_eye;
  hand_eye.flange_from_camera.linear() = rotations.flange_from_camera;
  hand_eye.base_from_board.linear() = rotations.base_from_board;
  fit_translations(inliers, hand_eye);

  std::vector<double> errors;
  errors.reserve(stations.size());
  for (const Station& station : stations)
    errors.push_back(station_error(hand_eye, station, symmetry));
  const double cost = robust_mean_cost(errors);
  if (!(hand_eye.board_scale > 0) || !std::isfinite(cost)) return {};
  return {hand_eye, cost, inlier_limit_of(errors)};
}

}  // namespace rangeline::calib
