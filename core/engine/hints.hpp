#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Ranges one and the same shot again, with the rig that it is given.
using MeasureWithRig = std::function<Scan(const Rig&)>;

/// Explains a scan that has few points although the frame shows a clear stripe. Returns a phrase
/// that names the setting to blame (a limit of the colour gate, the region or the scan lines), or
/// nothing if no setting is to blame. The scan and the rig are those of one laser.
std::optional<std::string> explain_missing_stripe(const Scan& scan, const Rig& rig,
                                                  const MeasureWithRig& measure);

/// Returns a function that tries the settings of a rig of one laser on laser `index` of `rig`, with
/// the other lasers as they are. It gives that laser's scan, but no points if they were gained at
/// the others' cost, so that another laser's stripe cannot pass for the missing one. `scan` is what
/// `rig` gave, and `measure_all` ranges its shot with all the lasers.
MeasureWithRig measure_among_lasers(const Scan& scan, const Rig& rig, std::size_t index,
                                    const MeasureWithRig& measure_all);

}  // namespace rangeline
