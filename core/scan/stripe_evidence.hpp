#pragma once

#include "rangeline/scan.hpp"

/// Tests of whether a scan has really found a laser. The detector assumes that it was told the
/// laser's true colour, so these tests are needed wherever that colour is only a guess.
namespace rangeline {

/// Returns how far from a stripe's centre to sample the surface beside it, clear of its light.
inline float flank_distance_px(float stripe_width_px) { return 2 + 1.5F * stripe_width_px; }

/// Returns the share of the scan lines whose point has a pixel position.
double share_seen(const Scan& scan);

/// Estimates the share of the scan lines whose point is light that was added to a surface. Paint or
/// a cable of the laser's colour is darker than its surroundings in the other channels, but a
/// laser's stripe is not.
double share_of_added_light(const Scan& scan, const Frame& frame);

/// Whether most of the scan's points lie in long, smooth runs, as a stripe's points do. Colour
/// fringes along the edges of a pattern give short and jagged runs.
bool runs_like_a_stripe(const Scan& scan);

/// Returns the hue in degrees of the light that the stripe and its glow add to the frame. Returns
/// nothing if that light is white, as an infrared laser's is.
std::optional<double> hue_of_stripe(const Scan& scan, const Frame& frame);

/// Whether the stripe's light leans to violet, as infrared does on a colour sensor. A white cable
/// is neutral, or yellow in lamplight.
bool has_infrared_tint(const Scan& scan, const Frame& frame);

}  // namespace rangeline
