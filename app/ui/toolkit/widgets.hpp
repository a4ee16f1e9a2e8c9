#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "app/model/axes.hpp"
#include "app/model/box.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "rangeline/settings.hpp"

/// The window's widgets, built on Dear ImGui. Text is always shown literally, and never used as a
/// printf format. A `help` argument is the widget's tooltip.
namespace rangeline::ui {

/// Draws a rounded panel in `box`, and lays out `content` inside it.
void card(const char* id, const Box& box, const std::function<void()>& content,
          ImGuiWindowFlags flags = ImGuiWindowFlags_NoScrollbar |
                                   ImGuiWindowFlags_NoScrollWithMouse);

void heading(std::string_view text);
/// Adds text that wraps at the edge of its column.
void paragraph(std::string_view text, ImU32 ink = colour::text, Font face = Font::body);
/// Adds a paragraph on a tinted background. Empty text adds nothing.
void callout(std::string_view text, ImU32 tint);
/// Shows `text` while the mouse is over the widget that was added last.
void tooltip(std::string_view text);

/// Starts a row with its label. The widget that follows fills the rest of the row.
void row(std::string_view label, std::string_view help, float label_width = 88);
/// Adds a row with a label and a read-only value.
void value_row(std::string_view label, std::string_view value, std::string_view help = {});

/// Returns the width of each of `count` widgets that divide the rest of the row equally.
float equal_width(int count);

/// Adds a bar that is filled to a share from 0 to 1, with a caption on it.
void progress_bar(double share, std::string_view caption, float width);

enum class Look : std::uint8_t { plain, primary, active, alarm };
/// Returns true when clicked. A width of 0 fits the label, and -1 fills the row.
bool button(const std::string& label, std::string_view help, float width = 0,
            Look look = Look::plain);

/// Shows choices side by side, and returns the index of a clicked one. A width of 0 fills the row.
std::optional<std::size_t> segmented(const char* id, std::span<const std::string_view> choices,
                                     std::optional<std::size_t> current, float width = 0);
/// Shows choices in a drop-down list, and returns the index of a clicked one.
std::optional<std::size_t> drop_down(const char* id, const std::string& current,
                                     std::span<const std::string> choices);

/// Shows `value` in a text field. Returns the new text once the user has finished changing it.
std::optional<std::string> text_field(const char* id, const std::string& value,
                                      const char* hint = "");
/// Edits `text` in place. Returns true when Enter is pressed.
bool text_input(const char* id, std::string& text, const char* hint = "");

/// Maps a slider's values to fractions of its length, and back.
struct SliderScale {
  Interval bounds;
  /// Values are rounded to this step. 0 makes the scale logarithmic, with two significant digits.
  double step = 0;

  [[nodiscard]] double fraction_of(double value) const;
  [[nodiscard]] double value_at(double fraction) const;
};

/// Each slider fills the rest of its row, and returns the new value while it is being dragged.
std::optional<double> slider(const char* id, double value, const SliderScale& scale,
                             std::string_view caption);
/// A slider with two handles. The handle nearer to the mouse is the one that moves.
std::optional<Interval> interval_slider(const char* id, const Interval& value,
                                        const SliderScale& scale, std::string_view caption);
/// A slider for a hue window, which may wrap through 0°. The user can drag either end, or the whole
/// window by its middle.
std::optional<Interval> hue_slider(const char* id, const Interval& window_deg, const HueBand& band);

/// Opens a text field when the last widget is right-clicked, and returns what was typed in it.
std::optional<std::string> typed_value(const std::string& value, std::string_view syntax);

}  // namespace rangeline::ui
