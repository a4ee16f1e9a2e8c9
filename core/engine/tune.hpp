#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/hints.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Which colour tune() takes if the shots show stripes of several.
enum class ColourChoice { strongest, rigs_own };

/// The outcome of tune().
struct Tuning {
  Settings settings;
  double share_found = 0;  ///< The share of the scan lines that get a point with these settings.
  std::string summary;     ///< What was found, in a sentence.
};

/// Finds the laser's colour and shape, the stripe's direction and range of widths, and a colour
/// gate that fits it, from a few shots that show the laser. The sensitivity is reset, and the rig's
/// other settings are kept. Throws Error if no shot shows a laser. The rig must not have a list of
/// lasers, and no other laser may be on.
Tuning tune(std::span<const Shot> shots, const Rig& rig,
            const std::optional<Frame>& background = {}, std::string_view device = "auto",
            ColourChoice choice = ColourChoice::strongest);

/// The outcome of tune_lasers() for one laser.
struct LaserTuning {
  std::optional<Tuning> tuning;  ///< Its settings are whole, as in Rig::of_laser().
  std::string failure;           ///< If there is no tuning, this says why, and what to do.
};

/// Tunes each of a rig's lasers on its own stripe, whether they are on together or in turn. Lasers
/// that are on together keep their shapes, and change colour only if the shots show beyond doubt
/// which stripe is whose.
std::vector<LaserTuning> tune_lasers(std::span<const Shot> shots, const Rig& rig,
                                     const std::optional<Frame>& background = {},
                                     std::string_view device = "auto");

/// Returns a value for --laser, other than the rig's, with which the frame shows a clear stripe.
/// Returns nothing if there is none. The rig is that of one laser.
std::optional<std::string> other_laser_in(const Frame& frame, const Rig& rig,
                                          const MeasureWithRig& measure);

/// Returns the hue in degrees of the laser near pixel (x, y), or nothing if no coloured laser is
/// there.
std::optional<double> laser_hue_near(const Shot& shot, int x, int y,
                                     std::string_view device = "auto");

}  // namespace rangeline
