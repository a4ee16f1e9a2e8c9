#include "core/sweep/mesh/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <random>

#include "core/sweep/statistics.hpp"

namespace rangeline::meshing {
namespace {

constexpr std::size_t fewest_points = 50;
/// The cloud is surveyed on a random subset, in which the scan lines no longer show.
constexpr std::size_t most_probes = 8000;
constexpr std::size_t fewest_probes = 200;
constexpr std::size_t points_per_probe = 8;
constexpr std::size_t probe_neighbours = 12;
/// Thin walls count if more than one in this many probes lies on one.
constexpr std::size_t probes_per_wall = 30;

/// The default cell is this many times the points' spacing, unless one of the following limits it.
constexpr double cell_per_spacing = 1.1;
/// Where scan lines lie far apart, the cells between them are empty, and the surface would show the
/// lines. So the cell grows, up to this factor, until the filled cells cover this share of the
/// area.
constexpr double most_growth_for_lines = 1.6;
constexpr double least_coverage = 0.6;
/// The noise that is left after averaging over a cell, as a share of the cell.
constexpr double noise_per_cell = 0.2;
constexpr double cells_per_wall = 2;
/// By default the seen surface gets at most this many cells, and each makes about three triangles.
constexpr double default_surface_cells = 250'000;
/// Unseen surface costs as much. The faces of the bounding box stand in for it.
constexpr double default_box_cells = 1'500'000;
constexpr double most_surface_cells = 3'000'000;
constexpr double fewest_cells_across = 6;
/// Farther from the origin, 32-bit coordinates could not keep neighbouring vertices apart.
constexpr double most_cells_from_origin = 30'000;
/// The surface is never fitted on cells smaller than this share of the points' spacing.
constexpr double finest_fit_per_spacing = 0.3;

struct Survey {
  double area_m2 = 0;
  double spacing_m = 0;  ///< The side of the square that each point has to itself on average.
  double thin_wall_m = INFINITY;  ///< The thickness of the thinner walls, if there are any.
  Eigen::Array3d size_m;          ///< Of the bounding box, without outliers.
  double farthest_m = 0;          ///< That box's greatest coordinate.
};

std::vector<Sample> random_probes(const std::vector<Sample>& samples) {
  const std::size_t count = std::clamp(samples.size() / points_per_probe,
                                       std::min(fewest_probes, samples.size()), most_probes);
  std::mt19937_64 random;
  std::vector<Sample> probes;
  for (std::size_t i = 0; i < samples.size(); ++i)
    if (random() % (samples.size() - i) < count - probes.size()) probes.push_back(samples[i]);
  return probes;
}

/// Returns the thickness of the wall if the two samples lie on its two faces.
std::optional<double> wall_between(const Sample& front, const Sample& back, double sigma_m) {
  constexpr float facing_away_cosine = -0.9F;
  constexpr double least_sigmas = 3;
  const double thickness_m =
      (front.position_m - back.position_m).dot(front.normal - back.normal) / 2;
  if (front.normal.dot(back.normal) > facing_away_cosine || thickness_m <= least_sigmas * sigma_m)
    return std::nullopt;
  return thickness_m;
}

Survey survey_of(const Samples& samples) {
  const std::vector<Sample> probes = random_probes(samples.all);
  const NeighbourSearch search = search_among(probes);
  std::vector<double> areas_m2;
  std::vector<double> walls_m;
  for (const Sample& probe : probes) {
    std::array<std::uint32_t, probe_neighbours + 1> indices{};
    std::array<float, probe_neighbours + 1> squared_m2{};
    search.nearest(probe.position_m, indices, squared_m2);
    areas_m2.push_back(std::numbers::pi * squared_m2.back() / probe_neighbours);
    for (const std::uint32_t i : indices) {
      const auto wall_m = wall_between(probe, probes[i], samples.median_sigma_m);
      if (!wall_m) continue;
      walls_m.push_back(*wall_m);
      break;
    }
  }

  Survey survey;
  if (walls_m.size() > probes.size() / probes_per_wall)
    survey.thin_wall_m = quantile(walls_m, 0.25);
  const double stray_m2 = 2 * quantile(areas_m2, 0.75);
  for (const double area_m2 : areas_m2) survey.area_m2 += std::min(area_m2, stray_m2);
  survey.spacing_m = std::sqrt(survey.area_m2 / static_cast<double>(samples.all.size()));
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> along_m;
    for (const Sample& probe : probes) along_m.push_back(probe.position_m[axis]);
    const double low_m = quantile(along_m, 0.01);
    const double high_m = quantile(along_m, 0.99);
    survey.size_m[axis] = high_m - low_m;
    survey.farthest_m = std::max({survey.farthest_m, -low_m, high_m});
  }
  return survey;
}

double cell_for_spacing_m(const std::vector<Sample>& samples, const Survey& survey) {
  const double cell_m = cell_per_spacing * survey.spacing_m;
  std::vector<std::uint64_t> keys;
  keys.reserve(samples.size());
  for (const Sample& sample : samples) {
    const Eigen::Array3d cell = (sample.position_m.cast<double>() / cell_m).array().floor();
    if (cell.abs().maxCoeff() < key_range) keys.push_back(key_of(cell.cast<int>()));
  }
  std::ranges::sort(keys);
  const auto filled = static_cast<double>(std::unique(keys.begin(), keys.end()) - keys.begin());
  const double coverage = filled * cell_m * cell_m / survey.area_m2;
  return cell_m * std::clamp(least_coverage / coverage, 1.0, most_growth_for_lines);
}

double default_cell_m(const Samples& samples, const Survey& survey) {
  const double sigma_m = samples.median_sigma_m;
  // A cell holds (cell / spacing)² points, so their mean has a noise of sigma × spacing / cell.
  const double for_noise_m =
      std::max(sigma_m, std::sqrt(sigma_m * survey.spacing_m / noise_per_cell));
  const double for_points_m = std::max(cell_for_spacing_m(samples.all, survey), for_noise_m);
  const double for_walls_m =
      std::max(survey.thin_wall_m / cells_per_wall, finest_fit_per_spacing * survey.spacing_m);
  const Eigen::Array3d& size = survey.size_m;
  const double box_m2 = 2 * (size.x() * size.y() + size.y() * size.z() + size.z() * size.x());
  return std::max({std::min(for_points_m, for_walls_m),
                   std::sqrt(survey.area_m2 / default_surface_cells),
                   std::sqrt(box_m2 / default_box_cells)});
}

/// Rounds to two significant digits with `rounding`, so that a user can type the value.
double two_digits(double value, double (*rounding)(double)) {
  const double scale = std::pow(10, 1 - std::floor(std::log10(value)));
  return rounding(value * scale) / scale;
}

}  // namespace

