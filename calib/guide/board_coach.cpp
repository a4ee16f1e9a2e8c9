#include "calib/guide/board_coach.hpp"

#include <fmt/format.h>

#include "calib/fit/bundle.hpp"
#include "calib/fit/stripe_line.hpp"

namespace rangeline::calib {

BoardCoach::BoardCoach(const Board& board, const CalibrationOptions& options)
    : board_detector_(board, options) {
  if (options.camera) known_lens_ = options.camera->lens;
  update_progress();
}

void BoardCoach::see(const Shot& shot) {
  const Frame& frame = shot.lit;
  constexpr std::chrono::duration<double> least_still_time{0.4};
  if (!views_.empty() && frame.size() != views_.front().size) {
    views_.clear();  // The camera or its mode has changed, so the old views are void.
    update_progress();
  }
  const BoardView view = board_detector_.examine(shot, fmt::format("view {}", views_.size() + 1));
  if (!same_pose(view, held_) || frame.stamp.time < held_since_) {
    held_ = view;
    held_since_ = frame.stamp.time;
  }
  progress_.marks = view.board.marks;
  progress_.is_new = false;
  if (!view.board.found()) {
    progress_.hint =
        progress_.ready ? next_step() : fmt::format("Show the board ({}).", view.board.why_not);
  } else if (views_.size() == most_views || !is_new(view, views_)) {
    progress_.hint = next_step();
  } else if (frame.stamp.time - held_since_ < least_still_time) {
    progress_.is_new = true;
    progress_.hint = "Hold still.";
  } else {
    views_.push_back(view);
    update_progress();
  }
}

void BoardCoach::drop_last() {
  if (!views_.empty()) views_.pop_back();
  held_ = {};
  update_progress();
}

void BoardCoach::update_progress() {
  const Size size = views_.empty() ? Size{1, 1} : views_.front().size;
  const Lens lens = known_lens_.value_or(nominal_lens(size));
  std::vector<Surface> boards;
  for (const BoardView& view : views_) boards.push_back({boards.size(), view.board.marks});
  boards = place_boards(std::move(boards), lens, size).surfaces;
  for (Surface& board : boards) {
    // A stripe far from the pattern may still serve the fit, but may as well lie on the background,
    // so it does not count towards the coverage.
    constexpr double least_weight = 25;
    const auto line = stripe_on_board(views_[board.view].laser.points, board, lens);
    if (line && line->weight > least_weight) board.stripe = line->samples;
  }
  progress_.captured = views_.size();
  progress_.coverage = coverage_of(boards, size, known_lens_.has_value());
  progress_.ready = progress_.coverage.hints().empty() || views_.size() == most_views;
  progress_.hint = next_step();
}

std::string BoardCoach::next_step() const {
  return progress_.ready ? "That is enough for a good fit." : progress_.coverage.hints().front();
}

}  // namespace rangeline::calib
