#include "calib/methods/floor_calibration.hpp"

#include <fmt/format.h>

#include <numbers>

#include "calib/fit/bundle.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::calib {
namespace {

Rig rig_that_sees_all(Rig rig) {
  rig.settings = unmounted(rig.settings);
  rig.settings.range_m.reset();
  rig.settings.peak = Peak::best;
  return rig;
}

/// A change of the mounting up to this is believed from the stripe alone. It is the tilt at which
/// ranging begins to warn, with room for the tape's error.
constexpr double confirming_change_deg = 1;
/// A larger change than this needs a robot that rolls, or a board.
constexpr double largest_unproven_change_deg = 2;

bool is_same_floor(const FloorObservation& a, const FloorObservation& b) {
  return tilt_between_deg(a.mounting, b.mounting) < 0.5 &&
         std::abs(b.mounting.height_m / a.mounting.height_m - 1) < 0.02;
}

FloorObservation mean_of(const std::vector<FloorObservation>& sightings, Mounting guess) {
  const auto count = static_cast<double>(sightings.size());
  FloorObservation mean;
  Eigen::Vector3d up = Eigen::Vector3d::Zero();
  guess.height_m = 0;
  for (const FloorObservation& sighting : sightings) {
    up += robot_from_optical(sighting.mounting).linear().row(2);
    guess.height_m += sighting.mounting.height_m / count;
    mean.distance_m += sighting.distance_m / count;
    mean.share += sighting.share / count;
    mean.span += sighting.span / count;
  }
  mean.mounting = levelled(guess, up.normalized());
  for (double* value : {&mean.mounting.pitch_deg, &mean.mounting.roll_deg, &mean.mounting.yaw_deg})
    *value = std::round(*value * 1e3) / 1e3 + 0.0;
  mean.mounting.height_m = std::round(guess.height_m * 1e6) / 1e6;
  return mean;
}

}  // namespace

FloorCalibration::FloorCalibration(const Job& job, const Reference& reference)
    : job_(job),
      reference_(reference),
      guess_(job.rig.mounting.value_or(Mounting{})),
      ranger_(rig_that_sees_all(job.rig), job.device) {
  if (!job.rig.calibrated())
    throw Error(
        "the floor is found with a rig that gives distances. Make one with 'rangeline calibrate "
        "board' or 'wall', and give it as --rig.");
  if (const auto* board = std::get_if<Board>(&reference)) {
    if (!job.rig.lens)
      throw Error("a board needs a rig with a lens, and this one has none. Give --lens-height.");
    examiner_.emplace(*board, job);
  } else if (job.rig.settings.shape == Shape::dot) {
    throw Error(
        "a pointer's dot cannot show the floor's roll. Lay a board there, and give --board and "
        "--square.");
  } else {
    guess_.height_m = std::get<double>(reference);
  }
}

void FloorCalibration::see(const Shot& shot) {
  check_frame_size(job_.rig, shot.lit.size(), "the rig", "the source");
  ++frames_;
  const auto floor =
      examiner_ ? by_board(shot)
                : find_floor(ranger_.measure(shot), ranger_.rig(), shot.lit.size(), guess_);
  if (floor) sightings_.push_back({*floor, thumbnail_of(shot.lit)});
}

/// Something may stand before the floor in most frames, so the farthest line that holds still wins.
std::optional<FloorCalibration::Consensus> FloorCalibration::consensus() const {
  std::vector<const Sighting*> by_distance;
  for (const Sighting& sighting : sightings_) by_distance.push_back(&sighting);
  std::ranges::stable_sort(by_distance, std::greater(),
                           [](const Sighting* s) { return s->floor.distance_m; });
  const double least_share = examiner_ ? 2.0 / 3 : 0.25;
  for (const Sighting* const candidate : by_distance) {
    std::vector<FloorObservation> alike;
    std::vector<const Thumbnail*> pictures;
    for (const Sighting& other : sightings_) {
      if (!is_same_floor(candidate->floor, other.floor)) continue;
      alike.push_back(other.floor);
      pictures.push_back(&other.picture);
    }
    if (static_cast<double>(alike.size()) < least_share * static_cast<double>(sightings_.size()))
      continue;
    const bool rolled = std::ranges::any_of(pictures, [&](const Thumbnail* picture) {
      return camera_has_moved(*pictures.front(), *picture);
    });
    return Consensus{mean_of(alike, guess_), alike.size(), rolled};
  }
  return std::nullopt;
}

/// From the rig's earlier mounting. Nothing if that does not say where the ground is.
std::optional<double> FloorCalibration::change_deg(const FloorObservation& floor) const {
  const auto& before = job_.rig.mounting;
  return before && before->height_m > 0 ? std::optional(tilt_between_deg(*before, floor.mounting))
                                        : std::nullopt;
}

bool FloorCalibration::needs_rolling() const {
  const auto steady = examiner_ ? std::nullopt : consensus();
  return steady && !steady->rolled &&
         change_deg(steady->floor).value_or(HUGE_VAL) > confirming_change_deg;
}

