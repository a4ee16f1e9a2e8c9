#include "calib/methods/arm_pose_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Isometry3d;

enum class QuaternionFault : std::uint8_t { none, scalar_first, scalar_last, conjugated };

/// One way to read a list of poses. The default takes them as they are.
struct PoseConvention {
  QuaternionFault quaternion = QuaternionFault::none;
  bool is_inverted = false;
  int shift = 0;  ///< Each picture's pose is listed for the picture this many places later.

  [[nodiscard]] int faults() const {
    return (quaternion == QuaternionFault::none ? 0 : 1) + (is_inverted ? 1 : 0) + std::abs(shift);
  }
};

/// Returns the flange's pose for a view under this convention, if the list has one.
std::optional<Isometry3d> pose_by(const PoseConvention& convention,
                                  const std::vector<ArmView>& views, std::size_t view) {
  const std::ptrdiff_t row = static_cast<std::ptrdiff_t>(view) + convention.shift;
  if (row < 0 || row >= std::ssize(views)) return std::nullopt;
  const std::optional<Isometry3d>& listed = views[row].base_from_flange;
  if (!listed) return std::nullopt;
  const Eigen::Quaterniond q(listed->linear());
  // Eigen's constructor takes w first.
  const std::array<Eigen::Quaterniond, 4> meant{
      {q, {q.x(), q.y(), q.z(), q.w()}, {q.z(), q.w(), q.x(), q.y()}, q.conjugate()}};
  const Isometry3d pose = Eigen::Translation3d(listed->translation()) *
                          meant.at(static_cast<std::size_t>(convention.quaternion));
  return convention.is_inverted ? pose.inverse() : pose;
}

/// How well the poses fit the pictures under one convention.
struct ConventionTrial {
  PoseConvention convention;
  double assumed_per_m = 1;  ///< The positions were divided by this before the fit.
  HandEyeConsensus consensus;

  /// How many of the positions' units make a metre, if the board has its stated size.
  [[nodiscard]] double units_per_m() const {
    return assumed_per_m * consensus.hand_eye.board_scale;
  }
  /// A smaller factor than this is put down to the size of the squares.
  [[nodiscard]] bool is_in_metres() const { return assumed_per_m == 1 && units_per_m() < 15; }
  /// A convention with faults must fit clearly better, since symmetric poses may fit several.
  [[nodiscard]] double rank() const { return consensus.cost + 0.5 * convention.faults(); }

  /// Whether the board fits the pose that is listed `shift` places from its picture.
  [[nodiscard]] bool fits(const std::vector<ArmView>& views, const Surface& board, int shift,
                          BoardSymmetry symmetry) const {
    std::optional<Isometry3d> flange =
        pose_by({convention.quaternion, convention.is_inverted, shift}, views, board.view);
    if (!flange) return false;
    flange->translation() /= assumed_per_m;
    return station_error(consensus.hand_eye, {*flange, board.pose.transform()}, symmetry) <
           consensus.inlier_limit;
  }
};

ConventionTrial try_convention(const PoseConvention& convention, const std::vector<ArmView>& views,
                               const std::vector<Surface>& boards, BoardSymmetry symmetry) {
  std::vector<Station> stations;
  for (const Surface& board : boards) {
    if (const auto flange = pose_by(convention, views, board.view))
      stations.push_back({*flange, board.pose.transform()});
  }
  // The fit finds the unit only if the board moves in the picture, so millimetres are also told by
  // their size: no flange moves this many times the board's distance and keeps it in view.
  constexpr double longest_move_in_distances = 20;
  std::vector<double> moves;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const Station& other = stations[(i + stations.size() / 2) % stations.size()];
    moves.push_back(
        (stations[i].base_from_flange.translation() - other.base_from_flange.translation()).norm() /
        other.camera_from_board.translation().norm());
  }
  const double assumed_per_m = median(moves) > longest_move_in_distances ? 1000 : 1;
  for (Station& station : stations) station.base_from_flange.translation() /= assumed_per_m;
  return {convention, assumed_per_m, find_hand_eye_consensus(stations, symmetry)};
}

ConventionTrial best_convention(const std::vector<ArmView>& views,
                                const std::vector<Surface>& boards, BoardSymmetry symmetry) {
  ConventionTrial best;
  for (const int shift : {0, 1, -1}) {
    for (const bool is_inverted : {false, true}) {
      for (const QuaternionFault quaternion :
           {QuaternionFault::none, QuaternionFault::scalar_first, QuaternionFault::scalar_last,
            QuaternionFault::conjugated}) {
        const ConventionTrial trial =
            try_convention({quaternion, is_inverted, shift}, views, boards, symmetry);
        if (trial.consensus.inlier_limit > 0 && trial.rank() < best.rank()) best = trial;
      }
    }
  }
  return best;
}

std::string unit_fault_text(double units_per_m) {
  constexpr double same_unit_ratio = 1.5;  // It leaves room for a wrong --square.
  for (const auto& [name, per_m] :
       {std::pair("millimetres", 1000.0), {"centimetres", 100.0}, {"inches", 39.37}}) {
    if (std::max(units_per_m / per_m, per_m / units_per_m) < same_unit_ratio) {
      return fmt::format("the positions are in {}, not metres. Divide x_m, y_m and z_m by {:g}.",
                         name, per_m);
    }
  }
  return fmt::format(
      "the positions are {:.0f} times too large for this board. Give them in metres, not "
      "millimetres, and check --square.",
      units_per_m);
}

