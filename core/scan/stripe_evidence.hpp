#pragma once

#include "rangeline/scan.hpp"

/// Checks of whether what a scan has found is really a laser. The detector takes the laser's colour
/// on trust, so they are needed wherever that colour is itself a guess.
namespace rangeline {

/// The share of the scan lines on which anything was found.
double share_seen(const Scan& scan);

/// The share of the scan lines whose point is light that was added to a surface. Paint or a cable
/// of the laser's colour is darker than its surroundings in the other channels, and a laser is not.
double share_of_added_light(const Scan& scan, const Frame& frame);

/// Whether most of the found points lie in long, smooth runs, as those of a stripe do. Colour
/// fringes along the edges of a pattern give short and jagged ones.
bool runs_like_a_stripe(const Scan& scan);

/// The hue of the light that the scan's stripe adds to the frame, with its glow. Nothing if that
/// light is white, as an infrared laser's is.
std::optional<double> hue_of_stripe(const Scan& scan, const Frame& frame);

/// Whether the stripe's light leans to violet, as infrared does on a colour sensor. A white cable
/// is neutral, or yellow in lamplight.
bool has_infrared_tint(const Scan& scan, const Frame& frame);

}  // namespace rangeline
