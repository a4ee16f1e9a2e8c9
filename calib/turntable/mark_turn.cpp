#include "calib/turntable/mark_turn.hpp"

#include <fmt/format.h>

#include "calib/turntable/mark_motion.hpp"
#include "calib/turntable/table_top.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

/// Returns the marks whose arcs are long enough to give their heights, in the bundle's unit.
std::vector<TurningPoint> turning_points(const MarkBundle& bundle) {
  constexpr double most_slope_rad = 15 * rad_per_deg;
  const double least_arc_rad = std::min(25 * rad_per_deg, bundle.span_rad() / 2);
  std::vector<TurningPoint> points;
  for (const MarkTrack& track : bundle.tracks) {
    if (bundle.arc_rad(track) < least_arc_rad) continue;
    const double levelness = std::abs(track.patch.normal().dot(bundle.axis.direction()));
    points.push_back(
        {track.point.head<2>().norm(), track.point.z(), levelness > std::cos(most_slope_rad)});
  }
  return points;
}

void add_squared_errors(const MarkBundle& bundle, const MarkTrack& track,
                        std::vector<double>& into) {
  for (const auto& entry : track.matches)
    into.push_back(bundle.residual(track, entry.first).squaredNorm());
}

/// Describes the bundle in its own unit. Each fold leaves out the marks of one sector of the table.
MeasuredTurn unit_turn(MarkBundle bundle, const TurnPictures& pictures, double focal_px) {
  MeasuredTurn turn{{bundle.axis.origin(), bundle.axis.direction()},
                    frame_angles(pictures, bundle),
                    turning_points(bundle)};
  std::ranges::sort(bundle.tracks, {}, [](const MarkTrack& track) {
    return std::atan2(track.point.y(), track.point.x());
  });
  std::vector<double> fitted;
  std::vector<double> held_out;
  for (std::size_t fold = 0; fold < MeasuredTurn::fold_count; ++fold) {
    MarkBundle without{bundle.axis, bundle.angles_rad};
    std::vector<MarkTrack> others;
    for (std::size_t i = 0; i < bundle.tracks.size(); ++i) {
      const bool is_held_out = i * MeasuredTurn::fold_count / bundle.tracks.size() == fold;
      (is_held_out ? others : without.tracks).push_back(bundle.tracks[i]);
    }
    adjust_marks(without, 6);
    // The scale is measured among the marks, so a fold keeps their distance and not the axis's.
    std::vector<double> ratios;
    for (MarkTrack& track : others) {
      add_squared_errors(bundle, track, fitted);
      const double angle_rad = bundle.angles_rad.at(track.own_picture);
      const double distance = bundle.axis.to_optical(track.point, angle_rad).norm();
      triangulate(without, track);
      ratios.push_back(distance / without.axis.to_optical(track.point, angle_rad).norm());
      add_squared_errors(without, track, held_out);
    }
    const double ratio = ratios.empty() ? 1 : median(ratios);
    turn.folds.push_back({{ratio * without.axis.origin(), without.axis.direction()},
                          fit_step(frame_angles(pictures, without)).step_deg});
  }
  turn.residual_px = focal_px * std::sqrt(mean(fitted));
  turn.held_out_px = focal_px * std::sqrt(mean(held_out));
  return turn;
}

/// The relative error that is stated for a scale which is assumed and not measured.
constexpr double assumed_scale_error = 0.01;

struct TurnScale {
  double unit_m;
  double error;
  std::string origin;
  std::string doubt;  ///< Why the result can only be Rough, if so.
};

/// Takes the highest level stretch of the stripes to lie on the same surface as the level marks.
std::optional<TurnScale> scale_from_levels(const MeasuredTurn& unit,
                                           const std::vector<TurnStripe>& stripes) {
  const std::optional<double> marks = height_of_level_marks(unit);
  std::vector<LevelSurface> surfaces = level_surfaces(stripes, unit.axis);
  std::erase_if(surfaces, [](const LevelSurface& surface) { return surface.height_m >= 0; });
  if (!marks || surfaces.empty()) return std::nullopt;
  const double height_m = std::ranges::max(surfaces, {}, &LevelSurface::height_m).height_m;
  return TurnScale{
      height_m / *marks, 0.003, "the height of the stripe on the table",
      "No mark was seen to cross the stripe, so the highest level stretch of the stripe "
      "is taken to lie on the marks' surface. Put marks where the stripe passes."};
}