/// Inverted poses and a still camera give the same equations. Only the solution tells which is
/// likelier: with a still camera, what seems to be its place on the flange is that in the base.
std::string inversion_text(const ConventionTrial& trial) {
  constexpr double longest_bracket_m = 0.5;
  const HandEye& found = trial.consensus.hand_eye;
  const double camera_m = found.flange_from_camera.translation().norm();
  if (camera_m > longest_bracket_m && camera_m > found.base_from_board.translation().norm()) {
    return "the camera seems to stand still while the board is on the arm (eye-to-hand), or else "
           "the poses are inverted. In either case, invert each pose. For a still camera, the "
           "mounting is then its pose in the arm's base, and a sweep shows what the arm holds.";
  }
  return "the poses are inverted: they give the base in the flange's frame. Give the flange's pose "
         "in the base. A camera that stands still, with the board on the arm, looks the same and "
         "needs its poses inverted too.";
}

/// Describes the pictures that fit their neighbour's pose and not their own, if there are several.
std::optional<std::string> shift_text(const ConventionTrial& trial,
                                      const std::vector<ArmView>& views,
                                      const std::vector<Surface>& boards, BoardSymmetry symmetry) {
  for (const int shift : {1, -1}) {
    std::vector<std::string> names;
    for (const Surface& board : boards) {
      if (trial.fits(views, board, shift, symmetry) && !trial.fits(views, board, 0, symmetry))
        names.push_back(views[board.view].picture.name);
    }
    if (names.size() < 2) continue;
    return fmt::format(
        "the poses are shifted by one: from {} to {}, each picture fits the pose that is listed "
        "for the {} one. Frames count from 0. Check that, and look for a missing or a stray "
        "picture or row.",
        names.front(), names.back(), shift > 0 ? "next" : "previous");
  }
  return std::nullopt;
}

std::vector<std::string> faults_of(const ConventionTrial& trial) {
  constexpr std::array<std::string_view, 4> quaternion_faults{
      "", "the quaternions are in the order w,x,y,z. Name their columns qw,qx,qy,qz in the header.",
      "the quaternions are in the order x,y,z,w. Name their columns qx,qy,qz,qw in the header.",
      "the rotations are inverted, but the positions are not. Change the signs of qx, qy and qz."};
  std::vector<std::string> faults;
  if (trial.convention.quaternion != QuaternionFault::none)
    faults.emplace_back(
        quaternion_faults.at(static_cast<std::size_t>(trial.convention.quaternion)));
  if (trial.convention.is_inverted) faults.push_back(inversion_text(trial));
  if (!trial.is_in_metres()) faults.push_back(unit_fault_text(trial.units_per_m()));
  return faults;
}

}  // namespace

void require_two_axes(const std::vector<Isometry3d>& flanges) {
  constexpr double least_spread_deg = 2;
  constexpr std::string_view way_out =
      "Tilt the camera by 20° or more forward and back and to both sides, and also turn it about "
      "its line of sight.";
  const TurnSpread spread = turn_spread_of(flanges);
  if (spread.most_deg < least_spread_deg) {
    throw Refusal(fmt::format(
        "the flange hardly turns (by {:.1f}°), so the camera's position on it stays unknown. It "
        "needs rotation about more than one axis. {}",
        spread.most_deg, way_out));
  }
  // A second axis that rests on one pose cannot be checked, and that pose may simply be wrong.
  double least_deg = spread.least_deg;
  for (std::size_t i = 0; i < flanges.size(); ++i) {
    std::vector<Isometry3d> others = flanges;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    least_deg = std::min(least_deg, turn_spread_of(others).least_deg);
  }
  if (least_deg < least_spread_deg) {
    throw Refusal(fmt::format(
        "{} turn about one axis only, so the camera's position along that axis stays unknown. {}",
        spread.least_deg < least_spread_deg ? "the poses" : "all poses but one", way_out));
  }
}

HandEyeConsensus consensus_on_poses(const std::vector<ArmView>& views,
                                    const std::vector<Surface>& boards, BoardSymmetry symmetry) {
  const ConventionTrial best = best_convention(views, boards, symmetry);
  if (best.consensus.inlier_limit == 0) {
    throw Refusal(
        "the poses do not fit the pictures. Check that each row belongs to its picture, that it "
        "gives the flange's pose in the base, and that the board stayed in one place. For poses by "
        "time, check --pose-offset and --fps.");
  }
  std::vector<std::string> faults = faults_of(best);
  if (const auto shift = shift_text(best, views, boards, symmetry)) faults.push_back(*shift);
  if (faults.empty()) return best.consensus;
  throw Refusal(
      fmt::format("{} A sweep with such poses would be wrong too, so correct them where "
                  "they are written.",
                  fmt::join(faults, " Also, ")));
}

std::string position_mm_text(const Eigen::Vector3d& position_m) {
  const Eigen::Vector3d mm = (1e4 * position_m).array().round() / 10 + 0.0;
  return fmt::format("({:.1f}, {:.1f}, {:.1f}) mm", mm.x(), mm.y(), mm.z());
}

}  // namespace rangeline::calib
