#include "calib/methods/board_lasers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "calib/fit/fit_report.hpp"
#include "calib/methods/board_stripes.hpp"
#include "calib/methods/laser_names.hpp"
#include "calib/methods/lookalike_lasers.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

std::string steady_line_text(const SteadyLine& line) {
  return fmt::format(
      "{} line keeps its place in the picture in {} views, so {}",
      line.upright ? "An upright" : "A level", line.boards,
      line.through_lens
          ? "its sheet of light passes through the lens and can give no ranges. To range with it, "
            "move that laser sideways from its line, or turn a cross-hair by 45°"
          : "the board met it at a single distance. Hold the board in its light both near and far");
}

[[noreturn]] void refuse_too_few_lasers(const Bundle& bundle, const std::vector<BoardLine>& lines,
                                        const std::vector<FoundLaser>& found, std::size_t count) {
  std::vector<std::string> places;
  for (const FoundLaser& laser : found) places.push_back(place_text(laser.plane));
  const std::string seen =
      found.empty() ? fmt::format("the views give no laser's plane, of the {} to be fitted", count)
                    : fmt::format("the views give the plane of only {} of {} lasers ({})",
                                  found.size(), count, fmt::join(places, "; "));
  if (const auto steady = find_steady_line(lines, found, bundle)) {
    throw Refusal(fmt::format(
        "{}. {}{}.", seen, steady_line_text(*steady),
        found.empty() ? "" : fmt::format(". Or do without it, with --lasers {}", found.size())));
  }
  throw Refusal(
      fmt::format("{}. Each laser's stripe must cross the board in {} views, better 6, both near "
                  "and far. Check "
                  "that all are on, and their number (--lasers).",
                  seen, least_boards_of_laser));
}

/// On each board where a laser has no line, gives it a line near its predicted stripe, unless that
/// line is another laser's. This recovers bowed stripes, whose ends stray from a flat plane but
/// whose middle can still be used.
void add_nearby_lines(FoundLaser& laser, const std::vector<NamedLaser>& all,
                      const std::vector<BoardLine>& lines) {
  constexpr double nearby_rad = 3 * agreement_rad;
  for (const BoardLine& line : lines) {
    const auto has_line = [&](const NamedLaser& other) {
      return std::ranges::count(other.found.lines, &line) > 0;
    };
    if (laser.may_have_drawn(line) &&
        std::ranges::count(laser.lines, line.board, &BoardLine::board) == 0 &&
        angle_from_line(laser.plane - line.placed.surface, line.placed.line) < nearby_rad &&
        std::ranges::none_of(all, has_line))
      laser.lines.push_back(&line);
  }
}

/// Gives each board the stripe of one laser, and returns the typical scatter of a point in pixels.
/// Points are left out where another laser's stripe crosses or runs beside it in the same picture,
/// because two stripes that touch pull at each other's centres.
double add_stripes_of(std::size_t index, const std::vector<NamedLaser>& lasers, Bundle& bundle) {
  const Lens& lens = bundle.optics.lens;
  std::vector<double> scatters_px;
  for (const BoardLine* own : lasers[index].found.lines) {
    Surface& board = bundle.surfaces[own->board];
    const double clearance_rad =
        std::max(agreement_rad, 1.5 * median(own->seen.widths_px) / lens.fx_px);
    Pixels points = own->seen.most_precise_points();
    for (const NamedLaser& other : lasers) {
      const auto there = std::ranges::find(other.found.lines, own->board, &BoardLine::board);
      const bool was_off = there != other.found.lines.end() && (*there)->picture != own->picture;
      if (&other == &lasers[index] || other.found.turn != own->seen.turn || was_off) continue;
      std::erase_if(points, [&](const Pixel& pixel) {
        const auto ray = unproject(lens, pixel);
        return !ray ||
               angle_from_line(other.found.plane - board.pose.plane(), *ray) < clearance_rad;
      });
    }
    if (const auto line = stripe_on_board(points, board, lens, lasers[index].found.plane)) {
      board.stripes.at(index) = line->samples;
      scatters_px.push_back(line->scatter_px);
    }
  }
  if (scatters_px.size() < least_boards_of_laser) {
    throw Refusal(fmt::format(
        "the stripe of the laser {} is clear of the others in only {} views. Hold the board nearer "
        "or farther, where the stripes lie apart.",
        in_quotes(lasers[index].laser.name), scatters_px.size()));
  }
  return median(scatters_px);
}

