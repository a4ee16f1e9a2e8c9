#pragma once

#include "calib/board/board_views.hpp"
#include "core/rig/lasers.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {

inline const Board rendered_board{.square_m = 0.03};

inline Rig rig_with(std::vector<Laser> lasers) {
  return sim::with_lasers(sim::demo_rig(small_size), std::move(lasers));
}

/// Two lasers beside the lens, whose sheets cross among the boards.
inline Rig toed_in_rig() {
  return rig_with({sim::laser_at("left", {-0.1, 0}, 0.7), sim::laser_at("right", {0.1, 0}, 0.7)});
}

inline std::vector<std::string> names_in(const Rig& rig) {
  std::vector<std::string> names;
  for (const Laser& laser : rig.lasers) names.push_back(laser.name);
  return names;
}

/// Renders a wall under the lasers of `truth`, with only one of them on.
inline Frame wall_under(const Rig& truth, std::size_t laser, double distance_m) {
  const sim::LasersOn on = sim::LasersOn().set(laser);
  return sim::Simulator(sim::wall_scene(distance_m, truth))
      .render(0, FrameLayout::packed(PixelFormat::bgr, small_size), {}, {.lasers_on = on});
}

}  // namespace rangeline::calib
