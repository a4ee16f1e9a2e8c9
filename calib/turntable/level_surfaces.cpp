// Finds the level surfaces that the stripes of a turn lie on, one of which is the table's top.
#include <map>
#include <set>

#include "calib/turntable/turn_stripes.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// A stretch of one stripe that keeps its height.
struct LevelRun {
  std::size_t stripe = 0;
  double height_m = 0;
  double inner_radius_m = 0;
  double outer_radius_m = 0;
  double length_m = 0;
  double distance_m = 0;  ///< From the lens.
};

/// Heights within this share of the distance count as equal, even without any noise.
constexpr double same_level_share = 8e-4;

void add_level_runs(const TurnStripe& stripe, std::size_t index, const TableAxis& axis,
                    std::vector<LevelRun>& runs) {
  constexpr double least_length_share = 0.03;
  constexpr double most_slope = 0.05;
  constexpr std::size_t least_points = 8;
  constexpr std::size_t most_strays = 3;
  std::vector<Eigen::Vector3d> points;
  std::vector<double> heights_m;
  std::vector<double> bends_m;
  for (const Eigen::Vector3f& point : stripe.points_m) {
    heights_m.push_back(axis.direction.dot(points.emplace_back(point.cast<double>())));
    const auto last = heights_m.rbegin();
    if (heights_m.size() >= 5) bends_m.push_back(last[0] - 2 * last[2] + last[4]);
  }
  const double noise_m = robust_sigma(bends_m) / std::sqrt(6.0);
  for (std::size_t first = 0; first < points.size();) {
    const double distance_m = points[first].norm();
    const double tolerance_m = std::max(same_level_share * distance_m, 4 * noise_m);
    std::vector<double> run_m{heights_m[first]};
    double sum_m = heights_m[first];
    LevelRun run{index, 0, HUGE_VAL, 0, 0, distance_m};
    std::size_t last = first;
    for (std::size_t i = first + 1; i < points.size() && i <= last + 1 + most_strays; ++i) {
      if (std::abs(heights_m[i] - sum_m / static_cast<double>(run_m.size())) > tolerance_m)
        continue;
      sum_m += run_m.emplace_back(heights_m[i]);
      run.inner_radius_m = std::min(run.inner_radius_m, axis.radius_of(points[i]));
      run.outer_radius_m = std::max(run.outer_radius_m, axis.radius_of(points[i]));
      last = i;
    }
    run.length_m = (points[last] - points[first]).norm();
    const auto half = run_m.begin() + std::ssize(run_m) / 2;
    const double rise_m = 2 * (median({half, run_m.end()}) - median({run_m.begin(), half}));
    run.height_m = median(run_m);
    if (run_m.size() >= least_points && run.length_m > least_length_share * distance_m &&
        std::abs(rise_m) < most_slope * run.length_m)
      runs.push_back(run);
    first = last + 1;
  }
}

/// Sums up the runs of one height. Returns nothing if they are in too few of any laser's stripes.
std::optional<LevelSurface> surface_of_runs(const std::vector<LevelRun>& runs,
                                            const std::vector<TurnStripe>& stripes) {
  constexpr double least_frame_share = 0.2;
  constexpr double round_share = 0.93;
  LevelSurface surface;
  std::vector<double> inner_radii_m;
  std::map<std::size_t, double> outer_by_stripe_m;
  for (const LevelRun& run : runs) {
    surface.height_m += run.length_m * run.height_m;
    surface.length_m += run.length_m;
    inner_radii_m.push_back(run.inner_radius_m);
    outer_by_stripe_m[run.stripe] = std::max(outer_by_stripe_m[run.stripe], run.outer_radius_m);
  }
  surface.height_m /= surface.length_m;
  std::ranges::sort(inner_radii_m);
  surface.inner_radius_m = inner_radii_m[inner_radii_m.size() / 10];

  std::array<std::vector<double>, Laser::most> outer_by_laser_m;
  for (const auto& [stripe, radius_m] : outer_by_stripe_m)
    outer_by_laser_m.at(stripes[stripe].laser).push_back(radius_m);
  const auto fullest = std::ranges::max_element(outer_by_laser_m, {}, &std::vector<double>::size);
  const auto frames = std::ranges::count(
      stripes, static_cast<std::size_t>(fullest - outer_by_laser_m.begin()), &TurnStripe::laser);
  std::vector<double>& outer_m = *fullest;
  if (static_cast<double>(outer_m.size()) < least_frame_share * static_cast<double>(frames))
    return std::nullopt;
  std::ranges::sort(outer_m);
  surface.outer_radius_m = outer_m[outer_m.size() * 9 / 10];
  surface.has_corners = outer_m[outer_m.size() / 3] < round_share * surface.outer_radius_m;
  return surface;
}

}  // namespace

std::vector<LevelSurface> level_surfaces(const std::vector<TurnStripe>& stripes,
                                         const TableAxis& axis) {
  std::vector<LevelRun> runs;
  for (std::size_t i = 0; i < stripes.size(); ++i) add_level_runs(stripes[i], i, axis, runs);
  std::vector<LevelSurface> surfaces;
  while (!runs.empty()) {
    // The height with the most stripe near it is taken out first.
    const auto is_near = [](const LevelRun& a, const LevelRun& b) {
      return std::abs(a.height_m - b.height_m) < 2 * same_level_share * a.distance_m;
    };
    LevelRun centre = runs.front();
    double most_length_m = 0;
    constexpr std::size_t most_tried = 200;
    for (std::size_t i = 0; i < runs.size(); i += 1 + runs.size() / most_tried) {
      double length_m = 0;
      for (const LevelRun& other : runs) length_m += is_near(runs[i], other) ? other.length_m : 0;
      if (length_m <= most_length_m) continue;
      centre = runs[i];
      most_length_m = length_m;
    }
    const auto near = std::partition(runs.begin(), runs.end(),
                                     [&](const LevelRun& run) { return !is_near(centre, run); });
    if (const auto surface = surface_of_runs({near, runs.end()}, stripes))
      surfaces.push_back(*surface);
    runs.erase(near, runs.end());
  }
  std::ranges::sort(surfaces, std::greater(), &LevelSurface::height_m);
  return surfaces;
}

}  // namespace rangeline::calib
