#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

/// Parses and formats numbers, lengths and words as users type them. Nothing here depends on the
/// locale.
namespace rangeline {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string in_quotes(std::string_view text);
/// Returns the text, or only its beginning and end if it is too long for a message.
std::string abridged(std::string_view text);
/// Removes the user name and password from each URL in the text, and replaces everything after the
/// URL's first '=' with "***".
std::string without_secrets(std::string_view text);

/// Whether `count` is 1, 10, 100 and so on. A fault that may repeat for hours is reported only at
/// these counts.
bool is_power_of_ten(std::int64_t count);

/// Returns the trimmed pieces between separators, including empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Removes the first line from `text`, and returns that line without its newline.
std::string_view take_line(std::string_view& text);

/// The parse functions throw an Error that quotes the text, and the caller adds where the text came
/// from. They refuse infinity and NaN.
double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max);
/// Parses a length such as "40cm" or "12 in". The units are mm, cm, m and in. A bare number is in
/// metres.
double parse_length_m(std::string_view text);
/// Parses a size such as "1280x720". Neither side may exceed limits::side_px.
Size parse_size(std::string_view text);

/// Returns the length of a unit such as "cm" in metres, or nothing if the unit is unknown.
std::optional<double> metres_per(std::string_view unit);

/// Returns the shortest text that parse_number() reads back as the same value.
std::string to_text(double value);
std::string to_text(Size size);

/// Returns the choice of which `word` is most likely a misspelling, or nothing if none is close.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> choices);
/// Returns " Did you mean 'x'?" for the nearest choice, or an empty string if none is close.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> choices);

/// Returns the index of `word` among `choices`, ignoring the word's case. If it is not there,
/// throws an Error that lists the choices.
std::size_t parse_choice(std::string_view word, std::span<const std::string_view> choices);

/// Calls `work` and returns its result. If it throws an Error, the Error is thrown again with
/// `context` before its message.
template <typename Work>
decltype(auto) in_context(std::string_view context, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(std::string(context) + ": " + error.what());
  }
}

/// Returns a function that parses one of `words` into an enumerator. The words must be in the order
/// of the enumeration.
template <typename Enum>
auto one_of(std::span<const std::string_view> words) {
  return [words](std::string_view word) { return static_cast<Enum>(parse_choice(word, words)); };
}

}  // namespace rangeline
