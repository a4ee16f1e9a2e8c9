// The scenes for practising and testing calibration: a wall at known distances, and a board in a
// series of poses.

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"
#include "core/sim/scene_builders.hpp"
#include "core/sim/scene_parts.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::sim {
namespace {

constexpr std::array practice_distances_m{0.3, 0.5, 0.8, 1.2, 2.0};

/// Where a series of poses has got to at some time.
struct PosePhase {
  std::size_t held;  ///< The index of the pose that is being held, or was held last.
  std::size_t next;
  double progress;  ///< 0 while the pose is held. It then eases to 1 on the way to the next.
};

PosePhase pose_phase_at(double time_s, std::size_t poses) {
  const double periods = std::floor(std::max(0.0, time_s) / practice_period_s);
  const double gliding_s = std::max(0.0, time_s - periods * practice_period_s - practice_still_s);
  const double t = gliding_s / (practice_period_s - practice_still_s);
  const std::size_t held = static_cast<std::size_t>(periods) % poses;
  return {held, (held + 1) % poses, t * t * (3 - 2 * t)};
}

/// The centre of the pattern, in the board's own coordinates.
Vec3d middle_of(const Board& board) {
  return Vec3d(board.columns - 1, board.rows - 1, 0) * board.square_m / 2;
}

/// The printed pattern, as a texture.
Texture board_texture(const Board& board) {
  return [=](float u_m, float v_m) -> Rgb {
    const double x = u_m / board.square_m + (board.columns - 1) / 2.0;
    const double y = v_m / board.square_m + (board.rows - 1) / 2.0;
    bool inked = false;
    if (board.pattern == Board::Pattern::chessboard) {
      inked = x >= -1 && y >= -1 && x < board.columns && y < board.rows &&
              (static_cast<int>(x + 1) + static_cast<int>(y + 1)) % 2 == 0;
    } else {
      const double dx = x - std::clamp(static_cast<int>(std::lround(x)), 0, board.columns - 1);
      const double dy = y - std::clamp(static_cast<int>(std::lround(y)), 0, board.rows - 1);
      inked = dx * dx + dy * dy < 0.3 * 0.3;
    }
    return Rgb::Constant(inked ? board.black : board.white);
  };
}

/// A wall and the light for a board that is held in front of it.
Scene board_backdrop(const Rig& rig, double wall_m) {
  Scene scene = wall_scene(wall_m, rig);
  scene.bodies.front().texture = mottled({0.42F, 0.5F, 0.52F}, 0.15F, 0.08F);
  for (LaserLight& light : scene.lasers) light.power = 2;
  scene.lighting.lamp_m = scene.world_from_optical * Vec3d(-0.5, -0.7, -0.9);
  return scene;
}

void add_held_board(Scene& scene, const Board& board, const Motion& optical_from_board) {
  constexpr double thick_m = 0.004;
  const Motion world_from_board = [=, world = scene.world_from_optical](double time_s) {
    return world * optical_from_board(time_s);
  };
  add_board(scene, board, world_from_board, thick_m);
}

/// One pose of the board, in terms that suit any lens and any size of board.
struct BoardPlacement {
  /// `right` and `down` go from −1 to 1 over the positions at which the board fits the picture.
  double right;
  double down;
  /// The distance, as a multiple of the distance at which the board fills the picture.
  double relative_distance;
  double pitch_deg;
  double yaw_deg;
  double roll_deg;
};

constexpr std::array<BoardPlacement, 14> board_placements{{{0, -0.6, 1.4, 5, 10, 2},
                                                           {-0.9, -0.8, 1.5, 10, -30, -5},
                                                           {0.9, -0.8, 1.5, -10, 30, 6},
                                                           {0.1, -0.7, 1.25, 32, 0, -3},
                                                           {-0.2, -0.5, 1.7, -32, 8, 12},
                                                           {-0.95, 0.9, 1.6, -20, -20, 0},
                                                           {0.95, 0.9, 1.6, 22, 22, -4},
                                                           {0.6, -0.5, 2.1, 20, -28, -14},
                                                           {-0.6, -0.45, 2.2, 18, 30, 10},
                                                           {0, -0.3, 2.6, -22, -12, 20},
                                                           {0.95, -0.95, 1.9, 25, 12, 0},
                                                           {-0.95, -0.95, 1.9, -24, -10, 3},
                                                           {0, 0.9, 1.45, -28, 5, -6},
                                                           {0.3, -0.9, 1.3, -8, -34, 3}}};

/// Turns placements into poses, for one board and one lens.
class BoardPlacer {
 public:
  BoardPlacer(const Board& board, const Rig& rig)
      : middle_m_(middle_of(board)),
        half_view_(rig.image_size.value().width / (2 * rig.lens.value().fx_px),
                   rig.image_size.value().height / (2 * rig.lens.value().fy_px)),
        half_board_m_(middle_m_.head<2>().array() + 1.3 * board.square_m) {}

