#include "core/sources/turntable/turn_check.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <utility>

#include "core/base/angles.hpp"
#include "core/image/pixel_reader.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

/// A point is taken to be on the table if it is within this share of the table's distance from the
/// table's centre.
constexpr double table_reach_share = 0.4;

constexpr int patch_radius_px = 4;
constexpr int patch_side_px = 2 * patch_radius_px + 1;
using LevelPatch = Eigen::Array<float, patch_side_px, patch_side_px>;

/// Returns the levels around the place where a point appears, less their mean. It returns nothing
/// if that place is outside the frame.
std::optional<LevelPatch> patch_around(const Eigen::Vector3d& point_m, const Lens& lens,
                                       const PixelReader& pixels, Size size) {
  const Eigen::Array2d corner = project(lens, point_m).array().round() - patch_radius_px;
  const Eigen::Array2d last_corner(size.width - patch_side_px, size.height - patch_side_px);
  if (!((corner >= 0).all() && (corner <= last_corner).all())) return std::nullopt;
  LevelPatch patch;
  for (int y = 0; y < patch_side_px; ++y) {
    for (int x = 0; x < patch_side_px; ++x)
      patch(x, y) =
          pixels.level(static_cast<int>(corner.x()) + x, static_cast<int>(corner.y()) + y);
  }
  return LevelPatch(patch - patch.mean());
}

}  // namespace

TurnCheck::TurnCheck(const StrobePlan& plan, Cycle cycle, const Turntable& table)
    : rig_(plan.rig),
      cycle_(std::move(cycle)),
      are_in_turn_(plan.kind == StrobePlan::Kind::in_turn),
      centre_m_(table.point_m.data()),
      axis_(Eigen::Vector3d(table.axis.data()).normalized()) {}

void TurnCheck::take(std::span<const ExaminedFrame> frames, double angle_deg) {
  constexpr std::size_t least_moved_points = 3;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const StripeSketch& stripe = frames[i].evidence.stripe;
    if (first_stripes_.size() == i) first_stripes_.push_back(stripe);
    if (stripe.size() >= common_points(stripe, first_stripes_[i]).size() + least_moved_points)
      have_stripes_moved_ = true;
  }
  Stop stop{{frames.begin(), frames.end()}, angle_deg};
  if (last_ && rig_.lens && direction() == Direction::unknown)
    count_votes(*last_, stop, *rig_.lens);
  last_ = std::move(stop);
}

TurnCheck::Direction TurnCheck::direction() const {
  constexpr int least_lead_votes = 12;
  constexpr int clear_ratio = 5;
  if (votes_as_told_ >= clear_ratio * votes_opposite_ + least_lead_votes) return Direction::as_told;
  if (votes_opposite_ >= clear_ratio * votes_as_told_ + least_lead_votes)
    return Direction::opposite;
  return Direction::unknown;
}

std::vector<Eigen::Vector3d> TurnCheck::points_at(const Stop& stop, const Lens& lens) const {
  const double reach_m = table_reach_share * centre_m_.norm();
  std::vector<Eigen::Vector3d> points;
  // Only the table's near half is used. Whatever hides it is in front of the axis too, and so moves
  // the same way.
  constexpr int grid_steps = 12;
  const Eigen::Vector3d sideways = axis_.cross(centre_m_).normalized();
  const Eigen::Vector3d nearer = axis_.cross(sideways);
  for (int row = 1; row <= grid_steps; ++row) {
    for (int column = -row; column <= row; ++column)
      points.emplace_back(centre_m_ + reach_m / grid_steps * (row * nearer + column * sideways));
  }
  // Stripes that are on together cannot be told apart here.
  for (std::size_t i = 0; i + 1 < cycle_.size() && (are_in_turn_ || rig_.laser_count() == 1); ++i) {
    if (std::cmp_greater_equal(cycle_[i], rig_.laser_count())) continue;
    const Rig laser = rig_.of_laser(cycle_[i]);
    if (!laser.laser_plane) continue;
    for (const SketchPoint& point : stop.frames[i].evidence.stripe) {
      const std::optional<Eigen::Vector3d> ray = unproject(lens, point.pixel.cast<double>());
      if (!ray) continue;
      // The surface on either side of the stripe is at about the same depth.
      const double depth_m = 1 / inverse_depth(sheet_of(laser), bow_per_m_of(laser), *ray);
      for (const int patches_aside : {-2, -1, 0, 1, 2})
        points.emplace_back(depth_m *
                            (*ray + patches_aside * patch_side_px / lens.fx_px * sideways));
    }
  }
  std::erase_if(points, [&](const Eigen::Vector3d& point) {
    return !((point - centre_m_).norm() < reach_m);
  });
  return points;
}

void TurnCheck::count_votes(const Stop& before, const Stop& now, const Lens& lens) {
  constexpr float least_texture_levels = 3;
  constexpr float clear_ratio = 2;
  const Frame& old_frame = before.frames.back().frame;
  const Frame& new_frame = now.frames.back().frame;
  const PixelReader old_pixels(old_frame);
  const PixelReader new_pixels(new_frame);
  const double turn_rad = (now.angle_deg - before.angle_deg) * rad_per_deg;
  for (const Eigen::Vector3d& point : points_at(before, lens)) {
    const std::optional<LevelPatch> patch = patch_around(point, lens, old_pixels, old_frame.size());
    if (!patch || patch->abs().mean() < least_texture_levels) continue;
    // Outside the frame this gives NaN, which fails both comparisons below.
    const auto mismatch_after = [&](double angle_rad) {
      const std::optional<LevelPatch> moved =
          patch_around(centre_m_ + Eigen::AngleAxisd(angle_rad, axis_) * (point - centre_m_), lens,
                       new_pixels, new_frame.size());
      return moved ? (*moved - *patch).abs().mean() : NAN;
    };
    const float as_told = mismatch_after(turn_rad);
    const float opposite = mismatch_after(-turn_rad);
    const float unmoved = mismatch_after(0);
    const auto wins = [&](float best, float other) {
      return clear_ratio * best < other && clear_ratio * best < unmoved &&
             clear_ratio * best < patch->abs().mean();
    };
    votes_as_told_ += wins(as_told, opposite) ? 1 : 0;
    votes_opposite_ += wins(opposite, as_told) ? 1 : 0;
  }
}

}  // namespace rangeline
