#include "core/pipeline/contest_warning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline {
namespace {

/// Stripes that cross always have a few contested lines at the crossing, which need no warning.
constexpr double min_contested_share = 0.05;

double contested_share(const ScanPart& part) {
  return part.contested_lines / std::max(1.0, static_cast<double>(part.lines->size()));
}

/// Returns the shortest range at which the camera sees the line where two sheets of light cross.
/// Returns nothing if it does not see that line, or if the lasers are not on opposite sides of the
/// lens. With lasers on opposite sides, a point that is nearer than the crossing appears to lie
/// beyond it if it is given to the wrong laser. So a range that ends there tells them apart.
std::optional<double> crossing_range_m(const Rig& a, const Rig& b, Size size) {
  constexpr double max_cosine_of_opposite_sides = -0.5;
  constexpr int samples = 32;
  const Eigen::Vector3d sheet = sheet_of(a);
  const Eigen::Vector3d other = sheet_of(b);
  if (sheet.head<2>().normalized().dot(other.head<2>().normalized()) > max_cosine_of_opposite_sides)
    return std::nullopt;
  const Lens& lens = a.lens.value();
  const Eigen::Array2d centre(lens.cx_px, lens.cy_px);
  const Eigen::Array2d focal(lens.fx_px, lens.fy_px);
  const Eigen::AlignedBox2d view(
      (-centre / focal).matrix(),
      ((Eigen::Array2d(size.width, size.height) - centre) / focal).matrix());
  // The rays (x, y, 1) to the crossing are those on which both sheets have the same depth.
  const Eigen::Vector3d difference = sheet - other;
  const int across = std::abs(difference.x()) > std::abs(difference.y()) ? 0 : 1;
  const int along = 1 - across;
  std::optional<double> nearest_m;
  for (int i = 0; i <= samples; ++i) {
    Eigen::Vector3d ray(0, 0, 1);
    ray[along] = view.min()[along] + view.sizes()[along] * i / samples;
    ray[across] = -difference.dot(ray) / difference[across];
    if (!view.contains(ray.head<2>()) || sheet.dot(ray) <= 0) continue;
    const Eigen::Vector3d point = optical_from_scan(a).inverse() * (ray / sheet.dot(ray));
    const double range_m =
        a.settings.coordinates == Coordinates::robot ? point.head<2>().norm() : point.norm();
    nearest_m = std::min(range_m, nearest_m.value_or(range_m));
  }
  return nearest_m;
}

/// Returns the advice on a narrower range, or nothing if that cannot help these two lasers.
std::optional<std::string> range_advice(const Rig& a, const Rig& b, Size size) {
  constexpr double farthest_useful_crossing_m = 50;
  const std::optional<double> crossing_m = crossing_range_m(a, b, size);
  if (!crossing_m || *crossing_m > farthest_useful_crossing_m) return std::nullopt;
  const double end_m = std::floor(*crossing_m * 1000) / 1000;
  const auto reaches_past = [&](const Rig& rig) {
    return !rig.settings.range_m || rig.settings.range_m->max > *crossing_m;
  };
  // A guard looks as far as its own length, whatever the range says.
  const auto guards_past = [&](const Rig& rig) { return rig.settings.guard_m > crossing_m; };
  if ((!reaches_past(a) && !reaches_past(b)) || guards_past(a) || guards_past(b))
    return std::nullopt;
  return fmt::format(
      "Their sheets of light cross {0:g} m away, so give --range 0:{0:g}m, but only if they light "
      "nothing beyond that. Anything that they do light there would get a wrong range.",
      end_m);
}

/// Returns the laser that laser `own` is most likely confused with: the most contested of those
/// with its colour, or else of all the others.
std::size_t rival_of(std::size_t own, const Scan& scan, std::span<const Rig> lasers) {
  const auto likelihood = [&](std::size_t laser) {
    return std::tuple(laser != own,
                      !have_distinct_colours(lasers[own].settings, lasers[laser].settings),
                      contested_share(scan.parts[laser]));
  };
  std::size_t rival = own;
  for (std::size_t laser = 0; laser < lasers.size(); ++laser) {
    if (likelihood(laser) > likelihood(rival)) rival = laser;
  }
  return rival;
}

}  // namespace

std::optional<std::string> contest_warning(const Scan& scan, std::span<const Rig> lasers,
                                           Size frame_size) {
  const auto worst = std::ranges::max_element(scan.parts, {}, contested_share);
  if (worst == scan.parts.end() || contested_share(*worst) < min_contested_share)
    return std::nullopt;
  const auto own = static_cast<std::size_t>(worst - scan.parts.begin());
  const std::size_t rival = rival_of(own, scan, lasers);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < scan.parts.size(); ++i) {
    if (i == rival || contested_share(scan.parts[i]) >= min_contested_share)
      names.push_back("'" + scan.parts[i].laser + "'");
  }
  std::string text = fmt::format(
      "the stripes of the lasers {} and {} cannot be told apart on {:.0f}% of the scan lines, "
      "which are therefore ambiguous. Any one of these would help:",
      fmt::join(names.begin(), names.end() - 1, ", "), names.back(), 100 * contested_share(*worst));
  const auto add_way = [&](const std::string& way) { text += "\n- " + way; };
  const std::string& later_name = scan.parts[std::max(own, rival)].laser;
  if (!lasers[own].calibrated()) {
    add_way(fmt::format(
        "Calibrate the rig, or give each laser its own part of the picture, as with --set "
        "{}.roi=X,Y,WIDTH,HEIGHT.",
        later_name));
  } else if (const auto advice = range_advice(lasers[own], lasers[rival], frame_size)) {
    add_way(*advice);
  }
  if (have_distinct_colours(lasers[own].settings, lasers[rival].settings)) {
    add_way("Let the picture show their colours: use a colour camera, and a shorter exposure.");
  } else {
    const bool is_green = lasers[std::min(own, rival)].settings.get("laser") == "green";
    add_way(
        fmt::format("Use lasers of different colours and a colour camera, and say so as with --set "
                    "{}.laser={}.",
                    later_name, is_green ? "red" : "green"));
  }
  std::string order;
  for (const ScanPart& part : scan.parts) order += part.laser + ",";
  add_way(
      fmt::format("Switch them on in turn: with --strobe turns if each has a switch in the rig "
                  "file, or with --strobe external:{}off if the frames come in that order.",
                  order));
  add_way("If only one of them is on, name it with --only.");
  return text;
}

}  // namespace rangeline
