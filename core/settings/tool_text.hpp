#pragma once

#include <array>
#include <string>

#include "rangeline/rig.hpp"

/// Parses, formats and checks measuring tools and their limits. The parsers throw Error.
namespace rangeline {

/// A kind of tool: its name, how many windows it takes, and its help text.
struct ToolSpec {
  std::string_view name;
  std::size_t min_windows;
  std::size_t max_windows;
  std::string_view help;
};

/// The kinds of tool, in the order of Tool::Kind.
inline constexpr std::array<ToolSpec, 7> tool_specs{
    {{"step", 2, 3,
      "The height of the second window above a line fitted to the first (and third)."},
     {"height", 1, 1, "The height of the top of the window's contents, above the bed or the zero."},
     {"width", 1, 1, "The width of a part or gap. Both ends of the window must lie beside it."},
     {"angle", 1, 2, "The angle between the surfaces in two windows, or the slope in one window."},
     {"radius", 1, 1, "The radius of the arc in the window."},
     {"groove", 1, 1, "The depth of a groove below the surface at both ends of the window."},
     {"flatness", 1, 1, "The peak-to-valley deviation from the best straight line."}}};

inline const ToolSpec& spec_of(Tool::Kind kind) {
  return tool_specs.at(static_cast<std::size_t>(kind));
}

/// Parses a kind followed by two positions for each window, as in "step:300px:500px:650px:700px".
Tool parse_tool(std::string_view name, std::string_view text);
/// Returns the text that parse_tool() reads back. It does not hold the tool's name or limit.
std::string to_text(const Tool& tool);

/// Parses and sets a limit such as "9.9mm:10.1mm", ":0.2mm", "40px:42px" or "89deg:91deg".
void set_limit(Tool& tool, std::string_view text);
/// Returns the text that set_limit() reads back. The tool must have a limit.
std::string limit_text(const Tool& tool);
/// False if the tool's limit is in pixels while this rig measures metres, or the reverse.
bool limit_fits(const Tool& tool, const Rig& rig);
/// Throws an Error that names the first tool whose limit does not fit the rig.
void check_limit_units(const Rig& rig);
/// Gives each limit without a unit the unit that the rig measures in now, so that a later
/// calibration cannot turn a limit in pixels into a limit in metres.
void state_limit_units(Rig& rig);

/// Throws an Error if there are too many tools or averaged frames, or if a tool is invalid.
void check_measuring(const Measuring& measuring);

}  // namespace rangeline
