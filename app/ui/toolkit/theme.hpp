#pragma once

#include <imgui.h>

#include <array>
#include <cstdint>

#include "core/sinks/laser_colours.hpp"

namespace rangeline::ui {

/// The window's palette. Its blue, amber and vermilion differ in lightness as well as hue, so they
/// stay distinct with the common kinds of colour blindness. No state is shown by colour alone.
namespace colour {
inline constexpr ImU32 backdrop = IM_COL32(13, 15, 19, 255);
inline constexpr ImU32 card = IM_COL32(23, 26, 32, 255);
inline constexpr ImU32 inset = IM_COL32(15, 17, 22, 255);  ///< Behind plots, lists and the picture.
inline constexpr ImU32 control = IM_COL32(38, 43, 53, 255);
inline constexpr ImU32 control_hovered = IM_COL32(52, 59, 72, 255);
inline constexpr ImU32 selected = IM_COL32(43, 82, 112, 255);
inline constexpr ImU32 grid = IM_COL32(36, 41, 50, 255);
inline constexpr ImU32 shade = IM_COL32(10, 12, 16, 205);  ///< Behind text on the picture.
inline constexpr ImU32 text = IM_COL32(228, 232, 239, 255);
inline constexpr ImU32 muted = IM_COL32(146, 155, 171, 255);
inline constexpr ImU32 accent = IM_COL32(86, 180, 233, 255);
inline constexpr ImU32 good = IM_COL32(72, 205, 170, 255);
inline constexpr ImU32 warning = IM_COL32(240, 184, 64, 255);
inline constexpr ImU32 danger = IM_COL32(245, 112, 76, 255);
inline constexpr ImU32 surface = IM_COL32(196, 210, 228, 255);  ///< A mesh without its photo.
/// One colour for each of a rig's lasers.
inline constexpr auto lasers = [] {
  std::array<ImU32, laser_colours.size()> packed{};
  for (std::size_t i = 0; const auto& rgb : laser_colours)
    packed.at(i++) = IM_COL32(rgb[0], rgb[1], rgb[2], 255);
  return packed;
}();
}  // namespace colour

/// Returns the colour with its opacity replaced by a value from 0 to 1.
ImU32 faded(ImU32 solid, float opacity);

enum class Font : std::uint8_t { body, small, strong, medium, large };
ImFont* font(Font which);
float font_height(Font which);
float font_ascent(Font which);

/// Converts design pixels, which are those of a 1280×720 window, to screen pixels.
float px(float length);

/// Sets the style and builds the fonts for a scale. Call it between frames.
void apply_theme(float scale);

}  // namespace rangeline::ui
