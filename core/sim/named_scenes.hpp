#pragma once

#include "core/sim/random.hpp"
#include "core/sim/scene.hpp"

/// Each of these fills an empty scene that has the demo rig, and may change that rig.
namespace rangeline::sim {

void build_room(Scene& scene, Dice& dice);
void build_clutter(Scene& scene, Dice& dice);
void build_poles(Scene& scene, Dice& dice);
void build_floor(Scene& scene, Dice& dice);

void build_steps(Scene& scene, Dice& dice);
void build_turntable(Scene& scene, Dice& dice);
void build_full_frame(Scene& scene, Dice& dice);
void build_full_frame_rows(Scene& scene, Dice& dice);

void build_practice_wall(Scene& scene, Dice& dice);

}  // namespace rangeline::sim
