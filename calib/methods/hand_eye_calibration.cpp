// Hand-eye calibration. The marks give the lens and the board's pose in each view. Those and the
// arm's poses give a first solution, which bundle adjustment refines and held-out views check.
#include "calib/methods/hand_eye_calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "calib/board/board_frame.hpp"
#include "calib/board/coverage.hpp"
#include "calib/fit/arm_bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/methods/arm_pose_checks.hpp"
#include "calib/methods/board_poses.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::calib {
namespace {

/// Three views determine the mounting. Two more are needed to tell a wrong pose from a right one.
constexpr std::size_t least_arm_views = 5;

bool shows_whole_board(const ArmView& view, const Board& board) {
  return view.picture.board.grid.landscape() == board.grid.landscape();
}

std::vector<Eigen::Isometry3d> flanges_in(const ArmBundle& bundle) {
  std::vector<Eigen::Isometry3d> flanges;
  for (const Surface& board : bundle.boards.surfaces) flanges.push_back(bundle.flanges[board.view]);
  return flanges;
}

double board_distance_m(const ArmBundle& bundle) {
  std::vector<double> distances_m;
  for (const Surface& board : bundle.boards.surfaces)
    distances_m.push_back(bundle.hand_eye.board_scale * board.pose.origin_m.norm());
  return mean(distances_m);
}

/// Returns a bundle of the views that have a board and a new pose, with their lens and board poses.
/// It corrects the count of `board` if the pictures show another.
ArmBundle posed_arm_views(const std::vector<ArmView>& views, Board& board,
                          const CalibrationOptions& options, Report& report) {
  ArmBundle bundle;
  std::vector<BoardView> pictures;
  for (const ArmView& view : views) {
    pictures.push_back(view.picture);
    bundle.flanges.push_back(view.base_from_flange.value_or(Eigen::Isometry3d::Identity()));
  }
  const auto [grid, size] = begin_report(pictures, board, report);
  if (board.pattern == Pattern::chessboard) board.grid = grid;
  if (options.rig.angular) check_frame_size(options.rig, size, "the rig", "the source");
  std::vector<Surface>& boards = bundle.boards.surfaces;
  for (const Surface& surface : usable_boards(pictures, grid, size, report)) {
    const std::size_t i = surface.view;
    // A repeated view would make the held-out errors look smaller than they are.
    const auto twin = std::ranges::find_if(boards, [&](const Surface& other) {
      return is_same_flange_pose(bundle.flanges[i], bundle.flanges[other.view]) &&
             same_pose(pictures[i], pictures[other.view]);
    });
    if (!views[i].base_from_flange) {
      report.views[i].leave_out("no pose is listed for it");
    } else if (twin != boards.end()) {
      report.views[i].leave_out("the same pose as " + pictures[twin->view].name);
    } else {
      boards.push_back({.view = i, .marks = centred_marks(pictures[i].board, board)});
    }
  }
  if (boards.size() < least_arm_views) {
    throw Refusal(fmt::format(
        "too few views: {} show the board in a new pose of the arm. Take {} or more, better 12.",
        boards.size(), least_arm_views));
  }
  require_two_axes(flanges_in(bundle));
  bundle.boards = fit_boards(boards, size, options, report);
  return bundle;
}

/// Finds the first solution, and leaves the bundle with the boards that fit it. Returns all the
/// boards, numbered alike.
std::vector<Surface> start_from_consensus(const std::vector<ArmView>& views, const Board& board,
                                          ArmBundle& bundle) {
  std::vector<Surface> whole = bundle.boards.surfaces;
  std::erase_if(whole, [&](const Surface& s) { return !shows_whole_board(views[s.view], board); });
  if (whole.size() < least_arm_views) {
    throw Refusal(fmt::format(
        "too few views: {} show the whole board, and {} must. Move the camera farther from it.",
        whole.size(), least_arm_views));
  }
  const BoardSymmetry symmetry = symmetry_of(board);
  const HandEyeConsensus consensus = consensus_on_poses(views, whole, symmetry);
  bundle.hand_eye = consensus.hand_eye;
  std::vector<Surface> inliers;
  for (Surface& surface : bundle.boards.surfaces) {
    const Eigen::Isometry3d& flange = bundle.flanges[surface.view];
    renumber_towards(bundle.hand_eye.camera_from_board(flange), board,
                     shows_whole_board(views[surface.view], board), surface);
    if (station_error(bundle.hand_eye, {flange, surface.pose.transform()}, symmetry) <
        consensus.inlier_limit)
      inliers.push_back(surface);
  }
  return std::exchange(bundle.boards.surfaces, std::move(inliers));
}

/// Notes each of the `boards` that the bundle no longer has, with its error under the bundle, and
/// returns their names. Throws a Refusal if the rest are not enough.
std::vector<std::string> leave_out_wrong_poses(const std::vector<Surface>& boards,
                                               const ArmBundle& bundle, Report& report) {
  std::vector<std::string> names;
  for (const Surface& board : boards) {
    if (std::ranges::count(bundle.boards.surfaces, board.view, &Surface::view) > 0) continue;
    names.push_back(report.views[board.view].name);
    report.views[board.view].leave_out(fmt::format("its pose is wrong: the board lies {} off",
                                                   length_text(board_error_m(bundle, board))));
  }
  if (3 * names.size() > boards.size() || bundle.boards.surfaces.size() < least_arm_views) {
    throw Refusal(fmt::format(
        "the poses of {} of the {} views do not fit the others: {}. Check that each row belongs to "
        "its picture, that the arm stood still, and that the board and the camera did not slip.",
        names.size(), boards.size(), fmt::join(names, ", ")));
  }
  require_two_axes(flanges_in(bundle));
  return names;
}

struct ArmFit {
  HandEyeSigmas sigmas;
  double measured_scale = 1;  ///< HandEye::board_scale, and its sigma, from a fit that has it free.
  double scale_sigma = 0;
  ArmCrossCheck check;
};

/// Refines the bundle. The board keeps its stated size unless the arm clearly measures another.
ArmFit fit_arm(ArmBundle& bundle) {
  constexpr double significant_sigmas = 4;
  bundle.fits_board_scale = true;
  ArmFit fit{adjust_arm(bundle), bundle.hand_eye.board_scale};
  fit.scale_sigma = fit.sigmas.board_scale;
  if (std::abs(fit.measured_scale - 1) < significant_sigmas * fit.scale_sigma) {
    bundle.fits_board_scale = false;
    bundle.hand_eye.board_scale = 1;
    fit.sigmas = adjust_arm(bundle);
  }
  fit.check = cross_check(bundle);
  return fit;
}

/// Removes the view with the largest held-out error if that is an outlier. Returns whether it was.
bool drop_worst_pose(const std::vector<double>& held_out_m, ArmBundle& bundle) {
  constexpr double outlier_ratio = 4;
  constexpr double least_limit_share = 0.002;  // Of the board's distance.
  const auto worst = std::ranges::max_element(held_out_m);
  if (*worst <=
      std::max(outlier_ratio * median(held_out_m), least_limit_share * board_distance_m(bundle)))
    return false;
  bundle.boards.surfaces.erase(bundle.boards.surfaces.begin() + (worst - held_out_m.begin()));
  return true;
}

/// A printer may scale a page a little, and the arm is then the better ruler. A large difference
/// may as well be a fault of the poses, so the user has to settle it.
void report_board_scale(const ArmBundle& bundle, const ArmFit& fit, const Board& board,
                        Report& report) {
  constexpr double largest_print_error = 0.03;
  constexpr double largest_useful_sigma = 0.01;
  const double square_mm = 1000 * board.square_m * fit.measured_scale;
  const std::string measured =
      fmt::format("by the arm's travel the squares measure {:.3f} mm, ± {:.2f}%", square_mm,
                  100 * fit.scale_sigma / fit.measured_scale);
  if (std::abs(bundle.hand_eye.board_scale - 1) > largest_print_error) {
    throw Refusal(
        fmt::format("{}, and not {}. Measure them, and give --square {:.3g}mm if that is right. "
                    "Otherwise check the unit of the poses{}.",
                    measured, length_text(board.square_m), square_mm,
                    bundle.boards.free_parameters.distortion_terms ? "" : ", and the lens"));
  }
  if (bundle.fits_board_scale) {
    report.corrections.push_back(fmt::format(
        "The squares are taken to measure {:.3f} mm, as the arm finds, and not {}. If a laser was "
        "calibrated with this board, its ranges may be {:.1f}% off.",
        square_mm, length_text(board.square_m), 100 * std::abs(fit.measured_scale - 1)));
  }
  report.facts.push_back(
      {"Scale", fit.scale_sigma < largest_useful_sigma
                    ? measured
                    : fmt::format("from squares of {}, which these poses cannot check",
                                  length_text(board.square_m))});
}

/// Reports the errors and the camera's pose, and gives the verdict.
void grade_hand_eye(const ArmBundle& bundle, const ArmFit& fit, Report& report) {
  // The largest errors, as shares of the board's distance, for the verdicts Good and Rough.
  constexpr double good_error_share = 0.005;
  constexpr double rough_error_share = 0.025;
  const std::vector<double>& held_out_m = fit.check.held_out_m;
  std::vector<double> residuals_m;
  for (std::size_t i = 0; i < held_out_m.size(); ++i) {
    const Surface& board = bundle.boards.surfaces[i];
    ViewReport& row = report.views[board.view];
    row.distance_m = bundle.hand_eye.board_scale * board.pose.origin_m.norm();
    row.residual_m = residuals_m.emplace_back(board_error_m(bundle, board));
    row.held_out_m = held_out_m[i];
  }
  // The formal covariance assumes independent errors, and the jackknife does not.
  const PoseSigma sigma{std::max(fit.sigmas.camera.position_m, fit.check.camera.position_m),
                        std::max(fit.sigmas.camera.rotation_rad, fit.check.camera.rotation_rad)};
  const Eigen::Isometry3d& camera = bundle.hand_eye.flange_from_camera;
  const Eigen::Quaterniond turn(camera.linear());
  report.facts.insert(
      report.facts.end(),
      {{"Position", fmt::format("{} on the flange, ± {}", position_mm_text(camera.translation()),
                                length_text(sigma.position_m))},
       {"Rotation",
        fmt::format("of the optical frame, as qx,qy,qz,qw: {:.5f}, {:.5f}, {:.5f}, "
                    "{:.5f}, ± {:.3f}°",
                    turn.x(), turn.y(), turn.z(), turn.w(), deg_per_rad * sigma.rotation_rad)},
       {"Board", fmt::format("its middle is at {} in the base",
                             position_mm_text(bundle.hand_eye.base_from_board.translation()))},
       {"Arm", fmt::format("its poses scatter by {} and {:.3f}° on each axis",
                           length_text(bundle.arm_scatter.position_m),
                           deg_per_rad * bundle.arm_scatter.rotation_rad)},
       {"Residual", length_text(rms(residuals_m))},
       {"Held out", fmt::format("{} (worst {})", length_text(rms(held_out_m)),
                                length_text(std::ranges::max(held_out_m)))}});

  const double distance_m = board_distance_m(bundle);
  const double error_m = std::max({rms(held_out_m), sigma.position_m, fit.check.point_sigma_m});
  if (!(error_m <= rough_error_share * distance_m)) {
    throw Refusal(fmt::format(
        "points would be off by {} at {}. Check the views with the largest errors, and add more, "
        "with wider turns about all three axes.",
        length_text(error_m), length_text(distance_m)));
  }
  report.grade = error_m <= good_error_share * distance_m ? Grade::good : Grade::rough;
  report.verdict = fmt::format(
      "{}: the camera is at {} on the flange. Expect errors of about {} at {}.",
      report.grade == Grade::good ? "Good" : "Rough", position_mm_text(camera.translation()),
      length_text(error_m), length_text(distance_m));
}

void fit_hand_eye(const std::vector<ArmView>& views, Board board, const CalibrationOptions& options,
                  Report& report) {
  ArmBundle bundle = posed_arm_views(views, board, options, report);
  const std::vector<Surface> boards = start_from_consensus(views, board, bundle);
  ArmFit fit;
  for (bool is_settled = false; !is_settled;) {
    leave_out_wrong_poses(boards, bundle, report);
    fit = fit_arm(bundle);
    is_settled = !drop_worst_pose(fit.check.held_out_m, bundle);
  }
  // Only the last fit was made without all the wrong poses, so it gives their true errors.
  if (const auto wrong = leave_out_wrong_poses(boards, bundle, report); !wrong.empty()) {
    report.corrections.push_back(
        fmt::format("Left out for a wrong pose: {}.", fmt::join(wrong, ", ")));
  }
  const Bundle& fitted = bundle.boards;
  report_lens(fitted, report);
  if (options.camera)
    report.corrections.push_back(
        fmt::format("The lens is kept as {} has it.", options.camera->origin));
  report_board_scale(bundle, fit, board, report);
  std::ranges::move(coverage_for_arm(fitted.surfaces, flanges_in(bundle), fitted.image_size,
                                     options.camera.has_value())
                        .hints(),
                    std::back_inserter(report.advice));
  grade_hand_eye(bundle, fit, report);
  report.rig = options.rig;
  report.rig->image_size = fitted.image_size;
  report.rig->lens = fitted.optics.lens;
  report.rig->mounting = mounting_at(bundle.hand_eye.flange_from_camera);
}

}  // namespace

std::optional<Eigen::Isometry3d> flange_pose_of(const Stamp& stamp) {
  return stamp.pose ? std::optional(to_isometry(*stamp.pose)) : std::nullopt;
}

bool is_same_flange_pose(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b) {
  constexpr double tremor_m = 0.001;
  constexpr double tremor_rad = 0.2 * rad_per_deg;
  const Pose change = Pose::of(a.inverse() * b);
  return change.origin_m.norm() < tremor_m && change.rotation.norm() < tremor_rad;
}

Report calibrate_hand_eye(const std::vector<ArmView>& views, const Board& board,
                          const CalibrationOptions& options) {
  const CalibrationOptions with_lens = with_known_lens(options);
  return run_and_grade([&](Report& report) { fit_hand_eye(views, board, with_lens, report); });
}

}  // namespace rangeline::calib
