#pragma once

#include <variant>

#include "calib/board/board_views.hpp"
#include "calib/methods/scene_motion.hpp"
#include "core/gauge/floor.hpp"

namespace rangeline::calib {

/// Finds the mounting of a calibrated rig, from a board on the floor or from the stripe there.
///
/// Of several lasers, those whose stripes lie on the floor are used.
///
/// A single straight stripe could just as well lie on a wall. It is known to lie on the floor if it
/// is where the rig's earlier mounting expects the floor, or if it keeps its place in the picture
/// while the robot drives.
class FloorCalibration {
 public:
  /// Either the lens's height in metres, to calibrate by the stripe, or a board that lies on the
  /// floor.
  using Reference = std::variant<double, Board>;

  /// Throws an Error if the options' rig is not calibrated, or does not suit the reference.
  FloorCalibration(const CalibrationOptions& options, const Reference& reference);

  /// Looks for the floor in one more frame.
  void see(const Shot& shot);
  [[nodiscard]] std::size_t frames() const { return frames_; }
  /// How many frames should be given to see() before a fit.
  [[nodiscard]] std::size_t frames_wanted() const {
    return std::holds_alternative<Board>(reference_) ? 5 : 24;
  }
  /// Whether there is no evidence yet that the stripe lies on the floor and not on a wall. The user
  /// should then roll the robot, while see() gets further frames.
  [[nodiscard]] bool needs_rolling() const;
  [[nodiscard]] Report fit() const;

 private:
  struct FrameObservation {
    FloorObservation floor;
    Thumbnail picture;
    std::vector<std::string> lasers;  ///< Those of the rig's list whose stripes lie on this floor.
    std::vector<std::string> unseen;  ///< Those that may meet the floor, but gave no stripe for it.
  };
  /// The mean of the observations that agree on one floor. `rolled` says whether the robot moved
  /// between their frames.
  struct Consensus {
    FloorObservation floor;
    std::size_t frames = 0;
    bool rolled = false;
    std::vector<std::string> lasers;
    std::vector<std::string> unseen;  ///< The lasers that are unseen in all of these frames.
  };

  [[nodiscard]] std::optional<FloorObservation> floor_from_board(const Shot& shot);
  [[nodiscard]] std::optional<Consensus> consensus() const;
  [[nodiscard]] std::optional<double> change_deg(const FloorObservation& floor) const;
  void describe_stripe(const FloorObservation& floor, Report& report) const;
  void rule_out_a_wall(const Consensus& steady, Report& report) const;

  CalibrationOptions options_;
  Reference reference_;
  Mounting guess_;
  Ranger ranger_;
  std::optional<BoardDetector> board_detector_;
  std::size_t frames_ = 0;
  std::vector<FrameObservation> observations_;
};

}  // namespace rangeline::calib
