#include "calib/guide/arm_coach.hpp"

#include <fmt/format.h>

#include "core/base/angles.hpp"

namespace rangeline::calib {

ArmCoach::ArmCoach(const Board& board, const CalibrationOptions& options, Mode mode)
    : mode_(mode), camera_(with_known_lens(options).camera), board_detector_(board, options) {
  update_progress();
}

void ArmCoach::see(const Shot& shot, std::string name) {
  // This lets the arm settle, and covers a delay between the poses and the pictures.
  constexpr std::chrono::duration<double> least_still_time{0.4};
  const Stamp& stamp = shot.lit.stamp;
  const std::optional<Eigen::Isometry3d> flange = flange_pose_of(stamp);
  if (!flange || !held_ || !is_same_flange_pose(*flange, *held_) || stamp.time < held_since_) {
    held_ = flange;
    held_since_ = stamp.time;
  }
  progress_.is_new = flange && views_.size() < most_views && is_new_pose(*flange);
  const bool is_due =
      progress_.is_new && (mode_.has_pictures || stamp.time - held_since_ >= least_still_time);
  if (!is_due && !mode_.shows_marks) return;

  BoardView picture = board_detector_.examine(shot, std::move(name));
  progress_.marks = picture.board.marks;
  if (!flange) {
    progress_.hint = "No pose has come for this frame.";
  } else if (!picture.board.found()) {
    progress_.hint = fmt::format("Aim the camera at the board ({}).", picture.board.why_not);
    if (is_due) held_.reset();
  } else if (is_due) {
    views_.push_back({std::move(picture), flange});
    progress_.is_new = false;
    update_progress();
  } else {
    progress_.hint = progress_.is_new ? "Hold the arm still." : next_step();
  }
}

void ArmCoach::drop_last() {
  if (!views_.empty()) views_.pop_back();
  held_.reset();
  update_progress();
}

bool ArmCoach::is_new_pose(const Eigen::Isometry3d& flange) const {
  constexpr double least_move_m = 0.01;
  constexpr double least_turn_rad = 3 * rad_per_deg;
  return std::ranges::all_of(views_, [&](const ArmView& view) {
    const Pose change = Pose::of(view.base_from_flange.value().inverse() * flange);
    return change.origin_m.norm() > least_move_m || change.rotation.norm() > least_turn_rad;
  });
}

void ArmCoach::update_progress() {
  const Size size = views_.empty() ? Size{1, 1} : views_.front().picture.size;
  std::vector<Surface> boards;
  std::vector<Eigen::Isometry3d> flanges;
  for (const ArmView& view : views_) {
    boards.push_back({boards.size(), view.picture.board.marks});
    flanges.push_back(view.base_from_flange.value());
  }
  const Lens lens = camera_ ? camera_->lens : nominal_lens(size);
  progress_.coverage = coverage_for_arm(place_boards(std::move(boards), lens, size).surfaces,
                                        flanges, size, camera_.has_value());
  // A known lens needs no board in any particular part of the picture.
  if (camera_) progress_.coverage.covered.fill(true);
  progress_.captured = views_.size();
  progress_.ready = progress_.coverage.hints().empty() || views_.size() == most_views;
  progress_.hint = next_step();
}

std::string ArmCoach::next_step() const {
  return progress_.ready ? "That is enough for a good fit." : progress_.coverage.hints().front();
}

}  // namespace rangeline::calib
