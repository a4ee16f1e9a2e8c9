#include "calib/files/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "core/files/csv_line.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<std::string> split_at_blanks(std::string_view line) {
  const std::string spaced = replaced(std::string(line), "\t", " ");
  std::vector<std::string> cells;
  for (const std::string_view piece : split(spaced, ' ')) {
    if (piece.empty()) continue;
    const bool is_unit = piece.starts_with('(') || piece.starts_with('[') ||
                         metres_per_word(to_lower(piece)) ||
                         (piece == "px" && !cells.empty() && is_digit(cells.back().back()));
    if (is_unit && !cells.empty()) {
      cells.back() += fmt::format(" {}", piece);
    } else {
      cells.emplace_back(piece);
    }
  }
  return cells;
}

/// Removes those of the `marks` that separate groups of three digits. It stops at the first that
/// does not.
std::string ungrouped(std::string digits, std::string_view marks) {
  for (std::size_t at = 0; (at = digits.find_first_of(marks, at)) != std::string::npos;) {
    const std::size_t end = std::min(digits.find_first_not_of("0123456789", at + 1), digits.size());
    if (at == 0 || end != at + 4) break;
    digits.erase(at, 1);
  }
  return digits;
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator) {
  const std::string plain = with_ascii_signs(line);
  return separator == ' ' ? split_at_blanks(plain) : split_csv_line(plain, separator);
}

std::vector<std::string> words_of(std::string_view cell) {
  // Only ASCII letters make words, so "µm" would be read as metres. The third spelling is what a
  // micro sign in another encoding has been decoded to.
  std::string text(cell);
  for (const std::string_view micrometres : {"\u00B5m", "\u03BCm", "\uFFFDm"}) {
    if (const std::size_t at = text.find(micrometres); at != std::string::npos)
      text.replace(at, micrometres.size(), "um");
  }
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : text) {
    if (is_letter(c)) {
      if (!is_letter(before) || (is_capital(c) && !is_capital(before))) words.emplace_back();
      words.back() += to_lower({&c, 1});
    }
    before = c;
  }
  return words;
}

std::optional<double> metres_per_word(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, double>, 15> spelt_out{{{"um", 1e-6},
                                                                           {"micron", 1e-6},
                                                                           {"micrometre", 1e-6},
                                                                           {"micrometer", 1e-6},
                                                                           {"millimetre", 0.001},
                                                                           {"millimeter", 0.001},
                                                                           {"centimetre", 0.01},
                                                                           {"centimeter", 0.01},
                                                                           {"metre", 1},
                                                                           {"meter", 1},
                                                                           {"inch", 0.0254},
                                                                           {"inche", 0.0254},
                                                                           {"ft", 0.3048},
                                                                           {"foot", 0.3048},
                                                                           {"feet", 0.3048}}};
  const std::string_view singular = word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
  for (const auto& [name, metres] : spelt_out) {
    if (singular == name) return metres;
  }
  return metres_per(word);
}

std::optional<Quantity> parse_quantity(std::string_view cell) {
  if (cell.starts_with('\'')) cell.remove_prefix(1);  // A spreadsheet's mark for text.
  // A fraction, perhaps after a whole number, as in "11 3/4".
  if (const std::size_t slash = cell.find('/'); slash != std::string_view::npos) {
    const std::size_t gap = cell.find_last_of(" -", slash);
    const bool mixed = gap != std::string_view::npos;
    const auto whole = parse_quantity(mixed ? cell.substr(0, gap) : "0");
    const auto numerator = parse_quantity(cell.substr(gap + 1, slash - gap - 1));
    auto denominator = cell.find('/', slash + 1) == std::string_view::npos
                           ? parse_quantity(cell.substr(slash + 1))
                           : std::nullopt;
    if (!whole || !numerator || !denominator || !whole->unit.empty() || whole->value < 0 ||
        numerator->value >= denominator->value || denominator->value <= 0)
      return std::nullopt;
    return Quantity{whole->value + numerator->value / denominator->value, denominator->unit};
  }
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  std::string_view unit = cell.substr(end);
  if (unit.starts_with('.')) unit.remove_prefix(1);
  std::string digits = ungrouped(std::string(cell.substr(0, end)), " '");

  // If there are both points and commas, the last is the decimal mark and the other kind separates
  // thousands.
  const std::size_t mark = digits.find_last_of(".,");
  bool maybe_thousands = false;
  const char decimal = mark == std::string::npos ? '\0' : digits[mark];
  if (mark != std::string::npos) {
    maybe_thousands = mark >= 1 && mark <= 3 && digits.size() == mark + 4 && digits[0] != '0';
    const char grouping = digits[mark] == '.' ? ',' : '.';
    digits = ungrouped(digits.substr(0, mark), {&grouping, 1}) + '.' + digits.substr(mark + 1);
  }
  try {
    return Quantity{parse_number(digits), to_lower(trim(unit)), maybe_thousands, decimal};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace rangeline::calib
