#pragma once

#include "core/sim/scene.hpp"

/// Surfaces. Colours are albedos in linear light.
namespace rangeline::sim {

/// The most saturated colour of a hue, with its largest channel at 1.
Rgb pure_hue(double hue_deg);

Paint plain(const Rgb& colour);
/// Cloudy, like plaster, card or cloth. `depth` is the share by which it varies.
Paint mottled(const Rgb& colour, float grain_m, float depth);
/// Boards that run along u.
Paint planks(const Rgb& colour, float width_m);
/// Bands of the given widths along u and v; a width of 0 means none that way.
Paint checks(const Rgb& first, const Rgb& second, float along_u_m, float along_v_m);
/// Square tiles with dark joints.
Paint tiles(const Rgb& colour, float side_m);
/// Square patches of any colour.
Paint patchwork(float side_m, std::uint64_t seed);
/// A row of spines on a shelf.
Paint books(float height_m, std::uint64_t seed);
/// Hills under a sky.
Paint landscape(float height_m, const Rgb& sky, const Rgb& hills);
/// `inner` within a centred rectangle, and a colour around it.
Paint framed(Paint inner, float width_m, float height_m, const Rgb& frame);

}  // namespace rangeline::sim
