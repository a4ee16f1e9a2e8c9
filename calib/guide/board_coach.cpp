#include "calib/guide/board_coach.hpp"

#include <fmt/format.h>

#include "calib/board/pose_groups.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/stripe_line.hpp"
#include "calib/model/laser_list.hpp"

namespace rangeline::calib {
namespace {

Pixels outline_of_marks(const std::vector<Mark>& marks) {
  constexpr std::array<std::array<double, 2>, 4> diagonals{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  Pixels outline;
  for (const auto& diagonal : diagonals) {
    outline.push_back(std::ranges::max(marks, {}, [&](const Mark& mark) {
                        return mark.on_board_m.dot(Eigen::Vector2d(diagonal[0], diagonal[1]));
                      }).pixel);
  }
  return outline;
}

}  // namespace

BoardCoach::BoardCoach(const Board& board, const CalibrationOptions& options)
    : square_m_(board.square_m), lasers_(lasers_to_fit(options)), board_detector_(board, options) {
  if (const auto camera = options_for_lasers_on(options).camera) known_lens_ = camera->lens;
  update_progress();
}

void BoardCoach::see(const Shot& shot) {
  const Frame& frame = shot.lit;
  constexpr std::chrono::duration<double> least_still_time{0.4};
  if (!views_.empty() && frame.size() != views_.front().size) {
    views_.clear();  // The camera or its mode has changed, so the old views are void.
    update_progress();
  }
  const BoardView view = board_detector_.examine(shot, fmt::format("view {}", views_taken_ + 1));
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
    ++views_taken_;
    update_progress();
  }
}

void BoardCoach::drop_last() {
  if (!views_.empty()) drop(std::string(views_.back().name));
}

void BoardCoach::drop(const std::string& name) {
  std::erase_if(views_, [&](const BoardView& view) { return view.name == name; });
  held_ = {};
  update_progress();
}

void BoardCoach::update_progress() {
  const Size size = views_.empty() ? Size{1, 1} : views_.front().size;
  const Lens lens = known_lens_.value_or(nominal_lens(size));
  std::vector<Surface> boards;
  captured_.clear();
  for (const BoardView& view : views_) {
    boards.push_back({boards.size(), view.board.marks});
    captured_.push_back({view.name, outline_of_marks(view.board.marks)});
  }
  boards = place_boards(std::move(boards), lens, size).surfaces;
  for (Surface& board : boards) {
    // A stripe far from the pattern may still serve the fit, but may as well lie on the background,
    // so it does not count towards the coverage.
    constexpr double least_weight = 25;
    for (const LaserObservation& seen : views_[board.view].stripes) {
      const auto line = stripe_on_board(seen.points, board, lens);
      if (line && line->weight > least_weight) board.stripes.front() = line->samples;
    }
    captured_[board.view].has_stripe = board.has_any_stripe();
  }
  progress_.captured = views_.size();
  progress_.coverage = coverage_of(boards, size, known_lens_.has_value());
  if (lasers_ > 1) add_need_for_lasers(boards, size);
  progress_.ready = progress_.coverage.hints().empty() || views_.size() == most_views;
  progress_.hint = next_step();
}

/// Adds the need that each laser's stripe has been on enough boards. The lasers are told apart by
/// their planes, so this waits until the views give a lens.
void BoardCoach::add_need_for_lasers(const std::vector<Surface>& boards, Size size) {
  constexpr std::size_t least_views = 4;
  constexpr double least_tilt_deg = 15;
  constexpr std::size_t wanted_boards = 6;
  Coverage::Need need{"Lasers", 0, "Hold the board in the light of each laser, both near and far."};
  if (boards.size() >= least_views && (known_lens_ || tilt_spread_deg(boards) >= least_tilt_deg)) {
    const Bundle bundle =
        known_lens_ ? place_boards(boards, *known_lens_, size) : fit_lens(boards, size);
    const std::vector<BoardLine> lines = lines_on_boards(bundle, views_, group_by_pose(views_));
    const std::vector<FoundLaser> found = find_lasers(lines, bundle, square_m_);
    std::size_t stripes = 0;
    for (std::size_t i = 0; i < std::min(found.size(), lasers_); ++i) {
      const std::size_t own = lines_of(found[i], lines).size();
      stripes += std::min(own, wanted_boards);
      if (own < wanted_boards && found.size() >= lasers_)
        need.hint =
            fmt::format("Hold the board in the light of the laser {}.", place_text(found[i].plane));
    }
    if (!found.empty() && found.size() < lasers_)
      need.hint = fmt::format("The views show {} of {} lasers so far. {}", found.size(), lasers_,
                              need.hint);
    need.share = static_cast<double>(stripes) / static_cast<double>(wanted_boards * lasers_);
  }
  progress_.coverage.needs.push_back(need);
}

std::string BoardCoach::next_step() const {
  return progress_.ready ? "That is enough for a good fit." : progress_.coverage.hints().front();
}

}  // namespace rangeline::calib