  [[nodiscard]] Eigen::Isometry3d pose(const BoardPlacement& placement) const {
    const Eigen::Isometry3d turned =
        pose_at(Vec3d::Zero(), placement.roll_deg) *
        Eigen::AngleAxisd(placement.pitch_deg * rad_per_deg, Vec3d::UnitX()) *
        Eigen::AngleAxisd(placement.yaw_deg * rad_per_deg, Vec3d::UnitY());
    Vec3d centre_m = centre_of(placement);
    const auto sticks_out = [&](const Eigen::Array2d& side) {
      const Vec3d corner_m =
          centre_m + turned * Vec3d(side.x() * half_board_m_.x(), side.y() * half_board_m_.y(), 0);
      return (corner_m.head<2>().array().abs() > half_view_ * corner_m.z()).any();
    };
    const std::array<Eigen::Array2d, 4> sides{{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
    // Move a tilted board back until all its corners are in the picture.
    while (std::ranges::any_of(sides, sticks_out)) centre_m.z() *= 1.02;
    return pose_at(centre_m) * turned * pose_at(-middle_m_);
  }

  /// Moves a placement across the picture until the board's centre is on the sheet of light, or
  /// until the board is at the picture's edge. `sheet` is as from sheet_of().
  [[nodiscard]] BoardPlacement moved_towards(const Vec3d& sheet, BoardPlacement placement) const {
    const Vec3d centre_m = centre_of(placement);
    const Eigen::Vector2d across = sheet.head<2>();
    const Eigen::Array2d on_sheet_m =
        centre_m.head<2>() + across * (1 - sheet.dot(centre_m)) / across.squaredNorm();
    const Eigen::Array2d relative = on_sheet_m / max_offset_m(centre_m.z());
    placement.right = std::clamp(relative.x(), -1.0, 1.0);
    placement.down = std::clamp(relative.y(), -1.0, 1.0);
    return placement;
  }

 private:
  [[nodiscard]] Eigen::Array2d max_offset_m(double z_m) const {
    return 0.9 * (half_view_ * z_m - 1.08 * half_board_m_);
  }

  [[nodiscard]] Vec3d centre_of(const BoardPlacement& placement) const {
    const double z_m = placement.relative_distance * (half_board_m_ / half_view_).maxCoeff();
    const Eigen::Array2d limit_m = max_offset_m(z_m);
    return {placement.right * limit_m.x(), placement.down * limit_m.y(), z_m};
  }

  Vec3d middle_m_;
  Eigen::Array2d half_view_;  ///< The tangents of half the field of view, across and down.
  Eigen::Array2d half_board_m_;
};

/// Whether the sheet of light has some of the board's inner corners on each side.
bool sheet_crosses_pattern(const Vec3d& sheet, const Board& board, const Eigen::Isometry3d& pose) {
  const Vec3d middle_m = middle_of(board);
  return std::abs(1 - sheet.dot(pose * middle_m)) <
         (pose.linear().transpose() * sheet).cwiseAbs().dot(middle_m);
}

}  // namespace

Scene wall_scene(double distance_m, const Rig& rig) {
  Scene scene = empty_scene(rig);
  const double side_m = 40 * distance_m;
  add_block(scene, {0, 0, distance_m + 0.5}, {side_m, side_m, 1}).texture =
      mottled({0.62F, 0.62F, 0.6F}, 0.04F, 0.04F);
  scene.lighting.lamp_m = {distance_m - 1.5, 0.5, 1};
  return scene;
}

std::optional<double> practice_distance_m(double time_s) {
  const PosePhase phase = pose_phase_at(time_s, practice_distances_m.size());
  return phase.progress > 0 ? std::nullopt : std::optional(practice_distances_m.at(phase.held));
}

void build_practice_wall(Scene& scene, Random& /*rng*/) {
  constexpr double home_m = practice_distances_m.back();
  scene = wall_scene(home_m, scene.rig);
  scene.lighting.lamp_m = {-1, 0.5, 1};
  scene.pose_period_s = practice_period_s;
  scene.duration_s = practice_period_s * practice_distances_m.size();
  set_motion(scene.bodies.front(), [](double time_s) {
    const auto [held, next, progress] = pose_phase_at(time_s, practice_distances_m.size());
    // A moving wall makes the renderer trace every pixel again. The wall therefore jumps halfway
    // and then the rest, instead of gliding, so that the demo keeps its frame rate.
    const double now_m = std::lerp(practice_distances_m.at(held), practice_distances_m.at(next),
                                   progress > 0 ? 0.5 : 0);
    return pose_at({0, 0, now_m - home_m});
  });
}

Body& add_board(Scene& scene, const Board& board, const Motion& world_from_board, double thick_m) {
  const double border_m = 2 * (board.square_m + board.margin_m);
  const Vec3d middle_m = middle_of(board);
  const Motion pose = [=](double time_s) {
    return world_from_board(time_s) * pose_at(middle_m + Vec3d(0, 0, thick_m / 2));
  };
  const Vec3d size_m(2 * middle_m.x() + border_m, 2 * middle_m.y() + border_m, thick_m);
  return scene.bodies.emplace_back(Body{Primitive::box, size_m, pose, board_texture(board)});
}

Scene board_scene(const Board& board, const Eigen::Isometry3d& optical_from_board, const Rig& rig) {
  Scene scene = board_backdrop(rig, 1 + 2 * optical_from_board.translation().z());
  add_held_board(scene, board, fixed(optical_from_board));
  return scene;
}

std::vector<Eigen::Isometry3d> good_board_poses(const Board& board, const Rig& rig) {
  constexpr int crossings_wanted = 10;
  const BoardPlacer placer(board, rig);
  std::vector<Eigen::Isometry3d> poses(board_placements.size());
  std::ranges::transform(board_placements, poses.begin(),
                         [&](const BoardPlacement& placement) { return placer.pose(placement); });
  for (std::size_t laser = 0; rig.calibrated() && laser < rig.lasers.size(); ++laser) {
    const Vec3d sheet = sheet_of(rig.of_laser(laser));
    const auto is_crossed = [&](const Eigen::Isometry3d& pose) {
      return sheet_crosses_pattern(sheet, board, pose);
    };
    for (std::size_t i = 0; i < board_placements.size(); ++i) {
      if (is_crossed(poses[i]) || std::ranges::count_if(poses, is_crossed) >= crossings_wanted)
        continue;
      const Eigen::Isometry3d moved =
          placer.pose(placer.moved_towards(sheet, board_placements.at(i)));
      if (is_crossed(moved)) poses.push_back(moved);
    }
  }
  return poses;
}

Motion hold_in_turn(Scene& scene, std::vector<Eigen::Isometry3d> poses) {
  scene.pose_period_s = practice_period_s;
  scene.duration_s = practice_period_s * static_cast<double>(poses.size());
  return [poses = std::move(poses)](double time_s) -> Eigen::Isometry3d {
    const auto [held, next, progress] = pose_phase_at(time_s, poses.size());
    if (progress == 0) return poses[held];
    const Vec3d shift = poses[next].translation() - poses[held].translation();
    return Eigen::Translation3d(poses[held].translation() + progress * shift) *
           Eigen::Quaterniond(poses[held].linear())
               .slerp(progress, Eigen::Quaterniond(poses[next].linear()));
  };
}

Scene board_practice_scene(const Board& board, const Rig& rig) {
  const std::vector<Eigen::Isometry3d> poses = good_board_poses(board, rig);
  Scene scene = board_backdrop(rig, 1 + 2 * poses.front().translation().z());
  add_held_board(scene, board, hold_in_turn(scene, poses));
  return scene;
}

}  // namespace rangeline::sim
