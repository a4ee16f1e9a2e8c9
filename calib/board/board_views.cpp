#include "calib/board/board_views.hpp"

#include <algorithm>
#include <utility>

#include "calib/board/pose_groups.hpp"
#include "calib/model/laser_list.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::calib {
namespace {

double board_shift_px(const BoardView& a, const BoardView& b) {
  // One view may have fewer marks than the other, so the smaller of the two directions is taken.
  return std::min(movement_px(a.board, b.board), movement_px(b.board, a.board));
}

void move_stripe(std::vector<BoardView>& views, std::size_t on, std::size_t off, Report& report) {
  views[off].laser = std::exchange(views[on].laser, {});
  views[off].stripes = std::exchange(views[on].stripes, {});
  views[on].board = {};
  report.views[on].used = true;
  report.views[on].note = "laser on: the stripe for " + views[off].name;
}

/// Pairs pictures by their order. A laser-on picture may be exposed for the stripe alone, and then
/// shows no board to match it by.
void join_pairs_by_order(std::vector<BoardView>& views, Report& report) {
  const std::vector<std::optional<std::size_t>> owners = boards_by_order(views);
  for (std::size_t on = 0; on < views.size(); ++on) {
    // A board that has been given a stripe keeps it.
    if (const auto off = owners[on]; off && is_lit_version_of(views[on], views[*off]))
      move_stripe(views, on, *off, report);
  }
}

}  // namespace

BoardDetector::BoardDetector(const Board& board, const CalibrationOptions& options)
    : board_(board),
      rig_(with_only_lasers(options.rig, options.only)),
      fits_list_(fits_list_of_lasers(options)),
      finder_(rig_.of_laser(0).settings, options.device) {}

void BoardDetector::find_stripes(const Shot& shot, BoardView& view) {
  std::vector<Settings> lasers;
  for (std::size_t i = 0; i < rig_.laser_count(); ++i) lasers.push_back(rig_.of_laser(i).settings);
  view.stripes.clear();
  if (shot.turns.empty()) view.stripes = finder_.find_all(shot, lasers);
  for (const Turn& turn : shot.turns) {
    const auto known = std::ranges::find(rig_.lasers, turn.laser, &Laser::name);
    const Settings own =
        known == rig_.lasers.end() ? rig_.settings : settings_of_laser(rig_, *known);
    for (LaserObservation& seen : finder_.find_all({turn.frame, shot.dark}, {own})) {
      seen.turn = turn.laser;
      view.stripes.push_back(std::move(seen));
    }
  }
  std::ranges::stable_sort(view.stripes, std::greater(), &LaserObservation::strength);
  if (!fits_list_) {
    view.laser = finder_.find({shot.lit, shot.dark});
  } else {
    view.laser = view.stripes.empty() ? LaserObservation{} : view.stripes.front();
  }
}

BoardObservation BoardDetector::board_in(const Shot& shot, const BoardView& view) const {
  if (!fits_list_) return find_board(shot.lit, board_, std::span(&view.laser, 1));
  // Several stripes hide many corners, and none lies on the dark frame.
  if (shot.dark) {
    if (BoardObservation seen = find_board(*shot.dark, board_, {}); seen.found()) return seen;
  }
  BoardObservation seen = find_board(shot.lit, board_, view.stripes);
  if (seen.found() || view.stripes.size() < 2) return seen;
  // On a small board, the masks of all the stripes together may leave too few corners.
  return find_board(shot.lit, board_, std::span(&view.laser, 1));
}

BoardView BoardDetector::examine(const Shot& shot, std::string name) {
  BoardView view{std::move(name), shot.lit.size()};
  find_stripes(shot, view);
  view.board = board_in(shot, view);
  return view;
}

void BoardDetector::append(const Shot& shot, std::string name, std::vector<BoardView>& views) {
  BoardView view = examine(shot, std::move(name));
  if (shot.dark || !shot.turns.empty() || views.empty() || !same_pose(view, views.back()))
    same_pose_frames_.clear();
  for (const auto& [index, frame] : same_pose_frames_) {
    if (is_lit_version_of(view, views[index])) {
      find_stripes({shot.lit, frame}, view);
    } else if (is_lit_version_of(views[index], view)) {
      find_stripes({frame, shot.lit}, views[index]);
    }
  }
  if (same_pose_frames_.size() == (fits_list_ ? Laser::most : 1))
    same_pose_frames_.erase(same_pose_frames_.begin());
  same_pose_frames_.emplace_back(views.size(), shot.lit);
  views.push_back(std::move(view));
}

