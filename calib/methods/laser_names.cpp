#include "calib/methods/laser_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "calib/fit/fit_report.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::calib {
namespace {

/// The point nearest to the optical axis at which a plane has the depth `z_m`. At a depth of 0,
/// that is about where the laser sits.
Eigen::Vector2d offset_at_m(const Eigen::Vector3d& plane, double z_m) {
  return plane.head<2>() * (1 - plane.z() * z_m) / plane.head<2>().squaredNorm();
}

/// A number that grows from left to right for upright stripes, and downwards for level ones. Lasers
/// that sit at the same place are ordered by where they point.
double position_of_laser(const FoundLaser& laser) {
  constexpr double just_ahead_m = 0.05;
  return offset_at_m(laser.plane, just_ahead_m)[is_upright(laser.plane) ? 0 : 1];
}

/// If the lasers were on in separate pictures, returns a number for each that gives their order.
/// The number is the index of a picture that shows the laser. It is taken from a board that has
/// every laser's stripe, if there is one, since a stripe may have missed the first boards.
std::optional<std::vector<std::size_t>> order_of_pictures(const std::vector<FoundLaser>& lasers) {
  std::map<std::size_t, std::size_t> lasers_in_picture;
  std::map<std::size_t, std::size_t> lasers_on_board;
  std::size_t lines = 0;
  for (const FoundLaser& laser : lasers) {
    for (const BoardLine* line : laser.lines) {
      ++lasers_in_picture[line->picture];
      ++lasers_on_board[line->board];
      ++lines;
    }
  }
  constexpr double least_share_alone = 0.9;
  if (lasers.size() < 2 || static_cast<double>(lasers_in_picture.size()) <
                               least_share_alone * static_cast<double>(lines))
    return std::nullopt;
  std::vector<std::size_t> order;
  for (const FoundLaser& laser : lasers) {
    const auto shared = std::ranges::find_if(laser.lines, [&](const BoardLine* line) {
      return lasers_on_board[line->board] == lasers.size();
    });
    order.push_back((shared != laser.lines.end() ? *shared : laser.lines.front())->picture);
  }
  return order;
}

/// If the lasers were on in separate pictures, sorts them in the order of those and returns true.
/// Otherwise sorts them by where they sit and returns false.
bool sort_lasers(std::vector<FoundLaser>& lasers) {
  const auto order = order_of_pictures(lasers);
  std::vector<std::size_t> indices(lasers.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::sort(indices, {}, [&](std::size_t i) {
    return std::tuple(order ? order->at(i) : 0, !is_upright(lasers[i].plane),
                      position_of_laser(lasers[i]));
  });
  std::vector<FoundLaser> sorted;
  for (const std::size_t i : indices) sorted.push_back(lasers[i]);
  lasers = std::move(sorted);
  return order.has_value();
}

/// Names a laser by its place among those whose stripes run the same way.
std::string name_by_place(const FoundLaser& laser, const std::vector<FoundLaser>& all) {
  const bool upright = is_upright(laser.plane);
  std::size_t before = 0;
  std::size_t after = 0;
  for (const FoundLaser& other : all) {
    if (is_upright(other.plane) != upright) continue;
    if (position_of_laser(other) < position_of_laser(laser)) ++before;
    if (position_of_laser(other) > position_of_laser(laser)) ++after;
  }
  if (before == after && before > 0) return "middle";
  const bool is_first = before == after ? laser.plane[upright ? 0 : 1] < 0 : before < after;
  const std::string side = upright ? (is_first ? "left" : "right") : (is_first ? "upper" : "lower");
  return before > 0 && after > 0 ? "inner_" + side : side;
}

/// How badly a found laser fits laser `index` of the rig. Each kind of evidence outweighs the next.
double mismatch(const FoundLaser& found, const std::string& place, const Rig& rig,
                std::size_t index) {
  constexpr double wrong_turn = 1e4;
  constexpr double wrong_colour = 1e2;
  constexpr double per_metre = 10;
  constexpr double name_of_its_place = -0.05;
  const Rig known = rig.of_laser(index);
  const std::string name = rig.lasers.empty() ? "" : rig.lasers[index].name;
  double cost = 0;
  if (!found.turn.empty() && found.turn != name) cost += wrong_turn;
  if (have_distinct_colours(known.settings, with_hue({}, found.hue_deg))) cost += wrong_colour;
  if (known.calibrated()) {
    for (const double z_m : {0.0, 0.3})
      cost +=
          per_metre * (offset_at_m(found.plane, z_m) - offset_at_m(sheet_of(known), z_m)).norm();
  }
  if (to_lower(name).find(place) != std::string::npos) cost += name_of_its_place;
  return cost;
}

/// Returns a permutation of the found lasers that begins with the best match for each of the rig's
/// first `known` lasers. In a tie, it returns the lexicographically first permutation.
std::vector<std::size_t> match_to_rig(const std::vector<FoundLaser>& found, const Rig& rig,
                                      std::size_t known) {
  Eigen::MatrixXd costs(known, found.size());
  for (Eigen::Index i = 0; i < costs.rows(); ++i) {
    for (Eigen::Index j = 0; j < costs.cols(); ++j)
      costs(i, j) = mismatch(found[j], name_by_place(found[j], found), rig, i);
  }
  std::vector<std::size_t> trial(found.size());
  std::iota(trial.begin(), trial.end(), 0);
  std::vector<std::size_t> best;
  double least = HUGE_VAL;
  for (bool more = true; more; more = std::ranges::next_permutation(trial).found) {
    double cost = 0;
    for (Eigen::Index i = 0; i < costs.rows(); ++i)
      cost += costs(i, static_cast<Eigen::Index>(trial[i]));
    if (cost < least) std::tie(best, least) = std::pair(trial, cost);
  }
  return best;
}

}  // namespace

std::vector<NamedLaser> name_lasers(std::vector<FoundLaser> found, std::size_t count,
                                    const Rig& rig, Report& report) {
  // If more than `count` lasers were found, the rig's earlier planes can choose among them. Without
  // those planes, the best supported lasers are kept.
  const bool can_choose = rig.calibrated() && rig.lasers.size() == count;
  found.resize(can_choose ? std::min(found.size(), Laser::most) : count);
  const bool in_turn = sort_lasers(found);
  // A single laser without a name is matched too, so that it comes first and keeps its tools.
  const bool has_unnamed_laser =
      rig.lasers.empty() && (rig.calibrated() || !rig.measuring.tools.empty());
  const std::vector<std::size_t> order =
      match_to_rig(found, rig, has_unnamed_laser ? 1 : rig.lasers.size());

  std::vector<NamedLaser> named;
  std::vector<Laser> taken = rig.lasers;
  for (std::size_t i = 0; i < count; ++i) {
    const FoundLaser& own = found[order[i]];
    if (i == taken.size()) {
      std::string name = own.turn.empty() ? name_by_place(own, found) : own.turn;
      while (std::ranges::count(taken, name, &Laser::name) > 0) name += "_2";
      taken.push_back({.name = name});
    } else if (!own.turn.empty() && own.turn != taken[i].name) {
      throw Refusal(fmt::format(
          "the frames of the laser {} do not give its plane. Check its switch, and hold the board "
          "in its light, both near and far.",
          in_quotes(taken[i].name)));
    } else if (own.turn.empty() && !rig.calibrated()) {
      report.corrections.push_back(
          fmt::format("The laser {} is taken to be {}. If it is not, swap the planes in the rig.",
                      place_text(own.plane), in_quotes(taken[i].name)));
    }
    Laser laser = taken[i];
    const std::string expected = settings_of_laser(rig, laser).get("laser");
    set_colour(laser, rig, own.hue_deg);
    if (i < rig.lasers.size() && laser.settings["laser"] != expected) {
      report.corrections.push_back(fmt::format("The laser {} is {}, not {}. The rig will say so.",
                                               in_quotes(laser.name), laser.settings["laser"],
                                               expected));
    }
    named.push_back({own, std::move(laser)});
  }
  if (in_turn && !std::ranges::is_sorted(std::span(order).first(count))) {
    report.corrections.push_back(fmt::format(
        "The pictures show the lasers in another order than the rig's list, in which {} stays the "
        "first. Frames that are taken in turn go to the lasers in the order of the list.",
        in_quotes(named.front().laser.name)));
  }
  return named;
}

}  // namespace rangeline::calib
