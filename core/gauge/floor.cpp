#include "core/gauge/floor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/gauge/line_fit.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

/// The sheet of light as an ideal camera shows it: x along the stripe and y towards the camera, in
/// pixels. Straight lines stay straight there, and all points are equally noisy.
class SheetPicture {
 public:
  SheetPicture(const Rig& rig, Size frame_size)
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
  [[nodiscard]] double side_px(Size size) const {
    return along_.cwiseAbs().dot(Eigen::Vector2d(size.width, size.height));
  }

 private:
  Eigen::Vector3d sheet_;
  Eigen::Vector2d nearer_;
  Eigen::Vector2d along_;
  double focal_px_;
};

Eigen::Vector3d up_of(const Mounting& mounting) {
  return robot_from_optical(mounting).linear().row(2);
}

/// Two planes through a line pass the lens at its height. The floor is the one nearer the guess.
std::optional<FloorSighting> floor_through(const Eigen::ParametrizedLine<double, 3>& line,
                                           const Mounting& guess) {
  const Eigen::Vector3d foot = line.projection(Eigen::Vector3d::Zero());
  const double sine = guess.height_m / foot.norm();
  if (!(sine < 1)) return std::nullopt;
  Eigen::Vector3d aside = line.direction().cross(foot.normalized()) * std::sqrt(1 - sine * sine);
  if (aside.dot(up_of(guess)) < 0) aside = -aside;
  return FloorSighting{levelled(guess, aside - sine * foot.normalized()),
                       foot.norm() * aside.norm()};
}

bool should_see_floor(const Rig& rig, Size size) {
  if (!rig.calibrated() || !rig.mounting || rig.mounting->height_m <= 0 ||
      rig.settings.shape == Shape::dot)
    return false;
  const Lens lens = effective_lens(rig, size).value();
  const Eigen::Vector3d ground = -up_of(*rig.mounting) / rig.mounting->height_m;
  const Eigen::Vector3d sheet = sheet_of(rig);
  // On some rays the floor comes first, and on others the sheet.
  bool floor_first = false;
  bool sheet_first = false;
  for (const int u : {0, size.width - 1}) {
    for (const int v : {0, size.height - 1}) {
      const Eigen::Vector3d ray((u - lens.cx_px) / lens.fx_px, (v - lens.cy_px) / lens.fy_px, 1);
      (ground.dot(ray) > sheet.dot(ray) ? floor_first : sheet_first) = true;
    }
  }
  // A level sheet meets the floor at the horizon.
  const Eigen::Vector3d meeting = ground.cross(sheet);
  constexpr double farthest_heights = 30;
  return floor_first && sheet_first &&
         (ground - sheet).norm() < farthest_heights * rig.mounting->height_m * meeting.norm();
}

struct FloorPart {
  FloorSighting floor;
  double score = 0;  ///< 0 if another part lies beyond it.
};

/// Each straight part of the stripe, as if it lay on the floor.
std::vector<FloorPart> candidates_in(const Scan& scan, const Rig& rig, Size frame_size,
                                     const Mounting& guess) {
  const SheetPicture picture(rig, frame_size);
  const Locator locate(rig, frame_size);
  const std::size_t stride = scan.points.size() / 400 + 1;
  std::vector<Eigen::Vector2d> pixels;
  for (std::size_t i = 0; i < scan.points.size(); i += stride) {
    if (const auto at = locate(scan.points[i])) pixels.push_back(picture.pixel_of(*at));
  }
  const std::size_t lines = scan.points.size() / stride;
  const double tolerance_px = std::max(1.0, picture.side_px(frame_size) / 800);
  const auto parts = straight_parts(pixels, tolerance_px, std::max<std::size_t>(lines / 20, 5));

  std::vector<FloorPart> candidates;
  for (const FittedLine& part : parts) {
    const auto lies_beyond = [&](const FittedLine& other) {
      return part.offset_of(other.centre) < -3 * tolerance_px;
    };

    const auto line = Eigen::ParametrizedLine<double, 3>::Through(
        picture.position_at(part.foot_of(part.points.front())),
        picture.position_at(part.foot_of(part.points.back())));
    auto floor = floor_through(line, guess);
    if (!floor) continue;
    floor->share = static_cast<double>(part.points.size()) / static_cast<double>(lines);
    floor->span = (part.points.back() - part.points.front()).norm() / picture.side_px(frame_size);
    // A side wall has nothing beyond it either, but would have the camera lean far over.
    const double lean = std::remainder(floor->mounting.roll_deg - guess.roll_deg, 360) / 8;
    candidates.push_back(
        {*floor, std::ranges::any_of(parts, lies_beyond) ? 0 : floor->share / (1 + lean * lean)});
  }
  return candidates;
}

