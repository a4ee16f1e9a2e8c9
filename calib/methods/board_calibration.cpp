// Calibration from views of a board. The board's marks give the lens and each view's pose. The
// stripes on the posed boards then give each laser's plane, and bundle adjustment refines them all
// together.
#include <fmt/core.h>

#include "calib/board/coverage.hpp"
#include "calib/board/pose_groups.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/methods/board_lasers.hpp"
#include "calib/methods/board_poses.hpp"
#include "calib/methods/board_stripes.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"

namespace rangeline::calib {
namespace {

void end_report(const Bundle& bundle, const Board& board, bool lens_known, Report& report) {
  report.facts.push_back(
      {"Scale", fmt::format("from squares of {}: a print that is 1% off puts every range 1% off",
                            length_text(board.square_m))});
  std::ranges::move(coverage_of(bundle.surfaces, bundle.image_size, lens_known).hints(),
                    std::back_inserter(report.advice));
}

[[noreturn]] void refuse_unpaired(std::size_t pictures) {
  throw Refusal(fmt::format(
      "{} pictures show a stripe but no board, and their order does not tell which board each "
      "belongs to. Give every pose the same pictures in the same order. Leave out stray pictures, "
      "and the poses whose board was not found.",
      pictures));
}

/// Counts the pictures without a board whose stripe is far stronger than any on a board.
std::size_t count_unpaired_stripes(const std::vector<BoardView>& views) {
  return std::ranges::count_if(views, [&](const BoardView& on) {
    return std::ranges::all_of(views, [&](const BoardView& off) {
      return !off.board.found() || is_lit_version_of(on, off);
    });
  });
}

/// Fits a rig with one laser. If the views show a second line, the report names it.
void fit_one_laser(const std::vector<BoardView>& all_views, const Board& board,
                   CalibrationOptions options, Report& report) {
  std::vector<BoardView> views = all_views;
  const auto [grid, size] = begin_report(views, board, report);
  std::vector<LaserObservation*> observations;
  for (BoardView& view : views) observations.push_back(&view.laser);
  choose_laser_colour(observations, options.rig.settings, report);
  join_pairs(views, report);
  if (const std::size_t unpaired = count_unpaired_stripes(views); unpaired > 1)
    refuse_unpaired(unpaired);
  Bundle bundle = fit_boards(usable_boards(views, grid, size, report), size, options, report);

  const std::vector<BoardLine> lines = lines_on_boards(bundle, all_views, group_by_pose(all_views));
  const std::vector<FoundLaser> found = find_lasers(lines, bundle, board.square_m);
  const std::optional<double> hue_deg = options.rig.settings.laser_hue_deg;
  Eigen::Vector3d& plane = bundle.optics.lasers.front().plane;
  if (further_line_text(bundle, lines, found, {})) {
    // The strongest stripe of each view may belong to either line, and the one that is fitted may
    // be in another picture of the same pose.
    for (const BoardLine& line : lines)
      views[bundle.surfaces[line.board].view].stripes.push_back(line.seen);
    const auto own = std::ranges::find(found, hue_deg, &FoundLaser::hue_deg);
    plane =
        own != found.end() ? own->plane : initial_laser_plane(bundle, views, options.rig.settings);
    report.advice.push_back(further_line_text(bundle, lines, found, {plane}).value());
  } else {
    plane = initial_laser_plane(bundle, views, options.rig.settings);
  }
  // The initial plane comes from two views, and may miss the stripe on a distant board. So the
  // stripes are chosen a second time, by the plane that was fitted to all views.
  add_stripes(bundle, views, hue_deg);
  const double noise_px = add_stripes(bundle, views, hue_deg);
  const std::map<std::size_t, double> dropped_px = drop_outlier_stripes(bundle, 0);
  for (const Surface& surface : bundle.surfaces) {
    ViewReport& row = report.views[surface.view];
    if (dropped_px.contains(surface.view)) {
      row.add_note(
          fmt::format("lens only: its stripe lies {:.1f} px off", dropped_px.at(surface.view)));
    } else if (!surface.has_any_stripe()) {
      row.add_note(views[surface.view].laser.found() ? "lens only: the stripe misses the board"
                                                     : "lens only: no stripe");
    }
  }
  report_plane(bundle, options.rig, noise_px, report);
  end_report(bundle, board, options.camera.has_value(), report);
}

/// Fits a rig with a list of lasers.
void fit_list(std::vector<BoardView> views, const Board& board, const CalibrationOptions& options,
              Report& report) {
  const auto [grid, size] = begin_report(views, board, report);
  const std::vector<std::optional<std::size_t>> groups = group_by_pose(views);
  for (std::size_t i = 0; i < views.size(); ++i) {
    const std::size_t leader = groups[i].value_or(i);
    if (leader == i) continue;
    views[i].board = {};
    report.views[i].used = views[i].laser.found();
    report.views[i].note = fmt::format(
        "{} {}", views[i].laser.found() ? "a stripe for" : "the same pose as", views[leader].name);
  }
  Bundle bundle = fit_boards(usable_boards(views, grid, size, report), size, options, report);
  const std::vector<BoardLine> lines = lines_on_boards(bundle, views, groups);
  const std::vector<FoundLaser> found = find_lasers(lines, bundle, board.square_m);
  std::size_t unpaired = 0;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!groups[i] && views[i].laser.found()) ++unpaired;
  }
  if (found.size() < lasers_to_fit(options) && unpaired >= bundle.surfaces.size())
    refuse_unpaired(unpaired);
  fit_lasers(bundle, lines, found, lasers_to_fit(options), options.rig, report);
  end_report(bundle, board, options.camera.has_value(), report);
}

}  // namespace

Report calibrate_board(const std::vector<BoardView>& views, const Board& board,
                       const CalibrationOptions& options) {
  Report report = run_and_grade([&](Report& fitted) {
    if (fits_list_of_lasers(options)) {
      fit_list(views, board, options_for_lasers_on(options), fitted);
    } else {
      fit_one_laser(views, board, options_for_one_laser(options, OneLaserMethod::board), fitted);
    }
  });
  put_into_list(report, options);
  return report;
}

}  // namespace rangeline::calib
