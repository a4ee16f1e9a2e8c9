#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "calib/guide/board_coach.hpp"
#include "calib/methods/hand_eye_calibration.hpp"

namespace rangeline::calib {

/// Watches frames that have the arm's pose in their stamps, and captures the board whenever the arm
/// has come to rest in a new pose.
class ArmCoach {
 public:
  static constexpr std::size_t most_views = 48;

  struct Mode {
    /// Look for the board in every frame, for display, and not only in those that are captured.
    bool shows_marks = false;
    /// The frames are single pictures, each of which was taken at rest.
    bool has_pictures = false;
  };

  /// Throws an Error as with_known_lens() does.
  ArmCoach(const Board& board, const CalibrationOptions& options, Mode mode);

  void see(const Shot& shot, std::string name);
  void drop_last();

  [[nodiscard]] const BoardProgress& progress() const { return progress_; }
  [[nodiscard]] const std::vector<ArmView>& views() const { return views_; }

 private:
  [[nodiscard]] bool is_new_pose(const Eigen::Isometry3d& flange) const;
  void update_progress();
  [[nodiscard]] std::string next_step() const;

  Mode mode_;
  std::optional<CameraFile> camera_;
  BoardDetector board_detector_;
  std::vector<ArmView> views_;
  std::optional<Eigen::Isometry3d> held_;    ///< The pose in which the arm came to rest.
  std::chrono::microseconds held_since_{0};  ///< The time of that pose.
  BoardProgress progress_;
};

}  // namespace rangeline::calib
