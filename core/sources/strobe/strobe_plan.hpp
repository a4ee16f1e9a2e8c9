#pragma once

#include <string>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline {

/// The sequence that is repeated when lasers take turns, which means that only one is on at a time.
/// Each step is a laser's index, or `dark_step` if all are off.
using Cycle = std::vector<int>;
inline constexpr int dark_step = -1;

/// Returns the lasers that are on at a step of a cycle.
inline LaserSet lasers_at(int step) {
  return step == dark_step ? LaserSet() : LaserSet().set(step);
}

/// Whether a cycle has exactly one dark frame, from which its lasers can be counted.
bool has_single_dark_step(const Cycle& cycle);

/// How the lasers of one run are lit. It follows from --strobe, the lasers' own switches, --only,
/// and the kind of source.
struct StrobePlan {
  enum class Kind { steady, together, in_turn };
  Kind kind = Kind::steady;
  /// The source's own rig, such as the simulator's, with the user's values overriding it.
  Rig rig;
  /// The names of the rig's lasers or, if it has no list, of those in a stated order.
  std::vector<std::string> lasers;
  LaserSet wanted;  ///< The lasers that are ranged. rangeline keeps the others off.
  /// With `in_turn`, this is empty if the cycle has to be found from the pictures. They may then
  /// show that the lasers blink together after all.
  Cycle cycle;
  /// The switch of each laser. It is empty if rangeline switches nothing.
  std::vector<Wire> wires;

  /// Formats a cycle as in "left,right,off".
  [[nodiscard]] std::string text_of(const Cycle& steps) const;
};

/// What a strobe may do with a source.
enum class StrobeTarget {
  file,      ///< The frames were taken earlier, so nothing may be switched.
  live,      ///< A camera or a stream.
  simulator  ///< As `live`, but its lasers also follow the plan when they blink by themselves.
};

/// `own` is the source's own set-up, or null. Throws an Error if the switches do not fit together,
/// or if a rig file asks for serial commands other than those of a known controller.
StrobePlan plan_strobe(const SourceOptions& options, const SharedSetup& own, StrobeTarget target);

/// Whether a live source that is opened with this rig takes a serial port or a GPIO line.
bool has_switch(const Rig& rig);

}  // namespace rangeline
