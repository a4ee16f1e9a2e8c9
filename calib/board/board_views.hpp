#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "calib/board/board.hpp"
#include "calib/model/calibration_options.hpp"
#include "calib/model/laser_finder.hpp"
#include "rangeline/frame.hpp"

namespace rangeline::calib {

/// The board as it was found in one picture.
struct BoardObservation {
  /// The grid that was seen. A chessboard is found whatever its count, and even if a part is out of
  /// view, so this may differ from the board that was sought.
  Grid grid;
  std::vector<Mark> marks;  ///< Empty if no board was found.
  std::string why_not;      ///< The likely reason, for the user, if no board was found.

  [[nodiscard]] bool found() const { return !marks.empty(); }
};

/// Finds the board, ignoring the pixels that are covered by the stripes in the same frame. It looks
/// in the colour channel that the first of them lights least.
BoardObservation find_board(const Frame& frame, const Board& board,
                            std::span<const LaserObservation> stripes);

/// Tries other patterns and counts than those of `board`, to tell a user who has described it
/// wrongly. Returns the first that the frame shows, or nothing. It may take seconds.
std::optional<Board> other_board_in(const Frame& frame, const Board& board,
                                    std::optional<double> laser_hue_deg);

/// How far the board has moved between two observations, from whichever end their marks are
/// numbered. It is infinite if either has no board.
double movement_px(const BoardObservation& a, const BoardObservation& b);

/// The board and the lasers in one shot.
struct BoardView {
  std::string name;
  Size size;
  BoardObservation board;
  LaserObservation laser;  ///< The strongest stripe. A calibration of one laser is fitted to this.
  std::vector<LaserObservation> stripes;  ///< All the stripes, as from LaserFinder::find_all().
};

/// Finds the board and the stripes in a sequence of shots.
class BoardDetector {
 public:
  BoardDetector(const Board& board, const CalibrationOptions& options);

  [[nodiscard]] BoardView examine(const Shot& shot, std::string name);

  /// Appends the shot's view to `views`. If consecutive pictures show the same pose with a laser on
  /// and off, the stripes are found again in their difference.
  void append(const Shot& shot, std::string name, std::vector<BoardView>& views);

 private:
  void find_stripes(const Shot& shot, BoardView& view);
  [[nodiscard]] BoardObservation board_in(const Shot& shot, const BoardView& view) const;

  Board board_;
  Rig rig_;  ///< It has only the lasers that are on.
  bool fits_list_;
  LaserFinder finder_;
  /// The latest frames that show one pose, with the indices of their views.
  std::vector<std::pair<std::size_t, Frame>> same_pose_frames_;
};

/// Whether the laser is so much stronger in `on` that it must have been switched off in `off`.
bool is_lit_version_of(const BoardView& on, const BoardView& off);

/// Whether the board is in the same place in both views, as nearly as a hand can hold it.
bool same_pose(const BoardView& a, const BoardView& b);
/// Whether the board's pose differs clearly from its pose in each of the other views.
bool is_new(const BoardView& view, const std::vector<BoardView>& others);

/// Chooses up to 30 views with different poses from a video's many, preferring those in which the
/// board is still. Up to 48 views are returned as they are. A chosen view keeps the pictures
/// without a board that belong to it, and those of the same pose that are up to `companions` places
/// away.
std::vector<BoardView> select_distinct_views(const std::vector<BoardView>& views,
                                             std::size_t companions = 0);

/// Moves the stripe of each laser-on picture to the laser-off picture of the same pose, and clears
/// views that only repeat a pose. It notes both in the report, which must have a row for each view.
void join_pairs(std::vector<BoardView>& views, Report& report);

}  // namespace rangeline::calib
