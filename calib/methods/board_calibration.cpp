#include <fmt/core.h>

#include "calib/board/coverage.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/stripe_line.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"

namespace rangeline::calib {
namespace {

/// The count that the pictures show. Only a square's size has to be taken on trust.
Grid settle_grid(const std::vector<BoardView>& views, const Board& board, Report& report) {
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
  const Grid usual = std::ranges::max(
      seen, {}, [&](Grid grid) { return std::pair(std::ranges::count(seen, grid), grid.count()); });
  if (std::ranges::count(seen, given) > 0 && given.count() >= usual.count()) return given;
  // Clutter shows a small grid now and then, but not the same one in most pictures.
  if (2 * std::ranges::count(seen, usual) < std::max<std::ptrdiff_t>(std::ssize(seen), 3)) {
    return given;
  }
  const bool counted_squares = given == Grid{usual.columns + 1, usual.rows + 1};
  report.corrections.push_back(fmt::format("The board has {} inner corners, not {}{}.",
                                           grid_text(usual), grid_text(board.grid),
                                           counted_squares ? ": that counts its squares" : ""));
  return usual;
}

std::vector<Surface> usable_boards(const std::vector<BoardView>& views, Grid grid, Size size,
                                   Report& report) {
  std::vector<Surface> boards;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const BoardSighting& seen = views[i].board;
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

Bundle place_through_lens(const std::vector<Surface>& boards, Size size, const Job& job) {
  constexpr std::size_t least_views = 4;
  constexpr double least_tilt_deg = 8;
  if (job.camera) return place_boards(boards, job.camera->lens_for(size), size);
  if (boards.size() < least_views) {
    throw Refusal(fmt::format(
        "too few views: the lens needs the board in {} different poses, better 10, and has {}. "
        "Take more, or give --camera.",
        least_views, boards.size()));
  }
  const double tilt_deg = tilt_spread_deg(place_boards(boards, nominal_lens(size), size).surfaces);
  if (tilt_deg < least_tilt_deg) {
    throw Refusal(fmt::format(
        "the boards are all alike: their tilts differ by {:.0f}°, which leaves the focal length "
        "open. Tilt the board by about 30° up, down, left and right.",
        tilt_deg));
  }
  return fit_lens(boards, size);
}

std::vector<double> mark_misses_px(const Surface& board, const Lens& lens) {
  const std::vector<double> residuals = mark_residuals_px(board, lens);
  std::vector<double> misses;
  for (std::size_t i = 0; i < residuals.size(); i += 2) {
    misses.push_back(std::hypot(residuals[i], residuals[i + 1]));
  }
  return misses;
}

/// Leaves out the boards that no pose explains, and single marks that were found in the wrong
/// place. False if there was nothing to leave out.
bool drop_misfits(std::vector<Surface>& boards, const Lens& lens, Report& report) {
  std::vector<double> typical_px;
  for (const Surface& board : boards) typical_px.push_back(median(mark_misses_px(board, lens)));
  const double limit_px = std::max(4 * median(typical_px), 0.5);
  bool dropped = false;
  for (Surface& board : boards) {
    const std::vector<double> misses_px = mark_misses_px(board, lens);
    std::vector<Mark> kept;
    if (median(misses_px) > limit_px) {
      report.views[board.view].leave_out(
          fmt::format("its corners lie {:.1f} px off: blurred, moving or bent", median(misses_px)));
    } else {
      for (std::size_t i = 0; i < misses_px.size(); ++i) {
        if (misses_px[i] < 4 * limit_px) kept.push_back(board.marks[i]);
      }
    }
    dropped = dropped || kept.size() < board.marks.size();
    board.marks = std::move(kept);
  }
  std::erase_if(boards, [](const Surface& board) { return board.marks.empty(); });
  return dropped;
}

Bundle fit_boards(const std::vector<Surface>& boards, Size size, const Job& job, Report& report) {
  Bundle bundle = place_through_lens(boards, size, job);
  if (drop_misfits(bundle.surfaces, bundle.optics.lens, report)) {
    bundle = place_through_lens(bundle.surfaces, size, job);
  }
  const double scatter_px = mark_scatter_px(bundle);
  const char* suspect = job.camera ? "Is the camera file for this camera, focus and zoom?"
                                   : "Is the board flat and still, and autofocus off?";
  if (!(scatter_px < std::max(1.5, 0.0012 * size.width))) {
    throw Refusal(fmt::format("the corners lie {:.1f} px off. {}", scatter_px, suspect));
  }
  if (scatter_px > 0.0004 * size.width) {
    report.advice.push_back(fmt::format("The corners lie {:.1f} px off. {}", scatter_px, suspect));
  }
  return bundle;
}

void add_note(ViewReport& view, std::string_view note) {
  view.note += fmt::format("{}{}", view.note.empty() ? "" : "; ", note);
}

/// A laser moves over a board that is tilted about. What stays where it is, is printed on it or on
/// the screen that shows it.
void refuse_a_printed_line(const std::vector<Surface>& boards,
                           const std::vector<PlacedLine>& lines) {
  // From whichever end the board is numbered, these two stay the same.
  std::vector<double> distances;
  std::vector<double> angles_rad;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    Eigen::AlignedBox2d pattern;
    for (const Mark& mark : boards[i].marks) pattern.extend(mark.on_board_m);
    const auto on_board = [&](const Eigen::Vector3d& ray) -> Eigen::Vector2d {
      return (boards[i].pose.axes().transpose() *
              (ray / lines[i].surface.dot(ray) - boards[i].pose.origin_m))
          .head<2>();
    };
    const auto line = Eigen::Hyperplane<double, 2>::Through(on_board(lines[i].line.first_ray),
                                                            on_board(lines[i].line.last_ray));
    distances.push_back(line.absDistance(pattern.center()) / pattern.sizes().maxCoeff());
    angles_rad.push_back(std::asin(std::min(line.normal().cwiseAbs().minCoeff(), 1.0)));
  }
  const double distance = median(distances);
  const double angle_rad = median(angles_rad);
  std::vector<Surface> alike;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    if (std::abs(distances[i] - distance) < 0.01 && std::abs(angles_rad[i] - angle_rad) < 0.01)
      alike.push_back(boards[i]);
  }
  if (3 * alike.size() < 2 * boards.size() || tilt_spread_deg(alike) < 8) return;
  throw Refusal(
      fmt::format("in {} views the line keeps its place on the board, so it is printed or shown "
                  "there, and is no laser. Switch the laser on, and hide that line.",
                  alike.size()));
}

/// A laser draws one straight line on a flat board, or two if it is a cross. Colour fringes along
/// the edges of the squares give points all over it, of which a few always line up.
void refuse_scattered_points(const std::vector<PlacedLine>& lines) {
  constexpr double least_share = 0.4;
  std::vector<double> shares;
  for (const PlacedLine& placed : lines) shares.push_back(placed.line.share);
  if (median(shares) >= least_share) return;
  throw Refusal(
      "no laser is seen: the points of its colour are scattered over the board, as colour fringes "
      "are, and form no line. Switch the laser on, and shorten the exposure if the board is "
      "glaring.");
}

Eigen::Vector3d first_laser(const Bundle& bundle, const std::vector<BoardView>& views,
                            const Settings& settings) {
  std::vector<PlacedLine> lines;
  std::vector<Surface> lit;
  for (const Surface& board : bundle.surfaces) {
    if (auto line = stripe_on_board(views[board.view].laser.points, board, bundle.optics.lens)) {
      lines.push_back({std::move(*line), board.pose.plane()});
      lit.push_back(board);
    }
  }
  if (lines.size() < 2) {
    throw Refusal(fmt::format(
        "too few views with a stripe: the laser's plane needs 2, better 6, and has {}. Leave the "
        "laser on, hold the board in its light, and check its colour (--laser {}).",
        lines.size(), settings.get("laser")));
  }
  refuse_scattered_points(lines);
  const auto laser = agreed_laser(lines);
  if (!laser) {
    throw Refusal(
        "the stripe is on the board at a single distance, or only on the background. Hold the "
        "board in the laser's light, both near and far.");
  }
  refuse_a_printed_line(lit, lines);
  return *laser;
}

/// Gives each board the stripe that lies in its plane, and fits. Returns a point's scatter.
double add_stripes(Bundle& bundle, const std::vector<BoardView>& views) {
  std::vector<double> scatters_px;
  for (Surface& board : bundle.surfaces) {
    const auto line = stripe_on_board(views[board.view].laser.surest_points(), board,
                                      bundle.optics.lens, bundle.optics.laser);
    board.stripe = line ? line->samples : Pixels();
    if (line) scatters_px.push_back(line->scatter_px);
  }
  adjust(bundle);
  return median(scatters_px);
}

/// Takes away the stripes that the others contradict, and says why a board has none.
void drop_stray_stripes(Bundle& bundle, const std::vector<BoardView>& views, Report& report) {
  const auto miss_px = [&](const Surface& board) {
    return robust_sigma(stripe_residuals_px(placed_alone(board, bundle.optics), bundle.optics));
  };
  std::vector<double> misses_px;
  for (const Surface& board : bundle.surfaces) {
    if (!board.stripe.empty()) misses_px.push_back(miss_px(board));
  }
  const double limit_px = std::max(5 * median(misses_px), 1.0);
  for (Surface& board : bundle.surfaces) {
    ViewReport& view = report.views[board.view];
    if (board.stripe.empty()) {
      add_note(view, views[board.view].laser.found() ? "lens only: the stripe misses the board"
                                                     : "lens only: no stripe");
    } else if (miss_px(board) > limit_px) {
      add_note(view, fmt::format("lens only: its stripe lies {:.1f} px off", miss_px(board)));
      board.stripe.clear();
    }
  }
}

}  // namespace

