// Finds a calibration board in a frame. OpenCV's detectors locate the grid in a reduced copy of the
// picture, and each mark is then refined at full resolution as a centre of symmetry.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calib/board/board_picture.hpp"
#include "calib/board/board_views.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The sides of the reduced copies. The small one is quick, and the large one shows distant boards.
constexpr int small_copy_px = 640;
constexpr int large_copy_px = 1400;

/// A board's marks to within about a pixel, row by row.
struct RoughGrid {
  Grid grid{0, 0};
  std::vector<cv::Point2f> points;
  bool may_be_charuco = false;
};

/// The median contrast at the corners: by how much both squares on one diagonal are lighter than
/// both on the other. The squares are sampled at `offset` from the corner, in squares across and
/// down.
double corner_contrast(const cv::Mat1b& picture, const RoughGrid& rough, cv::Point2d offset) {
  const int columns = rough.grid.columns;
  std::vector<double> contrasts;
  for (int i = 0; i + columns < rough.grid.count(); ++i) {
    if ((i + 1) % columns == 0) continue;
    const cv::Point2f& corner = rough.points[i];
    const auto level = [&](double across, double down) {
      const cv::Point2f at = corner + (rough.points[i + 1] - corner) * across * offset.x +
                             (rough.points[i + columns] - corner) * down * offset.y;
      cv::Mat1f sample;
      cv::getRectSubPix(picture, {1, 1}, at, sample, CV_32F);
      return double{sample(0)};
    };
    const auto [one_low, one_high] = std::minmax({level(1, 1), level(-1, -1)});
    const auto [other_low, other_high] = std::minmax({level(1, -1), level(-1, 1)});
    contrasts.push_back(std::max(one_low - other_high, other_low - one_high));
  }
  return median(contrasts);
}

/// Whether the grid really is a chessboard. OpenCV also takes the gaps in a grid of circles for
/// corners, but only squares have nearly as much contrast along their edges as in their middles.
bool has_squares(const cv::Mat1b& picture, const RoughGrid& rough) {
  constexpr double least_edge_share = 0.35;
  constexpr double least_levels = 5;
  const double least =
      std::max(least_edge_share * corner_contrast(picture, rough, {0.5, 0.5}), least_levels);
  for (const double along : {0.15, 0.5, 0.85}) {
    for (const cv::Point2d& offset : {cv::Point2d(along, 0.15), cv::Point2d(0.15, along)}) {
      if (corner_contrast(picture, rough, offset) < least) return false;
    }
  }
  return true;
}

/// Finds the largest chessboard of 3x3 corners or more, so the count need not be known and the
/// board may be partly out of view.
RoughGrid rough_chessboard(const cv::Mat1b& picture) {
  RoughGrid rough;
  cv::Mat counts;
  if (!cv::findChessboardCornersSB(picture, {3, 3}, rough.points, cv::CALIB_CB_LARGER, counts)) {
    return {};
  }
  rough.grid = {counts.cols, counts.rows};
  return has_squares(picture, rough) ? rough : RoughGrid{};
}

/// Finds a whole chessboard by its black squares alone, so that the markers of a ChArUco board do
/// not disturb it.
RoughGrid rough_charuco(const cv::Mat1b& picture, Grid grid) {
  RoughGrid rough{.grid = grid, .may_be_charuco = true};
  constexpr int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_FAST_CHECK;
  // OpenCV's detector erodes the picture. The thin white margins around the markers may survive
  // that only if the picture is enlarged.
  for (const float zoom : {1.0F, 2.0F}) {
    cv::Mat1b zoomed;
    cv::resize(picture, zoomed, {}, zoom, zoom, cv::INTER_CUBIC);
    if (zoomed.cols > large_copy_px ||
        !cv::findChessboardCorners(zoomed, {grid.columns, grid.rows}, rough.points, flags))
      continue;
    cv::cornerSubPix(zoomed, rough.points, {3, 3}, {-1, -1}, {cv::TermCriteria::COUNT, 10, 0});
    const cv::Point2f half(0.5F, 0.5F);
    for (cv::Point2f& point : rough.points) point = (point + half) / zoom - half;
    return rough;
  }
  return {};
}

