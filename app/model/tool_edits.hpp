#pragma once

#include <array>
#include <string>
#include <string_view>

#include "app/model/session.hpp"

/// The user's edits to the rig's measuring tools. Each is one undo step, and none throws: a failure
/// becomes a notice.
namespace rangeline::ui {

/// The unit in which a tool's values and limits are shown and typed.
struct ToolUnit {
  std::string name;      ///< Such as "mm³".
  double per_value = 1;  ///< Converts a value to this unit.

  /// Returns a value in this unit, with as many digits as were typed for it.
  [[nodiscard]] std::string digits(double value) const;
  /// Appends the unit to a number.
  [[nodiscard]] std::string after(const std::string& number) const;
  /// Appends the unit to typed text that is a bare number.
  [[nodiscard]] std::string completed(std::string_view typed) const;
};
/// `measured_in` is named as in the outputs, such as "m2". If the window's unit is metres, tools
/// use millimetres.
ToolUnit tool_unit(std::string_view measured_in, Unit chosen);

/// Returns a tool of this kind for the selected laser, with a name that no other tool has.
Tool named_tool(const Session& session, Tool::Kind kind);
/// Changes one of the rig's tools. `change` may throw Error, and then the tool stays as it was.
void edit_tool(Session& session, std::size_t index, const std::function<void(Tool&)>& change);
void remove_tool(Session& session, std::size_t index);

/// Returns a tool's least and greatest value as they are typed. An open end is empty.
std::array<std::string, 2> limit_texts(const Session& session, const Tool& tool);
/// Sets them from such texts. A bare number is in the unit that limit_texts() uses.
void set_limits(Session& session, std::size_t index, const std::array<std::string, 2>& typed);

}  // namespace rangeline::ui