/// Says in each view's row whose stripes its board has.
void note_lasers(const Bundle& bundle, const std::vector<NamedLaser>& lasers, Report& report) {
  for (const Surface& board : bundle.surfaces) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < lasers.size(); ++i) {
      if (board.has_stripe(i)) names.push_back(lasers[i].laser.name);
    }
    report.views[board.view].add_note(names.empty() ? "lens only: no usable stripe on the board"
                                                    : fmt::format("{}", fmt::join(names, ", ")));
  }
}

}  // namespace

void fit_lasers(Bundle& bundle, const std::vector<BoardLine>& lines,
                const std::vector<FoundLaser>& found, std::size_t count, const Rig& rig,
                Report& report) {
  if (found.size() < count) refuse_too_few_lasers(bundle, lines, found, count);
  std::vector<NamedLaser> lasers = name_lasers(found, count, rig, report);
  std::vector<Vector3d> planes;
  for (const NamedLaser& laser : lasers) planes.push_back(laser.found.plane);
  if (const auto text = further_line_text(bundle, lines, found, planes))
    report.advice.push_back(*text);

  std::vector<double> noises_px(count);
  for (std::size_t i = 0; i < count; ++i) {
    bundle.optics.lasers.at(i).plane = planes[i];
    // Where two sheets cross on a board, both lasers draw the same line, and find_lasers() gave it
    // only to the first. So each laser chooses again from all the lines.
    lasers[i].found.lines = lines_of(lasers[i].found, lines);
  }
  for (NamedLaser& laser : lasers) add_nearby_lines(laser.found, lasers, lines);
  for (std::size_t i = 0; i < count; ++i) noises_px[i] = add_stripes_of(i, lasers, bundle);
  adjust(bundle);
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto& [view, error_px] : drop_outlier_stripes(bundle, i))
      report.views[view].add_note(
          fmt::format("the stripe of {} lies {:.1f} px off", lasers[i].laser.name, error_px));
  }
  note_lasers(bundle, lasers, report);

  const JointFit fit = fit_jointly(bundle);
  report_lens(fit.bundle, report);
  std::vector<Laser> list;
  for (std::size_t i = 0; i < count; ++i) {
    Report& own = report.lasers.emplace_back(Report{.laser_name = lasers[i].laser.name});
    for (const ViewReport& view : report.views) own.views.push_back({.name = view.name});
    report_laser(fit, i, {.settings = for_calibration(settings_of_laser(rig, lasers[i].laser))},
                 noises_px[i], own);
    constexpr std::ptrdiff_t wanted_views = 6;
    if (std::ranges::count(own.views, true, &ViewReport::used) < wanted_views)
      report.advice.push_back(
          fmt::format("Take more views in which the stripe of {} runs across the board.",
                      in_quotes(own.laser_name)));
    std::erase_if(own.views, [](const ViewReport& view) { return !view.used; });
    own.facts.push_back({"Colour", lasers[i].laser.settings.at("laser")});
    list.emplace_back(lasers[i].laser).plane = own.rig.value().laser_plane;
  }
  Rig& fitted = report.rig.emplace(rig);
  fitted.image_size = fit.bundle.image_size;
  fitted.lens = fit.bundle.optics.lens;
  fitted.laser_plane.reset();
  fitted.angular.reset();
  replace_lasers(fitted, std::move(list));
  if (const auto fact = disagreement_of_lasers(fit)) report.facts.push_back(*fact);
  advise_on_lookalikes(fit.bundle, lasers, report);
}

std::optional<std::string> further_line_text(const Bundle& bundle,
                                             const std::vector<BoardLine>& lines,
                                             const std::vector<FoundLaser>& found,
                                             const std::vector<Vector3d>& fitted) {
  const std::string_view which = fitted.size() > 1 ? "a further" : "a second";
  if (found.size() > std::max<std::size_t>(fitted.size(), 1)) {
    const auto gap_to_fitted = [&](const FoundLaser& laser) {
      double gap = HUGE_VAL;
      for (const Vector3d& plane : fitted) gap = std::min(gap, (plane - laser.plane).norm());
      return gap;
    };
    return fmt::format("The views show {} line, from a laser {}. Give --lasers {} to calibrate {}.",
                       which, place_text(std::ranges::max(found, {}, gap_to_fitted).plane),
                       std::min(found.size(), Laser::most),
                       found.size() == 2 ? "both" : "them all");
  }
  const auto steady = found.empty() ? std::nullopt : find_steady_line(lines, found, bundle);
  if (!steady) return std::nullopt;
  return fmt::format("The views show {} line, which is not used. {}, and then give --lasers {}.",
                     which, steady_line_text(*steady), std::min(found.size() + 1, Laser::most));
}

}  // namespace rangeline::calib
