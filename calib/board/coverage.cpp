#include "calib/board/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calib/fit/hand_eye.hpp"

namespace rangeline::calib {
namespace {

int tile_of(double position_px, int side_px, int cells) {
  return std::clamp(static_cast<int>(position_px * cells / side_px), 0, cells - 1);
}

std::string hint_for_empty_tile(const Coverage& coverage) {
  constexpr std::array<std::string_view, Coverage::cells> places{
      "top left corner",    "top",    "top",    "top right corner",
      "left edge",          "middle", "middle", "right edge",
      "bottom left corner", "bottom", "bottom", "bottom right corner"};
  const auto gap = std::ranges::find(coverage.covered, false) - coverage.covered.begin();
  return fmt::format("Show the board at the {} of the picture.", places[gap % places.size()]);
}

/// The ratio of the farthest to the nearest depth, among all boards or those that have a stripe.
double depth_ratio(const std::vector<Surface>& boards, bool only_with_stripe) {
  std::vector<double> depths_m;
  for (const Surface& board : boards) {
    if (only_with_stripe && !board.has_any_stripe()) continue;
    Eigen::Vector3d middle_m = Eigen::Vector3d::Zero();
    for (const Mark& mark : board.marks) middle_m.head<2>() += mark.on_board_m;
    middle_m /= static_cast<double>(board.marks.size());
    depths_m.push_back((board.pose.axes() * middle_m + board.pose.origin_m).z());
  }
  return depths_m.empty() ? 1 : std::ranges::max(depths_m) / std::ranges::min(depths_m);
}

Coverage tiles_covered_by(const std::vector<Surface>& boards, Size size) {
  Coverage coverage;
  for (const Surface& board : boards) {
    for (const Mark& mark : board.marks) {
      coverage.covered[tile_of(mark.pixel.y(), size.height, Coverage::rows) * Coverage::columns +
                       tile_of(mark.pixel.x(), size.width, Coverage::columns)] = true;
    }
  }
  return coverage;
}

/// A requirement is an amount that the views have, and the amount at which it is fully met.
Coverage::Need need_of(std::string label, auto has, double wanted, std::string hint) {
  return {std::move(label), std::min(1.0, static_cast<double>(has) / wanted), std::move(hint)};
}

void add_needs_of_lens(const std::vector<Surface>& boards, Coverage& coverage) {
  coverage.needs.push_back(need_of("Tilt", tilt_spread_deg(boards), 40,
                                   "Tilt the board by about 30°, in different directions."));
  coverage.needs.push_back(need_of("Picture", std::ranges::count(coverage.covered, true), 10,
                                   hint_for_empty_tile(coverage)));
}

}  // namespace

std::vector<std::string> Coverage::hints() const {
  std::vector<Need> ordered = needs;
  std::ranges::stable_sort(ordered, {}, &Need::share);
  std::vector<std::string> unmet;
  for (const Need& need : ordered) {
    if (need.share < 1) unmet.push_back(need.hint);
  }
  return unmet;
}

Coverage coverage_of(const std::vector<Surface>& boards, Size size, bool lens_known) {
  Coverage coverage = tiles_covered_by(boards, size);
  coverage.needs = {need_of("Stripe", std::ranges::count_if(boards, &Surface::has_any_stripe), 6,
                            "Take more views in which the stripe runs across the board."),
                    need_of("Distance", depth_ratio(boards, true) - 1, 0.6,
                            "Hold the board in the stripe both nearer and farther.")};
  if (lens_known) return coverage;
  add_needs_of_lens(boards, coverage);
  coverage.needs.push_back(
      need_of("Views", boards.size(), 10, "Take ten views or more, each in a new pose."));
  return coverage;
}

Coverage coverage_for_arm(const std::vector<Surface>& boards,
                          const std::vector<Eigen::Isometry3d>& flanges, Size size,
                          bool lens_known) {
  Coverage coverage = tiles_covered_by(boards, size);
  coverage.needs = {
      need_of("Views", boards.size(), 12, "Take twelve views or more, each in a new pose."),
      need_of("Turns", turn_spread_of(flanges).least_deg, 12,
              "Turn the flange by 20° or more, about each of its three axes."),
      need_of("Distance", depth_ratio(boards, false) - 1, 0.15,
              "Move the camera both nearer to the board and farther from it.")};
  if (!lens_known) add_needs_of_lens(boards, coverage);
  return coverage;
}

}  // namespace rangeline::calib
