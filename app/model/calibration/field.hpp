#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rangeline::ui {

/// One input of the Calibrate tab, with all that the window or the page needs in order to draw it.
struct CalibrationField {
  enum class Kind : std::uint8_t {
    text,
    choice,
    clearable_choice,  ///< A choice that may also be left empty.
    file,              ///< A file's name. The web page never offers it.
    lines
  };

  std::string key;
  std::string label;
  std::string help;
  std::string placeholder;  ///< What an empty text field shows.
  Kind kind = Kind::text;
  std::vector<std::string> choices;
  std::string value;  ///< The text that was typed, or one of the choices.
};

/// The most bytes that a field of kind `lines` holds.
inline constexpr std::size_t most_table_bytes = 8191;

/// Says how a text is coloured.
enum class CalibrationTone : std::uint8_t { plain, muted, prompt, good, warning, danger };

/// A sentence or two for the user. Nothing is shown if the text is empty.
struct CalibrationMessage {
  std::string text;
  CalibrationTone tone = CalibrationTone::plain;
};

}  // namespace rangeline::ui
