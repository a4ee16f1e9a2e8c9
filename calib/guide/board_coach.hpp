#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/board/coverage.hpp"

namespace rangeline::calib {

/// A view that has been captured, for display.
struct CapturedView {
  std::string name;  ///< No other view of the calibration has it, even after some are dropped.
  Pixels outline;    ///< The four outermost marks of its board, in their order around the board.
  bool has_stripe = false;
  std::optional<double> length_m;  ///< The distance of a wall, or the height of a block.
};

/// The state of a live board calibration, for display.
struct BoardProgress {
  std::vector<Mark> marks;  ///< The board's marks in the last frame.
  bool is_new = false;      ///< Whether that frame's pose will be captured once it is held still.
  std::size_t captured = 0;
  Coverage coverage;
  std::string hint;    ///< What to do next.
  bool ready = false;  ///< Whether there are enough views for a fit.
};

/// Watches live frames, and captures the board whenever it is held still in a new pose.
class BoardCoach {
 public:
  static constexpr std::size_t most_views = 30;

  /// Throws an Error if the options do not suit the rig's list of lasers.
  BoardCoach(const Board& board, const CalibrationOptions& options);

  void see(const Shot& shot);
  void drop_last();
  /// Forgets the view of this name, if there is one.
  void drop(const std::string& name);

  [[nodiscard]] const BoardProgress& progress() const { return progress_; }
  [[nodiscard]] const std::vector<BoardView>& views() const { return views_; }
  [[nodiscard]] const std::vector<CapturedView>& captured() const { return captured_; }

 private:
  void update_progress();
  [[nodiscard]] std::string next_step() const;
  void add_need_for_lasers(const std::vector<Surface>& boards, Size size);

  double square_m_;
  std::size_t lasers_;  ///< How many lasers are to be fitted.
  std::optional<Lens> known_lens_;
  BoardDetector board_detector_;
  std::vector<BoardView> views_;
  std::vector<CapturedView> captured_;       ///< One for each of `views_`.
  std::size_t views_taken_ = 0;              ///< It includes those that were dropped.
  BoardView held_;                           ///< The view in which the board came to rest.
  std::chrono::microseconds held_since_{0};  ///< The time of that view.
  BoardProgress progress_;
};

}  // namespace rangeline::calib
