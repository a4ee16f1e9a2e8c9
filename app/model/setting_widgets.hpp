#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/model/session.hpp"
#include "core/settings/setting_table.hpp"

/// Derives a setting's widget from its entry in the table, for the window and the web page alike.
namespace rangeline::ui {

struct SettingWidget {
  enum class Kind : std::uint8_t {
    text,      ///< A field in which the value is typed as on the command line.
    words,     ///< A choice among `words`.
    number,    ///< A slider.
    interval,  ///< A slider with two handles.
    lengths,   ///< The same for lengths. With both handles at the ends, the value is "all".
    length,    ///< A field for a length, or "off".
    seconds,
    hue,
    lines,
    region
  };

  Kind kind = Kind::text;
  Interval bounds;  ///< The ends of a slider. A typed value may lie beyond them.
  double step = 0;  ///< A slider's step. 0 makes its scale logarithmic.
  std::vector<std::string_view> words;
};

/// Chooses by the setting's syntax and unit. A syntax that it does not know gets a text field.
SettingWidget widget_of(const SettingSpec& spec);

std::string setting_label(const SettingSpec& spec);

/// Says why a setting has no effect at present. The text is empty if the setting does have an
/// effect.
std::string_view why_disabled(const Session& session, const SettingSpec& spec);

/// Parses a setting's value of the form MIN:MAX.
Interval read_interval(std::string_view text);

/// Returns the value of `lines` for a user who has just chosen this kind of scan lines.
std::string starting_lines(const Session& session, std::string_view kind);

}  // namespace rangeline::ui