/// Most scanners aim their lasers at the axis. Two or more planes must agree on where it then lies.
std::optional<TurnScale> scale_from_laser_planes(const MeasuredTurn& unit, const Rig& rig) {
  constexpr double most_disagreement = 0.02;
  constexpr double most_tilt_rad = 3 * rad_per_deg;
  if (rig.laser_count() < 2 || !rig.calibrated()) return std::nullopt;
  std::vector<double> heights;
  for (const TurningPoint& point : unit.points) heights.push_back(point.height_m);
  std::vector<double> units_m;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const Eigen::Vector3d sheet = sheet_of(rig.of_laser(i));
    if (std::abs(sheet.normalized().dot(unit.axis.direction)) > most_tilt_rad) return std::nullopt;
    units_m.push_back(1 / sheet.dot(unit.axis.at_height(median(heights))));
  }
  const auto [least_m, most_m] = std::ranges::minmax(units_m);
  if (!(least_m > 0 && most_m < least_m * (1 + 2 * most_disagreement))) return std::nullopt;
  return TurnScale{
      mean(units_m), assumed_scale_error, "the line in which the lasers' planes meet",
      "No stripe was seen on the marks, so the lasers are taken to be aimed at the axis. "
      "Switch them on to measure its distance."};
}

/// Keeps the distance of the rig's earlier axis, provided that the marks confirm its direction and
/// its bearing. If they do not, the camera or the table has moved, and the distance means nothing.
std::optional<TurnScale> scale_from_rig(const MeasuredTurn& unit, const Rig& rig) {
  constexpr double most_bearing_rad = 3 * rad_per_deg;
  constexpr double most_tilt_rad = 5 * rad_per_deg;
  if (!rig.motion.turntable) return std::nullopt;
  const Eigen::Vector3d direction = Eigen::Vector3d(rig.motion.turntable->axis.data()).normalized();
  if (direction.cross(unit.axis.direction).norm() > most_tilt_rad) return std::nullopt;
  const Eigen::Vector3d point_m(rig.motion.turntable->point_m.data());
  const Eigen::Vector3d aside = unit.axis.direction.cross(unit.axis.origin_m);
  const double unit_m = point_m.dot(unit.axis.origin_m);
  if (!(unit_m > 0) || std::abs(aside.dot(point_m.normalized())) > most_bearing_rad)
    return std::nullopt;
  return TurnScale{
      unit_m, assumed_scale_error, "the rig's earlier turntable",
      "No stripe was seen on the marks, so the axis keeps the distance that the rig gave "
      "it. Switch the laser on to measure it."};
}

TurnScale turn_scale(const MeasuredTurn& unit, const MarkBundle& bundle,
                     const TurnPictures& pictures, const std::vector<TurnStripe>& stripes,
                     const Rig& rig, const TurntableOptions& given) {
  if (const auto crossed = scale_from_crossings(bundle, pictures, stripes)) {
    return {crossed->unit_m, crossed->error,
            fmt::format("{} places where a mark crosses a stripe", crossed->crossings)};
  }
  if (given.distance_m) {
    const std::optional<double> marks = height_of_level_marks(unit);
    const double lowest = std::ranges::min(unit.points, {}, &TurningPoint::height_m).height_m;
    return {*given.distance_m / unit.axis.at_height(marks.value_or(lowest)).norm(), 0,
            "the stated distance",
            marks ? ""
                  : "No marks lie flat on the table, so the stated distance is taken to end at the "
                    "height of the lowest ones. Lay a printed sheet on the table."};
  }
  std::optional<TurnScale> scale = scale_from_levels(unit, stripes);
  if (!scale) scale = scale_from_rig(unit, rig);
  if (!scale) scale = scale_from_laser_planes(unit, rig);
  if (scale) return *scale;
  throw Refusal(fmt::format(
      "the marks show the axis's direction, but one camera cannot tell how far away it is. {}, or "
      "give --distance from the lens to the middle of the table, or use a board with --board and "
      "--square.",
      rig.calibrated() ? "Switch the laser on, so that the marks pass through its stripe"
                       : "Calibrate the laser first and leave it on"));
}

