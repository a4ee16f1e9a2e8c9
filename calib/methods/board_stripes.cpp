#include "calib/methods/board_stripes.hpp"

#include <fmt/core.h>

#include "calib/fit/stripe_line.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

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
  if (const std::size_t count = views_of_a_printed_line(lit, lines); count > 0) {
    throw Refusal(
        fmt::format("in {} views the line keeps its place on the board, so it is printed or shown "
                    "there, and is no laser. Switch the laser on, and hide that line.",
                    count));
  }
  return *laser;
}

double add_stripes(Bundle& bundle, const std::vector<BoardView>& views,
                   std::optional<double> hue_deg) {
  std::vector<double> scatters_px;
  for (Surface& board : bundle.surfaces) {
    const BoardView& view = views[board.view];
    const auto line_in = [&](const LaserObservation& seen) {
      return stripe_on_board(seen.most_precise_points(), board, bundle.optics.lens,
                             bundle.optics.lasers.front().plane);
    };
    auto line = line_in(view.laser);
    // A second line may have outshone the stripe, or have made its scan lines ambiguous.
    for (const LaserObservation& other : view.stripes) {
      if (!line && other.hue_deg == hue_deg &&
          other.upright == is_upright(bundle.optics.lasers.front().plane))
        line = line_in(other);
    }
    board.stripes.front() = line ? line->samples : Pixels();
    if (line) scatters_px.push_back(line->scatter_px);
  }
  adjust(bundle);
  return median(scatters_px);
}

std::map<std::size_t, double> drop_outlier_stripes(Bundle& bundle, std::size_t laser) {
  const auto error_px = [&](const Surface& board) {
    return robust_sigma(
        stripe_residuals_px(posed_without_stripe(board, bundle.optics), bundle.optics, laser));
  };
  std::vector<double> errors_px;
  for (const Surface& board : bundle.surfaces) {
    if (board.has_stripe(laser)) errors_px.push_back(error_px(board));
  }
  constexpr double outlier_ratio = 5;
  constexpr double least_limit_px = 1;
  const double limit_px = std::max(outlier_ratio * median(errors_px), least_limit_px);
  std::map<std::size_t, double> dropped_px;
  for (Surface& board : bundle.surfaces) {
    if (!board.has_stripe(laser) || error_px(board) <= limit_px) continue;
    dropped_px[board.view] = error_px(board);
    board.stripes.at(laser).clear();
  }
  return dropped_px;
}

}  // namespace rangeline::calib
