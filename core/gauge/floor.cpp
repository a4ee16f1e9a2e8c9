#include "core/gauge/floor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/angles.hpp"
#include "core/gauge/line_fit.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/plane_crossing.hpp"

namespace rangeline {
namespace {

/// Maps between points of the laser's plane and pixels of an ideal pinhole camera, whose x runs
/// along the stripe and whose y grows as a point comes nearer. Lines are fitted in these pixels,
/// because straight lines stay straight there and all points are equally noisy.
class SheetProjection {
 public:
  SheetProjection(const Rig& rig, Size frame_size)
      : sheet_(sheet_of(rig)),
        nearer_(sheet_.head<2>().normalized()),
        along_(nearer_.y(), -nearer_.x()),
        focal_px_(effective_lens(rig, frame_size).value().fx_px) {}

  [[nodiscard]] Eigen::Vector2d pixel_of(const Eigen::Vector3d& at) const {
    return focal_px_ / at.z() *
           Eigen::Vector2d(along_.dot(at.head<2>()),
                           (1 - sheet_.z() * at.z()) / sheet_.head<2>().norm());
  }
  [[nodiscard]] Eigen::Vector3d position_at(const Eigen::Vector2d& pixel) const {
    const Eigen::Vector3d ray =
        ((pixel.x() * along_ + pixel.y() * nearer_) / focal_px_).homogeneous();
    return ray / sheet_.dot(ray);
  }
  /// The picture's extent along the stripe.
  [[nodiscard]] double side_px(Size size) const {
    return along_.cwiseAbs().dot(Eigen::Vector2d(size.width, size.height));
  }

