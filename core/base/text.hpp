#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

/// Numbers, lengths and words as users type them. Nothing here depends on the locale.
namespace rangeline {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string in_quotes(std::string_view text);
/// The text, or only its two ends if it is too long for a message.
std::string abridged(std::string_view text);
/// The text with each URL in it stripped of its user, its password and its parameters' values.
std::string without_secrets(std::string_view text);

/// Whether the count is 1, 10, 100 and so on: how often to speak of a fault that may go on for
/// hours.
bool is_milestone(std::int64_t count);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Removes the first line from `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);

/// These throw an Error that quotes the text; the caller adds where it stood. Numbers are finite.
double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max);
/// "40cm", "12 in", "0.4": mm, cm, m or in; a bare number is metres.
double parse_length_m(std::string_view text);
/// "1280x720", within limits::side_px.
Size parse_size(std::string_view text);

/// Nothing if `unit` is no unit of length.
std::optional<double> metres_per(std::string_view unit);

/// The shortest text that parse_number() reads back as the same value.
std::string to_text(double value);
std::string to_text(Size size);

/// The choice that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> choices);
/// " Did you mean 'x'?", or nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> choices);

/// The index of `word` among `choices`, in any case. Throws an Error that lists them.
std::size_t parse_choice(std::string_view word, std::span<const std::string_view> choices);

/// Runs `work`, and puts `context` before the message of any Error from it.
template <typename Work>
decltype(auto) in_context(std::string_view context, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(std::string(context) + ": " + error.what());
  }
}

/// A parser of `words`, which stand in the order of an enumeration.
template <typename Enum>
auto one_of(std::span<const std::string_view> words) {
  return [words](std::string_view word) { return static_cast<Enum>(parse_choice(word, words)); };
}

}  // namespace rangeline