void FloorCalibration::rule_out_a_wall(const Consensus& steady, Report& report) const {
  const std::string distance = length_text(steady.floor.distance_m);
  const std::optional<double> change = change_deg(steady.floor);
  if (steady.rolled || change.value_or(HUGE_VAL) <= confirming_change_deg) {
    report.facts.push_back(
        {"No wall", steady.rolled
                        ? "the stripe stayed put while the robot rolled"
                        : "the stripe lies where the earlier mounting expects the floor"});
    return;
  }
  constexpr std::string_view way_out =
      "Roll the robot half a metre over open floor while it measures, or lay a board there and "
      "give --board and --square.";
  const bool robot_moved = std::ranges::any_of(sightings_, [&](const Sighting& sighting) {
    return camera_has_moved(sightings_.front().picture, sighting.picture);
  });
  if (robot_moved) {
    throw Refusal(fmt::format(
        "the stripe {} away moved when the robot did, so it lies on a wall or an obstacle. {}",
        distance, way_out));
  }
  if (change > largest_unproven_change_deg) {
    throw Refusal(
        fmt::format("the stripe {} away would change the mounting by {:.1f}°, but it may lie on a "
                    "wall, which looks the same. {}",
                    distance, change.value(), way_out));
  }
  report.advice.push_back(fmt::format(
      "The stripe {} away is taken to lie on the floor, but a wall there would look the same. {}",
      distance, way_out));
}

std::optional<FloorObservation> FloorCalibration::by_board(const Shot& shot) {
  const BoardView view = examiner_->examine(shot, "");
  if (!view.board.found()) return std::nullopt;
  const Bundle placed =
      place_boards({{.marks = view.board.marks}}, job_.rig.lens.value(), view.size);
  if (mark_scatter_px(placed) > std::max(1.0, 0.001 * view.size.width)) return std::nullopt;
  const Eigen::Vector3d ground = placed.surfaces.front().pose.plane();
  FloorObservation floor{levelled(guess_, -ground.normalized())};
  floor.mounting.height_m = 1 / ground.norm();
  return floor;
}

Report FloorCalibration::fit() const {
  return judge([&](Report& report) {
    if (sightings_.empty()) {
      throw Refusal(
          examiner_
              ? fmt::format("no frame shows a flat {}.", describe(std::get<Board>(reference_)))
              : fmt::format("no straight stripe is in view that could lie {} below the lens. Check "
                            "the height and its unit, and aim the laser at the floor.",
                            length_text(guess_.height_m)));
    }
    const std::optional<Consensus> steady = consensus();
    if (!steady) {
      throw Refusal(examiner_ ? "the board moves. Lay it flat on the floor, and keep the rig still."
                              : "the stripe's place changes from frame to frame, so it lies on a "
                                "wall or the rig shakes. Aim the laser at open floor.");
    }
    const FloorObservation& floor = steady->floor;
    const Mounting& found = floor.mounting;
    report.rig = job_.rig;
    report.rig->mounting = found;
    report.grade = Grade::good;
    report.facts.push_back({"Frames", fmt::format("{} of {} agree", steady->frames, frames_)});
    if (const auto& before = job_.rig.mounting) {
      report.facts.push_back(
          {"Before", fmt::format("pitch {:.2f}°, roll {:.2f}°, lens {} up", before->pitch_deg,
                                 before->roll_deg, length_text(before->height_m))});
    }
    if (examiner_) {
      report.corrections.emplace_back("Heights count from the board's printed face.");
    } else {
      describe_stripe(floor, report);
      rule_out_a_wall(*steady, report);
      if (!report.advice.empty()) report.grade = Grade::rough;
    }
    report.verdict =
        fmt::format("{}: pitch {:.2f}°, roll {:.2f}°, lens {} up.",
                    report.grade == Grade::good ? "Good" : "Rough", found.pitch_deg,
                    std::round(100 * found.roll_deg) / 100 + 0.0, length_text(found.height_m));
  });
}

void FloorCalibration::describe_stripe(const FloorObservation& floor, Report& report) const {
  constexpr double tape_error_m = 0.002;
  const double pitch_error_deg = tape_error_m / floor.distance_m * 180 / std::numbers::pi;
  if (floor.span < 0.1)
    throw Refusal("too little of the stripe lies on the floor. Clear more of it.");
  if (pitch_error_deg > 2)
    throw Refusal(
        "the stripe lies nearly below the lens, where its height says little of the pitch. Lay a "
        "board there, and give --board and --square.");
  report.facts.push_back(
      {"Floor", fmt::format("on {:.0f}% of the scan lines, {} from below the lens",
                            100 * floor.share, length_text(floor.distance_m))});
  report.facts.push_back(
      {"Pitch", fmt::format("moves by {:.2f}° if the height is 2 mm off", pitch_error_deg)});
  if (floor.span < 0.3)
    report.advice.emplace_back("Let the stripe lie on the floor on both sides of the picture.");
  if (pitch_error_deg > 0.3)
    report.advice.emplace_back("So close to the rig, a board gives a better pitch.");
  if (job_.rig.angular && !job_.rig.lens)
    report.advice.emplace_back(
        "The rig has no lens, so the angles rest on a guess. Use 'rangeline calibrate board'.");
}

}  // namespace rangeline::calib
