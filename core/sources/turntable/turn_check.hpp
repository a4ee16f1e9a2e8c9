#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/interfaces/table_steps.hpp"
#include "core/sources/strobe/turn_shots.hpp"

namespace rangeline {

/// Checks in the pictures that a table turns as it is told to. Its controller cannot know that: it
/// answers "ok" even if the motor has no power, or is wired to turn the other way.
///
/// The stripes and the table's plane give points whose place in space is known. The dark frame's
/// texture around each point is looked for in the next dark frame: where the turn would take it,
/// where the opposite turn would, and where it was. A patch votes if one of these is clearly the
/// best. A plain object on a plain table gives no votes.
class TurnCheck {
 public:
  enum class Direction { unknown, as_told, opposite };

  /// `cycle` ends with its only dark step.
  TurnCheck(const StrobePlan& plan, Cycle cycle, const Turntable& table);

  /// Takes the frames of one stop, which has a frame for each step of the cycle.
  void take(std::span<const ExaminedFrame> frames, double angle_deg);

  [[nodiscard]] Direction direction() const;
  /// Whether the pictures have shown any movement since the first stop.
  [[nodiscard]] bool has_moved() const {
    return have_stripes_moved_ || direction() != Direction::unknown;
  }

 private:
  struct Stop {
    std::vector<ExaminedFrame> frames;
    double angle_deg = 0;
  };

  /// Returns points that turn with the table, in the optical frame.
  [[nodiscard]] std::vector<Eigen::Vector3d> points_at(const Stop& stop, const Lens& lens) const;
  void count_votes(const Stop& before, const Stop& now, const Lens& lens);

  Rig rig_;
  Cycle cycle_;
  bool are_in_turn_;
  Eigen::Vector3d centre_m_;
  Eigen::Vector3d axis_;
  std::vector<StripeSketch> first_stripes_;
  std::optional<Stop> last_;
  int votes_as_told_ = 0;
  int votes_opposite_ = 0;
  bool have_stripes_moved_ = false;
};

}  // namespace rangeline