bool is_lit_version_of(const BoardView& on, const BoardView& off) {
  constexpr double least_strength_ratio = 3;
  return on.laser.strength > least_strength_ratio * off.laser.strength;
}

bool same_pose(const BoardView& a, const BoardView& b) {
  const double tremor_px = 0.7 + 0.001 * a.size.width;  // 2 px at a width of 1280.
  return a.size == b.size && board_shift_px(a, b) < tremor_px;
}

bool is_new(const BoardView& view, const std::vector<BoardView>& others) {
  constexpr double least_move_per_width = 0.025;
  return std::ranges::all_of(others, [&](const BoardView& other) {
    return std::max(movement_px(view.board, other.board), movement_px(other.board, view.board)) >
           least_move_per_width * view.size.width;
  });
}

std::vector<BoardView> select_distinct_views(const std::vector<BoardView>& views,
                                             std::size_t companions) {
  constexpr std::size_t most_without_selection = 48;
  constexpr std::size_t most_kept = 30;
  constexpr std::size_t enough_still = 12;
  const std::vector<std::optional<std::size_t>> owners = boards_by_order(views);
  if (std::cmp_less_equal(std::ranges::count(owners, std::optional<std::size_t>()),
                          most_without_selection))
    return views;

  const std::size_t last = views.size() - 1;
  const auto neighbours = [&](std::size_t i) {
    return std::pair(&views[i == 0 ? 1 : i - 1], &views[i == last ? i - 1 : i + 1]);
  };
  // Sorting puts still views first, among those the views with a stripe, and then the stillest.
  struct Rank {
    bool moving;
    bool dark;
    double motion_px;
    std::size_t index;
    auto operator<=>(const Rank&) const = default;
  };
  std::vector<Rank> ranks;
  for (std::size_t i = 0; i <= last; ++i) {
    const BoardView& view = views[i];
    if (!view.board.found()) continue;
    const auto [before, after] = neighbours(i);
    const bool has_stripe = view.laser.found() || std::ranges::count(owners, std::optional(i)) > 0;
    ranks.push_back({!same_pose(view, *before) && !same_pose(view, *after), !has_stripe,
                     board_shift_px(view, *before) + board_shift_px(view, *after), i});
  }
  if (ranks.empty()) return {views.front(), views[last / 2], views.back()};
  std::sort(ranks.begin(), ranks.end());

  std::vector<BoardView> kept;
  std::vector<std::size_t> chosen;
  for (const Rank& rank : ranks) {
    // A rolling shutter distorts a moving board, so such views are taken only if too few are still.
    if (kept.size() == most_kept ||
        (rank.moving && !ranks.front().moving && kept.size() >= enough_still)) {
      break;
    }
    if (!is_new(views[rank.index], kept)) continue;
    kept.push_back(views[rank.index]);
    chosen.push_back(rank.index);
  }
  kept.clear();
  for (std::size_t i = 0; i <= last; ++i) {
    const auto brings_along = [&](std::size_t board) {
      const bool is_near = std::max(i, board) - std::min(i, board) <= companions;
      return i == board || owners[i] == board || (is_near && same_pose(views[i], views[board]));
    };
    if (std::ranges::any_of(chosen, brings_along)) kept.push_back(views[i]);
  }
  return kept;
}

void join_pairs(std::vector<BoardView>& views, Report& report) {
  for (std::size_t later = 0; later < views.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (!same_pose(views[earlier], views[later])) continue;
      if (is_lit_version_of(views[later], views[earlier])) {
        move_stripe(views, later, earlier, report);
      } else if (is_lit_version_of(views[earlier], views[later])) {
        move_stripe(views, earlier, later, report);
      } else {
        views[later].board = {};
        views[later].laser = {};
        report.views[later].leave_out("the same pose as " + views[earlier].name);
      }
    }
  }
  join_pairs_by_order(views, report);
}

}  // namespace rangeline::calib
