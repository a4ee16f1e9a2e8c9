#include "calib/methods/floor_calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "calib/fit/bundle.hpp"
#include "calib/methods/floor_stripes.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::calib {
namespace {

/// The stripe alone confirms a mounting that is within this angle of the earlier one. This is the
/// tilt at which ranging begins to warn, with room for the error of the tape measure.
constexpr double confirming_change_deg = 1;
/// A larger change than this is refused unless the robot has rolled or a board is used.
constexpr double largest_unproven_change_deg = 2;

bool is_same_floor(const FloorObservation& a, const FloorObservation& b) {
  // These allow for the noise of single frames, and for a robot that rocks as it rolls.
  constexpr double most_tilt_deg = 0.5;
  constexpr double most_height_share = 0.02;
  return tilt_between_deg(a.mounting, b.mounting) < most_tilt_deg &&
         std::abs(b.mounting.height_m / a.mounting.height_m - 1) < most_height_share;
}

FloorObservation mean_of(const std::vector<FloorObservation>& observations, Mounting guess) {
  const auto count = static_cast<double>(observations.size());
  FloorObservation mean;
  Eigen::Vector3d up = Eigen::Vector3d::Zero();
  guess.height_m = 0;
  for (const FloorObservation& observation : observations) {
    up += robot_from_optical(observation.mounting).linear().row(2);
    guess.height_m += observation.mounting.height_m / count;
    mean.distance_m += observation.distance_m / count;
    mean.share += observation.share / count;
    mean.span += observation.span / count;
  }
  mean.mounting = levelled(guess, up.normalized());
  // Rounding keeps the rig file readable, and adding 0.0 turns -0.0 into 0.0.
  for (double* value : {&mean.mounting.pitch_deg, &mean.mounting.roll_deg, &mean.mounting.yaw_deg})
    *value = std::round(*value * 1e3) / 1e3 + 0.0;
  mean.mounting.height_m = std::round(guess.height_m * 1e6) / 1e6;
  return mean;
}

}  // namespace

FloorCalibration::FloorCalibration(const CalibrationOptions& options, const Reference& reference)
    : options_(options),
      reference_(reference),
      guess_(options.rig.mounting.value_or(Mounting{})),
      ranger_(without_position_limits(with_only_lasers(options.rig, options.only)),
              options.device) {
  if (!options.rig.calibrated())
    throw Error(
        "the floor is found with a rig that gives distances. Make one with 'rangeline calibrate "
        "board' or 'wall', and give it as --rig.");
  if (const auto* board = std::get_if<Board>(&reference)) {
    if (!options.rig.lens)
      throw Error("a board needs a rig with a lens, and this one has none. Give --lens-height.");
    board_detector_.emplace(*board, options);
  } else if (ranger_.rig().of_laser(0).settings.shape == Shape::dot &&
             ranger_.rig().laser_count() == 1) {
    throw Error(
        "a pointer's dot cannot show the floor's roll. Lay a board there, and give --board and "
        "--square.");
  } else {
    guess_.height_m = std::get<double>(reference);
  }
}

void FloorCalibration::see(const Shot& shot) {
  check_frame_size(options_.rig, shot.lit.size(), "the rig", "the source");
  ++frames_;
  if (board_detector_) {
    if (const auto floor = floor_from_board(shot))
      observations_.push_back({*floor, thumbnail_of(shot.lit)});
    return;
  }
  const Rig& rig = ranger_.rig();
  const std::vector<LaserFloor> found =
      floors_of_lasers(ranger_.measure(shot), rig, shot.lit.size(), guess_);
  if (found.empty()) return;
  std::vector<FloorObservation> agreeing;
  std::vector<std::string> names;
  for (const auto& [laser, floor] : found) {
    if (!is_same_floor(found.front().floor, floor)) continue;
    agreeing.push_back(floor);
    if (!rig.lasers.empty()) names.push_back(rig.lasers[laser].name);
  }
  std::vector<std::string> unseen;
  for (const std::size_t laser : lasers_for_the_floor(rig)) {
    if (std::ranges::count(found, laser, &LaserFloor::laser) == 0)
      unseen.push_back(rig.lasers.at(laser).name);
  }
  observations_.push_back({agreeing.size() == 1 ? agreeing.front() : mean_of(agreeing, guess_),
                           thumbnail_of(shot.lit), names, unseen});
}

