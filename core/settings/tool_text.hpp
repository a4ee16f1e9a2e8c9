#pragma once

#include <array>
#include <string>

#include "rangeline/rig.hpp"

namespace rangeline {

/// Tools as users type them. The parsers throw Error.

struct ToolSpec {
  std::string_view name;
  std::size_t least_windows;
  std::size_t most_windows;
  std::string_view help;
};

/// In the order of Tool::Kind.
inline constexpr std::array<ToolSpec, 7> tool_specs{
    {{"step", 2, 3, "The second window's height above the line through the first, and the third."},
     {"height", 1, 1, "The top of what is in the window, above the bed or the zero."},
     {"width", 1, 1, "Of a part or a gap, with the surface around it at both ends of the window."},
     {"angle", 1, 2, "Enclosed by the surfaces in two windows; of one, its slope."},
     {"radius", 1, 1, "Of the arc in the window."},
     {"groove", 1, 1, "Its depth below the surface at both ends of the window."},
     {"flatness", 1, 1, "From the highest to the lowest place, about the best straight line."}}};

inline const ToolSpec& spec_of(Tool::Kind kind) {
  return tool_specs.at(static_cast<std::size_t>(kind));
}

/// `text` is "step:300px:500px:650px:700px".
Tool parse_tool(std::string_view name, std::string_view text);
/// Without its name and its limit.
std::string to_text(const Tool& tool);

/// `text` is "9.9mm:10.1mm", ":0.2mm", "40px:42px" or "89deg:91deg".
void set_limit(Tool& tool, std::string_view text);
/// Of a tool that has a limit.
std::string limit_text(const Tool& tool);
/// False if the tool's limit is in pixels while this rig measures metres, or the reverse.
bool limit_fits(const Tool& tool, const Rig& rig);
/// Throws an Error that names the first tool whose limit does not fit the rig.
void check_limit_units(const Rig& rig);
/// Gives limits that are bare numbers the unit that the rig measures in now, so that a later
/// calibration cannot turn pixels into metres.
void state_limit_units(Rig& rig);

/// Throws an Error that names the first impossible tool.
void check_measuring(const Measuring& measuring);

}  // namespace rangeline