Resolution choose_resolution(const Samples& samples, std::optional<double> wanted_m) {
  if (samples.all.size() < fewest_points) {
    throw Error(fmt::format(
        "a mesh needs at least {} points with normals above the table, but there are {}. Scan more "
        "of the object, or save the points as a cloud.",
        fewest_points, samples.all.size()));
  }
  const Survey survey = survey_of(samples);
  const double finest_m = two_digits(std::max(std::sqrt(survey.area_m2 / most_surface_cells),
                                              survey.farthest_m / most_cells_from_origin),
                                     std::ceil);
  const double coarsest_m = two_digits(survey.size_m.maxCoeff() / fewest_cells_across, std::floor);
  if (!(survey.area_m2 > 0 && finest_m <= coarsest_m)) {
    throw Error(
        "the points span no surface, since they all lie in nearly the same place. Check that the "
        "object or the scanner moves between scans.");
  }
  constexpr double rounding = 1e-9;
  if (wanted_m &&
      !(*wanted_m >= finest_m * (1 - rounding) && *wanted_m <= coarsest_m * (1 + rounding))) {
    throw Error(fmt::format(
        "a resolution of {:g} mm is too {} for this object. Give one from {:g} mm to {:g} mm, or "
        "none, and it is chosen from the points.",
        *wanted_m * 1e3, *wanted_m > coarsest_m ? "coarse" : "fine", finest_m * 1e3,
        coarsest_m * 1e3));
  }
  const double mesh_m = wanted_m
                            ? *wanted_m
                            : std::clamp(two_digits(default_cell_m(samples, survey), std::ceil),
                                         finest_m, coarsest_m);
  double fit_m = mesh_m;
  while (fit_m < finest_fit_per_spacing * survey.spacing_m) fit_m *= 2;
  return {.mesh_m = mesh_m,
          .fit_m = static_cast<float>(fit_m),
          .pitch_m = static_cast<float>(std::max(fit_m, survey.spacing_m)),
          .range_m = static_cast<float>(4 * most_cells_from_origin * mesh_m)};
}

}  // namespace rangeline::meshing
