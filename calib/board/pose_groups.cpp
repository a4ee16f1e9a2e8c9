#include "calib/board/pose_groups.hpp"

#include <algorithm>

#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// Whether the board hardly moves between most of its pictures, as between the frames of a video.
bool moves_gradually(const std::vector<BoardView>& views, const std::vector<std::size_t>& boards) {
  std::size_t jumps = 0;
  for (std::size_t k = 1; k < boards.size(); ++k) {
    if (is_new(views[boards[k]], {views[boards[k - 1]]})) ++jumps;
  }
  return 2 * jumps < boards.size();
}

bool shows_a_stripe(std::span<const BoardView> views) {
  return std::ranges::any_of(views, [](const BoardView& view) { return view.laser.found(); });
}

/// If each pose has a run of `period` pictures, returns how many of them precede the board's. Only
/// the ends of the series can tell, which are the pictures before the first board that was found
/// and those after the last. Returns nothing if they allow several answers, or none.
std::optional<std::size_t> place_in_run(std::span<const BoardView> head,
                                        std::span<const BoardView> tail, std::size_t period) {
  const std::size_t leading = head.size();
  const std::size_t trailing = tail.size();
  if (!shows_a_stripe(head) && shows_a_stripe(tail) && trailing >= period - 1) return 0;
  if (!shows_a_stripe(tail) && shows_a_stripe(head) && leading >= period - 1) return period - 1;
  // The series consists of whole runs, though the board may have been missed in some.
  if ((leading + 1 + trailing) % period == 0) return leading % period;
  // Otherwise there are stray pictures. The first and the last board must still have whole runs.
  const std::size_t most = std::min(leading, period - 1);
  const std::size_t least = period - 1 - std::min(trailing, period - 1);
  return most == least ? std::optional(most) : std::nullopt;
}

/// If the boards' pictures come in one block, and the rest in blocks of the same length, returns
/// that length. The boards' block includes the pictures in which the board was missed, so it may
/// extend over neighbours without a stripe. Returns nothing if several lengths fit, or none.
std::optional<std::size_t> length_of_blocks(const std::vector<BoardView>& views,
                                            const std::vector<std::size_t>& boards) {
  const auto may_be_missed_board = [&](std::size_t i) {
    return std::ranges::any_of(
        boards, [&](std::size_t board) { return !is_lit_version_of(views[i], views[board]); });
  };
  std::size_t earliest = boards.front();
  while (earliest > 0 && may_be_missed_board(earliest - 1)) --earliest;
  std::size_t latest = boards.back();
  while (latest + 1 < views.size() && may_be_missed_board(latest + 1)) ++latest;

  std::vector<std::size_t> lengths;
  for (std::size_t length = boards.back() - boards.front() + 1;
       length <= latest - earliest + 1 && length < 2 * boards.size(); ++length) {
    const std::size_t first = boards.front() - boards.front() % length;
    const std::size_t last = first + length - 1;
    if (views.size() % length == 0 && first >= earliest && last >= boards.back() && last <= latest)
      lengths.push_back(length);
  }
  return lengths.size() == 1 ? std::optional(lengths.front()) : std::nullopt;
}

}  // namespace

std::vector<std::optional<std::size_t>> boards_by_order(const std::vector<BoardView>& views) {
  std::vector<std::optional<std::size_t>> owners(views.size());
  std::vector<std::size_t> boards;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].board.found()) boards.push_back(i);
  }
  if (boards.empty() || boards.size() == views.size()) return owners;
  const std::span all(views);
  const auto attach = [&](std::size_t picture, std::size_t board) {
    if (!views[picture].board.found() && views[picture].size == views[board].size &&
        is_lit_version_of(views[picture], views[board]))
      owners[picture] = board;
  };

  // A period is the number of pictures from one board to the next, where stripes lie between them.
  std::vector<double> periods;
  for (std::size_t k = 1; k < boards.size(); ++k) {
    if (shows_a_stripe(all.first(boards[k]).subspan(boards[k - 1] + 1)))
      periods.push_back(static_cast<double>(boards[k] - boards[k - 1]));
  }
  if (periods.empty()) {
    const std::optional<std::size_t> length = length_of_blocks(views, boards);
    if (!length) return owners;
    for (const std::size_t board : boards) {
      for (std::size_t i = board % *length; i < views.size(); i += *length) attach(i, board);
    }
  } else if (const auto period = static_cast<std::size_t>(median(periods));
             period <= Laser::most + 2) {
    const auto head = all.first(boards.front());
    // A video may begin and end anywhere in a run, but its neighbouring runs show the same pose.
    const std::optional<std::size_t> place =
        moves_gradually(views, boards)
            ? std::optional(shows_a_stripe(head) ? boards.front() % period : 0)
            : place_in_run(head, all.subspan(boards.back() + 1), period);
    if (!place) return owners;
    const std::size_t before = *place;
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
