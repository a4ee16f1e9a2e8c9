#pragma once

#include <cstdint>

#include "core/sim/scene.hpp"

/// Textures for the bodies of a scene. All colours are albedos, in linear light.
namespace rangeline::sim {

/// The most saturated colour of a hue, with its largest channel at 1.
Rgb pure_hue(double hue_deg);

Texture plain(const Rgb& colour);
/// A cloudy surface, like plaster, card or cloth. Its patches are about `grain_m` wide, and its
/// brightness varies by up to the share `variation` each way.
Texture mottled(const Rgb& colour, float grain_m, float variation);
/// Wooden floorboards that run along u.
Texture planks(const Rgb& colour, float width_m);
/// A chequered pattern whose fields have the given sizes. If one size is 0, the colour does not
/// change in that direction, which gives bands.
Texture checks(const Rgb& first, const Rgb& second, float along_u_m, float along_v_m);
/// Square tiles with dark joints.
Texture tiles(const Rgb& colour, float side_m);
/// Square patches of random colours.
Texture patchwork(float side_m, std::uint64_t seed);
/// Dark bars and spots of random sizes and colours on `paper`, about `spacing_m` apart.
Texture scattered_marks(const Rgb& paper, float spacing_m, std::uint64_t seed);
/// The spines of a row of books on a shelf.
Texture books(float height_m, std::uint64_t seed);
/// A painting of hills under a sky.
Texture landscape(float height_m, const Rgb& sky, const Rgb& hills);
/// The texture `inner` within a centred rectangle, and the colour `frame` around it.
Texture framed(Texture inner, float width_m, float height_m, const Rgb& frame);

}  // namespace rangeline::sim