/// Returns the farthest floor that enough frames agree on, or nothing if there is no such floor.
/// The farthest is taken because an obstacle may hide the floor in most frames.
std::optional<FloorCalibration::Consensus> FloorCalibration::consensus() const {
  std::vector<const FrameObservation*> by_distance;
  for (const FrameObservation& observation : observations_) by_distance.push_back(&observation);
  std::ranges::stable_sort(by_distance, std::greater(),
                           [](const FrameObservation* s) { return s->floor.distance_m; });
  const double least_share = board_detector_ ? 2.0 / 3 : 0.25;
  for (const FrameObservation* const candidate : by_distance) {
    std::vector<FloorObservation> agreeing;
    std::vector<const Thumbnail*> pictures;
    std::vector<std::string> unseen = candidate->unseen;
    for (const FrameObservation& other : observations_) {
      if (!is_same_floor(candidate->floor, other.floor)) continue;
      agreeing.push_back(other.floor);
      pictures.push_back(&other.picture);
      std::erase_if(unseen, [&](const std::string& name) {
        return std::ranges::count(other.unseen, name) == 0;
      });
    }
    if (static_cast<double>(agreeing.size()) <
        least_share * static_cast<double>(observations_.size()))
      continue;
    const bool rolled = std::ranges::any_of(pictures, [&](const Thumbnail* picture) {
      return camera_has_moved(*pictures.front(), *picture);
    });
    return Consensus{mean_of(agreeing, guess_), agreeing.size(), rolled, candidate->lasers, unseen};
  }
  return std::nullopt;
}

/// The tilt between this floor and that of the rig's earlier mounting. Returns nothing if the rig
/// had no mounting with a height.
std::optional<double> FloorCalibration::change_deg(const FloorObservation& floor) const {
  const auto& before = options_.rig.mounting;
  return before && before->height_m > 0 ? std::optional(tilt_between_deg(*before, floor.mounting))
                                        : std::nullopt;
}

bool FloorCalibration::needs_rolling() const {
  const auto steady = board_detector_ ? std::nullopt : consensus();
  return steady && !steady->rolled &&
         change_deg(steady->floor).value_or(HUGE_VAL) > confirming_change_deg;
}