 private:
  Eigen::Vector3d sheet_;
  Eigen::Vector2d nearer_;
  Eigen::Vector2d along_;
  double focal_px_;
};

/// The ground's upward normal, in the optical frame.
Eigen::Vector3d up_of(const Mounting& mounting) {
  return robot_from_optical(mounting).linear().row(2);
}

/// Finds the ground plane that contains `line` and lies `guess.height_m` from the lens. Two planes
/// do, and the one nearer to the guess is taken. Returns nothing if the line is nearer to the lens
/// than that height.
std::optional<FloorObservation> floor_through(const Eigen::ParametrizedLine<double, 3>& line,
                                              const Mounting& guess) {
  const Eigen::Vector3d foot = line.projection(Eigen::Vector3d::Zero());
  const double sine = guess.height_m / foot.norm();
  if (!(sine < 1)) return std::nullopt;
  Eigen::Vector3d aside = line.direction().cross(foot.normalized()) * std::sqrt(1 - sine * sine);
  if (aside.dot(up_of(guess)) < 0) aside = -aside;
  return FloorObservation{levelled(guess, aside - sine * foot.normalized()),
                          foot.norm() * aside.norm()};
}

/// The angles to the ground at which the laser's light and the camera's view reach the line where
/// the sheet of light meets the ground. Straight down is 90°.
struct GrazingAngles {
  double laser_deg = 0;
  double camera_deg = 0;
};

/// Returns nothing unless the rig expects its stripe to lie on the floor within the picture.
std::optional<GrazingAngles> expected_grazing_angles(const Rig& rig, Size size) {
  if (!rig.calibrated() || !rig.mounting || rig.mounting->height_m <= 0 ||
      rig.settings.shape == Shape::dot)
    return std::nullopt;
  const Lens lens = effective_lens(rig, size).value();
  const Eigen::Vector3d ground = -up_of(*rig.mounting) / rig.mounting->height_m;
  const Eigen::Vector3d sheet = sheet_of(rig);
  // A level sheet meets the floor at the horizon, which is in view but too far to be lit.
  constexpr double farthest_in_lens_heights = 30;
  const double crossing = ground.cross(sheet).norm();
  const double distance_in_lens_heights =
      (ground - sheet).norm() / crossing / rig.mounting->height_m;
  if (!planes_meet_in_view(ground, sheet, lens, {size.width - 1, size.height - 1}, 0) ||
      !(distance_in_lens_heights < farthest_in_lens_heights))
    return std::nullopt;
  const auto asin_deg = [](double sine) { return std::asin(std::min(sine, 1.0)) * deg_per_rad; };
  return GrazingAngles{asin_deg(crossing / (ground.norm() * sheet.norm())),
                       asin_deg(1 / distance_in_lens_heights)};
}

/// Whether the rig measures parts on a bed. A part may hide the whole bed, and a fixture or the
/// calibration board may have been taken off it, so there the stripe can rest at any height.
bool is_measuring_bench(const Rig& rig, const GrazingAngles& angles) {
  // Only `calibrate blocks` leaves a range error. Its mounting is chosen to give true heights, and
  // need not be the camera's real pose.
  if (rig.laser_plane && rig.laser_plane->range_error > 0) return true;
  if (rig.motion.turntable) return true;
  if (rig.settings.guard_m || rig.settings.drop_m) return false;  // Only a robot has these.
  // A profiler's laser or camera is within about 30° of the vertical. A robot's both look ahead.
  constexpr double least_bench_angle_deg = 55;
  return !rig.measuring.tools.empty() ||
         std::max(angles.laser_deg, angles.camera_deg) > least_bench_angle_deg;
}

/// Whether a stripe that is not where the rig expects the floor is evidence of a tilted camera.
bool stripe_shows_tilt(const Rig& rig, Size frame_size) {
  // A tilt changes the floor's height in proportion to the distance along the ground. Below the
  // lens it changes nothing, and the least error in a height would be read as degrees of tilt.
  constexpr double steepest_view_deg = 75;
  const auto angles = expected_grazing_angles(rig, frame_size);
  return angles && angles->camera_deg < steepest_view_deg && !is_measuring_bench(rig, *angles);
}

/// Whether a pose can be that of a robot's base on a floor. The z axis of an arm's flange points
/// down or sideways while it works, and the plane through the flange is no floor.
bool is_upright(const Pose& pose) {
  constexpr double steepest_ramp_deg = 30;
  return to_isometry(pose).linear()(2, 2) > std::cos(steepest_ramp_deg * rad_per_deg);
}

/// A straight segment of the stripe that may lie on the floor.
struct FloorCandidate {
  FloorObservation floor;
  double score = 0;  ///< Higher for a likelier floor, and 0 if another segment lies beyond.
  double height_error_m = 0;  ///< How far the segment's worse end is from the guess's ground.
};

/// Splits the stripe into straight segments, and fits a floor through each segment.
std::vector<FloorCandidate> floor_candidates(const Scan& scan, const Rig& rig, Size frame_size,
                                             const Mounting& guess) {
  constexpr std::size_t most_points = 400;  // More would only cost time.
  // A point belongs to a segment within 1/800 of the picture's side, and at least within a pixel.
  constexpr double tolerances_per_side = 800;
  // A candidate's score is halved if it would roll the camera this far from the guess.
  constexpr double half_score_roll_deg = 8;
  const SheetProjection projection(rig, frame_size);
  const PointLocator locate(rig, frame_size);
  const std::size_t stride = scan.points.size() / most_points + 1;
  std::vector<Eigen::Vector2d> pixels;
  for (std::size_t i = 0; i < scan.points.size(); i += stride) {
    if (const auto at = locate(scan.points[i])) pixels.push_back(projection.pixel_of(*at));
  }
  const std::size_t lines = scan.points.size() / stride;
  const double side_px = projection.side_px(frame_size);
  const double tolerance_px = std::max(1.0, side_px / tolerances_per_side);
  const std::size_t least_points = std::max<std::size_t>(lines / 20, 5);
  const auto segments = straight_parts(pixels, tolerance_px, least_points);
  const auto height_error_m = [&, up = up_of(guess)](const Eigen::Vector3d& at) {
    return std::abs(up.dot(at) + guess.height_m);
  };

  std::vector<FloorCandidate> candidates;
  for (const FittedLine& segment : segments) {
    const Eigen::Vector3d first = projection.position_at(segment.foot_of(segment.points.front()));
    const Eigen::Vector3d last = projection.position_at(segment.foot_of(segment.points.back()));
    auto floor = floor_through(Eigen::ParametrizedLine<double, 3>::Through(first, last), guess);
    if (!floor) continue;
    floor->share = static_cast<double>(segment.points.size()) / static_cast<double>(lines);
    floor->span = (segment.points.back() - segment.points.front()).norm() / side_px;
    const bool is_farthest = std::ranges::none_of(segments, [&](const FittedLine& other) {
      return segment.offset_of(other.centre) < -3 * tolerance_px;
    });
    // A side wall has nothing beyond it either, but to be the floor it would need a large roll.
    const double roll =
        std::remainder(floor->mounting.roll_deg - guess.roll_deg, 360) / half_score_roll_deg;
    candidates.push_back({*floor, is_farthest ? floor->share / (1 + roll * roll) : 0,
                          std::max(height_error_m(first), height_error_m(last))});
  }
  return candidates;
}

/// Returns null if every candidate has another segment beyond it.
const FloorCandidate* likeliest_floor(const std::vector<FloorCandidate>& candidates) {
  const auto best = std::ranges::max_element(candidates, {}, &FloorCandidate::score);
  return best != candidates.end() && best->score > 0 ? &*best : nullptr;
}

/// The floor counts as in place within this tilt, which is 1 cm of height at a distance of 1 m.
constexpr double floor_tolerance_deg = 0.6;

/// Whether enough of the stripe lies on the mounting's ground to show that the mounting is right.
bool confirms_mounting(const FloorCandidate& candidate, const Mounting& mounting) {
  // Beside a drop the floor is not the farthest segment, so others count too if they are long.
  constexpr double least_share_if_farthest = 0.1;
  constexpr double least_share_otherwise = 0.3;
  return candidate.floor.share >
             (candidate.score > 0 ? least_share_if_farthest : least_share_otherwise) &&
         tilt_between_deg(candidate.floor.mounting, mounting) < floor_tolerance_deg;
}

}  // namespace

double tilt_between_deg(const Mounting& a, const Mounting& b) {
  return std::acos(std::min(up_of(a).dot(up_of(b)), 1.0)) * deg_per_rad;
}

std::optional<FloorObservation> find_floor(const Scan& scan, const Rig& rig, Size frame_size,
                                           const Mounting& guess) {
  const std::vector<FloorCandidate> candidates = floor_candidates(scan, rig, frame_size, guess);
  const FloorCandidate* const best = likeliest_floor(candidates);
  return best != nullptr ? std::optional(best->floor) : std::nullopt;
}

bool FloorWatch::is_due(const Stamp& stamp, const Rig& rig) const {
  // Every third frame of a camera at 30 frames/s.
  constexpr std::chrono::milliseconds check_interval(90);
  return rig.mounting != mounting_ || !last_check_ ||
         std::chrono::abs(stamp.time - *last_check_) >= check_interval;
}

void FloorWatch::see(const Scan& scan, const Rig& rig, Size frame_size) {
  using namespace std::chrono_literals;
  constexpr double least_span = 0.3;  // A shorter segment gives too poor a roll.
  // A floor's unevenness, or the thickness of the board that gave the mounting, is no tilt.
  constexpr double least_height_error_m = 0.003;
  constexpr double wall_tilt_deg = 5;  // A larger rise or roll is taken to be a wall.
  constexpr int least_scans = 5;

  const std::chrono::microseconds now = scan.stamp.time;
  if (rig.mounting != mounting_) *this = {};
  mounting_ = rig.mounting;
  is_on_arm_ |= scan.stamp.pose && !is_upright(*scan.stamp.pose);
  if (last_check_ && now < *last_check_) mismatch_.reset();  // The source was rewound.
  if (!is_due(scan.stamp, rig)) return;
  last_check_ = now;
  if (is_on_arm_ || !stripe_shows_tilt(rig, frame_size)) {
    mismatch_.reset();
    warning_.reset();
    return;
  }
  const Mounting& mounting = *mounting_;
  const std::vector<FloorCandidate> candidates = floor_candidates(scan, rig, frame_size, mounting);
  if (std::ranges::any_of(candidates, [&](const FloorCandidate& candidate) {
        return confirms_mounting(candidate, mounting);
      })) {
    floor_was_in_place_ = true;
    mismatch_.reset();
    warning_.reset();
    return;
  }

  const FloorCandidate* const best = likeliest_floor(candidates);
  if (best == nullptr || best->floor.span < least_span) return;
  const Mounting& fitted = best->floor.mounting;
  const bool too_high = fitted.pitch_deg > mounting.pitch_deg;
  const bool is_wall = tilt_between_deg(fitted, mounting) > wall_tilt_deg &&
                       (too_high || std::abs(fitted.roll_deg - mounting.roll_deg) > wall_tilt_deg);
  if (is_wall || best->height_error_m < least_height_error_m) {
    mismatch_.reset();
    return;
  }
  if (!mismatch_ || tilt_between_deg(fitted, mismatch_->fitted) > floor_tolerance_deg)
    mismatch_ = Mismatch{fitted, now};
  // A wall just short of where the laser meets the floor looks like a raised floor. Once the floor
  // has been seen in its place the wall is likelier, so the robot gets time to drive away.
  const auto least_duration = too_high && floor_was_in_place_ ? 30s : 1s;
  if (++mismatch_->scans < least_scans || now - mismatch_->since < least_duration || warning_)
    return;
  // Adding 0.0 turns a rounded -0.0 into 0.0.
  warning_ = fmt::format(
      "the floor is not where the rig says: it fits a pitch of {:.1f}° and a roll of {:.1f}°, not "
      "{:.1f}° and {:.1f}°. Unless the stripe lies {}, use 'rangeline calibrate floor'.",
      fitted.pitch_deg, std::round(10 * fitted.roll_deg) / 10 + 0.0, mounting.pitch_deg,
      mounting.roll_deg, too_high ? "on a wall" : "beyond a drop");
}

}  // namespace rangeline
