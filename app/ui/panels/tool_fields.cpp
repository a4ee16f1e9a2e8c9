// The rows that edit one measuring tool, which the Measure and Belt tabs share.

#include <fmt/format.h>

#include "app/model/tool_edits.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/settings/quantity_text.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

/// Draws two fields side by side. Returns both texts once the user has changed one.
std::optional<std::array<std::string, 2>> pair_of_fields(std::array<std::string, 2> texts,
                                                         const std::array<const char*, 2>& hints) {
  const float half = equal_width(2);
  bool changed = false;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (i > 0) ImGui::SameLine();
    ImGui::SetNextItemWidth(half);
    if (const auto typed = text_field(hints.at(i), texts.at(i), hints.at(i))) {
      texts.at(i) = *typed;
      changed = true;
    }
  }
  return changed ? std::optional(texts) : std::nullopt;
}

void draw_window_row(Session& session, std::size_t index, std::size_t window, const Tool& tool) {
  const ToolUnit unit = tool_unit("m", session.view.unit);
  const Interval span = tool.windows[window].span;
  const bool along = tool.anchor ? tool.anchor->cut == Tool::Anchor::Cut::along : window == 0;
  ImGui::PushID(static_cast<int>(window));
  row(tool.anchor ? fmt::format("Window {}", window + 1)
      : along     ? "x"
                  : "y",
      along ? "From where to where along the part's length, counted from its centre."
            : "From where to where across the part, counted from its centre.");
  if (const auto typed = pair_of_fields(
          {unit.after(unit.digits(span.min)), unit.after(unit.digits(span.max))}, {"from", "to"})) {
    edit_tool(session, index, [&](Tool& edited) {
      const auto [from_m, to_m] =
          std::minmax({parse_decimal_length_m(unit.completed(typed->at(0))),
                       parse_decimal_length_m(unit.completed(typed->at(1)))});
      edited.windows.at(window).span = {from_m, to_m};
    });
  }
  ImGui::PopID();
}

void draw_anchor_rows(Session& session, std::size_t index, const Tool::Anchor& anchor) {
  constexpr std::array<std::string_view, 2> cuts{"across", "along"};
  row("Section",
      "The direction of the cross-section, relative to the part's length. It turns and moves with "
      "the part.");
  if (const auto cut = segmented("cut", cuts, static_cast<std::size_t>(anchor.cut))) {
    edit_tool(session, index, [&](Tool& edited) {
      edited.anchor = {static_cast<Tool::Anchor::Cut>(*cut), anchor.offset_m};
    });
  }
  const ToolUnit unit = tool_unit("m", session.view.unit);
  row("Offset", "The section's distance from the part's centre.");
  if (const auto typed = text_field("offset", unit.after(unit.digits(anchor.offset_m)))) {
    edit_tool(session, index, [&](Tool& edited) {
      edited.anchor = {anchor.cut, parse_decimal_length_m(unit.completed(*typed))};
    });
  }
}

/// Draws the rows that say where on a part the tool looks.
void draw_place_rows(Session& session, std::size_t index, const Tool& tool) {
  if (tool.anchor) draw_anchor_rows(session, index, *tool.anchor);
  if (tool.is_surface_tool() && spec_of(tool.kind).max_windows > 0) {
    constexpr std::array<std::string_view, 2> extents{"whole part", "region"};
    constexpr Tool::Window first_window{{-0.005, 0.005}};
    const std::size_t present = tool.windows.empty() ? 0 : 1;
    row("Measure",
        "A region turns and moves with the part. You can drag it out on the part's map.");
    if (const auto extent = segmented("extent", extents, present); extent && extent != present)
      edit_tool(session, index,
                [&](Tool& edited) { edited.windows.assign(2 * *extent, first_window); });
  }
  for (std::size_t window = 0; window < tool.windows.size(); ++window)
    draw_window_row(session, index, window, tool);
}

}  // namespace

bool draw_tool_fields(Session& session, std::size_t index) {
  const Tool tool = session.rig().measuring.tools.at(index);
  row("Name", "");
  if (const auto typed = text_field("name", tool.name))
    edit_tool(session, index, [&](Tool& edited) { edited.name = trim(*typed); });

  row("Limits",
      "The least and the greatest value that pass. Either may be left empty. Limits are signed, "
      "so type a negative number for a value that is shown as down, below, farther or away.");
  const std::array<std::string, 2> limits = limit_texts(session, tool);
  if (const auto typed = pair_of_fields(limits, {"least", "most"}))
    set_limits(session, index, *typed);
  if (tool.limit && limits[0].empty() && limits[1].empty())
    callout(
        "The limits are not in the unit that this rig measures in, so the tool fails. Type them "
        "again.",
        colour::danger);
  if (needs_parts(tool)) draw_place_rows(session, index, tool);
  if (!button("Remove", "Remove this tool. Ctrl+Z brings it back.", -1)) return true;
  remove_tool(session, index);
  return false;
}

}  // namespace rangeline::ui
