#include "calib/board/board.hpp"
#include "calib/guide/guide.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

const Rig picture_rig = sim::demo_rig({800, 450});

Frame picture_of(const sim::Board& board, std::size_t pose, PixelFormat format = PixelFormat::bgr) {
  const auto poses = sim::good_board_poses(board, picture_rig);
  return sim::Simulator(sim::board_scene(board, poses.at(pose), picture_rig)).render(0, format);
}

BoardObservation board_in(const Frame& frame, const Board& board) {
  return BoardDetector(board, {}).examine(frame, "").board;
}

/// The RMS distance from each detected mark to the nearest true mark.
double mark_error_px(const BoardObservation& seen, const sim::Board& board, std::size_t pose) {
  const Eigen::Isometry3d placed = sim::good_board_poses(board, picture_rig).at(pose);
  double sum = 0;
  for (const Mark& mark : seen.marks) {
    double nearest = 1e9;
    for (int i = 0; i < board.columns * board.rows; ++i) {
      const Eigen::Vector3d at =
          board.square_m * Eigen::Vector3i(i % board.columns, i / board.columns, 0).cast<double>();
      nearest = std::min(nearest, (project(*picture_rig.lens, placed * at) - mark.pixel).norm());
    }
    sum += nearest * nearest;
  }
  return std::sqrt(sum / static_cast<double>(seen.marks.size()));
}

TEST(BoardFinder, FindsCornersAndCirclesUnderTheStripeToAFractionOfAPixel) {
  for (const auto& [printed, pattern] :
       {std::pair(sim::Board::Pattern::chessboard, Pattern::chessboard),
        std::pair(sim::Board::Pattern::circles, Pattern::circles)}) {
    const sim::Board board{.pattern = printed};
    const BoardObservation seen = board_in(picture_of(board, 1), {pattern});
    EXPECT_GE(seen.marks.size(), 44U);
    EXPECT_LT(mark_error_px(seen, board, 1), 0.15);
  }
}

TEST(BoardFinder, FindsAVeryDarkBoardBesideABrightStripeInGrey) {
  const sim::Board board{.white = 0.03F, .black = 0.004F};
  const BoardObservation seen = board_in(picture_of(board, 0, PixelFormat::grey8), {});
  EXPECT_GE(seen.marks.size(), 45U);
  EXPECT_LT(mark_error_px(seen, board, 0), 0.4);
}

TEST(BoardFinder, FindsTheTruePatternAndCount) {
  EXPECT_EQ(board_in(picture_of({}, 1), {.grid = {10, 7}}).grid.landscape(), (Grid{9, 6}));
  const Frame circles = picture_of({.pattern = sim::Board::Pattern::circles}, 1);
  EXPECT_FALSE(board_in(circles, {}).found());
  EXPECT_EQ(other_board_in(circles, {}, 0).value().pattern, Pattern::circles);
}

TEST(BoardFinder, SaysWhyNoBoardWasFound) {
  const std::vector<std::uint8_t> black(64 * 48);
  for (const Size size : {Size{64, 48}, Size{1, 1}}) {
    const Frame frame(FrameLayout::packed(PixelFormat::grey8, size), black);
    EXPECT_TRUE(mentions(find_board(frame, {}, {}).why_not, {"too dark"}));
  }
}

Frame at_time(Frame frame, int ms) {
  frame.stamp.time = std::chrono::milliseconds(ms);
  return frame;
}

TEST(BoardCoach, CapturesOnlyWhatIsStillAndNew) {
  const Frame first = picture_of({}, 0);
  const Frame second = picture_of({}, 1);
  BoardCoach coach({.square_m = 0.03}, {});
  const BoardProgress& progress = coach.progress();
  coach.see(at_time(first, 0));
  coach.see(at_time(second, 600));
  coach.see(at_time(first, 1200));
  EXPECT_EQ(progress.captured, 0U);
  EXPECT_EQ(progress.hint, "Hold still.");
  coach.see(at_time(first, 1800));
  EXPECT_EQ(progress.captured, 1U);
  coach.see(at_time(first, 2400));
  EXPECT_EQ(progress.captured, 1U);
  EXPECT_FALSE(progress.ready);
  EXPECT_GT(std::ranges::count(progress.coverage.covered, true), 0);
  coach.drop_last();
  EXPECT_EQ(std::ranges::count(progress.coverage.covered, true), 0);
}

TEST(Guide, LeadsFromFramesOfABoardToAGoodRig) {
  Guide guide;
  guide.begin_board({.square_m = 0.03}, {});
  const std::size_t poses = sim::good_board_poses({}, picture_rig).size();
  for (std::size_t pose = 0; pose < poses && !guide.state().report; ++pose) {
    const Frame frame = picture_of({}, pose);
    for (const int ms : {0, 500}) {
      guide.see(at_time(frame, 1000 * static_cast<int>(pose) + ms));
      guide.wait();
    }
  }
  const GuideState state = guide.state();
  ASSERT_TRUE(state.report) << state.board.value().hint << state.problem;
  EXPECT_EQ(state.report->grade, Grade::good);
  EXPECT_LT(worst_range_error(*state.report, picture_rig), 0.004);
}

TEST(Printable, IsTrueToScaleAndRefusesWhatDoesNotFit) {
  const Board board{.square_m = 0.025};
  const std::string svg = board_svg(board, Paper::automatic);
  EXPECT_TRUE(mentions(
      svg, {R"(width="297mm" height="210mm" viewBox="0 0 297 210")",
            R"(<rect x="23.5" y="11.5" width="25" height="25"/>)",
            R"(<rect x="223.5" y="161.5" width="25" height="25"/>)", "--board 9x6 --square 25mm"}));
  EXPECT_EQ(paper_for({.square_m = 0.03}, Paper::automatic), Paper::a3);
  EXPECT_EQ(paper_for(board, Paper::letter), Paper::letter);
  EXPECT_TRUE(mentions(error_of([] { paper_for({.square_m = 0.03}, Paper::a4); }),
                       {"does not fit on a4", "--square 25mm"}));
}

}  // namespace
}  // namespace rangeline::calib