std::optional<FloorSighting> likeliest(const std::vector<FloorPart>& candidates) {
  const auto best = std::ranges::max_element(candidates, {}, &FloorPart::score);
  return best != candidates.end() && best->score > 0 ? std::optional(best->floor) : std::nullopt;
}

}  // namespace

double tilt_between_deg(const Mounting& a, const Mounting& b) {
  return std::acos(std::min(up_of(a).dot(up_of(b)), 1.0)) * 180 / std::numbers::pi;
}

std::optional<FloorSighting> find_floor(const Scan& scan, const Rig& rig, Size frame_size,
                                        const Mounting& guess) {
  return likeliest(candidates_in(scan, rig, frame_size, guess));
}

void FloorWatch::see(const Scan& scan, const Rig& rig, Size frame_size) {
  using namespace std::chrono_literals;
  constexpr double allowed_deg = 0.6;
  constexpr double surely_a_wall_deg = 5;
  const std::chrono::microseconds now = scan.stamp.time;
  if (rig.mounting != watched_) *this = {};
  watched_ = rig.mounting;
  if (looked_at_ && now < *looked_at_) doubt_.reset();
  if (looked_at_ && std::chrono::abs(now - *looked_at_) < 90ms) return;
  looked_at_ = now;
  if (!should_see_floor(rig, frame_size)) return;
  const std::vector<FloorPart> candidates = candidates_in(scan, rig, frame_size, *watched_);
  // Beside a drop, the floor is not the farthest part.
  if (std::ranges::any_of(candidates, [&](const FloorPart& part) {
        return part.floor.share > (part.score > 0 ? 0.1 : 0.3) &&
               tilt_between_deg(part.floor.mounting, *watched_) < allowed_deg;
      })) {
    confirmed_ = true;
    doubt_.reset();
    warning_.reset();
    return;
  }
  const auto floor = likeliest(candidates);
  if (!floor || floor->span < 0.3) return;
  const Mounting& seen = floor->mounting;
  const double off_deg = tilt_between_deg(seen, *watched_);
  const bool too_high = seen.pitch_deg > watched_->pitch_deg;
  if (off_deg > surely_a_wall_deg &&
      (too_high || std::abs(seen.roll_deg - watched_->roll_deg) > surely_a_wall_deg))
    return doubt_.reset();
  if (!doubt_ || tilt_between_deg(seen, doubt_->seen) > allowed_deg) doubt_ = Doubt{seen, now};
  // A wall just short of the stripe looks the same, and is likelier once the floor has been right.
  if (++doubt_->sightings < 5 || now - doubt_->since < (too_high && confirmed_ ? 30s : 1s) ||
      warning_)
    return;
  warning_ = fmt::format(
      "the floor is not where the rig says: it fits a pitch of {:.1f}° and a roll of {:.1f}°, not "
      "{:.1f}° and {:.1f}°. Unless the stripe lies {}, use 'rangeline calibrate floor'.",
      seen.pitch_deg, std::round(10 * seen.roll_deg) / 10 + 0.0, watched_->pitch_deg,
      watched_->roll_deg, too_high ? "on a wall" : "beyond a drop");
}

}  // namespace rangeline
