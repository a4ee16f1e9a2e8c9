#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// The outcome of tune().
struct Tuning {
  Settings settings;
  double share_found = 0;  ///< The share of the scan lines that get a point with these settings.
  std::string summary;     ///< What was found, in a sentence.
};

/// Finds the laser's colour and shape, the stripe's direction and range of widths, and a colour
/// gate that fits it, from a few shots that show the laser. The sensitivity is reset, and the rig's
/// other settings are kept. Throws Error if no shot shows a laser.
Tuning tune(std::span<const Shot> shots, const Rig& rig,
            const std::optional<Frame>& background = {}, std::string_view device = "auto");

/// Returns a value for --laser, other than the rig's, with which the shot shows a clear stripe.
/// Returns nothing if there is none.
std::optional<std::string> other_laser_in(const Shot& shot, const Rig& rig,
                                          std::string_view device = "auto");

/// Returns the hue in degrees of the laser near pixel (x, y), or nothing if no coloured laser is
/// there.
std::optional<double> laser_hue_near(const Shot& shot, int x, int y,
                                     std::string_view device = "auto");

}  // namespace rangeline
