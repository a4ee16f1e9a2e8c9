#include "calib/board/board_finder.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calib/board/symmetry.hpp"
#include "calib/fit/statistics.hpp"
#include "core/files/convert.hpp"

namespace rangeline::calib {
namespace {

/// Marks to a pixel or so, row by row.
struct RoughGrid {
  Grid grid{0, 0};
  std::vector<cv::Point2f> points;
};

cv::Mat1b least_lit_channel(const Frame& frame, std::optional<double> laser_hue_deg) {
  const Frame bgr = to_bgr(frame);
  const Plane plane = bgr.layout().planes[0];
  // cv::Mat has no view of constant pixels; these are only read.
  const cv::Mat pixels(bgr.size().height, bgr.size().width, CV_8UC3,
                       const_cast<std::uint8_t*>(bgr.bytes().data()) + plane.offset_bytes,
                       plane.stride_bytes);
  cv::Mat1b channel;
  if (!laser_hue_deg) {
    cv::cvtColor(pixels, channel, cv::COLOR_BGR2GRAY);
  } else {
    const bool bluish = *laser_hue_deg > 100 && *laser_hue_deg < 300;
    cv::extractChannel(pixels, channel, bluish ? 2 : 0);
  }
  return channel;
}

/// The level that this share of the pixels stays under.
double level_below(const cv::Mat1b& picture, double share) {
  std::array<int, 256> counts{};
  for (const std::uint8_t level : picture) ++counts[level];
  double left = share * static_cast<double>(picture.total());
  int level = 0;
  while (level < 255 && (left -= counts[level]) > 0) ++level;
  return level;
}

/// A copy of at most `side_px`, with the contrast that a dark board lacks beside a bright stripe.
cv::Mat1b prepared(const cv::Mat1b& picture, int side_px) {
  const double scale = std::min(1.0, 1.0 * side_px / std::max(picture.cols, picture.rows));
  cv::Mat1b small;
  cv::resize(picture, small, {cvCeil(picture.cols * scale), cvCeil(picture.rows * scale)}, 0, 0,
             cv::INTER_AREA);
  const double gain = 200 / std::clamp(level_below(small, 0.96), 10.0, 200.0);
  small *= gain;
  return small;
}

RoughGrid rough_chessboard(const cv::Mat1b& picture, Grid expected) {
  RoughGrid rough;
  cv::Mat counts;
  if (cv::findChessboardCornersSB(picture, {3, 3}, rough.points, cv::CALIB_CB_LARGER, counts)) {
    rough.grid = {counts.cols, counts.rows};
  }
  if (rough.grid.count() >= expected.count()) return rough;
  // The older method copes better with some boards that a thick stripe cuts in two.
  std::vector<cv::Point2f> corners;
  if (picture.total() < 500'000 &&
      cv::findChessboardCorners(picture, {expected.columns, expected.rows}, corners,
                                cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_FAST_CHECK)) {
    return {expected, corners};
  }
  return rough;
}

RoughGrid rough_circles(const cv::Mat1b& picture, const Board& board) {
  cv::SimpleBlobDetector::Params blobs;
  blobs.minArea = 12;
  blobs.maxArea = static_cast<float>(picture.total()) / static_cast<float>(board.grid.count());
  blobs.minDistBetweenBlobs = 4;
  blobs.minThreshold = 20;
  blobs.minConvexity = 0.85F;
  const int layout = board.pattern == Pattern::acircles ? cv::CALIB_CB_ASYMMETRIC_GRID
                                                        : cv::CALIB_CB_SYMMETRIC_GRID;
  // Opening wipes out a thin bright stripe, which would cut each dark circle in its way in two.
  cv::Mat1b opened;
  cv::morphologyEx(picture, opened, cv::MORPH_OPEN,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
  for (const cv::Mat1b& dark_circles : {opened, cv::Mat1b(255 - opened)}) {
    for (const int method : {0, int{cv::CALIB_CB_CLUSTERING}}) {
      std::vector<cv::Point2f> centres;
      if (cv::findCirclesGrid(dark_circles, {board.grid.columns, board.grid.rows}, centres,
                              layout | method, cv::SimpleBlobDetector::create(blobs))) {
        return {board.grid, centres};
      }
    }
  }
  return {};
}

/// Tries a small copy first, which is quick and finds all but distant boards.
RoughGrid rough_grid(const cv::Mat1b& picture, const Board& board) {
  RoughGrid best;
  for (const int side_px : {640, 1400}) {
    const cv::Mat1b small = prepared(picture, side_px);
    if (std::min(small.cols, small.rows) < 32) break;
    RoughGrid rough;
    try {
      rough = board.pattern == Pattern::chessboard ? rough_chessboard(small, board.grid)
                                                   : rough_circles(small, board);
    } catch (const cv::Exception&) {
      continue;  // OpenCV's finders assert on some clutter, where they should find nothing.
    }
    const float scale = static_cast<float>(picture.cols) / static_cast<float>(small.cols);
    const cv::Point2f half(0.5F, 0.5F);
    for (cv::Point2f& point : rough.points) point = (point + half) * scale - half;
    if (rough.grid.count() > best.grid.count()) best = rough;
    if (best.grid.count() >= board.grid.count() || small.size() == picture.size()) break;
  }
  return best;
}

std::vector<Mark> refined_marks(const cv::Mat1b& picture, const RoughGrid& rough,
                                const Board& board) {
  cv::Mat1f smooth;
  picture.convertTo(smooth, CV_32F);
  cv::GaussianBlur(smooth, smooth, {}, 0.8);
  std::vector<Mark> marks;
  for (int i = 0; i < rough.grid.count(); ++i) {
    const cv::Point2f& point = rough.points[i];
    double spacing_px = std::numeric_limits<double>::infinity();
    for (const cv::Point2f& other : rough.points) {
      if (&other != &point) spacing_px = std::min(spacing_px, cv::norm(other - point));
    }
    // A circle's window must hold its whole rim, however it is foreshortened.
    const double radius_px = board.pattern == Pattern::chessboard
                                 ? std::clamp(0.5 * spacing_px, 3.0, 20.0)
                                 : 0.55 * spacing_px;
    if (const auto centre = centre_of_symmetry(smooth, {point.x, point.y}, radius_px)) {
      marks.push_back({board.position_m(i % rough.grid.columns, i / rough.grid.columns), *centre});
    }
  }
  return marks;
}

std::string why_no_board(const cv::Mat1b& picture, const Board& board) {
  if (level_below(picture, 0.96) < 12) return "no board: the picture is too dark";
  if (level_below(picture, 0.6) > 250) return "no board: the picture is overexposed";
  return board.pattern == Pattern::chessboard
             ? "no board: out of view, too far, blurred or too steeply tilted"
             : "no board: every circle must be in view, sharp and unbroken";
}

}  // namespace

BoardSighting find_board(const Frame& frame, const Board& board,
                         std::optional<double> laser_hue_deg) {
  constexpr std::size_t least_marks = 12;
  const cv::Mat1b picture = least_lit_channel(frame, laser_hue_deg);
  const RoughGrid rough = rough_grid(picture, board);
  if (rough.grid.count() == 0) return {.why_not = why_no_board(picture, board)};
  std::vector<Mark> marks = refined_marks(picture, rough, board);
  if (marks.size() < std::max(least_marks, rough.points.size() * 2 / 3)) {
    return {.why_not = "too little of the board is in view and sharp"};
  }
  return {rough.grid, std::move(marks)};
}

std::optional<Board> other_board_in(const Frame& frame, const Board& board,
                                    std::optional<double> laser_hue_deg) {
  const auto [columns, rows] = board.grid;
  const std::array<Board, 6> others{{{Pattern::chessboard, board.grid},
                                     {Pattern::circles, board.grid},
                                     {Pattern::circles, {columns + 1, rows + 1}},
                                     {Pattern::circles, {columns - 1, rows - 1}},
                                     {Pattern::acircles, board.grid},
                                     {Pattern::acircles, {rows, columns}}}};
  for (const Board& other : others) {
    const BoardSighting seen = find_board(frame, other, laser_hue_deg);
    if (seen.found()) return Board{other.pattern, seen.grid, board.square_m};
  }
  return std::nullopt;
}

double movement_px(const BoardSighting& a, const BoardSighting& b) {
  constexpr double far_px = std::numeric_limits<double>::infinity();
  if (!a.found() || !b.found()) return far_px;
  std::vector<double> gaps_px;
  for (const Mark& mark : a.marks) {
    double gap_px = far_px;
    for (const Mark& other : b.marks) gap_px = std::min(gap_px, (mark.pixel - other.pixel).norm());
    gaps_px.push_back(gap_px);
  }
  // A board that has moved by whole squares still covers most of its old corners, so the gap that
  // counts is among the largest.
  std::ranges::sort(gaps_px);
  return gaps_px[gaps_px.size() * 15 / 16];
}

}  // namespace rangeline::calib
