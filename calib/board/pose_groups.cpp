#include "calib/board/pose_groups.hpp"

#include <algorithm>

#include "core/base/averages.hpp"

namespace rangeline::calib {

std::vector<std::optional<std::size_t>> boards_by_order(const std::vector<BoardView>& views) {
  std::vector<std::optional<std::size_t>> owners(views.size());
  std::vector<std::size_t> boards;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < views.size(); ++i)
    (views[i].board.found() ? boards : others).push_back(i);
  if (boards.empty() || others.empty()) return owners;
  const auto has_stripe = [&](std::size_t first, std::size_t end) {
    return std::ranges::any_of(std::span(views).subspan(first, end - first),
                               [](const BoardView& view) { return view.laser.found(); });
  };
  const auto attach = [&](std::size_t picture, std::size_t board) {
    if (!views[picture].board.found() && views[picture].size == views[board].size &&
        is_lit_version_of(views[picture], views[board]))
      owners[picture] = board;
  };

  // A period is the number of pictures from one board to the next, where stripes lie between them.
  std::vector<double> periods;
  for (std::size_t k = 1; k < boards.size(); ++k) {
    if (has_stripe(boards[k - 1] + 1, boards[k]))
      periods.push_back(static_cast<double>(boards[k] - boards[k - 1]));
  }
  if (periods.empty() && others.size() % boards.size() == 0) {
    for (std::size_t k = 0; k < others.size(); ++k) attach(others[k], boards[k % boards.size()]);
  } else if (const auto period = static_cast<std::size_t>(median(periods));
             period > 0 && period <= Laser::most + 2) {
    const std::size_t before = has_stripe(0, boards.front()) ? boards.front() % period : 0;
    for (const std::size_t board : boards) {
      for (std::size_t i = board - before; i < std::min(board - before + period, views.size()); ++i)
        attach(i, board);
    }
  }
  // If only a few pictures were attached, they are probably ordinary views in which the board was
  // missed, so their order says nothing about their pose.
  const auto attached =
      std::ranges::count_if(owners, [](const auto& owner) { return owner.has_value(); });
  if (attached < 2 || 3 * attached < std::ssize(periods)) std::ranges::fill(owners, std::nullopt);
  return owners;
}

std::vector<std::optional<std::size_t>> group_by_pose(const std::vector<BoardView>& views) {
  std::vector<std::size_t> boards;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].board.found()) boards.push_back(i);
  }
  std::ranges::stable_sort(boards, {}, [&](std::size_t i) {
    return std::pair(-std::ssize(views[i].board.marks), views[i].laser.strength);
  });
  std::vector<std::optional<std::size_t>> groups(views.size());
  std::vector<std::size_t> leaders;
  for (const std::size_t i : boards) {
    const auto leader = std::ranges::find_if(
        leaders, [&](std::size_t other) { return same_pose(views[i], views[other]); });
    groups[i] = leader == leaders.end() ? i : *leader;
    if (groups[i] == i) leaders.push_back(i);
  }
  const std::vector<std::optional<std::size_t>> owners = boards_by_order(views);
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (const auto owner = owners[i]) groups[i] = groups[*owner];
  }
  return groups;
}

std::vector<BoardLine> lines_on_boards(const Bundle& bundle, const std::vector<BoardView>& views,
                                       const std::vector<std::optional<std::size_t>>& groups) {
  std::vector<BoardLine> lines;
  for (std::size_t board = 0; board < bundle.surfaces.size(); ++board) {
    for (std::size_t picture = 0; picture < views.size(); ++picture) {
      if (!groups[picture] || groups[picture] != groups[bundle.surfaces[board].view]) continue;
      for (const LaserObservation& seen : views[picture].stripes)
        add_lines_on_board(seen, bundle, board, picture, lines);
    }
  }
  return lines;
}

}  // namespace rangeline::calib
