#pragma once

#include <variant>

#include "calib/board/board_views.hpp"
#include "calib/methods/scene_motion.hpp"
#include "core/gauge/floor.hpp"

namespace rangeline::calib {

/// Finds the mounting of a calibrated rig, from a board on the floor or from the stripe there.
///
/// One straight stripe could as well lie on a wall. Two things tell the floor: the stripe is where
/// the rig's earlier mounting expects it, or it stays put in the picture while the robot rolls.
class FloorCalibration {
 public:
  /// The lens's height in metres, for the stripe on the floor; or a board that lies there.
  using Reference = std::variant<double, Board>;

  /// Throws an Error if the job's rig cannot do it.
  FloorCalibration(const Job& job, const Reference& reference);

  void see(const Shot& shot);
  [[nodiscard]] std::size_t frames() const { return frames_; }
  [[nodiscard]] std::size_t frames_wanted() const {
    return std::holds_alternative<Board>(reference_) ? 5 : 24;
  }
  /// Whether nothing so far shows that the stripe lies on the floor. The user should then roll the
  /// robot, and see() should get further frames.
  [[nodiscard]] bool needs_rolling() const;
  [[nodiscard]] Report fit() const;

 private:
  struct Sighting {
    FloorObservation floor;
    Thumbnail picture;
  };
  /// The sightings that agree on one floor. `rolled` says whether the robot moved among those.
  struct Consensus {
    FloorObservation floor;
    std::size_t frames = 0;
    bool rolled = false;
  };

  [[nodiscard]] std::optional<FloorObservation> by_board(const Shot& shot);
  [[nodiscard]] std::optional<Consensus> consensus() const;
  [[nodiscard]] std::optional<double> change_deg(const FloorObservation& floor) const;
  void describe_stripe(const FloorObservation& floor, Report& report) const;
  void rule_out_a_wall(const Consensus& steady, Report& report) const;

  Job job_;
  Reference reference_;
  Mounting guess_;
  Ranger ranger_;
  std::optional<BoardExaminer> examiner_;
  std::size_t frames_ = 0;
  std::vector<Sighting> sightings_;
};

}  // namespace rangeline::calib