/// Reports the evidence that the stripe lies on the floor. Without evidence, a first mounting or a
/// small change gets advice, which makes the result Rough, and anything else is refused.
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
  const bool robot_moved =
      std::ranges::any_of(observations_, [&](const FrameObservation& observation) {
        return camera_has_moved(observations_.front().picture, observation.picture);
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
  if (!change && !steady.unseen.empty()) {
    throw Refusal(fmt::format(
        "the laser {} shows no stripe, and may be the one that points at the floor. The stripe of "
        "{} would then lie on a wall. Check that laser, or name the floor's laser with --only. {}",
        in_quotes(steady.unseen.front()), in_quotes(steady.lasers.at(0)), way_out));
  }
  report.advice.push_back(fmt::format(
      "The stripe {} away is taken to lie on the floor, but a wall there would look the same. {}",
      distance, way_out));
}

/// Takes the board's plane as the floor. Returns nothing unless a flat board is in view.
std::optional<FloorObservation> FloorCalibration::floor_from_board(const Shot& shot) {
  const BoardView view = board_detector_->examine(shot, "");
  if (!view.board.found()) return std::nullopt;
  const Bundle placed =
      place_boards({{.marks = view.board.marks}}, options_.rig.lens.value(), view.size);
  // A larger reprojection error means that the board is bent or blurred.
  constexpr double most_scatter_per_width = 0.001;
  if (mark_scatter_px(placed) > std::max(1.0, most_scatter_per_width * view.size.width))
    return std::nullopt;
  const Eigen::Vector3d ground = placed.surfaces.front().pose.plane();
  FloorObservation floor{levelled(guess_, -ground.normalized())};
  floor.mounting.height_m = 1 / ground.norm();
  return floor;
}

Report FloorCalibration::fit() const {
  return run_and_grade([&](Report& report) {
    if (observations_.empty()) {
      throw Refusal(
          board_detector_
              ? fmt::format("no frame shows a flat {}.", describe(std::get<Board>(reference_)))
              : fmt::format("no straight stripe is in view that could lie {} below the lens. Check "
                            "the height and its unit, and aim the laser at the floor.",
                            length_text(guess_.height_m)));
    }
    const std::optional<Consensus> steady = consensus();
    if (!steady) {
      throw Refusal(board_detector_
                        ? "the board moves. Lay it flat on the floor, and keep the rig still."
                        : "the stripe's place changes from frame to frame, so it lies on a "
                          "wall or the rig shakes. Aim the laser at open floor.");
    }
    const FloorObservation& floor = steady->floor;
    const Mounting& found = floor.mounting;
    report.rig = options_.rig;
    report.rig->mounting = found;
    report.grade = Grade::good;
    report.facts.push_back({"Frames", fmt::format("{} of {} agree", steady->frames, frames_)});
    if (const auto& before = options_.rig.mounting) {
      report.facts.push_back(
          {"Before", fmt::format("pitch {:.2f}°, roll {:.2f}°, lens {} up", before->pitch_deg,
                                 before->roll_deg, length_text(before->height_m))});
    }
    if (board_detector_) {
      report.corrections.emplace_back("Heights count from the board's printed face.");
    } else {
      if (!steady->lasers.empty())
        report.facts.push_back(
            {"Lasers", fmt::format("the floor is lit by {}", fmt::join(steady->lasers, " and "))});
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

/// Reports how well the stripe determines the angles, and refuses a stripe that does so too poorly.
void FloorCalibration::describe_stripe(const FloorObservation& floor, Report& report) const {
  constexpr double tape_error_m = 0.002;  // Assumed for the lens's height.
  // The roll depends on the stripe's span, as a share of the picture's side.
  constexpr double least_span = 0.1;
  constexpr double good_span = 0.3;
  constexpr double most_pitch_error_deg = 2;
  constexpr double good_pitch_error_deg = 0.3;
  const double pitch_error_deg = tape_error_m / floor.distance_m * 180 / std::numbers::pi;
  if (floor.span < least_span)
    throw Refusal("too little of the stripe lies on the floor. Clear more of it.");
  if (pitch_error_deg > most_pitch_error_deg)
    throw Refusal(
        "the stripe lies nearly below the lens, where its height says little of the pitch. Lay a "
        "board there, and give --board and --square.");
  report.facts.push_back(
      {"Floor", fmt::format("on {:.0f}% of the scan lines, {} from below the lens",
                            100 * floor.share, length_text(floor.distance_m))});
  report.facts.push_back(
      {"Pitch", fmt::format("moves by {:.2f}° if the height is 2 mm off", pitch_error_deg)});
  if (floor.span < good_span)
    report.advice.emplace_back("Let the stripe lie on the floor on both sides of the picture.");
  if (pitch_error_deg > good_pitch_error_deg)
    report.advice.emplace_back("So close to the rig, a board gives a better pitch.");
  if (options_.rig.angular && !options_.rig.lens)
    report.advice.emplace_back(
        "The rig has no lens, so the angles rest on a guess. Use 'rangeline calibrate board'.");
}

}  // namespace rangeline::calib
