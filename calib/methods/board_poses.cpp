#include "calib/methods/board_poses.hpp"

#include <fmt/core.h>

#include "core/base/averages.hpp"
#include "core/base/text.hpp"

namespace rangeline::calib {
namespace {

/// Returns the board's count of marks. If most pictures show another count than the user gave,
/// theirs is taken and the report says so.
Grid choose_grid(const std::vector<BoardView>& views, const Board& board, Report& report) {
  std::vector<Grid> seen;
  for (const BoardView& view : views) {
    if (view.board.found()) seen.push_back(view.board.grid.landscape());
  }
  if (seen.empty()) {
    throw Refusal(fmt::format(
        "no picture shows a {}. Hold it still, in view and evenly lit, with a white margin.",
        describe(board)));
  }
  const Grid given = board.grid.landscape();
  const Grid commonest = std::ranges::max(
      seen, {}, [&](Grid grid) { return std::pair(std::ranges::count(seen, grid), grid.count()); });
  if (std::ranges::count(seen, given) > 0 && given.count() >= commonest.count()) return given;
  // Clutter shows a small grid now and then, but not the same one in most pictures.
  if (2 * std::ranges::count(seen, commonest) < std::max<std::ptrdiff_t>(std::ssize(seen), 3)) {
    return given;
  }
  const bool counted_squares = given == Grid{commonest.columns + 1, commonest.rows + 1};
  report.corrections.push_back(fmt::format("The board has {} inner corners, not {}{}.",
                                           grid_text(commonest), grid_text(board.grid),
                                           counted_squares ? ": that counts its squares" : ""));
  return commonest;
}

/// Fits the boards' poses, and the lens too unless a camera file gives it.
Bundle fit_lens_and_poses(const std::vector<Surface>& boards, Size size,
                          const CalibrationOptions& options) {
  constexpr std::size_t least_views = 4;
  constexpr double least_tilt_deg = 8;  // Parallel boards cannot tell focal length from distance.
  if (options.camera) return place_boards(boards, options.camera->lens_for(size), size);
  if (boards.size() < least_views) {
    throw Refusal(fmt::format(
        "too few views: the lens needs the board in {} different poses, better 10, and has {}. "
        "Take more, or give --camera.",
        least_views, boards.size()));
  }
  const double tilt_deg = tilt_spread_deg(place_boards(boards, nominal_lens(size), size).surfaces);
  if (tilt_deg < least_tilt_deg) {
    throw Refusal(fmt::format(
        "the boards are all alike: their tilts differ by {:.0f}°, too little to give the focal "
        "length. Tilt the board by about 30° up, down, left and right.",
        tilt_deg));
  }
  return fit_lens(boards, size);
}

/// The reprojection error of each of the board's marks.
std::vector<double> mark_errors_px(const Surface& board, const Lens& lens) {
  const std::vector<double> residuals = mark_residuals_px(board, lens);
  std::vector<double> errors;
  for (std::size_t i = 0; i < residuals.size(); i += 2) {
    errors.push_back(std::hypot(residuals[i], residuals[i + 1]));
  }
  return errors;
}

/// Removes the boards whose marks fit no pose, and single marks that were detected in the wrong
/// place. Returns whether anything was removed.
bool drop_mark_outliers(std::vector<Surface>& boards, const Lens& lens, Report& report) {
  std::vector<double> typical_px;
  for (const Surface& board : boards) typical_px.push_back(median(mark_errors_px(board, lens)));
  // A board is an outlier at this multiple of the typical error, and a single mark at this multiple
  // of the limit for boards.
  constexpr double outlier_ratio = 4;
  constexpr double least_limit_px = 0.5;
  const double limit_px = std::max(outlier_ratio * median(typical_px), least_limit_px);
  bool dropped = false;
  for (Surface& board : boards) {
    const std::vector<double> errors_px = mark_errors_px(board, lens);
    std::vector<Mark> kept;
    if (median(errors_px) > limit_px) {
      report.views[board.view].leave_out(
          fmt::format("its corners lie {:.1f} px off: blurred, moving or bent", median(errors_px)));
    } else {
      for (std::size_t i = 0; i < errors_px.size(); ++i) {
        if (errors_px[i] < outlier_ratio * limit_px) kept.push_back(board.marks[i]);
      }
    }
    dropped = dropped || kept.size() < board.marks.size();
    board.marks = std::move(kept);
  }
  std::erase_if(boards, [](const Surface& board) { return board.marks.empty(); });
  return dropped;
}

}  // namespace

std::pair<Grid, Size> begin_report(const std::vector<BoardView>& views, const Board& board,
                                   Report& report) {
  std::vector<Size> sizes;
  for (const BoardView& view : views) {
    report.views.push_back({.name = view.name, .note = view.board.why_not});
    sizes.push_back(view.size);
  }
  const Grid grid = choose_grid(views, board, report);
  return {grid, std::ranges::max(sizes, {}, [&](Size s) { return std::ranges::count(sizes, s); })};
}

std::vector<Surface> usable_boards(const std::vector<BoardView>& views, Grid grid, Size size,
                                   Report& report) {
  std::vector<Surface> boards;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const BoardObservation& seen = views[i].board;
    if (!seen.found()) continue;
    if (views[i].size != size) {
      report.views[i].leave_out(fmt::format("{}, unlike the others", to_text(views[i].size)));
    } else if (3 * seen.grid.count() < grid.count()) {
      report.views[i].leave_out(fmt::format("only {} corners are in view", grid_text(seen.grid)));
    } else {
      report.views[i].used = true;
      if (seen.grid.count() < grid.count()) {
        report.views[i].note =
            fmt::format("a part of the board: {}", grid_text(seen.grid.landscape()));
      }
      boards.push_back({.view = i, .marks = seen.marks});
    }
  }
  return boards;
}

Bundle fit_boards(const std::vector<Surface>& boards, Size size, const CalibrationOptions& options,
                  Report& report) {
  Bundle bundle = fit_lens_and_poses(boards, size, options);
  if (drop_mark_outliers(bundle.surfaces, bundle.optics.lens, report)) {
    bundle = fit_lens_and_poses(bundle.surfaces, size, options);
  }
  const double scatter_px = mark_scatter_px(bundle);
  const char* likely_cause = options.camera ? "Is the camera file for this camera, focus and zoom?"
                                            : "Is the board flat and still, and autofocus off?";
  // At a width of 1280 pixels these are 1.5 and 0.5 px.
  constexpr double refused_scatter_per_width = 0.0012;
  constexpr double noticeable_scatter_per_width = 0.0004;
  if (!(scatter_px < std::max(1.5, refused_scatter_per_width * size.width))) {
    throw Refusal(fmt::format("the corners lie {:.1f} px off. {}", scatter_px, likely_cause));
  }
  if (scatter_px > noticeable_scatter_per_width * size.width) {
    report.advice.push_back(
        fmt::format("The corners lie {:.1f} px off. {}", scatter_px, likely_cause));
  }
  return bundle;
}

}  // namespace rangeline::calib
