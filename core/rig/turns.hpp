#pragma once

#include <algorithm>

#include "rangeline/rig.hpp"

namespace rangeline {

/// Returns the shot of one laser. If the lasers are switched on in turn, Shot::turns holds a frame
/// for each, and this laser's becomes the lit frame. The result has no turns. Throws Error if there
/// are turns, but none for this laser.
inline Shot shot_of_laser(const Shot& shot, const Rig& rig, std::size_t index) {
  Shot single(shot.lit, shot.dark);
  single.exposure = shot.exposure;
  if (shot.turns.empty()) return single;
  if (rig.lasers.empty()) {
    throw Error(
        "the source shows several lasers in turn, but the rig has only one. Give a rig with a list "
        "of lasers.");
  }
  const std::string& name = rig.lasers.at(index).name;
  const auto turn = std::ranges::find(shot.turns, name, &Turn::laser);
  if (turn == shot.turns.end())
    throw Error("the source shows lasers in turn, but none of them is named '" + name + "'");
  single.lit = turn->frame;
  // What the source says of the whole shot holds for each of its frames.
  single.lit.stamp.live = shot.lit.stamp.live;
  if (shot.lit.stamp.fault != FrameFault::none) single.lit.stamp.fault = shot.lit.stamp.fault;
  return single;
}

}  // namespace rangeline
