#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Explains a scan that has few points although the frame shows a clear stripe. Returns a phrase
/// that names the setting to blame (a limit of the colour gate, the region or the scan lines), or
/// nothing if no setting is to blame. `measure` must range the frame of `scan` again, with the rig
/// that it is given.
std::optional<std::string> explain_missing_stripe(const Scan& scan, const Rig& rig,
                                                  const std::function<Scan(const Rig&)>& measure);

}  // namespace rangeline