Report calibrate_board(std::vector<BoardView> views, const Board& board, Job job) {
  return judge([&](Report& report) {
    std::vector<LaserSighting*> sightings;
    std::vector<Size> sizes;
    for (BoardView& view : views) {
      report.views.push_back({.name = view.name, .note = view.board.why_not});
      sightings.push_back(&view.laser);
      sizes.push_back(view.size);
    }
    const Grid grid = settle_grid(views, board, report);
    const Size size =
        std::ranges::max(sizes, {}, [&](Size s) { return std::ranges::count(sizes, s); });
    settle_colour(sightings, job.rig.settings, report);
    join_pairs(views, report);

    Bundle bundle = fit_boards(usable_boards(views, grid, size, report), size, job, report);
    bundle.optics.laser = first_laser(bundle, views, job.rig.settings);
    add_stripes(bundle, views);  // The plane of two views may miss a far one; that of all will not.
    const double noise_px = add_stripes(bundle, views);
    drop_stray_stripes(bundle, views, report);

    report_plane(bundle, job.rig, noise_px, report);
    report.facts.push_back(
        {"Scale", fmt::format("from squares of {}: a print that is 1% off puts every range 1% off",
                              length_text(board.square_m))});
    std::ranges::move(coverage_of(bundle.surfaces, size, job.camera.has_value()).hints(),
                      std::back_inserter(report.advice));
  });
}

}  // namespace rangeline::calib
