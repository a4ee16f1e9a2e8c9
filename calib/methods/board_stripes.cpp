#include "calib/methods/board_stripes.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>

#include "calib/fit/stripe_line.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

void add_note(ViewReport& view, std::string_view note) {
  view.note += fmt::format("{}{}", view.note.empty() ? "" : "; ", note);
}

/// Refuses a line that keeps its place on the board in two thirds of the views although the board
/// is tilted. A laser's line would move, so such a line is printed, or shown on a screen.
void refuse_a_printed_line(const std::vector<Surface>& boards,
                           const std::vector<PlacedLine>& lines) {
  // The line's distance from the pattern's centre, in pattern lengths, and its angle to the nearer
  // of the board's axes. Neither depends on the end from which the marks are numbered.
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
  constexpr double same_distance = 0.01;
  constexpr double same_angle_rad = 0.01;
  constexpr double least_tilt_deg = 8;
  std::vector<Surface> alike;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    if (std::abs(distances[i] - distance) < same_distance &&
        std::abs(angles_rad[i] - angle_rad) < same_angle_rad)
      alike.push_back(boards[i]);
  }
  if (3 * alike.size() < 2 * boards.size() || tilt_spread_deg(alike) < least_tilt_deg) return;
  throw Refusal(
      fmt::format("in {} views the line keeps its place on the board, so it is printed or shown "
                  "there, and is no laser. Switch the laser on, and hide that line.",
                  alike.size()));
}

/// Refuses views in which too few of the points lie on the fitted line. A laser draws one straight
/// line on a flat board, or two if it is a cross. Colour fringes along the edges of the squares
/// give points all over the board, of which a few always line up.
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

}  // namespace

Eigen::Vector3d initial_laser_plane(const Bundle& bundle, const std::vector<BoardView>& views,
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
  const auto laser = consensus_laser_plane(lines);
  if (!laser) {
    throw Refusal(
        "the stripe is on the board at a single distance, or only on the background. Hold the "
        "board in the laser's light, both near and far.");
  }
  refuse_a_printed_line(lit, lines);
  return *laser;
}

double add_stripes(Bundle& bundle, const std::vector<BoardView>& views) {
  std::vector<double> scatters_px;
  for (Surface& board : bundle.surfaces) {
    const auto line = stripe_on_board(views[board.view].laser.most_precise_points(), board,
                                      bundle.optics.lens, bundle.optics.laser);
    board.stripe = line ? line->samples : Pixels();
    if (line) scatters_px.push_back(line->scatter_px);
  }
  adjust(bundle);
  return median(scatters_px);
}

void drop_outlier_stripes(Bundle& bundle, const std::vector<BoardView>& views, Report& report) {
  const auto error_px = [&](const Surface& board) {
    return robust_sigma(
        stripe_residuals_px(posed_without_stripe(board, bundle.optics), bundle.optics));
  };
  std::vector<double> errors_px;
  for (const Surface& board : bundle.surfaces) {
    if (!board.stripe.empty()) errors_px.push_back(error_px(board));
  }
  constexpr double outlier_ratio = 5;
  constexpr double least_limit_px = 1;
  const double limit_px = std::max(outlier_ratio * median(errors_px), least_limit_px);
  for (Surface& board : bundle.surfaces) {
    ViewReport& view = report.views[board.view];
    if (board.stripe.empty()) {
      add_note(view, views[board.view].laser.found() ? "lens only: the stripe misses the board"
                                                     : "lens only: no stripe");
    } else if (error_px(board) > limit_px) {
      add_note(view, fmt::format("lens only: its stripe lies {:.1f} px off", error_px(board)));
      board.stripe.clear();
    }
  }
}

}  // namespace rangeline::calib
