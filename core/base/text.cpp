#include "core/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/base/limits.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Returns nothing unless the entire text, apart from surrounding blanks, is a number.
template <typename Number>
std::optional<Number> parse_entire_text(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Counts the insertions, deletions, substitutions and swaps of adjacent letters that turn one word
/// into the other (the optimal string alignment distance). Only three rows of the table are kept.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> one_back(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_back, one_back);
    std::swap(one_back, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({one_back[j] + 1, row[j - 1] + 1, one_back[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string in_quotes(std::string_view text) { return "'" + std::string(text) + "'"; }

std::string abridged(std::string_view text) {
  constexpr std::size_t end_bytes = 200;
  if (text.size() <= 2 * end_bytes) return std::string(text);
  return std::string(text.substr(0, end_bytes)) + " ... " +
         std::string(text.substr(text.size() - end_bytes));
}

std::string without_secrets(std::string_view text) {
  constexpr auto npos = std::string_view::npos;
  std::string safe;
  for (std::size_t start = 0; (start = text.find("://")) != npos;) {
    safe += text.substr(0, start + 3);
    text.remove_prefix(start + 3);
    std::string_view url = text.substr(0, text.find_first_of(" \n"));
    text.remove_prefix(url.size());
    // A password may contain '/' or '?', so the text before the first of those need not be a host.
    // It is taken as a host only if it has no '@', and if whatever follows its ':' is a port
    // number.
    const std::string_view host = url.substr(0, url.find_first_of("/?"));
    const std::string_view port = host.substr(std::min(host.find(':'), host.size()));
    const bool has_user = host.find('@') != npos || port.find_first_not_of(":0123456789") != npos;
    // The user and password end at the last '@' before the value of the first query parameter.
    const std::size_t user_end =
        url.rfind('@', url.find('=', url.find_first_of("/?", url.find('@'))));
    if (has_user && user_end != npos) url.remove_prefix(user_end + 1);
    safe += url.substr(0, url.find('='));
    if (url.find('=') != npos) safe += "=***";
  }
  return safe.append(text);
}

bool is_power_of_ten(std::int64_t count) {
  while (count >= 10 && count % 10 == 0) count /= 10;
  return count == 1;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

double parse_number(std::string_view text) {
  const auto value = parse_entire_text<double>(text);
  if (!value || !std::isfinite(*value)) throw Error(in_quotes(text) + " is not a number");
  return *value;
}

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  const auto value = parse_entire_text<std::int64_t>(text);
  if (!value || *value < min || *value > max) {
    throw Error(in_quotes(text) + " is not a whole number from " + std::to_string(min) + " to " +
                std::to_string(max));
  }
  return *value;
}

std::optional<double> metres_per(std::string_view unit) {
  const std::string name = to_lower(unit);
  if (name == "mm") return 0.001;
  if (name == "cm") return 0.01;
  if (name == "m") return 1.0;
  if (name == "in") return 0.0254;
  return std::nullopt;
}

double parse_length_m(std::string_view text) {
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const std::string_view unit = trim(text.substr(unit_start));
  const auto value = parse_entire_text<double>(text.substr(0, unit_start));
  const auto scale = unit.empty() ? 1.0 : metres_per(unit);
  if (!value || !std::isfinite(*value) || !scale) {
    throw Error(in_quotes(text) + " is not a length such as 0.4, 40cm, 400mm or 16in");
  }
  return *value * *scale;
}

Size parse_size(std::string_view text) {
  const std::string lower = to_lower(text);
  const auto sides = split(lower, 'x');
  if (sides.size() != 2) throw Error(in_quotes(text) + " is not a size such as 1280x720");
  return {static_cast<int>(parse_integer(sides[0], 1, limits::side_px)),
          static_cast<int>(parse_integer(sides[1], 1, limits::side_px))};
}

std::string to_text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string to_text(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> choices) {
  constexpr std::size_t longest_word = 64;
  if (word.size() > longest_word) return std::nullopt;
  const std::string lower = to_lower(word);
  std::optional<std::string_view> nearest;
  // A short word may be one edit away from its choice, and a longer word two.
  std::size_t best_distance = word.size() < 5 ? 2 : 3;
  for (const std::string_view choice : choices) {
    const std::size_t distance = edit_distance(lower, to_lower(choice));
    if (distance < best_distance) {
      best_distance = distance;
      nearest = choice;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> choices) {
  const auto nearest = nearest_word(word, choices);
  return nearest ? " Did you mean " + in_quotes(*nearest) + "?" : std::string();
}

std::size_t parse_choice(std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, to_lower(trim(word)));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  std::string list;
  for (const std::string_view choice : choices)
    list += (list.empty() ? "" : ", ") + std::string(choice);
  throw Error(in_quotes(word) + " is not one of " + list + "." + did_you_mean(word, choices));
}

}  // namespace rangeline
