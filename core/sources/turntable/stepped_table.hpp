#pragma once

#include <memory>

#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// Whether the options ask for the table to be turned, the rig has a turntable, and a Ciclop's
/// controller switches one of the plan's lasers.
bool turns_table(const StrobePlan& plan, const SourceOptions& options);

/// Turns the table step by step, and gives a shot at each stop, until one revolution or the chosen
/// frames are done. Call it only if turns_table() is true. Throws Error.
std::unique_ptr<FrameSource> in_table_steps(std::unique_ptr<FrameSource> frames,
                                            const StrobePlan& plan, const SourceOptions& options);

}  // namespace rangeline