void check_rival_step(const MarkMotion& motion, Report& report) {
  constexpr double largest_usual_step_deg = 20;
  if (!motion.rival_step_deg) return;
  const std::string doubt = fmt::format(
      "repeat around the axis, and fit a step of {:.1f}° as well as one of {:.1f}°",
      std::abs(*motion.rival_step_deg), std::abs(motion.tracker.step_rad() * deg_per_rad));
  if (std::abs(*motion.rival_step_deg) <= largest_usual_step_deg)
    throw Refusal(fmt::format("the marks {}. Add a few marks that do not repeat.", doubt));
  report.corrections.push_back(fmt::format("The marks {}. The smaller step is taken.", doubt));
}

}  // namespace

MeasuredTurn measure_mark_turn(const TurnPictures& pictures, const std::vector<TurnStripe>& stripes,
                               const Rig& rig, const TurntableOptions& given, Report& report) {
  constexpr std::size_t least_marks = 3;
  constexpr std::string_view no_marks =
      "no marks were found that turn about one axis. Lay a printed sheet on the table, keep the "
      "camera still, and let the table turn by 90° or more, in steps of at most 15°.";
  std::optional<MarkMotion> motion = find_mark_motion(pictures);
  if (!motion) throw Refusal(std::string(no_marks));
  check_rival_step(*motion, report);
  motion->tracker.follow_to_the_ends();
  const MarkBundle& bundle = motion->tracker.bundle();
  if (bundle.tracks.size() < least_marks) throw Refusal(std::string(no_marks));
  require_enough_turn(frame_angles(pictures, bundle));
  MeasuredTurn turn = unit_turn(bundle, pictures, rig.lens.value().fx_px);
  if (turn.points.size() < least_marks) throw Refusal(std::string(no_marks));
  report.facts.push_back({"Marks", fmt::format("{} were followed, through {} frames",
                                               bundle.tracks.size(), turn.angles.size())});
  constexpr double least_found_share = 0.5;
  if (motion->tracker.found_share() < least_found_share) {
    report.advice.push_back(
        fmt::format("The marks were lost in {:.0f}% of the frames. Add marks all around the table.",
                    100 * (1 - motion->tracker.found_share())));
  }

  // The stripes cannot help with this until there is a scale.
  point_axis_up(turn, {}, rig);
  const TurnScale scale = turn_scale(turn, bundle, pictures, stripes, rig, given);
  turn.scale_by(scale.unit_m);
  turn.scale_error = scale.error;
  report.facts.push_back({"Scale", "from " + scale.origin});
  if (!scale.doubt.empty()) report.advice.push_back(scale.doubt);
  return turn;
}

std::vector<TurningPoint> marks_around(const TurnPictures& pictures,
                                       const MeasuredTurn& board_turn) {
  constexpr double most_tilt_rad = 1 * rad_per_deg;
  const TableAxis& axis = board_turn.axis;
  const std::size_t middle = board_turn.angles.size() / 2;
  FirstGuess guess{UnitAxis::through(axis.origin_m, axis.direction)};
  for (std::size_t i = 0; i < 3; ++i) {
    const FrameAngle& angle = board_turn.angles[middle - 1 + i];
    const auto picture = std::ranges::find(pictures.list, angle.number, &TurnPicture::number);
    if (picture == pictures.list.end()) return {};
    guess.pictures.at(i) = picture - pictures.list.begin();
    guess.angles_rad.at(i) = (angle.angle_deg - board_turn.angles[middle].angle_deg) * rad_per_deg;
  }
  MarkTracker tracker(pictures, guess);
  tracker.follow_to_the_ends();
  const MarkBundle& bundle = tracker.bundle();
  if (bundle.axis.direction().dot(axis.direction) < std::cos(most_tilt_rad)) return {};
  MeasuredTurn turn{.axis = axis, .points = turning_points(bundle)};
  turn.scale_by(axis.origin_m.norm());
  return turn.points;
}

}  // namespace rangeline::calib
