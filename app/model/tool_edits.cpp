#include "app/model/tool_edits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/model/actions.hpp"
#include "core/base/text.hpp"
#include "core/gauge/tools.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

Rig rig_of_tool(const Session& session, const Tool& tool) {
  return session.rig().of_laser(laser_of_tool(session.rig(), tool).value_or(0));
}

ToolUnit unit_of_limits(const Session& session, const Tool& tool) {
  return tool_unit(unit_of(tool, rig_of_tool(session, tool)), session.view.unit);
}

}  // namespace

std::string ToolUnit::digits(double value) const {
  return fmt::format("{:.9g}", value * per_value);
}

std::string ToolUnit::after(const std::string& number) const {
  return number + (name == "°" ? "" : " ") + name;
}

std::string ToolUnit::completed(std::string_view typed) const {
  const std::string text(trim(typed));
  const bool is_bare =
      !text.empty() && text.find_first_not_of("0123456789.+-eE") == std::string::npos;
  return is_bare ? after(text) : text;
}

ToolUnit tool_unit(std::string_view measured_in, Unit chosen) {
  if (measured_in == "deg") return {"°"};
  if (measured_in == "px") return {"px"};
  const Unit unit = chosen == Unit::m ? Unit::mm : chosen;
  const std::string length(name_of(unit));
  if (measured_in == "m2") return {length + "²", std::pow(in_unit(1, unit), 2)};
  if (measured_in == "m3") return {length + "³", std::pow(in_unit(1, unit), 3)};
  return {length, in_unit(1, unit)};
}

Tool named_tool(const Session& session, Tool::Kind kind) {
  const std::vector<Tool> tools = session.document().whole_rig().measuring.tools;
  std::string name(spec_of(kind).name);
  for (int number = 2; std::ranges::count(tools, name, &Tool::name) > 0; ++number)
    name = fmt::format("{} {}", spec_of(kind).name, number);
  Tool tool{.name = name, .kind = kind};
  if (!tool.is_surface_tool()) tool.laser = selected_laser_name(session);
  return tool;
}

void edit_tool(Session& session, std::size_t index, const std::function<void(Tool&)>& change) {
  session.attempt(
      [&] {
        Rig rig = session.rig();
        change(rig.measuring.tools.at(index));
        state_limit_units(rig);
        session.apply(rig);
      },
      Severity::warning);
}

void remove_tool(Session& session, std::size_t index) {
  Rig rig = session.rig();
  std::vector<Tool>& tools = rig.measuring.tools;
  if (index < tools.size()) tools.erase(tools.begin() + static_cast<std::ptrdiff_t>(index));
  session.apply(rig);
}

std::array<std::string, 2> limit_texts(const Session& session, const Tool& tool) {
  if (!tool.limit || !limit_fits(tool, rig_of_tool(session, tool))) return {};
  const ToolUnit unit = unit_of_limits(session, tool);
  const auto text_of = [&](double end) {
    return std::isinf(end) ? "" : unit.after(unit.digits(end));
  };
  return {text_of(tool.limit->min), text_of(tool.limit->max)};
}

void set_limits(Session& session, std::size_t index, const std::array<std::string, 2>& typed) {
  edit_tool(session, index, [&](Tool& tool) {
    const ToolUnit unit = unit_of_limits(session, tool);
    const std::string text = unit.completed(typed[0]) + ":" + unit.completed(typed[1]);
    tool.limit.reset();
    tool.limit_unit = Tool::LimitUnit::unstated;
    if (text != ":") set_limit(tool, text);
  });
}

}  // namespace rangeline::ui
