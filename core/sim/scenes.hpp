#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/sim/scene.hpp"

/// The named scenes, the scenes for practising calibration, and ways to vary a scene.
namespace rangeline::sim {

inline constexpr Size default_size{1280, 720};

struct SceneName {
  std::string_view name;
  std::string_view summary;
};

/// Lists the scenes that make_scene() knows. The first is the default.
std::span<const SceneName> scene_names();

/// Builds the scene `name`, which is one of scene_names(), "wall:DISTANCE" or "pointer:DISTANCE".
/// The seed varies the noise and where things stand. The field of view is the same at every width.
/// Any `lasers` replace the scene's own, as with use_lasers(). Throws an Error for an unknown name.
Scene make_scene(std::string_view name = "room", Size size = default_size, std::uint64_t seed = 1,
                 const std::vector<Laser>& lasers = {});

/// The frame size that a scene has unless another is asked for. Throws an Error for an unknown
/// name.
Size usual_size(std::string_view name);

/// The rig of a webcam with mild barrel distortion, and a level laser 10 cm above it.
Rig demo_rig(Size size = default_size);

inline constexpr double parallel_sheet = std::numeric_limits<double>::infinity();

/// A laser that sits at `offset_m` from the lens (x is right and y is down), and whose sheet
/// crosses the optical axis `crossing_m` ahead. `colour` is a value of the setting `laser`. Without
/// it, the laser has the colour in the rig's shared settings.
Laser laser_at(std::string name, const Eigen::Vector2d& offset_m,
               double crossing_m = parallel_sheet, std::string_view colour = {});

/// Returns the rig with these lasers in place of its own, for wall_scene() and the board's scenes.
Rig with_lasers(Rig rig, std::vector<Laser> lasers);

/// Replaces the scene's lasers. Each gets the power, width and speckle of the scene's first laser,
/// and the colour that its settings give.
void use_lasers(Scene& scene, std::vector<Laser> lasers);

/// Multiplies the power of every laser.
void scale_power(Scene& scene, double factor);

/// A scene without bodies, whose camera and lasers are set up as the rig says.
Scene empty_scene(const Rig& rig);

/// A light grey wall, square to the camera, at z = `distance_m`.
Scene wall_scene(double distance_m, const Rig& rig = demo_rig());

/// In the scenes "wall" and "pointer", the wall stands still at each of a few round distances in
/// turn. Returns the wall's distance at this time, or nothing while the wall moves.
std::optional<double> practice_distance_m(double time_s);

/// Adds a grey box that is square to the camera, given in the optical frame, and returns it.
Body& add_block(Scene& scene, const Eigen::Vector3d& centre_m, const Eigen::Vector3d& size_m);

/// A printed calibration board. As in OpenCV, its origin is the first inner corner (or circle), x
/// runs along a row, y down the rows, and z into the board.
struct Board {
  enum class Pattern { chessboard, circles };
  Pattern pattern = Pattern::chessboard;
  int columns = 9;  ///< `columns` and `rows` count inner corners, or circles.
  int rows = 6;
  double square_m = 0.03;
  double margin_m = 0.025;  ///< The width of the blank paper around the pattern.
  float white = 0.8F;       ///< The albedo of the paper.
  float black = 0.06F;      ///< The albedo of the ink.
};

/// The board at one pose, in front of a wall.
Scene board_scene(const Board& board, const Eigen::Isometry3d& optical_from_board,
                  const Rig& rig = demo_rig());

/// Poses of the board, in the optical frame, that calibrate this rig well. They are near and far,
/// tilted, and spread over the picture, and the stripe crosses most of them. For a rig with a
/// list of lasers, further poses follow for each laser whose stripe crosses too few.
std::vector<Eigen::Isometry3d> good_board_poses(const Board& board, const Rig& rig = demo_rig());

/// The board holds still at each of good_board_poses() in turn, and glides on to the next.
Scene board_practice_scene(const Board& board, const Rig& rig = demo_rig());

/// In the scenes for practice, pose i begins at i · practice_period_s and lasts practice_still_s.
inline constexpr double practice_period_s = 2;
inline constexpr double practice_still_s = 1.5;

/// The heights of the blocks that the scene "blocks" shows in turn.
inline constexpr std::array practice_heights_m{0.003, 0.008, 0.015, 0.025, 0.04};
/// The height of the block that is shown at this time.
inline double practice_height_m(double time_s) {
  return practice_heights_m.at(static_cast<std::size_t>(std::max(time_s, 0.0) / practice_period_s) %
                               practice_heights_m.size());
}

/// The kinds of texture that randomise_textures() can give.
enum class Surfaces { plain, colourful, patterned, dark, red };
/// Gives every body that emits no light a random texture of this kind, by the scene's seed.
void randomise_textures(Scene& scene, Surfaces surfaces);

/// Sets the hue of every laser, both in the scene and in the rig's settings. Without a hue, the
/// camera is monochrome.
void set_laser_hue(Scene& scene, std::optional<double> hue_deg);

}  // namespace rangeline::sim