/// Finds a whole grid of circles, dark on light or light on dark.
RoughGrid rough_circles(const cv::Mat1b& picture, const Board& board) {
  cv::SimpleBlobDetector::Params blobs;
  blobs.minArea = 12;
  blobs.maxArea = static_cast<float>(picture.total()) / static_cast<float>(board.grid.count());
  blobs.minDistBetweenBlobs = 4;
  blobs.minThreshold = 20;
  blobs.minConvexity = 0.85F;
  const int layout = board.pattern == Pattern::acircles ? cv::CALIB_CB_ASYMMETRIC_GRID
                                                        : cv::CALIB_CB_SYMMETRIC_GRID;
  // A morphological opening removes what is left of the stripe, which would cut dark circles in
  // two.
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

/// Tries ever slower ways to find the board until one finds all its marks. Returns the largest grid
/// that was found, in the pixels of `picture`.
RoughGrid rough_grid(const cv::Mat1b& picture, std::span<const LaserObservation> stripes,
                     const Board& board) {
  struct Attempt {
    int side_px;
    bool remove_stripe;
    bool flatten;
    bool charuco = false;
  };
  RoughGrid best;
  for (const auto [side_px, remove_stripe, flatten, charuco] :
       {Attempt{small_copy_px, false, false}, Attempt{small_copy_px, true, true},
        Attempt{large_copy_px, true, false}, Attempt{large_copy_px, false, false, true}}) {
    cv::Mat1b small = reduced(remove_stripe ? without_stripe(picture, stripes) : picture, side_px);
    if (std::min(small.cols, small.rows) < 32) break;
    if (flatten) small = evenly_lit(small);
    if (charuco && board.pattern != Pattern::chessboard) break;

    RoughGrid rough;
    try {
      rough = board.pattern != Pattern::chessboard ? rough_circles(small, board)
              : charuco                            ? rough_charuco(small, board.grid)
                                                   : rough_chessboard(small);
    } catch (const cv::Exception&) {
      continue;  // OpenCV's finders assert on some clutter, where they should find nothing.
    }
    const float scale = static_cast<float>(picture.cols) / static_cast<float>(small.cols);
    const cv::Point2f half(0.5F, 0.5F);
    for (cv::Point2f& point : rough.points) point = (point + half) * scale - half;
    if (rough.grid.count() > best.grid.count()) best = rough;
    if (best.grid.count() >= board.grid.count()) break;
  }
  return best;
}

/// Refines each mark to a fraction of a pixel, and leaves out those that cannot be refined.
std::vector<Mark> refined_marks(const cv::Mat1f& picture, const RoughGrid& rough,
                                const Board& board) {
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
    auto centre = centre_of_symmetry(picture, {point.x, point.y}, radius_px);
    // On a ChArUco board, only the area between the markers is symmetric.
    if (!centre && rough.may_be_charuco)
      centre = centre_of_symmetry(picture, {point.x, point.y}, std::max(radius_px / 2, 3.0));
    if (centre) {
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

BoardObservation find_board(const Frame& frame, const Board& board,
                            std::span<const LaserObservation> stripes) {
  constexpr std::size_t least_marks = 12;
  const cv::Mat1b picture =
      least_lit_channel(frame, stripes.empty() ? std::nullopt : stripes.front().hue_deg);
  const RoughGrid rough = rough_grid(picture, stripes, board);
  if (rough.grid.count() == 0) return {.why_not = why_no_board(picture, board)};
  std::vector<Mark> marks = refined_marks(masked_for_refinement(picture, stripes), rough, board);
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
    const BoardObservation seen =
        find_board(frame, other, std::array{LaserObservation{.hue_deg = laser_hue_deg}});
    if (seen.found() && 2 * seen.grid.count() > board.grid.count()) {
      return Board{other.pattern, seen.grid, board.square_m};
    }
  }
  return std::nullopt;
}

double movement_px(const BoardObservation& a, const BoardObservation& b) {
  constexpr double far_px = std::numeric_limits<double>::infinity();
  if (!a.found() || !b.found()) return far_px;
  std::vector<double> gaps_px;
  for (const Mark& mark : a.marks) {
    double gap_px = far_px;
    for (const Mark& other : b.marks) gap_px = std::min(gap_px, (mark.pixel - other.pixel).norm());
    gaps_px.push_back(gap_px);
  }
  // A board that has moved by whole squares still covers most of its old corners, so a high
  // percentile of the gaps is taken and not their median.
  std::ranges::sort(gaps_px);
  return gaps_px[gaps_px.size() * 15 / 16];
}

}  // namespace rangeline::calib
