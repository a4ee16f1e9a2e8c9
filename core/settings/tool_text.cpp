#include "core/settings/tool_text.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace rangeline {
namespace {

/// Removes `ending`, in upper or lower case, from `text`. Returns whether it was there.
bool remove_suffix_if_present(std::string_view& text, std::string_view ending) {
  if (!to_lower(text).ends_with(ending)) return false;
  text = trim(text.substr(0, text.size() - ending.size()));
  return true;
}

Tool::Window parse_window(std::string_view from, std::string_view to) {
  const bool in_pixels = remove_suffix_if_present(from, "px");
  if (remove_suffix_if_present(to, "px") != in_pixels)
    throw Error("give both ends of a window in px, or both as lengths");
  const auto parse = in_pixels ? parse_number : parse_length_m;
  const auto [min, max] = std::minmax({parse(from), parse(to)});
  if (min == max) throw Error("a window's two ends must differ");
  // A bare number is in metres, so a very wide window was probably meant in pixels or millimetres.
  constexpr double max_window_m = 10;
  if (!in_pixels && max - min > max_window_m)
    throw Error("a window of " + to_text(max - min) + " m is too wide. Give its unit: px or mm");
  return {{min, max}, in_pixels};
}

}  // namespace

Tool parse_tool(std::string_view name, std::string_view text) {
  constexpr std::size_t max_name_length = 64;
  name = trim(name);
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  if (name.empty() || name.size() > max_name_length || name.find('=') != std::string_view::npos ||
      std::ranges::any_of(name, is_control))
    throw Error("a tool's name needs 1 to 64 characters, and no =");
  if (name.find_first_of("+-@") == 0)
    throw Error("a name that begins with +, - or @ would be a formula in a spreadsheet");
  std::array<std::string_view, tool_specs.size()> kinds;
  std::ranges::transform(tool_specs, kinds.begin(), &ToolSpec::name);
  const std::vector<std::string_view> parts = split(text, ':');
  Tool tool{std::string(name), static_cast<Tool::Kind>(parse_choice(parts.front(), kinds))};
  const auto& [kind, min_count, max_count, help] = spec_of(tool.kind);
  if (parts.size() % 2 == 0 || parts.size() / 2 < min_count || parts.size() / 2 > max_count) {
    throw Error(std::string(kind) + " takes " + std::to_string(2 * min_count) +
                (max_count > min_count ? " or " + std::to_string(2 * max_count) : "") +
                " positions, two for each window, as in 300px:500px");
  }
  for (std::size_t i = 1; i < parts.size(); i += 2)
    tool.windows.push_back(parse_window(parts[i], parts[i + 1]));
  return tool;
}

std::string to_text(const Tool& tool) {
  std::string text(spec_of(tool.kind).name);
  for (const auto& [span, in_pixels] : tool.windows) {
    for (const double end : {span.min, span.max})
      text += ":" + to_text(end) + (in_pixels ? "px" : "m");
  }
  return text;
}

void set_limit(Tool& tool, std::string_view text) {
  using Unit = Tool::LimitUnit;
  const std::vector<std::string_view> ends = split(text, ':');
  if (ends.size() != 2 || (ends[0].empty() && ends[1].empty()))
    throw Error(in_quotes(text) + " is not of the form MIN:MAX");
  Unit unit = Unit::unstated;
  const auto parse = [&](std::string_view end, double if_omitted) {
    if (end.empty()) return if_omitted;
    if (tool.kind == Tool::Kind::angle) {
      if (!remove_suffix_if_present(end, "deg")) remove_suffix_if_present(end, "°");
      return parse_number(end);
    }
    const bool is_bare =
        std::isdigit(static_cast<unsigned char>(end.back())) != 0 || end.back() == '.';
    if (is_bare) return parse_length_m(end);
    const Unit stated = remove_suffix_if_present(end, "px") ? Unit::pixels : Unit::metres;
    if (unit != Unit::unstated && unit != stated)
      throw Error("give both ends of a limit in px, or both as lengths");
    unit = stated;
    return unit == Unit::pixels ? parse_number(end) : parse_length_m(end);
  };
  const Interval limit{parse(ends[0], -HUGE_VAL), parse(ends[1], HUGE_VAL)};
  if (limit.min > limit.max) throw Error(in_quotes(text) + " must give the smaller value first");
  tool.limit = limit;
  tool.limit_unit = unit;
}

std::string limit_text(const Tool& tool) {
  constexpr std::array<const char*, 3> endings{"", "m", "px"};
  const auto end = [&](double value) {
    return std::isinf(value)
               ? ""
               : to_text(value) + endings.at(static_cast<std::size_t>(tool.limit_unit));
  };
  return end(tool.limit.value().min) + ":" + end(tool.limit.value().max);
}

bool limit_fits(const Tool& tool, const Rig& rig) {
  return !tool.limit ||
         tool.limit_unit != (rig.calibrated() ? Tool::LimitUnit::pixels : Tool::LimitUnit::metres);
}

void check_limit_units(const Rig& rig) {
  for (const Tool& tool : rig.measuring.tools) {
    if (limit_fits(tool, rig)) continue;
    throw Error(
        "the limit of " + in_quotes(tool.name) +
        (rig.calibrated()
             ? " is in px, but with a calibrated rig it measures metres. Give the limit in mm."
             : " is a length, but without a calibrated rig it measures px. Give the limit in px."));
  }
}

void state_limit_units(Rig& rig) {
  for (Tool& tool : rig.measuring.tools) {
    if (tool.limit && tool.kind != Tool::Kind::angle &&
        tool.limit_unit == Tool::LimitUnit::unstated)
      tool.limit_unit = rig.calibrated() ? Tool::LimitUnit::metres : Tool::LimitUnit::pixels;
  }
}

void check_measuring(const Measuring& measuring) {
  constexpr std::size_t max_tools = 100;
  if (measuring.tools.size() > max_tools) throw Error("there may be at most 100 tools");
  if (measuring.average_frames < 1 || measuring.average_frames > Measuring::most_averaged)
    throw Error("the number of averaged frames must be from 1 to 64");
  for (const Tool& tool : measuring.tools) {
    in_context("the tool " + in_quotes(tool.name), [&] {
      // Parsing the tool's own text applies the same rules to a tool that a program has built.
      Tool reread = parse_tool(tool.name, to_text(tool));
      if (tool.limit) set_limit(reread, limit_text(tool));
      if (std::ranges::count(measuring.tools, tool.name, &Tool::name) > 1)
        throw Error("another tool has the same name");
    });
  }
}

}  // namespace rangeline
