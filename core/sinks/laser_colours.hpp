#pragma once

#include <array>
#include <cstdint>

namespace rangeline {

/// The red, green and blue in which the window and the annotated picture draw each of a rig's
/// lasers: sky blue, yellow, violet and white. They differ in lightness and along the blue-yellow
/// axis, which red-green colour blindness leaves intact, and none is a stripe's red or green.
inline constexpr std::array<std::array<std::uint8_t, 3>, 4> laser_colours{
    {{96, 200, 255}, {255, 214, 40}, {160, 80, 255}, {250, 250, 250}}};

}  // namespace rangeline
