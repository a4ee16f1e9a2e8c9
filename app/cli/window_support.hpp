#pragma once

namespace rangeline {

/// False if the program was built with RANGELINE_WINDOW=OFF. Its messages then suggest the web
/// page.
inline constexpr bool build_has_window = RANGELINE_WINDOW != 0;

/// The command that shows the simulator in this build.
inline constexpr const char* demo_command =
    build_has_window ? "rangeline view sim" : "rangeline scan sim --serve 8080";

}  // namespace rangeline
