#pragma once

#include <chrono>
#include <memory>

#include "core/sources/strobe/laser_switch.hpp"
#include "core/sources/strobe/picture_names.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

/// The stages that group a source's frames into Shots, each of which is the input for one scan.
/// strobed() chooses one of the stages.
namespace rangeline {

/// A laser that has stopped blinking must be reported within a second, so this is a little less.
inline constexpr std::chrono::milliseconds blinking_timeout(800);

/// Pairs lit and dark frames. Unless `lasers` is null, it also blinks them all together.
std::unique_ptr<FrameSource> in_pairs(std::unique_ptr<FrameSource> frames,
                                      std::unique_ptr<LaserSwitch> lasers,
                                      const SourceOptions& options);

/// Switches the lasers in turn, and gives a shot for each cycle.
std::unique_ptr<FrameSource> in_switched_turns(std::unique_ptr<FrameSource> frames,
                                               std::unique_ptr<LaserSwitch> lasers,
                                               const StrobePlan& plan, const Warn& warn);

/// Gives a shot for each cycle of lasers that take turns by themselves, or did so in a file. If the
/// pictures show that they blink together, it works as in_pairs() does.
std::unique_ptr<FrameSource> in_external_turns(std::unique_ptr<FrameSource> frames,
                                               const StrobePlan& plan, const SourceOptions& options,
                                               std::vector<NamedStep> names);

}  // namespace rangeline
